//! A descriptor that can be closed while others are using it. Go's `fdMutex`.
//!
//! The system gives a closed descriptor's number to the next file that is opened, so a call that
//! came late would reach a stranger. Every use therefore holds a lock for reading, and closing takes
//! it for writing. No use lasts: it is a call that does not block, or a wait that closing ends.

use std::io::{self, ErrorKind};
use std::net::Shutdown;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::os::unix::net::UnixDatagram;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{OnceLock, PoisonError, RwLock};

use socket2::SockRef;

use crate::machine::sys;

/// No system gives this number to a file, so every call on it fails with `EBADF`.
const NEVER_OPEN: RawFd = RawFd::MAX;

/// Call its methods inside a `Call` or `blocking`, where the thread cannot be suspended.
pub(super) struct Descriptor<S> {
    socket: RwLock<Option<S>>,
    closed: AtomicBool,
    /// Whether the program has borrowed the number, which it may then use without the lock.
    lent: AtomicBool,
    /// Keeps a number that has been lent from passing to a stranger once the socket is closed.
    reserved: OnceLock<S>,
}

impl<S: AsFd> Descriptor<S> {
    pub(super) fn new(socket: S) -> Self {
        Self {
            socket: RwLock::new(Some(socket)),
            closed: false.into(),
            lent: false.into(),
            reserved: OnceLock::new(),
        }
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closed.load(SeqCst)
    }

    /// Calls `f`, unless the socket is closed.
    #[inline]
    pub(super) fn with<R>(&self, f: impl FnOnce(&S) -> io::Result<R>) -> io::Result<R> {
        let socket = self.socket.read().unwrap_or_else(PoisonError::into_inner);
        let result = socket.as_ref().filter(|_| !self.is_closed()).map(f);
        drop(socket);
        result.unwrap_or_else(|| Err(closed()))
    }

    /// The descriptor, for the program's own system calls.
    pub(super) fn lend(&self) -> BorrowedFd<'_> {
        let number = self.with(|socket| {
            self.lent.store(true, Relaxed);
            Ok(socket.as_fd().as_raw_fd())
        });
        // SAFETY: a number that has been lent stays open until `self` is dropped, and the other
        // refers to nothing, ever.
        unsafe { BorrowedFd::borrow_raw(number.unwrap_or(NEVER_OPEN)) }
    }

    /// Makes every later use fail. The caller then wakes all who wait, and calls [`Self::close`].
    pub(super) fn mark_closed(&self) {
        self.closed.store(true, SeqCst);
    }

    /// Waits for the uses that have begun, calls `last_use`, and closes the socket. A second call
    /// only waits for the first.
    pub(super) fn close(&self, last_use: impl FnOnce()) {
        let mut socket = self.socket.write().unwrap_or_else(PoisonError::into_inner);
        let Some(open) = socket.take() else { return };
        last_use();
        if self.lent.load(Relaxed) {
            close_but_keep_number(self.reserved.get_or_init(|| open).as_fd());
        }
    }
}

/// Puts a socket that has no address in the place of `ours`.
#[inline(never)]
fn close_but_keep_number(ours: BorrowedFd<'_>) {
    let replaced = UnixDatagram::unbound().and_then(|stand_in| {
        // SAFETY: the caller owns the descriptor.
        unsafe { sys::replace(ours, stand_in.as_fd()) }
    });
    if replaced.is_err() {
        // The process can open nothing, but the peer can still be told.
        let _ = SockRef::from(&ours).shutdown(Shutdown::Both);
    }
}

/// Go's `ErrClosed`.
#[cold]
pub(super) fn closed() -> io::Error {
    io::Error::new(ErrorKind::NotConnected, "use of closed network connection")
}
