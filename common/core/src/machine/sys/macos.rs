//! Sleeping on a word and looking at threads, on macOS 14.4 and later.
//!
//! There is no futex. Go sleeps on a condition variable here, but our threads also sleep inside a
//! signal handler, where taking a lock is not allowed. `os_sync_wait_on_address` only checks its
//! arguments and makes a system call.

use std::mem;
use std::sync::atomic::AtomicU32;
use std::time::Duration;

/// The clock behind `Instant`. `CLOCK_MONOTONIC` here is coarser, and runs while the lid is shut.
pub(crate) const MONOTONIC: libc::clockid_t = libc::CLOCK_UPTIME_RAW;

const WORD: usize = size_of::<AtomicU32>();

/// Sleeps if `word` holds `expected`. It may return early, and a signal handler may call it.
pub(crate) fn futex_wait(word: &AtomicU32, expected: u32, timeout: Option<Duration>) {
    const FLAGS: u32 = libc::OS_SYNC_WAIT_ON_ADDRESS_NONE;
    const CLOCK: u32 = libc::OS_CLOCK_MACH_ABSOLUTE_TIME;
    let (word, expected) = (word.as_ptr().cast(), expected.into());
    match timeout.map(|timeout| timeout.min(super::means::LONGEST_WAIT).as_nanos() as u64) {
        // The call refuses a timeout of zero.
        Some(0) => 0,
        // SAFETY: the word is valid and aligned, has the stated size, and is only read.
        Some(nanos) => unsafe {
            libc::os_sync_wait_on_address_with_timeout(word, expected, WORD, FLAGS, CLOCK, nanos)
        },
        // SAFETY: the word is valid and aligned, has the stated size, and is only read.
        None => unsafe { libc::os_sync_wait_on_address(word, expected, WORD, FLAGS) },
    };
}

/// Wakes one thread that sleeps on `word`.
pub(crate) fn futex_wake(word: &AtomicU32) {
    const FLAGS: u32 = libc::OS_SYNC_WAKE_BY_ADDRESS_NONE;
    // SAFETY: the kernel uses the address only as a key.
    unsafe { libc::os_sync_wake_by_address_any(word.as_ptr().cast(), WORD, FLAGS) };
}

/// How many threads the process has. It does not allocate.
pub(crate) fn process_threads() -> Option<usize> {
    // SAFETY: it consists of integers.
    let mut task: libc::proc_taskinfo = unsafe { mem::zeroed() };
    let (process, size) = (std::process::id().cast_signed(), size_of_val(&task) as libc::c_int);
    let buffer = (&raw mut task).cast();
    // SAFETY: the buffer is valid for writing `size` bytes.
    let written = unsafe { libc::proc_pidinfo(process, libc::PROC_PIDTASKINFO, 0, buffer, size) };
    (written == size).then_some(task.pti_threadnum as usize)
}

/// The kernel's limit on mappings in one process. This one states none.
pub(crate) fn max_mappings() -> Option<usize> {
    None
}

/// Tells what one thread of this process is doing.
pub(crate) struct Probe(libc::mach_port_t);

impl Probe {
    pub(crate) fn of_this_thread() -> Self {
        // SAFETY: it has no preconditions.
        let handle = unsafe { libc::pthread_self() };
        // SAFETY: `handle` is a live thread. The port is only lent, so there is nothing to release.
        Self(unsafe { libc::pthread_mach_thread_np(handle) })
    }

    /// `None` once the thread has ended.
    fn read(&self) -> Option<libc::thread_basic_info> {
        const FLAVOUR: libc::thread_flavor_t = libc::THREAD_BASIC_INFO.cast_unsigned();
        // SAFETY: it consists of integers.
        let mut info: libc::thread_basic_info = unsafe { mem::zeroed() };
        let (buffer, mut words) = ((&raw mut info).cast(), libc::THREAD_BASIC_INFO_COUNT);
        // SAFETY: the buffer is valid for writing that many words, and the kernel checks the port.
        let status = unsafe { libc::thread_info(self.0, FLAVOUR, buffer, &mut words) };
        (status == libc::KERN_SUCCESS).then_some(info)
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        let duration = |time: libc::time_value_t| {
            Duration::new(time.seconds as u64, time.microseconds as u32 * 1000)
        };
        let total = self.read().map(|info| duration(info.user_time) + duration(info.system_time));
        total.unwrap_or_default()
    }

    /// Whether the thread is waiting in the kernel, as opposed to running or waiting for a CPU.
    pub(crate) fn is_blocked(&self) -> bool {
        let state = self.read().map(|info| info.run_state);
        matches!(state, Some(libc::TH_STATE_WAITING | libc::TH_STATE_UNINTERRUPTIBLE))
    }
}
