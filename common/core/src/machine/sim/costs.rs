//! What things cost in a simulation, in nanoseconds.
//!
//! The figures are fitted to real runs on a 2-core x86-64 virtual machine, where waking a thread is
//! dear. `cargo gmp calibrate` sets simulated runs beside real ones on yours.

/// A call into the runtime, with the lock of its channel or wait queue.
pub(crate) const CALL: u64 = 7;
/// Reading the clock.
pub(crate) const NOW: u64 = 25;

/// Taking and releasing the global lock, if this thread was the last to hold it.
pub(crate) const LOCK: u64 = 15;
/// Fetching that lock, and what it guards, from another core's cache.
pub(crate) const LOCK_TRANSFER: u64 = 90;
/// A thread that has waited this long for the lock has stopped spinning, and is asleep.
pub(crate) const LOCK_SPIN: u64 = 3_000;
/// Fetching a goroutine that last ran, or was started, on another core.
pub(crate) const MIGRATION: u64 = 40;
/// One try at something that another thread is about to release.
pub(crate) const RETRY: u64 = 500;

/// The system call that wakes a thread.
pub(crate) const WAKE_CALL: u64 = 1_500;
/// The time from then until that thread runs.
pub(crate) const WAKE_LATENCY: u64 = 10_000;
/// Linux's default timer slack, by which every timed sleep is late.
pub(crate) const TIMER_SLACK: u64 = 50_000;
/// Creating a thread, and the time from then until it runs.
pub(crate) const SPAWN_CALL: u64 = 15_000;
pub(crate) const SPAWN_LATENCY: u64 = 30_000;

/// With a seed other than 0, one step in this many is interrupted by the kernel, for up to
/// [`HICCUP`]. That is what stretches a race's few nanoseconds into something that happens.
pub(crate) const HICCUP_ODDS: u64 = 48;
pub(crate) const HICCUP: u64 = 30_000;
