//! The scheduler's global lock, which keeps count of the trouble that it causes.

use std::ops::{Deref, DerefMut};

use super::{Nanos, nanotime, sim};
use crate::stats::{Counter, count};

/// A lock that blocks the thread, and counts acquisitions, contention and time waited in
/// [`Stats`](crate::Stats). Go's `sched.lock`.
#[derive(Debug, Default)]
pub struct Mutex<T>(parking_lot::Mutex<T>);

/// Proof that a [`Mutex`] is held, and the way to its data.
pub struct MutexGuard<'a, T>(parking_lot::MutexGuard<'a, T>);

impl<T> Mutex<T> {
    /// An unlocked mutex around `value`.
    pub fn new(value: T) -> Self {
        Self(parking_lot::Mutex::new(value))
    }

    /// Takes the lock, waiting for it if need be.
    #[inline]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        count(Counter::LockAcquisitions, 1);
        self.lock_and_report(|waited_since| {
            count(Counter::LockContended, 1);
            count(Counter::LockWaitNs, nanotime().0.saturating_sub(waited_since.0));
        })
    }

    /// For core's own locks, which are not what the counters are about.
    pub(crate) fn lock_uncounted(&self) -> MutexGuard<'_, T> {
        self.lock_and_report(|_| ())
    }

    #[inline]
    fn lock_and_report(&self, contended: fn(Nanos)) -> MutexGuard<'_, T> {
        let uncontended = if sim::player().is_none() { self.0.try_lock() } else { None };
        MutexGuard(uncontended.unwrap_or_else(|| self.lock_slowly(contended)))
    }

    #[cold]
    fn lock_slowly(&self, contended: fn(Nanos)) -> parking_lot::MutexGuard<'_, T> {
        let start = nanotime();
        let simulated =
            sim::player().and_then(|sim| sim.lock(address(&self.0), || self.0.try_lock()));
        let (guard, waited) = simulated.unwrap_or_else(|| (self.0.lock(), true));
        if waited {
            contended(start);
        }
        guard
    }
}

impl<T> MutexGuard<'_, T> {
    /// Runs `f` with the lock released, and takes it again.
    pub fn unlocked<R>(&mut self, f: impl FnOnce() -> R) -> R {
        // A simulated thread passes the turn on only where it calls the runtime, which `f` does not.
        parking_lot::MutexGuard::unlocked(&mut self.0, f)
    }
}

fn address<T>(mutex: &parking_lot::Mutex<T>) -> usize {
    std::ptr::from_ref(mutex).addr()
}

impl<T> Deref for MutexGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> DerefMut for MutexGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.0
    }
}

impl<T> Drop for MutexGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        if let Some(sim) = sim::player() {
            sim.unlock(address(parking_lot::MutexGuard::mutex(&self.0)));
        }
    }
}
