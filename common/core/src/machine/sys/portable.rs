//! The names of `shortcuts.rs`, with only the calls that macOS and Linux share.
//!
//! Several are optimisations that POSIX cannot express. Those do nothing, or say that they failed.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;
use std::{mem, ptr};

use super::timespec;
use crate::machine::SpinLock;

/// macOS refuses very long timeouts. Any wait may end early, so they are cut to this.
pub(super) const LONGEST_WAIT: Duration = Duration::from_secs(24 * 60 * 60);

pub(super) fn poll(requests: &mut [libc::pollfd], timeout: Option<Duration>) {
    // Rounded up, or the last millisecond would be spent spinning.
    let millis = |timeout: Duration| timeout.min(LONGEST_WAIT).as_nanos().div_ceil(1_000_000);
    let timeout = timeout.map_or(-1, |timeout| millis(timeout) as libc::c_int);
    // SAFETY: the requests are valid for writing.
    unsafe { libc::poll(requests.as_mut_ptr(), requests.len() as _, timeout) };
}

/// Waits for a poller's own descriptor. The timeout is finer than a millisecond if the descriptor
/// is low enough for `pselect`.
pub(crate) fn wait_readable(fd: BorrowedFd<'_>, timeout: Option<Duration>) {
    let number = fd.as_raw_fd();
    if number as usize >= libc::FD_SETSIZE {
        super::poll(Some(fd), libc::POLLIN, None, timeout);
        return;
    }
    // SAFETY: all zeroes is the empty set.
    let mut readable: libc::fd_set = unsafe { mem::zeroed() };
    // SAFETY: the number is within the set.
    unsafe { libc::FD_SET(number, &mut readable) };
    let timeout = timespec(timeout.unwrap_or(LONGEST_WAIT).min(LONGEST_WAIT));
    let none = ptr::null_mut();
    // SAFETY: the set is valid for writing and covers `number`, and the timeout is only read.
    unsafe { libc::pselect(number + 1, &mut readable, none, none, &timeout, ptr::null()) };
}

pub(crate) fn allow_fencing_all_threads() -> bool {
    false
}

pub(crate) fn fence_all_threads() {
    unreachable!("fencing all threads was not allowed");
}

pub(crate) fn current_cpu() -> usize {
    0
}

/// No thread can be kept on one CPU.
pub(crate) enum Pinned {}

impl Pinned {
    pub(crate) fn to(_cpu: usize) -> Option<Self> {
        None
    }
}

/// Sends signals to one thread of this process.
///
/// A `pthread_t` dangles once its thread has ended, so the thread takes it away first.
pub(crate) struct Signaller(SpinLock<Option<libc::pthread_t>>);

impl Signaller {
    pub(crate) fn of_this_thread() -> Self {
        // SAFETY: it has no preconditions.
        Self(SpinLock::new(Some(unsafe { libc::pthread_self() })))
    }

    pub(crate) fn send(&self, signal: libc::c_int) {
        let connected = self.0.lock();
        if let Some(thread) = *connected {
            // SAFETY: the thread is alive, since it cannot get past `disconnect` meanwhile.
            unsafe { libc::pthread_kill(thread, signal) };
        }
    }

    pub(crate) fn send_when_running(&self, _signal: libc::c_int) -> bool {
        false
    }

    pub(crate) fn has_cpu_timer(&self) -> bool {
        false
    }

    pub(crate) fn lower_priority(&self, _niceness: u32) {}

    /// Stops any more signals from being sent. The thread calls this before it ends.
    pub(crate) fn disconnect(&self) {
        *self.0.lock() = None;
    }
}

pub(crate) fn find_allocator() {}

pub(crate) unsafe fn was_in_allocator(_context: *mut libc::c_void) -> bool {
    false
}

/// The advice that gives pages back. The system takes them when it needs them.
pub(super) const DISCARD: libc::c_int = libc::MADV_FREE;

pub(super) fn forbid_huge_pages(_range: &Range<usize>) {}

pub(crate) unsafe fn mark_guard(_range: Range<usize>) -> io::Result<()> {
    Err(ErrorKind::Unsupported.into())
}

pub(crate) unsafe fn mark_guards(_ranges: &[Range<usize>]) -> bool {
    false
}

pub(crate) fn is_marked(_range: Range<usize>) -> bool {
    false
}

pub(crate) fn populate(_ranges: &[Range<usize>]) {}
