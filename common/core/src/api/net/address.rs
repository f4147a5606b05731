//! From what a program calls an address to what the system does, and back.

use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6, ToSocketAddrs};

use smallvec::SmallVec;

/// Never empty.
pub(super) type Addresses = SmallVec<[SocketAddr; 1]>;

/// The addresses that `name` stands for. Only a name that may have to be looked up is resolved in
/// `blocking`, which costs a hand-off. *May switch.*
pub(super) fn resolve(name: impl ToSocketAddrs) -> io::Result<Addresses> {
    let convert = || name.to_socket_addrs().map(Addresses::from_iter);
    let addresses = if is_numeric(&name) { convert() } else { crate::api::blocking(convert) }?;
    if addresses.is_empty() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "the name has no address"));
    }
    Ok(addresses)
}

/// Tries each address until one works, or would block. As in Go, the error is the first one's.
pub(super) fn first_that_works<T>(
    addresses: &[SocketAddr],
    mut attempt: impl FnMut(SocketAddr) -> io::Result<T>,
) -> io::Result<T> {
    let mut first_error = None;
    for &address in addresses {
        match attempt(address) {
            Err(error) if error.kind() != ErrorKind::WouldBlock => first_error.get_or_insert(error),
            result => return result,
        };
    }
    Err(first_error.expect("there is an address"))
}

/// An IPv6 socket knows an IPv4 peer as `::ffff:a.b.c.d`. As in Go, the program sees `a.b.c.d`.
pub(super) fn unmapped(address: SocketAddr) -> SocketAddr {
    match address.ip().to_canonical() {
        ip @ IpAddr::V4(_) => SocketAddr::new(ip, address.port()),
        IpAddr::V6(_) => address,
    }
}

/// The way back, for an IPv6 socket.
pub(super) fn mapped(address: SocketAddr) -> SocketAddr {
    match address {
        SocketAddr::V4(address) => (address.ip().to_ipv6_mapped(), address.port()).into(),
        SocketAddr::V6(_) => address,
    }
}

/// Whether converting `name` is sure not to block. The trait cannot say, so this goes by the types
/// for which the standard library implements it.
fn is_numeric<A>(name: &A) -> bool {
    fn is<A, T>() -> bool {
        [typeid::of::<T>(), typeid::of::<&T>()].contains(&typeid::of::<A>())
    }
    macro_rules! text_parses {
        ($type:ty, $text:ident => $parse:expr) => {
            // SAFETY: only a `bool` comes out, so no borrow is kept for longer than it lasts.
            unsafe { downcast::<A, $type>(name) }.is_some_and(|$text| $parse.is_ok())
        };
    }
    is::<A, SocketAddr>()
        || is::<A, SocketAddrV4>()
        || is::<A, SocketAddrV6>()
        || is::<A, (IpAddr, u16)>()
        || is::<A, (Ipv4Addr, u16)>()
        || is::<A, (Ipv6Addr, u16)>()
        || is::<A, &[SocketAddr]>()
        || text_parses!(&str, text => text.parse::<SocketAddr>())
        || text_parses!(String, text => text.parse::<SocketAddr>())
        || text_parses!((&str, u16), pair => pair.0.parse::<IpAddr>())
        || text_parses!((String, u16), pair => pair.0.parse::<IpAddr>())
}

/// `value` as a `T`, if it is one or refers to one. Unlike `Any`, it accepts types that borrow.
///
/// # Safety
///
/// Lifetimes are not compared. The caller only reads the result, and keeps nothing that it borrows.
unsafe fn downcast<A, T>(value: &A) -> Option<&T> {
    let pointer = std::ptr::from_ref(value);
    if typeid::of::<A>() == typeid::of::<T>() {
        // SAFETY: the types differ at most in lifetimes, for which the caller answers.
        Some(unsafe { &*pointer.cast::<T>() })
    } else if typeid::of::<A>() == typeid::of::<&T>() {
        // SAFETY: the type has just been compared, and the borrow is no longer than the original.
        Some(unsafe { *pointer.cast::<&T>() })
    } else {
        None
    }
}
