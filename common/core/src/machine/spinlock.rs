//! The lock inside channels, wait queues and timer queues.
//!
//! These are held for a few instructions, and released on every goroutine switch. A lock whose
//! waiters sleep needs an atomic exchange to release it; one whose waiters poll needs only a
//! store, which halves the price.

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use crossbeam_utils::Backoff;

/// How long to nap between polls once spinning and yielding have failed: the holder must have
/// lost its CPU.
const NAP: Duration = Duration::from_micros(20);

/// A [`SpinLock`] without its data.
#[derive(Default)]
pub struct RawSpinLock(AtomicBool);

impl RawSpinLock {
    #[inline]
    pub(crate) fn lock(&self) {
        if self.0.swap(true, Acquire) {
            self.lock_contended();
        }
    }

    #[cold]
    fn lock_contended(&self) {
        let backoff = Backoff::new();
        while self.0.load(Relaxed) || self.0.swap(true, Acquire) {
            if super::sim::player().is_some() {
                super::yield_thread();
            } else if backoff.is_completed() {
                std::thread::sleep(NAP);
            } else {
                backoff.snooze();
            }
        }
    }

    /// It takes a pointer, because the lock may be freed the moment that it is released.
    ///
    /// # Safety
    ///
    /// The caller holds the lock, and no guard for it exists.
    #[inline]
    pub(crate) unsafe fn unlock(this: *const Self) {
        // SAFETY: a lock that is held is alive.
        unsafe { &(*this).0 }.store(false, Release);
    }
}

#[derive(Default)]
pub(crate) struct SpinLock<T> {
    raw: RawSpinLock,
    value: UnsafeCell<T>,
}

// SAFETY: the lock lets one thread at a time reach the value.
unsafe impl<T: Send> Sync for SpinLock<T> {}

impl<T> SpinLock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self { raw: RawSpinLock(AtomicBool::new(false)), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub(crate) fn lock(&self) -> SpinGuard<'_, T> {
        self.raw.lock();
        SpinGuard(self)
    }

    pub(crate) fn raw(&self) -> &RawSpinLock {
        &self.raw
    }

    /// The value, under a lock that was taken through [`Self::raw`] and will be released that way.
    ///
    /// # Safety
    ///
    /// The caller holds the lock for as long as it keeps the result, and has no other guard.
    #[inline]
    pub(crate) unsafe fn assume_locked(&self) -> ManuallyDrop<SpinGuard<'_, T>> {
        ManuallyDrop::new(SpinGuard(self))
    }
}

pub(crate) struct SpinGuard<'a, T>(&'a SpinLock<T>);

impl<'a, T> SpinGuard<'a, T> {
    /// Gives up the data but not the lock, which someone else will release.
    #[inline]
    pub(crate) fn keep_locked(self) -> &'a SpinLock<T> {
        ManuallyDrop::new(self).0
    }
}

impl<T> Deref for SpinGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for SpinGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the guard holds the lock, and is borrowed exclusively.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for SpinGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        // SAFETY: the guard holds the lock, and this is its end.
        unsafe { RawSpinLock::unlock(&self.0.raw) }
    }
}
