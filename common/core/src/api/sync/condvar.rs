//! Go's `sync.Cond`.

use std::fmt;
use std::mem::ManuallyDrop;

use super::MutexGuard;
use crate::engine::{Call, Wait, WaitQueue, Wakeup};
use crate::events::WaitReason;
use crate::machine::SpinLock;

/// A place to wait for a change in what a [`Mutex`](super::Mutex) guards.
///
/// ```
/// # use stage1_gm_global_lock::{go, run, sync::{Condvar, Mutex}};
/// # unsafe { run(|| {
/// static READY: Mutex<bool> = Mutex::new(false);
/// static CHANGED: Condvar = Condvar::new();
/// go(|| {
///     *READY.lock() = true;
///     CHANGED.notify_one();
/// });
/// let mut ready = READY.lock();
/// while !*ready {
///     ready = CHANGED.wait(ready);
/// }
/// # }) }
/// ```
#[doc(alias = "Cond")]
#[derive(Default)]
pub struct Condvar(SpinLock<NotifyList>);

/// A waiter takes a ticket before it unlocks the mutex, and notifications go to tickets in order. So
/// one that comes before the waiter has joined the queue is not lost. Go's `notifyList`.
#[derive(Default)]
struct NotifyList {
    issued: u64,
    /// Every ticket below this has been notified.
    notified: u64,
    waiters: WaitQueue<u64>,
}

impl NotifyList {
    fn notify_next(&mut self) -> Option<Wakeup> {
        while self.notified < self.issued {
            self.notified += 1;
            // One that is not here yet will see the count. One that was abandoned is passed over.
            if let Some(wakeup) = self.waiters.take(self.notified - 1)? {
                return Some(wakeup);
            }
        }
        None
    }
}

impl Condvar {
    /// One with nobody waiting.
    #[doc(alias = "NewCond")]
    pub const fn new() -> Self {
        Self(SpinLock::new(NotifyList { issued: 0, notified: 0, waiters: WaitQueue::new() }))
    }

    /// Unlocks the mutex, waits for a notification, and locks it again. *May switch.*
    ///
    /// No wake-up is lost or spurious, but the condition may have changed again, so call it in a
    /// loop.
    #[track_caller]
    pub fn wait<'a, T: ?Sized>(&self, guard: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        let mut call = Call::enter_or_yield();
        // A panic in the scheduler must not unlock the mutex a second time.
        let guard = ManuallyDrop::new(guard);
        let mut list = self.0.lock();
        let ticket = list.issued;
        list.issued += 1;
        if !guard.raw().try_unlock() {
            // Waking runs the scheduler, which is too much to do under a spin lock.
            drop(list);
            guard.raw().unlock_and_wake(&mut call);
            list = self.0.lock();
        }
        if ticket < list.notified {
            drop(list);
        } else {
            Wait::new(WaitReason::CondWait, ticket).join(&mut call, list, |list| &mut list.waiters);
        }
        drop(call);
        guard.raw().lock();
        ManuallyDrop::into_inner(guard)
    }

    /// Wakes the one that has waited longest. If nobody is waiting, it is not remembered.
    #[doc(alias = "Signal")]
    pub fn notify_one(&self) {
        let mut call = Call::enter();
        let first = self.0.lock().notify_next();
        first.into_iter().for_each(|waiter| waiter.wake(&mut call));
    }

    /// Wakes everyone who is waiting.
    #[doc(alias = "Broadcast")]
    pub fn notify_all(&self) {
        let mut call = Call::enter();
        let mut list = self.0.lock();
        list.notified = list.issued;
        let all = list.waiters.drain();
        drop(list);
        all.into_iter().for_each(|waiter| waiter.wake(&mut call));
    }
}

impl fmt::Debug for Condvar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Condvar").finish_non_exhaustive()
    }
}
