//! An echo server with a goroutine for each connection, and the workload that keeps it busy.

use std::io::{self, Read, Write};
use std::net::SocketAddr;

use gmp_core::net::{TcpListener, TcpStream};
use gmp_core::sync::WaitGroup;

use super::fan_out;

pub(crate) const CONNECTIONS: u64 = 64;
pub(crate) const MESSAGE_BYTES: usize = 64;

pub(super) fn echo(round_trips: u64) -> u64 {
    let server = Server::start(CONNECTIONS);
    let address = server.address;
    let total = fan_out(CONNECTIONS, move |client| {
        let stream = connect(address);
        for trip in 0..round_trips {
            round_trip(&stream, (client + trip) as u8);
        }
        round_trips
    });
    server.wait();
    assert_eq!(total, CONNECTIONS * round_trips);
    total
}

/// Serves a fixed number of connections on a loopback port of the kernel's choosing.
pub(crate) struct Server {
    pub(crate) address: SocketAddr,
    goroutines: WaitGroup,
}

impl Server {
    pub(crate) fn start(connections: u64) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").expect("listen on loopback");
        let address = listener.local_addr().expect("read the listener's address");
        let goroutines = WaitGroup::new();
        let handlers = goroutines.clone();
        goroutines.go(move || {
            for _ in 0..connections {
                let (stream, _) = listener.accept().expect("accept a connection");
                handlers.go(move || serve(&stream).expect("echo a message"));
            }
        });
        Server { address, goroutines }
    }

    /// Waits until every client has come and gone.
    pub(crate) fn wait(self) {
        self.goroutines.wait();
    }
}

fn serve(mut stream: &TcpStream) -> io::Result<()> {
    let mut buffer = [0; MESSAGE_BYTES];
    loop {
        match stream.read(&mut buffer)? {
            0 => return Ok(()),
            length => stream.write_all(&buffer[..length])?,
        }
    }
}

pub(crate) fn connect(server: SocketAddr) -> TcpStream {
    TcpStream::connect(server).expect("connect to the echo server")
}

/// Sends a message filled with `byte`, and checks that the same comes back.
pub(crate) fn round_trip(mut stream: &TcpStream, byte: u8) {
    let message = [byte; MESSAGE_BYTES];
    let mut reply = [!byte; MESSAGE_BYTES];
    stream.write_all(&message).expect("send a message");
    stream.read_exact(&mut reply).expect("read its echo");
    assert_eq!(reply, message);
}
