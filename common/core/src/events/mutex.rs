//! The scheduler's global lock, which keeps count of the trouble that it causes.

use super::{Counter, count};
use crate::machine::{Lock, MutexGuard, nanotime};

/// A lock that blocks the thread, and counts acquisitions, contention and time waited in
/// [`Stats`](crate::Stats). Go's `sched.lock`.
#[derive(Debug, Default)]
pub struct Mutex<T>(Lock<T>);

impl<T> Mutex<T> {
    /// An unlocked mutex around `value`.
    pub fn new(value: T) -> Self {
        Self(Lock::new(value))
    }

    /// Takes the lock, waiting for it if need be.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        count(Counter::LockAcquisitions, 1);
        self.0.lock_and_report(|waited_since| {
            count(Counter::LockContended, 1);
            count(Counter::LockWaitNs, nanotime().0.saturating_sub(waited_since.0));
        })
    }
}
