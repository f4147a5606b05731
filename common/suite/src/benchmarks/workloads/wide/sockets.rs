//! Sockets on loopback.

use std::io::{Read, Write};
use std::time::Duration;

use gmp_core::net::{TcpListener, UdpSocket};
use gmp_core::{go, spawn};

use super::{Workload, check_each, wide};
use crate::workloads::echo::{Server, connect, round_trip};

pub(crate) const CHUNK_BYTES: usize = 64 * 1024;

#[rustfmt::skip]
pub(super) static ALL: &[Workload] = &[
    wide("tcp_churn", 200, "A connection is opened, makes a round trip and is closed", tcp_churn),
    wide("tcp_one", 2_000, "The only connection makes a round trip", |n| tcp_one(None, n)),
    wide("tcp_timeout", 2_000, "The same, with a read timeout", |n| tcp_one(Some(Duration::from_secs(60)), n)),
    wide("tcp_bulk", 500, "64 KiB go down a connection", tcp_bulk),
    wide("udp", 2_000, "A datagram makes a round trip", udp),
];

fn tcp_churn(connections: u64) -> u64 {
    let server = Server::start(connections);
    (0..connections).for_each(|n| round_trip(&connect(server.address), n as u8));
    server.wait();
    connections
}

fn tcp_one(timeout: Option<Duration>, round_trips: u64) -> u64 {
    let server = Server::start(1);
    let stream = connect(server.address);
    stream.set_read_timeout(timeout).expect("set a timeout");
    (0..round_trips).for_each(|n| round_trip(&stream, n as u8));
    drop(stream);
    server.wait();
    round_trips
}

fn tcp_bulk(chunks: u64) -> u64 {
    let listener = TcpListener::bind("127.0.0.1:0").expect("listen on loopback");
    let mut writer = connect(listener.local_addr().expect("read the listener's address"));
    let (mut reader, _) = listener.accept().expect("accept the connection");
    go(move || {
        let mut chunk = vec![0; CHUNK_BYTES];
        check_each(chunks, |n| {
            chunk[0] = n as u8;
            writer.write_all(&chunk).is_ok()
        });
    });
    let mut chunk = vec![0; CHUNK_BYTES];
    check_each(chunks, |n| reader.read_exact(&mut chunk).is_ok() && chunk[0] == n as u8)
}

/// With one datagram on its way at a time, loopback loses none.
fn udp(round_trips: u64) -> u64 {
    let [server, client] =
        [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").expect("bind on loopback"));
    server.local_addr().and_then(|address| client.connect(address)).expect("aim at the server");
    let mut buffer = [0; 8];
    let echoes = spawn(move || {
        check_each(round_trips, |_| {
            let received = server.recv_from(&mut buffer);
            received.and_then(|(length, from)| server.send_to(&buffer[..length], from)).is_ok()
        })
    });
    check_each(round_trips, |n| {
        let reply = client.send(&n.to_le_bytes()).and_then(|_| client.recv(&mut buffer));
        reply.is_ok() && buffer == n.to_le_bytes()
    });
    echoes.join().expect("every datagram is returned")
}
