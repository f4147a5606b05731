//! Pages of address space. They are 4 KiB on x86-64, 16 KiB on Apple silicon, and up to 64 KiB on
//! other aarch64 machines.

use std::ops::Range;
use std::{io, ptr};

pub(crate) use super::kernel::max_mappings;
pub(crate) use super::means::{is_marked, mark_guard, mark_guards, populate};
use super::{check, means};

pub(crate) fn size() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

pub(super) fn address(range: &Range<usize>) -> *mut libc::c_void {
    ptr::with_exposed_provenance_mut(range.start)
}

/// Reserves `len` bytes, which take memory only once they are touched.
pub(crate) fn map(len: usize) -> io::Result<Range<usize>> {
    const ACCESS: i32 = libc::PROT_READ | libc::PROT_WRITE;
    const FLAGS: i32 = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
    // SAFETY: a fresh anonymous mapping overlaps nothing.
    let start = unsafe { libc::mmap(ptr::null_mut(), len, ACCESS, FLAGS, -1, 0) };
    check(if start == libc::MAP_FAILED { -1 } else { 0 })?;
    let start = start.expose_provenance();
    let range = start..start + len;
    means::forbid_huge_pages(&range);
    Ok(range)
}

/// # Safety
///
/// The caller owns the pages, which came from [`map`], and nothing uses them again.
pub(crate) unsafe fn unmap(range: Range<usize>) -> io::Result<()> {
    // SAFETY: the caller has given up the pages.
    check(unsafe { libc::munmap(address(&range), range.len()) })
}

/// Gives the memory back, and keeps the addresses and their guards. Until a page is written to
/// again, its contents are unspecified.
///
/// # Safety
///
/// The caller owns the pages, which came from [`map`], and nothing needs their contents.
pub(crate) unsafe fn discard(range: Range<usize>) {
    // SAFETY: the caller has given up the contents.
    unsafe { libc::madvise(address(&range), range.len(), means::DISCARD) };
}

/// Makes any access to `range` fault, at the price of two more mappings.
///
/// # Safety
///
/// As for [`discard`].
pub(crate) unsafe fn protect(range: Range<usize>) -> io::Result<()> {
    // SAFETY: the caller owns the pages, so no reference points into them.
    check(unsafe { libc::mprotect(address(&range), range.len(), libc::PROT_NONE) })
}

/// Undoes [`protect`], which lets the mappings on both sides become one again.
///
/// # Safety
///
/// The caller owns the pages, and nothing relies on their faulting.
pub(crate) unsafe fn unprotect(range: Range<usize>) {
    // SAFETY: by the caller's promise.
    unsafe { libc::mprotect(address(&range), range.len(), libc::PROT_READ | libc::PROT_WRITE) };
}
