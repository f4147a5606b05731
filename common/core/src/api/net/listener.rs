//! Accepting TCP connections.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

use socket2::SockRef;

use super::TcpStream;
use super::address::{first_that_works, resolve, unmapped};
use super::options::{set_tcp_options, tcp_socket};
use super::socket::Handle;
use crate::engine::Interest;
use crate::machine::sys::LINUX_SOCKETS;

/// A socket that waits for connections.
///
/// ```
/// # use stage1_gm_global_lock::{net::TcpListener, net::TcpStream, run};
/// # unsafe { run(|| {
/// let listener = TcpListener::bind("127.0.0.1:0").unwrap();
/// let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
/// let (_connection, peer) = listener.accept().unwrap();
/// assert_eq!(peer, client.local_addr().unwrap());
/// listener.close();
/// assert!(listener.accept().is_err());
/// # }) }
/// ```
#[doc(alias = "Listener", alias = "net.TCPListener")]
pub struct TcpListener {
    socket: Handle<std::net::TcpListener>,
    local: SocketAddr,
}

socket_basics!(TcpListener);

impl TcpListener {
    /// Listens on `address`. With port 0, the system picks one. *May switch.*
    ///
    /// `[::]` accepts both IP versions, as Go's `":80"` does. `0.0.0.0` accepts only IPv4.
    #[doc(alias = "Listen")]
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        first_that_works(&resolve(address)?, Self::listen)
    }

    #[inline(never)]
    fn listen(address: SocketAddr) -> io::Result<Self> {
        let socket = tcp_socket(address)?;
        socket.set_reuse_address(true)?;
        socket.bind(&address.into())?;
        // The kernel cuts this to its own limit, which is the backlog that Go asks for.
        socket.listen(i32::MAX)?;
        let socket = std::net::TcpListener::from(socket);
        Ok(Self { local: unmapped(socket.local_addr()?), socket: Handle::new(socket) })
    }

    /// The address that it is bound to, or was until it was closed.
    #[doc(alias = "Addr")]
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.local)
    }

    /// Waits for a connection. *May switch.*
    ///
    /// # Errors
    ///
    /// Of kind [`ErrorKind::NotConnected`] once the listener is closed.
    #[track_caller]
    pub fn accept(&self) -> io::Result<(TcpStream, SocketAddr)> {
        let (stream, peer) = self.socket.io(Interest::Read, accept_now)?;
        let peer = unmapped(peer);
        Ok((TcpStream::new((Handle::new(stream), peer)), peer))
    }

    /// Connections as they arrive, until the listener is closed. Each step *may switch*.
    ///
    /// An error such as running out of descriptors would come again at once. So the step after one
    /// begins with a pause, from 5 ms doubling to 1 s, as in Go's HTTP server.
    pub fn incoming(&self) -> impl Iterator<Item = io::Result<TcpStream>> {
        let is_closed = |error: &io::Error| error.kind() == ErrorKind::NotConnected;
        let mut pause = Duration::ZERO;
        let step = move || {
            crate::api::time::sleep(pause);
            let result = self.accept();
            pause = match result {
                Ok(_) => Duration::ZERO,
                Err(_) => (2 * pause).clamp(Duration::from_millis(5), Duration::from_secs(1)),
            };
            Ok(result?.0)
        };
        std::iter::repeat_with(step)
            .take_while(move |result| !result.as_ref().is_err_and(is_closed))
    }
}

fn accept_now(listener: &std::net::TcpListener) -> io::Result<(std::net::TcpStream, SocketAddr)> {
    let (stream, peer) = listener.accept().map_err(|error| match error.raw_os_error() {
        // The client gave up while it was in the queue, so take the next.
        Some(libc::ECONNABORTED) => ErrorKind::Interrupted.into(),
        // The program has shut the listener down through its descriptor.
        Some(libc::EINVAL) => ErrorKind::NotConnected.into(),
        _ => error,
    })?;
    // On Linux it has inherited the listener's options, and on macOS `SO_NOSIGPIPE`.
    stream.set_nonblocking(true)?;
    if !LINUX_SOCKETS {
        // This fails if the client has reset it already, which the first read will tell.
        let _ = set_tcp_options(&SockRef::from(&stream));
    }
    Ok((stream, peer))
}
