//! Opening sockets, with the options that Go sets on every one.
//!
//! No function here is inlined, so that the address of `errno` is not kept across a switch.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use socket2::{Domain, Socket, TcpKeepalive, Type};

/// Go's defaults. Without probes, a read from a peer that has vanished would wait for ever.
const KEEP_ALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_secs(15))
    .with_interval(Duration::from_secs(15))
    .with_retries(9);

#[inline(never)]
pub(super) fn tcp_socket(address: SocketAddr) -> io::Result<Socket> {
    let socket = open(address, Type::STREAM)?;
    set_tcp_options(&socket)?;
    Ok(socket)
}

#[inline(never)]
pub(super) fn set_tcp_options(socket: &Socket) -> io::Result<()> {
    socket.set_tcp_nodelay(true)?;
    socket.set_tcp_keepalive(&KEEP_ALIVE)
}

#[inline(never)]
pub(super) fn udp_socket(address: SocketAddr) -> io::Result<Socket> {
    let socket = open(address, Type::DGRAM)?;
    socket.set_broadcast(true)?;
    Ok(socket)
}

#[inline(never)]
fn open(address: SocketAddr, kind: Type) -> io::Result<Socket> {
    if crate::machine::sim::player().is_some() {
        return Err(io::Error::new(ErrorKind::Unsupported, "sockets cannot be simulated"));
    }
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    socket.set_nonblocking(true)?;
    if address.is_ipv6() {
        // `[::]` takes IPv4 too, whatever the system's default, unless the system forbids that.
        let _ = socket.set_only_v6(false);
    }
    Ok(socket)
}
