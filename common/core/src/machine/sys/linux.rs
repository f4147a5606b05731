//! Sleeping on a word and looking at threads, on Linux: the futex and `/proc`.

use std::fs::File;
use std::io::{Cursor, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::ptr;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

use super::{clock, timespec};

/// The clock behind `Instant`.
pub(crate) const MONOTONIC: libc::clockid_t = libc::CLOCK_MONOTONIC;

/// Sleeps if `word` holds `expected`. It may return early, and a signal handler may call it.
pub(crate) fn futex_wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    const WAIT: i32 = libc::FUTEX_WAIT | libc::FUTEX_PRIVATE_FLAG;
    let timeout = timeout.map(timespec);
    let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
    // SAFETY: the word is valid and aligned, the timeout is valid or null, and both are only read.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), WAIT, expected, timeout) };
}

/// Wakes one thread that sleeps on `word`.
pub(crate) fn futex_wake(word: &AtomicU32) {
    const WAKE: i32 = libc::FUTEX_WAKE | libc::FUTEX_PRIVATE_FLAG;
    // SAFETY: the kernel uses the address only as a key.
    unsafe { libc::syscall(libc::SYS_futex, word.as_ptr(), WAKE, 1) };
}

/// How many threads the process has. It does not allocate.
pub(crate) fn process_threads() -> Option<usize> {
    // A directory has two links, and one more for each directory in it.
    let links = std::fs::metadata("/proc/self/task").ok()?.nlink();
    (links as usize).checked_sub(2)
}

/// The kernel's limit on mappings in one process.
pub(crate) fn max_mappings() -> Option<usize> {
    let text = std::fs::read_to_string("/proc/sys/vm/max_map_count").ok()?;
    text.trim().parse().ok()
}

/// The kernel's numbers for the calling thread, and for the clock of its CPU time.
pub(super) fn this_thread() -> (libc::pid_t, libc::clockid_t) {
    // SAFETY: it has no preconditions.
    let id = unsafe { libc::gettid() };
    // SAFETY: it has no preconditions.
    let handle = unsafe { libc::pthread_self() };
    let mut cpu_clock = 0;
    // SAFETY: `handle` is a live thread, and `cpu_clock` is valid for writing.
    unsafe { libc::pthread_getcpuclockid(handle, &mut cpu_clock) };
    (id, cpu_clock)
}

/// Tells what one thread of this process is doing.
pub(crate) struct Probe {
    id: libc::pid_t,
    cpu_clock: libc::clockid_t,
}

impl Probe {
    pub(crate) fn of_this_thread() -> Self {
        let (id, cpu_clock) = this_thread();
        Self { id, cpu_clock }
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        Duration::from_nanos(clock(self.cpu_clock))
    }

    /// Whether the thread is waiting in the kernel, as opposed to running or waiting for a CPU. It
    /// does not allocate.
    ///
    /// With no descriptor to spare, all that can be known is whether the thread is on a CPU now.
    pub(crate) fn is_blocked(&self) -> bool {
        match self.state() {
            Some(state) => matches!(state, b'S' | b'D'),
            None => self.cpu_time() == self.cpu_time(),
        }
    }

    fn state(&self) -> Option<u8> {
        let mut path = Cursor::new([0; 48]);
        write!(path, "/proc/self/task/{}/stat", self.id).ok()?;
        let path = str::from_utf8(&path.get_ref()[..path.position() as usize]).ok()?;
        let mut stat = [0; 48];
        let length = File::open(path).ok()?.read(&mut stat).ok()?;
        // The state follows the name, which is in brackets and may contain anything.
        stat[..length].rsplit(|&byte| byte == b')').next()?.get(1).copied()
    }
}
