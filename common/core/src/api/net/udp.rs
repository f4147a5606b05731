//! UDP.

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};

use super::address::{first_that_works, mapped, resolve, unmapped};
use super::options::udp_socket;
use super::socket::Handle;
use crate::engine::Interest;

/// A socket for datagrams. Every call that takes an address, sends or receives *may switch*.
///
/// As in Go, it may send to a broadcast address.
///
/// ```
/// # use stage1_gm_global_lock::{net::UdpSocket, run};
/// # unsafe { run(|| {
/// let [here, there] = [(); 2].map(|()| UdpSocket::bind("127.0.0.1:0").unwrap());
/// here.send_to(b"ping", there.local_addr().unwrap()).unwrap();
/// let mut buffer = [0; 16];
/// let (length, sender) = there.recv_from(&mut buffer).unwrap();
/// assert_eq!(&buffer[..length], b"ping");
/// assert_eq!(sender, here.local_addr().unwrap());
/// # }) }
/// ```
#[doc(alias = "UDPConn")]
pub struct UdpSocket {
    socket: Handle<std::net::UdpSocket>,
    is_ipv6: bool,
}

socket_basics!(UdpSocket);

impl UdpSocket {
    /// Binds to `address`. With port 0, the system picks one.
    #[doc(alias = "ListenUDP")]
    pub fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        first_that_works(&resolve(address)?, Self::open)
    }

    #[inline(never)]
    fn open(address: SocketAddr) -> io::Result<Self> {
        let socket = udp_socket(address)?;
        socket.bind(&address.into())?;
        Ok(Self { socket: Handle::new(socket.into()), is_ipv6: address.is_ipv6() })
    }

    /// The address that it is bound to.
    #[doc(alias = "LocalAddr")]
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.with(|socket| socket.local_addr().map(unmapped))
    }

    /// The address that it is connected to.
    #[doc(alias = "RemoteAddr")]
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        self.socket.with(|socket| socket.peer_addr().map(unmapped))
    }

    /// `address`, in the IP version of this socket if it can be.
    fn native(&self, address: SocketAddr) -> SocketAddr {
        if self.is_ipv6 { mapped(address) } else { unmapped(address) }
    }

    /// Fixes the peer for [`Self::send`] and [`Self::recv`].
    #[doc(alias = "DialUDP")]
    pub fn connect(&self, address: impl ToSocketAddrs) -> io::Result<()> {
        let addresses = resolve(address)?;
        self.socket.io(Interest::Write, |socket| {
            first_that_works(&addresses, |address| socket.connect(self.native(address)))
        })
    }

    /// Sends one datagram to `address`.
    #[doc(alias = "WriteTo")]
    pub fn send_to(&self, datagram: &[u8], address: impl ToSocketAddrs) -> io::Result<usize> {
        let addresses = resolve(address)?;
        self.socket.io(Interest::Write, |socket| {
            first_that_works(&addresses, |address| socket.send_to(datagram, self.native(address)))
        })
    }

    /// Waits for one datagram, and says who sent it. What does not fit in `buffer` is lost.
    #[doc(alias = "ReadFrom")]
    #[track_caller]
    pub fn recv_from(&self, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)> {
        let (length, sender) = self.socket.io(Interest::Read, |socket| socket.recv_from(buffer))?;
        Ok((length, unmapped(sender)))
    }

    /// Sends one datagram to the peer.
    #[track_caller]
    pub fn send(&self, datagram: &[u8]) -> io::Result<usize> {
        self.socket.io(Interest::Write, |socket| socket.send(datagram))
    }

    /// Waits for one datagram from the peer.
    #[track_caller]
    pub fn recv(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.io(Interest::Read, |socket| socket.recv(buffer))
    }

    timeouts!();
}
