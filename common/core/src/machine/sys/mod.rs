//! The platform layer: the system calls that the standard library does not offer.
//!
//! The files in one row offer the same names.
//!
//! | | Linux | macOS |
//! |---|---|---|
//! | What POSIX lacks: sleeping on a word, looking at threads | `linux.rs` | `macos.rs` |
//! | What POSIX can do, but Linux does better | `shortcuts.rs`, `signals.rs` | `portable.rs` |
//!
//! The crate's feature `portable` gives Linux `portable.rs` too, so that it can be tested there.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod kernel;
#[cfg_attr(not(portable), path = "shortcuts.rs")]
#[cfg_attr(portable, path = "portable.rs")]
mod means;
pub(crate) mod pages;
#[cfg(not(portable))]
mod signals;

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd};
use std::time::Duration;

pub(crate) use kernel::{MONOTONIC, Probe, futex_wait, futex_wake, process_threads};
pub(crate) use means::{
    Pinned, Signaller, allow_fencing_all_threads, current_cpu, fence_all_threads, find_allocator,
    wait_readable, was_in_allocator,
};

/// Whether sockets can be relied on to do two things that Linux's do: a connection inherits its
/// listener's options, and the poller reports urgent data.
pub(crate) const LINUX_SOCKETS: bool = !cfg!(portable);

fn timespec(duration: Duration) -> libc::timespec {
    let seconds = duration.as_secs().try_into().unwrap_or(i64::MAX);
    libc::timespec { tv_sec: seconds, tv_nsec: duration.subsec_nanos().into() }
}

/// Never inlined, so that the address of `errno` is not kept across a switch.
#[inline(never)]
fn check(result: libc::c_int) -> io::Result<()> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

/// Reads a clock, in nanoseconds. The clock of a thread that has ended reads zero.
#[inline]
pub(crate) fn clock(id: libc::clockid_t) -> u64 {
    let mut time = timespec(Duration::ZERO);
    // SAFETY: `time` is valid for writing.
    unsafe { libc::clock_gettime(id, &mut time) };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

/// Waits for `events` on `fd`, or until `alarm` is readable, and returns what `fd` reported. That may
/// also be an error or a hang-up. A signal only ends the wait.
pub(crate) fn poll(
    fd: Option<BorrowedFd<'_>>,
    events: i16,
    alarm: Option<BorrowedFd<'_>>,
    timeout: Option<Duration>,
) -> i16 {
    // Linux reports a socket that is shut down for reading as merely readable, unless it is asked.
    #[cfg(target_os = "linux")]
    let events = if events == libc::POLLIN { events | libc::POLLRDHUP } else { events };
    let mut requests = [(fd, events), (alarm, libc::POLLIN)].map(|(fd, events)| libc::pollfd {
        // A negative number is passed over.
        fd: fd.map_or(-1, |fd| fd.as_raw_fd()),
        events,
        revents: 0,
    });
    means::poll(&mut requests, timeout);
    requests[0].revents
}

/// Closes what `fd` refers to, and leaves its number referring to the same as `stand_in`.
///
/// # Safety
///
/// The caller owns `fd`.
pub(crate) unsafe fn replace(fd: BorrowedFd<'_>, stand_in: BorrowedFd<'_>) -> io::Result<()> {
    // SAFETY: both are open, and the number of `fd` is at no moment free for anyone else.
    check(unsafe { libc::dup2(stand_in.as_raw_fd(), fd.as_raw_fd()) })?;
    // SAFETY: the command takes no pointer. It restores the flag that `dup2` has cleared.
    check(unsafe { libc::fcntl(fd.as_raw_fd(), libc::F_SETFD, libc::FD_CLOEXEC) })
}
