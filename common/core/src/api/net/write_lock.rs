//! The lock that keeps one write's bytes together, however often it has to wait. Go's `writeLock`.
//!
//! It is not a `sync::Mutex`, because a wait for it must notice timeouts and closing, and because a
//! goroutine that is abandoned in the middle of a write must not keep it.

use std::ptr;

use crate::engine::{Call, Record, Wait, WaitQueue};
use crate::events::WaitReason;
use crate::machine::{Nanos, SpinLock};

#[derive(Default)]
pub(super) struct WriteLock(SpinLock<State>);

#[derive(Default)]
struct State {
    holder: Option<Holder>,
    waiters: WaitQueue<()>,
}

/// A goroutine, or `None` for an ordinary thread.
type Holder = Option<&'static Record>;

impl State {
    fn is_held(&self) -> bool {
        self.holder.is_some_and(|holder| holder.is_none_or(|g| !g.home.has_ended()))
    }
}

pub(super) struct WriteGuard<'a>(&'a WriteLock, Holder);

impl WriteLock {
    #[inline]
    pub(super) fn try_lock(&self) -> Option<WriteGuard<'_>> {
        let call = Call::enter();
        let mut state = self.0.lock();
        (!state.is_held()).then(|| WriteGuard(self, *state.holder.insert(call.goroutine())))
    }

    /// Waits until the lock may be free, or until `deadline`. The caller must then try it.
    #[track_caller]
    pub(super) fn wait(&self, deadline: Option<Nanos>, still_wanted: impl Fn() -> bool) {
        let mut call = Call::enter_or_yield();
        let state = self.0.lock();
        if state.is_held() && still_wanted() {
            let wait = Wait { deadline, ..Wait::new(WaitReason::Io, ()) };
            wait.join(&mut call, state, |state| &mut state.waiters);
        }
    }

    /// Wakes all who wait.
    pub(super) fn unblock(&self, call: &mut Call) {
        let waiters = self.0.lock().waiters.drain();
        waiters.into_iter().for_each(|waiter| waiter.wake(call));
    }
}

impl Drop for WriteGuard<'_> {
    #[inline]
    fn drop(&mut self) {
        let Self(lock, ours) = *self;
        let mut call = Call::enter();
        let mut state = lock.0.lock();
        // Another may have taken it over, if our runtime has ended.
        state.holder.take_if(|holder| holder.map(ptr::from_ref) == ours.map(ptr::from_ref));
        let next = state.waiters.pop(|()| ());
        drop(state);
        next.into_iter().for_each(|next| next.wake(&mut call));
    }
}
