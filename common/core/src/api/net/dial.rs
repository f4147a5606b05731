//! Making a TCP connection. Go's `Dialer`.

use std::io::{self, ErrorKind};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use socket2::SockRef;

use super::address::unmapped;
use super::options::tcp_socket;
use super::socket::Handle;
use crate::engine::Interest;

/// How long one IP version has to itself, when a name has addresses of both. Go's `FallbackDelay`.
const FALLBACK_DELAY: Duration = Duration::from_millis(300);

/// A goroutine waits for one socket at a time, so two that are connecting take turns of this length.
const TURN: Duration = Duration::from_millis(10);

/// How often an address is dialled when the system picks a bad local port. As in Go.
const TRIES: u32 = 3;

/// A socket, and its peer's address.
pub(super) type Connection = (Handle<TcpStream>, SocketAddr);

/// Connects to the first of `addresses` that accepts.
///
/// Those of the first one's IP version are tried in order. The others are tried beside them after a
/// delay, since a network that drops one version's packets says nothing for minutes (RFC 6555).
#[track_caller]
pub(super) fn dial(addresses: &[SocketAddr]) -> io::Result<Connection> {
    let (primaries, fallbacks) =
        addresses.iter().partition(|address| address.is_ipv4() == addresses[0].is_ipv4());
    let [mut primary, mut fallback] = [primaries, fallbacks].map(Dialer::new);
    let mut patience = FALLBACK_DELAY;
    while !(primary.has_failed() && fallback.has_failed()) {
        if let Some(connection) = primary.advance((!fallback.has_failed()).then_some(patience)) {
            return Ok(connection);
        }
        patience = TURN;
        if let Some(connection) = fallback.advance((!primary.has_failed()).then_some(patience)) {
            return Ok(connection);
        }
    }
    Err(primary.first_error.expect("there is an address"))
}

/// Connects to `address`, unless that takes longer than `timeout`.
#[track_caller]
pub(super) fn dial_timeout(address: SocketAddr, timeout: Duration) -> io::Result<Connection> {
    let mut dialer = Dialer::new(vec![address]);
    let connection = dialer.advance(Some(timeout));
    connection.ok_or_else(|| dialer.first_error.unwrap_or(ErrorKind::TimedOut.into()))
}

/// Tries addresses one after the other, and can be put aside in the middle of one.
struct Dialer {
    /// The one in hand is first.
    addresses: Vec<SocketAddr>,
    socket: Option<Handle<TcpStream>>,
    tries: u32,
    first_error: Option<io::Error>,
}

impl Dialer {
    fn new(addresses: Vec<SocketAddr>) -> Self {
        Self { addresses, socket: None, tries: 0, first_error: None }
    }

    fn has_failed(&self) -> bool {
        self.addresses.is_empty()
    }

    /// Goes on until it has connected, has failed, or has used up its `patience`.
    #[track_caller]
    fn advance(&mut self, patience: Option<Duration>) -> Option<Connection> {
        let deadline = patience.map(|patience| crate::machine::nanotime() + patience);
        while let Some(&address) = self.addresses.first() {
            // A timeout of zero would be none.
            let left = deadline.map(|deadline| deadline.remaining().max(Duration::from_nanos(1)));
            let (error, is_bad_port) = match self.connect(address, left) {
                Ok((socket, peer)) if is_connected_to_itself(&socket, peer) => {
                    // A reset leaves the port free at once, for the server that is to have it.
                    let _ = socket.with(|s| SockRef::from(s).set_linger(Some(Duration::ZERO)));
                    (io::Error::from_raw_os_error(libc::ECONNREFUSED), true)
                }
                Ok(connection) => return Some(connection),
                Err(error) if is_our_timeout(&error) => return None,
                Err(error) => {
                    let is_bad_port = error.kind() == ErrorKind::AddrNotAvailable;
                    (error, is_bad_port)
                }
            };
            self.socket = None;
            self.tries += 1;
            if !is_bad_port || self.tries == TRIES {
                self.first_error.get_or_insert(error);
                self.addresses.remove(0);
                self.tries = 0;
            }
        }
        None
    }

    #[track_caller]
    fn connect(&mut self, address: SocketAddr, limit: Option<Duration>) -> io::Result<Connection> {
        let socket = match &self.socket {
            Some(socket) => socket,
            None => self.socket.insert(Handle::new(tcp_socket(address)?.into())),
        };
        socket.set_timeout(Interest::Write, limit);
        socket.io(Interest::Write, |stream| begin_or_check(stream, address))?;
        socket.set_timeout(Interest::Write, None);
        // The peer may have reset the connection already, which the first read will tell.
        let peer = socket.with(TcpStream::peer_addr).unwrap_or(address);
        Ok((self.socket.take().expect("it has just been used"), unmapped(peer)))
    }
}

/// Asking again tells how the first request is going.
fn begin_or_check(stream: &TcpStream, address: SocketAddr) -> io::Result<()> {
    SockRef::from(stream).connect(&address.into()).or_else(|error| match error.raw_os_error() {
        Some(libc::EISCONN) => Ok(()),
        Some(libc::EINPROGRESS | libc::EALREADY) => Err(ErrorKind::WouldBlock.into()),
        // BSD sockets may keep the first request's error aside.
        _ => Err(stream.take_error()?.unwrap_or(error)),
    })
}

/// When nobody listens on a local port, the system may pick that very port for the client. The
/// socket then answers its own request.
fn is_connected_to_itself(socket: &Handle<TcpStream>, peer: SocketAddr) -> bool {
    socket.with(TcpStream::local_addr).is_ok_and(|local| unmapped(local) == peer)
}

/// The system's own timeout, which ends the attempt, has an error number.
fn is_our_timeout(error: &io::Error) -> bool {
    error.kind() == ErrorKind::TimedOut && error.raw_os_error().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_socket_that_answers_itself_is_no_connection() {
        let loopback = SocketAddr::from(([127, 0, 0, 1], 0));
        let socket = tcp_socket(loopback).unwrap();
        socket.bind(&loopback.into()).unwrap();
        let mut dialer = Dialer::new(vec![socket.local_addr().unwrap().as_socket().unwrap()]);
        dialer.socket = Some(Handle::new(socket.into()));
        // This is the last try, so the port is not dialled once it is no longer ours.
        dialer.tries = TRIES - 1;
        assert!(dialer.advance(None).is_none());
        assert!(dialer.has_failed());
    }

    #[test]
    fn a_bad_local_port_is_not_the_end() {
        let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let socket = tcp_socket(address).unwrap();
        socket.set_reuse_address(true).unwrap();
        socket.bind(&SocketAddr::from(([127, 0, 0, 1], 0)).into()).unwrap();
        // Another socket takes the same pair of addresses first.
        let rival = tcp_socket(address).unwrap();
        rival.set_reuse_address(true).unwrap();
        rival.bind(&socket.local_addr().unwrap()).unwrap();
        rival.connect_timeout(&address.into(), Duration::from_secs(30)).unwrap();

        let mut dialer = Dialer::new(vec![address]);
        dialer.socket = Some(Handle::new(socket.into()));
        // BSD sockets give another error here, which Go does not retry either.
        assert_eq!(dialer.advance(None).is_some(), cfg!(target_os = "linux"));
    }
}
