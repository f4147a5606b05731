//! Fences, locks and sleep, on loom's.

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::Ordering::SeqCst;

use gmp_models::Safeguard;
use loom::sync::{Condvar, Mutex, MutexGuard};
pub(crate) use loom::thread::yield_now as yield_thread;

/// `membarrier` is outside the memory model, so each half of the pair is a full fence.
fn fence(safeguard: Safeguard) {
    if safeguard.is_kept() {
        loom::sync::atomic::fence(SeqCst);
    }
}

pub(crate) fn light_fence() {
    fence(Safeguard::LightFence);
}

pub(crate) fn heavy_fence() {
    fence(Safeguard::HeavyFence);
}

/// The same every time, since loom must be able to repeat an execution.
pub(crate) fn generator() -> fastrand::Rng {
    fastrand::Rng::with_seed(0)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Nanos(pub(crate) u64);

impl Nanos {
    pub(crate) const NEVER: Self = Self(u64::MAX);
}

impl std::ops::Add<std::time::Duration> for Nanos {
    type Output = Self;

    fn add(self, duration: std::time::Duration) -> Self {
        Self(self.0 + duration.as_nanos() as u64)
    }
}

/// Each thread has a clock of its own, which goes on by a nanosecond when it is read.
pub(crate) fn nanotime() -> Nanos {
    loom::thread_local!(static NOW: Cell<u64> = Cell::new(0));
    NOW.with(|now| Nanos(now.replace(now.get() + 1)))
}

/// It blocks where the real one polls, which leaves far fewer executions to explore.
#[derive(Default)]
pub(crate) struct RawSpinLock {
    held: Cell<Option<MutexGuard<'static, ()>>>,
    /// Made at the first use, since loom cannot make one in a `const fn`.
    mutex: OnceCell<Mutex<()>>,
}

loom::thread_local! {
    static SPIN_LOCKS_HELD: Cell<usize> = Cell::new(0);
}

pub(crate) fn holds_a_spin_lock() -> bool {
    SPIN_LOCKS_HELD.with(Cell::get) > 0
}

impl RawSpinLock {
    pub(crate) fn lock(&self) {
        // SAFETY: the guard is kept beside the mutex, and is dropped first.
        let mutex = unsafe { &*std::ptr::from_ref(self.mutex.get_or_init(Mutex::default)) };
        self.held.set(Some(mutex.lock().unwrap()));
        SPIN_LOCKS_HELD.with(|held| held.update(|count| count + 1));
    }

    /// # Safety
    ///
    /// The caller holds the lock.
    pub(crate) unsafe fn unlock(this: *const Self) {
        SPIN_LOCKS_HELD.with(|held| held.update(|count| count - 1));
        // SAFETY: a lock that is held is alive.
        drop(unsafe { &(*this).held }.take().expect("the lock is held"));
    }
}

#[derive(Default)]
pub(crate) struct SpinLock<T>(RawSpinLock, UnsafeCell<T>);

// SAFETY: the lock lets one thread at a time reach the value.
unsafe impl<T: Send> Sync for SpinLock<T> {}
// SAFETY: it is moved only while unlocked.
unsafe impl<T: Send> Send for SpinLock<T> {}

pub(crate) struct SpinGuard<'a, T>(&'a SpinLock<T>);

impl<T> SpinLock<T> {
    pub(crate) const fn new(value: T) -> Self {
        Self(RawSpinLock { held: Cell::new(None), mutex: OnceCell::new() }, UnsafeCell::new(value))
    }

    pub(crate) fn raw(&self) -> &RawSpinLock {
        &self.0
    }

    pub(crate) fn lock(&self) -> SpinGuard<'_, T> {
        self.raw().lock();
        SpinGuard(self)
    }

    /// # Safety
    ///
    /// The caller holds the lock.
    pub(crate) unsafe fn assume_locked(&self) -> ManuallyDrop<SpinGuard<'_, T>> {
        ManuallyDrop::new(SpinGuard(self))
    }
}

impl<'a, T> SpinGuard<'a, T> {
    pub(crate) fn keep_locked(self) -> &'a SpinLock<T> {
        let lock = self.0;
        std::mem::forget(self);
        lock
    }
}

impl<T> Deref for SpinGuard<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: it is locked.
        unsafe { &*self.0.1.get() }
    }
}

impl<T> DerefMut for SpinGuard<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: it is locked.
        unsafe { &mut *self.0.1.get() }
    }
}

impl<T> Drop for SpinGuard<'_, T> {
    fn drop(&mut self) {
        // SAFETY: it is locked.
        unsafe { RawSpinLock::unlock(self.0.raw()) }
    }
}

#[derive(Default)]
pub(crate) struct Note {
    woken: Mutex<bool>,
    changed: Condvar,
}

impl Note {
    pub(crate) fn wake(&self) {
        *self.woken.lock().unwrap() = true;
        self.changed.notify_one();
    }

    /// A deadline passes at once, which loom tries both before and after the wake-up.
    pub(crate) fn sleep(&self, deadline: Option<Nanos>) -> bool {
        let mut woken = self.woken.lock().unwrap();
        while !*woken && deadline.is_none() {
            woken = self.changed.wait(woken).unwrap();
        }
        std::mem::take(&mut woken)
    }
}

pub(crate) mod sys {
    /// Linux's is the harder case, since a reader may skip a try.
    pub(crate) const LINUX_SOCKETS: bool = true;
}
