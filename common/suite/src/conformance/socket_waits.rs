//! Ending or changing a wait for a socket from elsewhere: by closing it, or by setting its timeout.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd};
use std::time::Duration;

use gmp_core::net::{TcpListener, TcpStream, UdpSocket};
use gmp_core::{JoinHandle, blocking, time};
use rustix::time::{ClockId, clock_gettime};
use socket2::SockRef;

use super::Case;
use super::case::Rig;
use super::kit::{HOUR, join_all, ms, sized, start, use_up_descriptors};
use super::sockets::{connect, datagram_socket, flood, jitter, listen, private_address};

pub const CASES: &[Case] = cases! {
    Main, AnyPs, RealOs {
        a_waiting_read_notices_a_shorter_timeout,
        a_waiting_write_notices_a_shorter_timeout,
        a_waiting_read_notices_that_its_timeout_is_lifted,
        a_new_timeout_counts_from_when_it_is_set,
        closing_a_stream_wakes_its_readers_and_writers,
        closing_a_datagram_socket_wakes_its_readers_and_frees_its_port,
        closing_wakes_nobody_who_waits_for_another_socket,
        every_call_on_a_closed_socket_fails,
        a_borrowed_descriptor_never_comes_to_mean_another_socket,
    }
    Main, OneP, RealOs {
        a_wait_does_not_spin_after_a_raw_shutdown,
        closing_works_when_the_process_can_open_nothing,
    }
    Host, OneP, RealOs {
        changes_reach_a_waiter_in_another_runtime,
    }
};

/// Runs `f` where a wait parks a goroutine, or where it blocks a thread, depending on `round`.
fn start_somewhere<T: Send + 'static>(
    round: u64,
    f: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    start(move || match round % 3 {
        0 => f(),
        1 => blocking(f),
        _ => blocking(|| std::thread::spawn(f).join().unwrap()),
    })
}

/// Rounds of a race. In the first few, the waiter is given time to fall asleep.
fn rounds() -> impl Iterator<Item = (u64, impl Fn())> {
    let pause = |round| move || if round < 3 { time::sleep(ms(5)) } else { jitter(round) };
    (0..sized(300, 30) as u64).map(move |round| (round, pause(round)))
}

fn kind<T: std::fmt::Debug>(result: io::Result<T>) -> ErrorKind {
    result.unwrap_err().kind()
}

fn a_waiting_read_notices_a_shorter_timeout() {
    let (client, _server) = connect(&listen());
    for (round, pause) in rounds() {
        client.set_read_timeout([None, Some(HOUR)][round as usize % 2]).unwrap();
        let readers = [(); 2].map(|()| {
            let mut client = client.try_clone().unwrap();
            start_somewhere(round, move || kind(client.read(&mut [0])))
        });
        pause();
        client.set_read_timeout(Some(Duration::from_nanos(1))).unwrap();
        assert_eq!(join_all(readers.into()), [ErrorKind::TimedOut; 2]);
    }
}

/// One of the two waits for room, and the other for its turn.
fn a_waiting_write_notices_a_shorter_timeout() {
    let (client, _server) = connect(&listen());
    for (round, pause) in rounds().take(12) {
        client.set_write_timeout(None).unwrap();
        let writers = [(); 2].map(|()| {
            let client = client.try_clone().unwrap();
            start_somewhere(round, move || flood(&client))
        });
        pause();
        client.set_write_timeout(Some(ms(1))).unwrap();
        assert_eq!(join_all(writers.into()), [ErrorKind::TimedOut; 2]);
    }
}

/// Starts a read with a timeout, and changes that to `new` before it can have expired. On a busy
/// machine that takes several tries, each with a longer timeout. Returns the old timeout too.
fn change_under_a_reader(
    round: u64,
    stream: &TcpStream,
    new: fn(Duration) -> Option<Duration>,
) -> (JoinHandle<io::Result<usize>>, Duration) {
    let mut timeout = ms(20);
    loop {
        let (began, mut theirs) = (time::now(), stream.try_clone().unwrap());
        stream.set_read_timeout(Some(timeout)).unwrap();
        let reader = start_somewhere(round, move || theirs.read(&mut [0]));
        time::sleep(timeout / 2);
        stream.set_read_timeout(new(timeout)).unwrap();
        if time::now() - began < timeout {
            return (reader, timeout);
        }
        stream.set_read_timeout(Some(ms(1))).unwrap();
        reader.join().unwrap().unwrap_err();
        timeout *= 2;
    }
}

fn a_waiting_read_notices_that_its_timeout_is_lifted() {
    let (client, mut server) = connect(&listen());
    for round in 0..3 {
        let (reader, old) = change_under_a_reader(round, &client, |_| None);
        time::sleep(old);
        server.write_all(b"!").unwrap();
        assert_eq!(reader.join().unwrap().unwrap(), 1);
    }
}

/// A program may keep a quiet connection alive by setting the same timeout again and again.
fn a_new_timeout_counts_from_when_it_is_set() {
    let (client, _server) = connect(&listen());
    for round in 0..3 {
        let began = time::now();
        let (reader, timeout) = change_under_a_reader(round, &client, Some);
        assert_eq!(kind(reader.join().unwrap()), ErrorKind::TimedOut);
        assert!(time::now() - began >= timeout / 2 + timeout);
    }
}

fn closing_a_stream_wakes_its_readers_and_writers() {
    let listener = listen();
    for (round, pause) in rounds().take(18) {
        let (client, mut server) = connect(&listener);
        let waiters = [false, false, true, true].map(|writes| {
            let mut client = client.try_clone().unwrap();
            let wait = move || if writes { flood(&client) } else { kind(client.read(&mut [0])) };
            start_somewhere(round, wait)
        });
        pause();
        client.close();
        assert_eq!(join_all(waiters.into()), [ErrorKind::NotConnected; 4]);
        // The peer comes to the end, although a handle is left.
        io::copy(&mut server, &mut io::sink()).unwrap();
    }
}

fn closing_a_datagram_socket_wakes_its_readers_and_frees_its_port() {
    for (round, pause) in rounds() {
        let socket = UdpSocket::bind(private_address()).unwrap();
        let address = socket.local_addr().unwrap();
        if round % 2 == 0 {
            socket.as_fd();
        }
        let readers = [(); 2].map(|()| {
            let socket = socket.try_clone().unwrap();
            start_somewhere(round, move || kind(socket.recv_from(&mut [0])))
        });
        pause();
        socket.close();
        UdpSocket::bind(address).unwrap();
        assert_eq!(join_all(readers.into()), [ErrorKind::NotConnected; 2]);
    }
}

fn closing_wakes_nobody_who_waits_for_another_socket() {
    let sockets = [(); 6].map(|()| datagram_socket());
    let readers = sockets.each_ref().map(|socket| {
        let socket = socket.try_clone().unwrap();
        start(move || socket.recv_from(&mut [0]).map(|(length, _)| length).ok())
    });
    let sender = datagram_socket();
    for pair in sockets.chunks(2) {
        time::sleep(ms(2));
        pair[0].close();
        sender.send_to(b"!", pair[1].local_addr().unwrap()).unwrap();
    }
    assert_eq!(join_all(readers.into()), [None, Some(1)].repeat(3));
}

fn every_call_on_a_closed_socket_fails() {
    let (mut client, mut server) = connect(&listen());
    // After a short read the next may skip its try, and unread data must not come out either.
    server.write_all(b"!").unwrap();
    assert_eq!(client.read(&mut [0; 8]).unwrap(), 1);
    server.write_all(b"unread").unwrap();
    let socket = datagram_socket();
    let address = socket.local_addr().unwrap();
    for _ in 0..2 {
        client.close();
        socket.close();
        let kinds = [
            kind(client.read(&mut [0])),
            kind(client.read(&mut [])),
            kind(client.peek(&mut [0])),
            kind(client.write(b"!")),
            kind(client.write_all(b"")),
            kind(client.shutdown(Shutdown::Both)),
            kind(socket.send_to(b"!", address)),
            kind(socket.connect(address)),
            kind(socket.recv(&mut [0])),
        ];
        assert_eq!(kinds, [ErrorKind::NotConnected; 9]);
    }
}

fn a_borrowed_descriptor_never_comes_to_mean_another_socket() {
    let (early, late) = (listen(), listen());
    let (borrowed, address) = (early.as_fd(), private_address());
    early.close();
    late.close();
    let others = [(); 4].map(|()| TcpListener::bind(address).unwrap());
    for stale in [borrowed, late.as_fd()] {
        assert!(others.iter().all(|other| other.as_fd().as_raw_fd() != stale.as_raw_fd()));
    }
}

fn a_wait_does_not_spin_after_a_raw_shutdown() {
    let used = || Duration::try_from(clock_gettime(ClockId::ProcessCPUTime)).unwrap();
    for (round, how) in (0..6).zip([Shutdown::Read, Shutdown::Both].into_iter().cycle()) {
        let socket = datagram_socket();
        let theirs = socket.try_clone().unwrap();
        let reader = start_somewhere(round, move || theirs.recv(&mut [0]));
        // Linux says that the socket is not connected, and shuts it down all the same.
        let _ = SockRef::from(&socket).shutdown(how);
        time::sleep(ms(10));
        let before = used();
        time::sleep(ms(100));
        let spent = used() - before;
        assert!(spent < ms(25), "{spent:?} of CPU time in round {round}");
        socket.close();
        // Other systems end the read at the shutdown.
        assert!(matches!(reader.join().unwrap(), Ok(0) | Err(_)));
    }
}

fn closing_works_when_the_process_can_open_nothing() {
    let (client, mut server) = connect(&listen());
    client.as_fd();
    let mut theirs = client.try_clone().unwrap();
    let all = use_up_descriptors();
    let reader = start_somewhere(1, move || kind(theirs.read(&mut [0])));
    time::sleep(ms(5));
    client.close();
    assert_eq!(reader.join().unwrap(), ErrorKind::NotConnected);
    drop(all);
    assert_eq!(server.read(&mut [0]).unwrap(), 0);
}

fn changes_reach_a_waiter_in_another_runtime(rig: &Rig) {
    let rig = rig.with_outsiders();
    let shorten: fn(&UdpSocket) = |socket| socket.set_read_timeout(Some(ms(1))).unwrap();
    for (change, expected) in
        [(shorten, ErrorKind::TimedOut), (UdpSocket::close, ErrorKind::NotConnected)]
    {
        let socket = datagram_socket();
        let theirs = socket.try_clone().unwrap();
        std::thread::scope(|scope| {
            let reader = scope.spawn(|| rig.value_of(move || kind(theirs.recv(&mut [0]))));
            rig.value_of(move || {
                time::sleep(ms(20));
                change(&socket);
            });
            assert_eq!(reader.join().unwrap(), expected);
        });
    }
}
