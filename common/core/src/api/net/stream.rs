//! A TCP connection.

use std::fmt;
use std::io::{self, ErrorKind, IoSlice, IoSliceMut, Read, Write};
use std::net::{Shutdown, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use smallvec::SmallVec;
use socket2::SockRef;

use super::address::{resolve, unmapped};
use super::dial::{Connection, dial, dial_timeout};
use super::socket::Handle;
use crate::engine::Interest;

/// The most buffers that Linux and macOS take in one call.
const IOV_MAX: usize = 1024;

/// A TCP connection. Reading and writing *may switch*.
///
/// As in Go, `TCP_NODELAY` and keep-alive probes are on. A write sends all of its bytes unless it
/// fails, and no other write's come between them. That holds for `write!` too.
///
/// ```
/// # use stage1_gm_global_lock::{go, net::Shutdown, net::TcpListener, net::TcpStream, run};
/// # unsafe { run(|| {
/// # use std::io::{self, Write};
/// let listener = TcpListener::bind("127.0.0.1:0").unwrap();
/// let mut stream = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
/// go(move || {
///     let (echo, _) = listener.accept().unwrap();
///     io::copy(&mut &echo, &mut &echo).unwrap();
/// });
/// stream.write_all(b"hello").unwrap();
/// stream.shutdown(Shutdown::Write).unwrap();
/// assert_eq!(io::read_to_string(stream).unwrap(), "hello");
/// # }) }
/// ```
#[doc(alias = "TCPConn", alias = "Conn")]
pub struct TcpStream {
    socket: Handle<std::net::TcpStream>,
    /// The system forgets it when the connection is reset.
    peer: SocketAddr,
}

socket_basics!(TcpStream);

impl TcpStream {
    pub(super) fn new((socket, peer): Connection) -> Self {
        Self { socket, peer }
    }

    /// Connects to `address`. *May switch.*
    ///
    /// If it is a name with addresses of both IP versions, the second version is tried after 300 ms.
    #[doc(alias = "Dial")]
    pub fn connect(address: impl ToSocketAddrs) -> io::Result<Self> {
        dial(&resolve(address)?).map(Self::new)
    }

    /// Connects to `address`, giving up after `timeout`. *May switch.*
    #[doc(alias = "DialTimeout")]
    pub fn connect_timeout(address: &SocketAddr, timeout: Duration) -> io::Result<Self> {
        dial_timeout(*address, super::nonzero(timeout)?).map(Self::new)
    }

    /// The address of this end.
    #[doc(alias = "LocalAddr")]
    pub fn local_addr(&self) -> io::Result<SocketAddr> {
        self.socket.with(|stream| stream.local_addr().map(unmapped))
    }

    /// The address of the other end, even after the connection has ended.
    #[doc(alias = "RemoteAddr")]
    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.peer)
    }

    /// Ends reading, writing or both, and wakes whoever is waiting to do so.
    #[doc(alias = "CloseRead", alias = "CloseWrite")]
    pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
        self.socket.with(|stream| stream.shutdown(how))
    }

    /// Reads without consuming. *May switch.*
    #[track_caller]
    pub fn peek(&self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return self.socket.with(|_| Ok(0));
        }
        self.socket.io(Interest::Read, |stream| stream.peek(buffer))
    }

    /// Whether small writes are sent at once.
    pub fn nodelay(&self) -> io::Result<bool> {
        self.socket.with(|stream| stream.nodelay())
    }

    /// Sets whether small writes are sent at once.
    #[doc(alias = "SetNoDelay")]
    pub fn set_nodelay(&self, nodelay: bool) -> io::Result<()> {
        self.socket.with(|stream| stream.set_nodelay(nodelay))
    }

    timeouts!();

    /// Writes all of `buffers` under one timeout, counting the bytes in `written`.
    #[inline]
    #[track_caller]
    fn write_whole(&self, mut buffers: &mut [IoSlice<'_>], written: &mut usize) -> io::Result<()> {
        let mut deadline = self.socket.deadline(Interest::Write);
        let _guard = self.socket.lock_for_writing(&mut deadline)?;
        // This drops empty buffers from the front, as each later step does.
        IoSlice::advance_slices(&mut buffers, 0);
        loop {
            let send = |stream: &_| send_now(stream, buffers);
            let length = self.socket.retry(Interest::Write, &mut deadline, send, |_| false)?;
            *written += length;
            IoSlice::advance_slices(&mut buffers, length);
            if buffers.is_empty() {
                return Ok(());
            } else if length == 0 {
                return Err(ErrorKind::WriteZero.into());
            }
        }
    }

    /// `Write` allows an error only if nothing was written. After a short count, the caller's next
    /// write meets the trouble again.
    #[inline]
    #[track_caller]
    fn write_and_count(&self, buffers: &mut [IoSlice<'_>]) -> io::Result<usize> {
        let mut written = 0;
        match self.write_whole(buffers, &mut written) {
            Err(error) if written == 0 => Err(error),
            _ => Ok(written),
        }
    }
}

/// A broken connection is an error, and never `SIGPIPE`, which `writev` would raise.
fn send_now(mut stream: &std::net::TcpStream, buffers: &[IoSlice<'_>]) -> io::Result<usize> {
    match buffers {
        [] => Ok(0),
        [buffer] => stream.write(buffer),
        _ => SockRef::from(stream)
            .send_vectored_with_flags(&buffers[..buffers.len().min(IOV_MAX)], libc::MSG_NOSIGNAL),
    }
}

macro_rules! read_and_write {
    ($stream:ty) => {
        impl Read for $stream {
            #[inline]
            #[track_caller]
            fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
                let wanted = buffer.len();
                if wanted == 0 {
                    return self.socket.with(|_| Ok(0));
                }
                let is_short = |&length: &usize| 0 < length && length < wanted;
                let mut deadline = self.socket.deadline(Interest::Read);
                let read = |mut stream: &std::net::TcpStream| stream.read(buffer);
                self.socket.retry(Interest::Read, &mut deadline, read, is_short)
            }

            #[track_caller]
            fn read_vectored(&mut self, buffers: &mut [IoSliceMut<'_>]) -> io::Result<usize> {
                self.socket.io(Interest::Read, |mut stream| stream.read_vectored(buffers))
            }
        }

        impl Write for $stream {
            #[inline]
            #[track_caller]
            fn write(&mut self, buffer: &[u8]) -> io::Result<usize> {
                self.write_and_count(&mut [IoSlice::new(buffer)])
            }

            #[inline]
            #[track_caller]
            fn write_all(&mut self, buffer: &[u8]) -> io::Result<()> {
                self.write_whole(&mut [IoSlice::new(buffer)], &mut 0)
            }

            #[track_caller]
            fn write_fmt(&mut self, arguments: fmt::Arguments<'_>) -> io::Result<()> {
                self.write_all(fmt::format(arguments).as_bytes())
            }

            #[track_caller]
            fn write_vectored(&mut self, buffers: &[IoSlice<'_>]) -> io::Result<usize> {
                self.write_and_count(&mut SmallVec::<[_; 8]>::from_slice(buffers))
            }

            fn flush(&mut self) -> io::Result<()> {
                Ok(())
            }
        }
    };
}

read_and_write!(TcpStream);
read_and_write!(&TcpStream);
