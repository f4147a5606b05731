//! What Linux does better than POSIX asks. `portable.rs` has the same names.

use std::io;
use std::marker::PhantomData;
use std::ops::Range;
use std::os::fd::BorrowedFd;
use std::ptr;
use std::time::Duration;

use super::pages::address;
pub(crate) use super::signals::{Signaller, find_allocator, was_in_allocator};
use super::{check, timespec};

pub(super) fn poll(requests: &mut [libc::pollfd], timeout: Option<Duration>) {
    let timeout = timeout.map(timespec);
    let timeout = timeout.as_ref().map_or(ptr::null(), ptr::from_ref);
    // SAFETY: the requests are valid for writing, and the timeout is valid or null. The system call
    // would write to the timeout, but the C library passes it a copy.
    unsafe { libc::ppoll(requests.as_mut_ptr(), requests.len() as _, timeout, ptr::null()) };
}

/// Waits for a poller's own descriptor, with a timeout finer than a millisecond.
pub(crate) fn wait_readable(fd: BorrowedFd<'_>, timeout: Option<Duration>) {
    super::poll(Some(fd), libc::POLLIN, None, timeout);
}

fn membarrier(command: libc::c_int) -> bool {
    // SAFETY: the call takes no pointer.
    unsafe { libc::syscall(libc::SYS_membarrier, command, 0, 0) == 0 }
}

/// Says whether [`fence_all_threads`] works from now on.
pub(crate) fn allow_fencing_all_threads() -> bool {
    membarrier(libc::MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED)
}

/// Has every running thread of the process execute a memory fence.
pub(crate) fn fence_all_threads() {
    let fenced = membarrier(libc::MEMBARRIER_CMD_PRIVATE_EXPEDITED);
    assert!(fenced, "membarrier failed after it was registered");
}

pub(crate) fn current_cpu() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::sched_getcpu() }.max(0) as usize
}

/// Keeps the calling thread on one CPU until it is dropped, by that same thread.
pub(crate) struct Pinned(libc::cpu_set_t, PhantomData<*const ()>);

impl Pinned {
    pub(crate) fn to(cpu: usize) -> Option<Self> {
        // SAFETY: all zeroes is the empty set.
        let mut only: libc::cpu_set_t = unsafe { std::mem::zeroed() };
        let mut before = only;
        // SAFETY: the set is valid for writing, and has the stated size.
        let known = unsafe { libc::sched_getaffinity(0, size_of_val(&before), &mut before) } == 0;
        (known && cpu < libc::CPU_SETSIZE as usize).then(|| {
            // SAFETY: the number is within the set.
            unsafe { libc::CPU_SET(cpu, &mut only) };
            Self::allow(&only);
            Self(before, PhantomData)
        })
    }

    fn allow(cpus: &libc::cpu_set_t) {
        // SAFETY: the set is valid for reading, and has the stated size.
        unsafe { libc::sched_setaffinity(0, size_of_val(cpus), cpus) };
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        Self::allow(&self.0);
    }
}

/// The advice that gives pages back. They leave the process at once.
pub(super) const DISCARD: libc::c_int = libc::MADV_DONTNEED;

/// Linux 6.13's guards, which unlike `mprotect` do not split the mapping.
const MADV_GUARD_INSTALL: libc::c_int = 102;

/// A huge page would turn the first touch of one stack into 2 MiB.
pub(super) fn forbid_huge_pages(range: &Range<usize>) {
    // SAFETY: the advice changes no contents.
    unsafe { libc::madvise(address(range), range.len(), libc::MADV_NOHUGEPAGE) };
}

/// Makes any access to `range` fault, through its page-table entries.
///
/// # Safety
///
/// The caller owns the pages, and nothing needs their contents.
pub(crate) unsafe fn mark_guard(range: Range<usize>) -> io::Result<()> {
    // SAFETY: the caller has given up the contents, which the advice drops.
    check(unsafe { libc::madvise(address(&range), range.len(), MADV_GUARD_INSTALL) })
}

/// [`mark_guard`] for many ranges at once. It says whether all of them are marked.
///
/// # Safety
///
/// As for [`mark_guard`].
pub(crate) unsafe fn mark_guards(ranges: &[Range<usize>]) -> bool {
    // SAFETY: the caller has given up the contents, which the advice drops.
    unsafe { advise_each(ranges, MADV_GUARD_INSTALL) }
}

/// Whether [`mark_guard`] has taken effect on `range`.
pub(crate) fn is_marked(range: Range<usize>) -> bool {
    // SAFETY: the advice changes no contents, and reports a fault instead of raising it.
    let result = unsafe { libc::madvise(address(&range), range.len(), libc::MADV_POPULATE_READ) };
    check(result).is_err_and(|error| error.raw_os_error() == Some(libc::EFAULT))
}

/// Gives the pages their memory now, if it can, which is cheaper than a fault for each.
pub(crate) fn populate(ranges: &[Range<usize>]) {
    // SAFETY: the advice changes no contents.
    unsafe { advise_each(ranges, libc::MADV_POPULATE_WRITE) };
}

/// Gives one piece of advice about many ranges, in as few calls as it can, and says whether all of
/// them took it. It needs Linux 6.15.
///
/// # Safety
///
/// As for `madvise` on each range.
unsafe fn advise_each(ranges: &[Range<usize>], advice: libc::c_int) -> bool {
    const PIDFD_SELF: libc::c_int = -10000;
    ranges.chunks(libc::UIO_MAXIOV as usize).all(|ranges| {
        let vector = |range| libc::iovec { iov_base: address(range), iov_len: range.len() };
        let vectors: Vec<_> = ranges.iter().map(vector).collect();
        let (first, count) = (vectors.as_ptr(), vectors.len());
        // SAFETY: the vectors are valid for reading, and the caller answers for the advice.
        let done = unsafe {
            libc::syscall(libc::SYS_process_madvise, PIDFD_SELF, first, count, advice, 0)
        };
        usize::try_from(done) == Ok(ranges.iter().map(Range::len).sum())
    })
}
