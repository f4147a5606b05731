//! A lock that blocks the thread, on a real machine or a simulated one.

use std::ops::{Deref, DerefMut};

use super::{Nanos, nanotime, sim};

#[derive(Debug, Default)]
pub(crate) struct Lock<T>(parking_lot::Mutex<T>);

/// Proof that a lock is held, and the way to its data.
pub struct MutexGuard<'a, T>(parking_lot::MutexGuard<'a, T>);

impl<T> Lock<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(parking_lot::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, T> {
        self.lock_and_report(|_| ())
    }

    /// If it has to wait, it then tells `contended` since when.
    #[inline]
    pub(crate) fn lock_and_report(&self, contended: fn(Nanos)) -> MutexGuard<'_, T> {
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
    /// Runs `f` with the lock released, and takes it again. `f` must not emit events, or a simulation
    /// would let other threads run without knowing that the lock is free.
    pub fn unlocked<R>(&mut self, f: impl FnOnce() -> R) -> R {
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
