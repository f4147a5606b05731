//! Workloads in which goroutines give way: by yielding, to a lock, to a timer or to the kernel.

use std::os::unix::process::parent_id;
use std::sync::Arc;
use std::time::Duration;

use gmp_core::sync::Mutex;
use gmp_core::{blocking, gosched, time, yield_now};

use super::fan_out;

pub(crate) const YIELDERS: u64 = 200;
pub(crate) const LOCKERS: u64 = 64;
pub(crate) const CALLERS: u64 = 64;
pub(crate) const NAPS: u32 = 5;
pub(crate) const NAP: Duration = Duration::from_millis(1);

pub(super) fn yield_globally(yields: u64) -> u64 {
    repeat(YIELDERS, yields, gosched)
}

pub(super) fn yield_locally(yields: u64) -> u64 {
    repeat(YIELDERS, yields, yield_now)
}

pub(super) fn mutex(additions: u64) -> u64 {
    let counter = Arc::new(Mutex::new(0));
    let shared = Arc::clone(&counter);
    let locks = repeat(LOCKERS, additions, move || *shared.lock() += 1);
    assert_eq!(*counter.lock(), locks);
    locks
}

pub(super) fn short_syscalls(calls: u64) -> u64 {
    // No C library caches the parent's id, so each call does enter the kernel.
    let parent = parent_id();
    repeat(CALLERS, calls, move || {
        assert_eq!(blocking(parent_id), parent);
    })
}

pub(super) fn sleep(sleepers: u64) -> u64 {
    let well_rested = fan_out(sleepers, |_| {
        let start = time::now();
        for _ in 0..NAPS {
            time::sleep(NAP);
        }
        u64::from(time::now() - start >= NAPS * NAP)
    });
    assert_eq!(well_rested, sleepers, "a goroutine woke early");
    sleepers * u64::from(NAPS)
}

/// Has each of `goroutines` take `step` so many `times`, and returns the number of steps taken.
fn repeat(goroutines: u64, times: u64, step: impl Fn() + Send + Sync + 'static) -> u64 {
    let steps = fan_out(goroutines, move |_| {
        for _ in 0..times {
            step();
        }
        times
    });
    assert_eq!(steps, goroutines * times);
    steps
}
