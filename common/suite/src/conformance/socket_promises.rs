//! What Go's sockets promise beyond the system's own.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, Shutdown, SocketAddr, SocketAddrV4, ToSocketAddrs};
use std::time::Duration;

use gmp_core::net::{TcpListener, TcpStream, UdpSocket};
use gmp_core::trace::{Event, Recorder};
use gmp_core::{go, time};
use socket2::SockRef;

use super::Case;
use super::case::Rig;
use super::kit::{join_all, ms, start_each};
use super::sockets::{connect, datagram_socket, listen};

pub const CASES: &[Case] = cases! {
    Main, AnyPs, RealOs {
        whole_writes_do_not_interleave,
        one_timeout_covers_a_whole_write,
    }
    Main, OneP, RealOs {
        a_write_takes_any_number_of_buffers,
        a_broken_connection_raises_no_signal,
        empty_reads_and_writes_return_at_once,
        both_ends_probe_a_silent_peer,
        a_stream_knows_its_peer_after_a_reset,
        datagram_sockets_may_broadcast,
        an_ipv6_socket_serves_ipv4_peers_under_their_own_addresses,
        a_name_is_dialled_address_by_address,
    }
    Host, OneP, RealOs {
        only_a_name_is_looked_up_in_a_blocking_call,
    }
};

/// A connection whose buffers are small, so that a long write waits many times.
fn narrow_connection() -> (TcpStream, TcpStream) {
    let (client, server) = connect(&listen());
    SockRef::from(&client).set_send_buffer_size(128 << 10).unwrap();
    SockRef::from(&server).set_recv_buffer_size(128 << 10).unwrap();
    (client, server)
}

fn whole_writes_do_not_interleave() {
    const LENGTH: usize = 1 << 20;
    let (client, mut server) = narrow_connection();
    let client = std::sync::Arc::new(client);
    let writers = start_each(8, move |number| {
        let half = char::from(b'a' + number as u8).to_string().repeat(LENGTH / 2);
        let (whole, mut client) = (half.repeat(2).into_bytes(), &*client);
        let halves = [IoSlice::new(half.as_bytes()); 2];
        let mut write = || match number % 4 {
            0 => client.write_all(&whole).unwrap(),
            1 => assert_eq!(client.write(&whole).unwrap(), LENGTH),
            2 => assert_eq!(client.write_vectored(&halves).unwrap(), LENGTH),
            _ => write!(client, "{half}{half}").unwrap(),
        };
        if number < 4 { write() } else { gmp_core::blocking(write) }
    });
    let mut message = vec![0; LENGTH];
    for _ in &writers {
        server.read_exact(&mut message).unwrap();
        assert!(message == vec![message[0]; LENGTH], "two messages are mixed");
    }
    join_all(writers);
}

/// The reader is never idle for as long as the timeout, but needs many times that for the whole.
fn one_timeout_covers_a_whole_write() {
    let (mut client, mut server) = narrow_connection();
    go(move || {
        let mut buffer = vec![0; 128 << 10];
        while server.read(&mut buffer).is_ok_and(|length| length > 0) {
            time::sleep(ms(2));
        }
    });
    client.set_write_timeout(Some(ms(100))).unwrap();
    assert_eq!(client.write_all(&vec![0; 64 << 20]).unwrap_err().kind(), ErrorKind::TimedOut);
}

fn a_write_takes_any_number_of_buffers() {
    let (mut client, server) = connect(&listen());
    let mut buffers = vec![IoSlice::new(b""); 2000];
    buffers.resize(5000, IoSlice::new(b"ab"));
    assert_eq!(client.write_vectored(&buffers).unwrap(), 6000);
    drop(client);
    assert_eq!(io::read_to_string(server).unwrap(), "ab".repeat(3000));
}

fn a_broken_connection_raises_no_signal() {
    // Rust ignores the signal at start-up, but programs that write to pipes often restore it.
    // SAFETY: the default action is no handler.
    unsafe { libc::signal(libc::SIGPIPE, libc::SIG_DFL) };
    let (mut client, _server) = connect(&listen());
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(client.write(b"!").unwrap_err().kind(), ErrorKind::BrokenPipe);
    let buffers = [IoSlice::new(b"!"); 2];
    assert_eq!(client.write_vectored(&buffers).unwrap_err().kind(), ErrorKind::BrokenPipe);
}

fn empty_reads_and_writes_return_at_once() {
    let (mut client, _server) = connect(&listen());
    let lengths = [
        client.read(&mut []),
        client.read_vectored(&mut []),
        client.peek(&mut []),
        client.write(&[]),
        client.write_vectored(&[]),
    ];
    assert_eq!(lengths.map(Result::unwrap), [0; 5]);
}

fn both_ends_probe_a_silent_peer() {
    let (client, server) = connect(&listen());
    for end in [SockRef::from(&client), SockRef::from(&server)] {
        assert!(end.keepalive().unwrap());
        assert_eq!(end.tcp_keepalive_time().unwrap(), Duration::from_secs(15));
        assert_eq!(end.tcp_keepalive_interval().unwrap(), Duration::from_secs(15));
        assert_eq!(end.tcp_keepalive_retries().unwrap(), 9);
    }
}

fn a_stream_knows_its_peer_after_a_reset() {
    let (client, mut server) = connect(&listen());
    let address = client.local_addr().unwrap();
    SockRef::from(&client).set_linger(Some(Duration::ZERO)).unwrap();
    drop(client);
    assert_eq!(server.read(&mut [0]).unwrap_err().kind(), ErrorKind::ConnectionReset);
    assert_eq!(server.peer_addr().unwrap(), address);
}

fn datagram_sockets_may_broadcast() {
    assert!(SockRef::from(&datagram_socket()).broadcast().unwrap());
}

/// It binds IPv4's loopback address as IPv6 writes it, which needs what `[::]` needs.
fn an_ipv6_socket_serves_ipv4_peers_under_their_own_addresses() {
    if std::net::UdpSocket::bind((Ipv6Addr::LOCALHOST, 0)).is_err() {
        return eprintln!("not checked: this machine has no IPv6");
    }
    let address = (Ipv4Addr::LOCALHOST.to_ipv6_mapped(), 0);
    let listener = TcpListener::bind(address).unwrap();
    assert!(!SockRef::from(&listener).only_v6().unwrap());
    let port = listener.local_addr().unwrap().port();
    let client = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
    assert_eq!(listener.accept().unwrap().1, client.local_addr().unwrap());

    let (server, client) = (UdpSocket::bind(address).unwrap(), datagram_socket());
    client.send_to(b"?", server.local_addr().unwrap()).unwrap();
    let (_, sender) = server.recv_from(&mut [0]).unwrap();
    assert_eq!(sender, client.local_addr().unwrap());
    server.send_to(b"!", sender).unwrap();
    assert_eq!(client.recv(&mut [0]).unwrap(), 1);
}

fn a_name_is_dialled_address_by_address() {
    // A connection's own port has no listener, and is given to nobody else.
    let listener = listen();
    let (unlistening, _server) = connect(&listener);
    let [refusing, open] = [unlistening.local_addr(), listener.local_addr()].map(Result::unwrap);
    let connected = TcpStream::connect(&[refusing, open][..]).unwrap();
    assert_eq!(connected.peer_addr().unwrap(), open);
    let error = TcpStream::connect(&[refusing; 2][..]).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ConnectionRefused);
}

fn only_a_name_is_looked_up_in_a_blocking_call(rig: &Rig) {
    /// The runtime cannot know what this does.
    struct Name(SocketAddr);

    impl ToSocketAddrs for Name {
        type Iter = std::option::IntoIter<SocketAddr>;

        fn to_socket_addrs(&self) -> io::Result<Self::Iter> {
            self.0.to_socket_addrs()
        }
    }

    fn use_everywhere(socket: &UdpSocket, address: impl ToSocketAddrs + Clone) {
        socket.send_to(b"!", address.clone()).unwrap();
        socket.send_to(b"!", &address).unwrap();
        socket.connect(address.clone()).unwrap();
        assert_eq!(UdpSocket::bind(address).unwrap_err().kind(), ErrorKind::AddrInUse);
    }

    let blocking_calls = |main: fn()| {
        let recorder = Recorder::default();
        rig.with(|config| config.record(&recorder)).value_of(main);
        let steps = recorder.take().unwrap().steps;
        steps.iter().filter(|step| matches!(step.event, Event::EnterSyscall(_))).count()
    };
    let numeric = || {
        let (socket, _listener) = (datagram_socket(), listen());
        let address = socket.local_addr().unwrap();
        let (ip, port, text) = (Ipv4Addr::LOCALHOST, address.port(), address.to_string());
        use_everywhere(&socket, address);
        use_everywhere(&socket, SocketAddrV4::new(ip, port));
        use_everywhere(&socket, (ip, port));
        use_everywhere(&socket, (address.ip(), port));
        use_everywhere(&socket, &[address][..]);
        use_everywhere(&socket, text.as_str());
        use_everywhere(&socket, text);
        use_everywhere(&socket, ("127.0.0.1", port));
        use_everywhere(&socket, (ip.to_string(), port));
    };
    assert_eq!(blocking_calls(numeric), 0);
    assert_eq!(blocking_calls(|| _ = UdpSocket::bind(Name((Ipv4Addr::LOCALHOST, 0).into()))), 1);
    // Whether the machine knows this name does not matter.
    assert_eq!(blocking_calls(|| _ = UdpSocket::bind("localhost:0")), 1);
}
