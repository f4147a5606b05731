//! TCP and UDP, with the standard library's names. A call that would block parks the goroutine.
//!
//! In stage 4 it waits in the netpoller. Earlier stages have none, so there it waits inside
//! [`blocking`](crate::blocking), and holds a thread. A timeout is [`ErrorKind::TimedOut`], and a
//! call on a socket that has been closed is [`ErrorKind::NotConnected`].
//!
//! ```
//! # use stage1_gm_global_lock::{go, run, net::{TcpListener, TcpStream}};
//! # use std::io::{self, Write};
//! # unsafe { run(|| -> io::Result<()> {
//! let listener = TcpListener::bind("127.0.0.1:0")?;
//! let address = listener.local_addr()?;
//! go(move || listener.accept().unwrap().0.write_all(b"hello").unwrap());
//! assert_eq!(io::read_to_string(TcpStream::connect(address)?)?, "hello");
//! # Ok(()) }) }.unwrap()
//! ```

/// The methods that streams and UDP sockets share.
macro_rules! timeouts {
    () => {
        /// Limits how long each read waits. Zero is an error.
        ///
        /// For a read that is waiting already, the new limit counts from now.
        #[doc(alias = "SetReadDeadline")]
        pub fn set_read_timeout(&self, timeout: Option<std::time::Duration>) -> io::Result<()> {
            self.socket.set_timeout(Interest::Read, timeout.map(super::nonzero).transpose()?);
            Ok(())
        }

        /// Limits how long each write waits, over all of its bytes. Zero is an error.
        ///
        /// For a write that is waiting already, the new limit counts from now.
        #[doc(alias = "SetWriteDeadline")]
        pub fn set_write_timeout(&self, timeout: Option<std::time::Duration>) -> io::Result<()> {
            self.socket.set_timeout(Interest::Write, timeout.map(super::nonzero).transpose()?);
            Ok(())
        }

        /// The limit on reads.
        pub fn read_timeout(&self) -> io::Result<Option<std::time::Duration>> {
            Ok(self.socket.timeout(Interest::Read))
        }

        /// The limit on writes.
        pub fn write_timeout(&self) -> io::Result<Option<std::time::Duration>> {
            Ok(self.socket.timeout(Interest::Write))
        }
    };
}

/// What every kind of socket has.
macro_rules! socket_basics {
    ($name:ident) => {
        impl $name {
            /// Another handle to the same socket, with the same timeouts.
            pub fn try_clone(&self) -> io::Result<Self> {
                Ok(Self { socket: self.socket.clone(), ..*self })
            }

            /// Closes the socket for every handle. Calls that are waiting, and all later ones, fail
            /// with [`NotConnected`](io::ErrorKind::NotConnected). Its port is free on return.
            ///
            /// Dropping the last handle does the same.
            #[doc(alias = "Close")]
            pub fn close(&self) {
                self.socket.close();
            }
        }

        /// For setting options. The descriptor must stay in non-blocking mode.
        ///
        /// From then on, `close` keeps its number in use until the last handle is dropped.
        impl std::os::fd::AsFd for $name {
            fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
                self.socket.lend()
            }
        }

        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                // The formatter may run the program's code, so it is kept away from the socket.
                match self.socket.with(|socket| Ok(format!("{socket:?}"))) {
                    Ok(description) => f.write_str(&description),
                    Err(_) => write!(f, "{} (closed)", stringify!($name)),
                }
            }
        }
    };
}

#[allow(unsafe_code, reason = "it looks at the text in an address of any type")]
mod address;
#[allow(unsafe_code, reason = "it lends a descriptor, and replaces what one refers to")]
mod descriptor;
mod dial;
mod listener;
mod options;
mod socket;
mod stream;
mod threads;
mod timeout;
mod udp;
mod watchers;
mod write_lock;

use std::io::{self, ErrorKind};
pub use std::net::Shutdown;
use std::time::Duration;

pub use listener::TcpListener;
pub use stream::TcpStream;
pub use udp::UdpSocket;
pub(crate) use watchers::{Sockets, release_sockets};

fn nonzero(timeout: Duration) -> io::Result<Duration> {
    if timeout.is_zero() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "a timeout cannot be zero"));
    }
    Ok(timeout)
}
