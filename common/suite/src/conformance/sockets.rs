//! Sockets, on loopback: they read as blocking calls, and hold up nobody else.

use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, SocketAddr};
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use gmp_core::net::{TcpListener, TcpStream, UdpSocket};
use gmp_core::{blocking, go, gosched, spawn, time, work};
use rlimit::Resource;
use socket2::SockRef;

use super::Case;
use super::case::Rig;
use super::kit::{
    assert_contains, join_all, lower_limit, ms, park_for_ever, shared, sized, start, start_each,
    together,
};

pub const CASES: &[Case] = cases! {
    Main, AnyPs, RealOs {
        both_ends_know_their_addresses_and_have_nodelay_on,
        more_than_the_buffers_hold_flows_both_ways_at_once,
        connections_that_come_and_go_do_not_disturb_the_rest,
        a_dropped_stream_is_the_peers_end_of_file,
        urgent_data_hides_nothing_from_the_next_read,
        a_read_times_out_and_the_stream_lives_on,
        a_write_times_out_when_nobody_reads,
        several_goroutines_accept_on_one_listener,
        closing_a_listener_wakes_whoever_accepts,
        a_closed_listener_stays_closed_through_every_handle,
        a_closed_listener_refuses_connections_and_spares_old_ones,
        shutdown_wakes_a_reader,
        shutdown_wakes_a_writer,
        sockets_work_inside_blocking,
        datagrams_keep_their_bounds_and_name_their_sender,
        a_wait_for_a_datagram_times_out,
    }
    Host, AnyPs, RealOs {
        a_wait_on_the_network_holds_off_the_deadlock_report,
        an_idle_socket_does_not_hold_off_the_deadlock_report,
        main_returns_while_others_wait_on_the_network,
    }
};

const LOOPBACK: &str = "127.0.0.1:0";

pub fn listen() -> TcpListener {
    TcpListener::bind(LOOPBACK).unwrap()
}

pub fn datagram_socket() -> UdpSocket {
    UdpSocket::bind(LOOPBACK).unwrap()
}

/// A loopback address on which no other process takes a port that this one has just let go.
pub fn private_address() -> SocketAddr {
    let [_, a, b, c] = std::process::id().to_be_bytes();
    // Only Linux has more than one such address. Its process ids take 22 bits.
    let ip = if cfg!(target_os = "linux") { [127, 64 | a, b, c] } else { [127, 0, 0, 1] };
    (ip, 0).into()
}

/// A new connection to `listener`: the client's end and the server's.
pub fn connect(listener: &TcpListener) -> (TcpStream, TcpStream) {
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    (client, listener.accept().unwrap().0)
}

fn echo(stream: TcpStream) {
    // A client may leave at any point, and that ends only its own echo.
    let _ = std::io::copy(&mut &stream, &mut &stream);
}

fn assert_echoes(mut stream: &TcpStream, text: &str) {
    stream.write_all(text.as_bytes()).unwrap();
    let mut reply = vec![0; text.len()];
    stream.read_exact(&mut reply).unwrap();
    assert_eq!(reply, text.as_bytes());
}

/// A pause that differs from round to round, so that a race is met from both sides.
pub fn jitter(round: u64) {
    work(Duration::from_micros(round % 20 * 3));
}

fn both_ends_know_their_addresses_and_have_nodelay_on() {
    let listener = listen();
    let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (server, peer) = listener.accept().unwrap();
    assert_eq!(peer, client.local_addr().unwrap());
    assert_eq!(client.peer_addr().unwrap(), server.local_addr().unwrap());
    assert!(client.nodelay().unwrap() && server.nodelay().unwrap());
}

fn more_than_the_buffers_hold_flows_both_ways_at_once() {
    let (sent, to_send) = shared(Arc::new(Vec::from_iter(0..=250_u8).repeat(50_000)));
    let (client, server) = connect(&listen());
    go(move || echo(server));
    let (reader, writer) = shared(Arc::new(client));
    go(move || {
        (&*writer).write_all(&to_send).unwrap();
        writer.shutdown(Shutdown::Write).unwrap();
    });
    let mut received = Vec::new();
    (&*reader).read_to_end(&mut received).unwrap();
    assert!(received == *sent, "{} bytes of {}", received.len(), sent.len());
}

/// Descriptors are reused at once, so a late event for an old socket would reach a new one.
fn connections_that_come_and_go_do_not_disturb_the_rest() {
    together(6, |client_number| {
        let listener = listen();
        for round in 0..20 {
            let (client, server) = connect(&listener);
            go(move || echo(server));
            if client_number % 2 == 0 {
                assert_echoes(&client, &format!("client {client_number}, round {round}"));
            } else {
                // Closing with the echo unread resets the connection.
                (&client).write_all(b"unread").unwrap();
                jitter(round);
            }
        }
    });
}

fn a_dropped_stream_is_the_peers_end_of_file() {
    let (mut client, server) = connect(&listen());
    let reader = start(move || std::io::read_to_string(server).unwrap());
    client.write_all(b"goodbye").unwrap();
    drop(client);
    assert_eq!(reader.join().unwrap(), "goodbye");
}

/// A short read usually means that nothing is left, but the kernel also stops at the urgent mark.
fn urgent_data_hides_nothing_from_the_next_read() {
    for round in 0..30 {
        let (mut client, mut server) = connect(&listen());
        let reader = start(move || {
            let (mut buffer, mut filled) = ([0; 64], 0);
            while filled < "before, after".len() {
                filled += server.read(&mut buffer[filled..]).unwrap();
                jitter(round);
            }
            buffer[..filled].to_vec()
        });
        client.write_all(b"before, ").unwrap();
        // So that the reader may have parked, or woken, or neither.
        if round % 3 == 0 {
            gosched();
        }
        SockRef::from(&client).send_out_of_band(b"!").unwrap();
        client.write_all(b"after").unwrap();
        assert_eq!(reader.join().unwrap(), b"before, after");
    }
}

fn a_read_times_out_and_the_stream_lives_on() {
    let (mut client, server) = connect(&listen());
    client.set_read_timeout(Some(ms(3))).unwrap();
    for _ in 0..2 {
        let start = time::now();
        assert_eq!(client.read(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
        assert!(time::now() - start >= ms(3));
    }
    client.set_read_timeout(None).unwrap();
    go(move || {
        time::sleep(ms(6));
        echo(server);
    });
    assert_echoes(&client, "later than the old timeout");
}

/// Writes until a write fails, as one must when the peer reads nothing.
pub fn flood(mut stream: &TcpStream) -> ErrorKind {
    let chunk = vec![0; 1 << 20];
    loop {
        if let Err(error) = stream.write(&chunk) {
            return error.kind();
        }
    }
}

fn a_write_times_out_when_nobody_reads() {
    let (client, _server) = connect(&listen());
    client.set_write_timeout(Some(ms(3))).unwrap();
    assert_eq!(flood(&client), ErrorKind::TimedOut);
}

fn several_goroutines_accept_on_one_listener() {
    let listener = Arc::new(listen());
    let address = listener.local_addr().unwrap();
    let acceptors = start_each(4, move |_| listener.accept().unwrap().1);
    let clients = [(); 4].map(|()| TcpStream::connect(address).unwrap());
    let mut expected = clients.each_ref().map(|client| client.local_addr().unwrap());
    let mut accepted = join_all(acceptors);
    expected.sort();
    accepted.sort();
    assert_eq!(accepted, expected);
}

/// Rounds of a race with closing. Over two cases and three numbers of Ps, they make 10,000.
///
/// Descriptors are made scarce, so that one that is never closed is noticed. One that is closed
/// twice aborts a debug build.
fn races_with_closing() -> Range<u64> {
    lower_limit(Resource::NOFILE, 64);
    0..sized(1667, 100) as u64
}

fn closing_a_listener_wakes_whoever_accepts() {
    for round in races_with_closing() {
        let (listener, theirs) = shared(Arc::new(listen()));
        let count = if round % 7 == 0 { 2 } else { 1 };
        let acceptors = start_each(count, move |_| theirs.accept().unwrap_err().kind());
        jitter(round);
        listener.close();
        assert_eq!(join_all(acceptors), vec![ErrorKind::NotConnected; count]);
    }
}

fn a_closed_listener_stays_closed_through_every_handle() {
    let listener = listen();
    let clone = listener.try_clone().unwrap();
    for handle in [&listener, &clone] {
        listener.close();
        assert_eq!(handle.accept().unwrap_err().kind(), ErrorKind::NotConnected);
        assert_eq!(handle.incoming().count(), 0);
    }
}

fn a_closed_listener_refuses_connections_and_spares_old_ones() {
    let listener = listen();
    let address = listener.local_addr().unwrap();
    // The accepted connection also keeps the port from being given to anyone else.
    let (client, server) = connect(&listener);
    go(move || echo(server));
    listener.close();
    let refusal = TcpStream::connect(address).err().map(|error| error.kind());
    assert_eq!(refusal, Some(ErrorKind::ConnectionRefused));
    assert_echoes(&client, "still here");
}

fn shutdown_wakes_a_reader() {
    let listener = listen();
    for round in races_with_closing() {
        let (client, server) = connect(&listener);
        // Ending with a reset leaves no port in TIME_WAIT.
        SockRef::from(&server).set_linger(Some(Duration::ZERO)).unwrap();
        let (client, theirs) = shared(Arc::new(client));
        let reader = start(move || (&*theirs).read(&mut [0]).unwrap());
        jitter(round);
        client.shutdown([Shutdown::Read, Shutdown::Both][round as usize % 2]).unwrap();
        assert_eq!(reader.join().unwrap(), 0);
    }
}

fn shutdown_wakes_a_writer() {
    let (client, _server) = connect(&listen());
    let (client, theirs) = shared(Arc::new(client));
    let writer = start(move || flood(&theirs));
    client.shutdown(Shutdown::Write).unwrap();
    assert_eq!(writer.join().unwrap(), ErrorKind::BrokenPipe);
}

fn sockets_work_inside_blocking() {
    let (client, server) = blocking(|| connect(&listen()));
    go(move || echo(server));
    blocking(|| assert_echoes(&client, "inside"));
    assert_echoes(&client, "and outside again");
}

fn datagrams_keep_their_bounds_and_name_their_sender() {
    let [sender, receiver] = [(); 2].map(|()| datagram_socket());
    let (from, to) = (sender.local_addr().unwrap(), receiver.local_addr().unwrap());
    let answerer = start(move || {
        let mut buffer = [0; 16];
        for _ in 0..3 {
            let (length, peer) = receiver.recv_from(&mut buffer).unwrap();
            assert_eq!(peer, from);
            receiver.send_to(&buffer[..length].repeat(2), peer).unwrap();
        }
    });
    sender.connect(to).unwrap();
    for word in ["tut", "", "cha"] {
        sender.send(word.as_bytes()).unwrap();
        let mut buffer = [0; 16];
        let length = sender.recv(&mut buffer).unwrap();
        assert_eq!(buffer[..length], *word.repeat(2).as_bytes());
    }
    answerer.join().unwrap();
}

fn a_wait_for_a_datagram_times_out() {
    let socket = datagram_socket();
    socket.set_read_timeout(Some(ms(3))).unwrap();
    let start = time::now();
    assert_eq!(socket.recv_from(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
    assert!(time::now() - start >= ms(3));
}

fn a_wait_on_the_network_holds_off_the_deadlock_report(rig: &Rig) {
    let (client, peer) = rig.value_of(|| {
        let listener = listen();
        let address = listener.local_addr().unwrap();
        let client = std::thread::spawn(move || {
            // Time for every M to go idle and look for a deadlock.
            std::thread::sleep(ms(20));
            std::net::TcpStream::connect(address).unwrap()
        });
        (client, listener.accept().unwrap().1)
    });
    assert_eq!(client.join().unwrap().local_addr().unwrap(), peer);
}

fn an_idle_socket_does_not_hold_off_the_deadlock_report(rig: &Rig) {
    let dump = rig.dump_of(|| {
        let (client, server) = connect(&listen());
        let reader = start(move || (&server).read(&mut [0]).map(|_| server));
        (&client).write_all(b"!").unwrap();
        let _server = reader.join().unwrap().unwrap();
        park_for_ever();
    });
    assert_contains(&dump, "goroutine 1 [chan receive (nil chan)]:");
}

fn main_returns_while_others_wait_on_the_network(rig: &Rig) {
    let outcome = rig.run(|| {
        let listener = listen();
        let (client, server) = connect(&listener);
        spawn(move || listener.accept().is_ok());
        go(move || echo(server));
        assert_echoes(&client, "anyone there?");
        client
    });
    assert_eq!(outcome.unwrap().stats.goroutines_started, 3);
}
