//! Stopping short of `ulimit -v`.
//!
//! A stack or a thread that does not fit is an error that can be reported. An allocation that does
//! not fit aborts the process. So the runtime leaves the last of the address space to the allocator.

use std::io::{self, ErrorKind};

use rlimit::Resource;

use super::sys::pages;

/// For threads that are still starting, and for the report.
const HEADROOM: u64 = 4 << 20;

/// Fails if mapping `bytes` more would leave too little. With no limit it costs one system call.
pub(crate) fn check(bytes: usize) -> io::Result<()> {
    let limit = Resource::AS.get_soft()?;
    if limit != rlimit::INFINITY
        && address_space_in_use().is_some_and(|used| used + bytes as u64 + HEADROOM > limit)
    {
        let problem = format!("the address space is limited to {} KiB", limit / 1024);
        return Err(io::Error::new(ErrorKind::OutOfMemory, problem));
    }
    Ok(())
}

/// Only Linux tells.
fn address_space_in_use() -> Option<u64> {
    let sizes = std::fs::read_to_string("/proc/self/statm").ok()?;
    let total: u64 = sizes.split(' ').next()?.parse().ok()?;
    Some(total * pages::size() as u64)
}
