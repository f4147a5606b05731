//! Shared ownership of a channel by its two kinds of end.
//!
//! It is an `Arc` whose counts sit under the channel's own lock. Dropping an end, closing the
//! channel if it was the last, and deciding who frees it then take one atomic operation, not three.
//! With a real `Arc`, making and dropping a channel (`chan_make_0`) takes 34% longer.

use std::marker::PhantomData;
use std::ptr::NonNull;

use super::state::{Channel, Source, State};
use crate::engine::Call;

pub(super) const SEND: usize = 0;
pub(super) const RECEIVE: usize = 1;

pub(super) struct End<T, const SIDE: usize>(NonNull<Channel<T>>, PhantomData<State<T>>);

// SAFETY: the state is behind a lock, and values only pass through it.
unsafe impl<T: Send, const SIDE: usize> Send for End<T, SIDE> {}
// SAFETY: as above.
unsafe impl<T: Send, const SIDE: usize> Sync for End<T, SIDE> {}

impl<T> End<T, RECEIVE> {
    /// A new channel. It has a sending end only if its values come from senders.
    #[inline]
    pub(super) fn new(capacity: usize, source: Source<T>) -> (Option<End<T, SEND>>, Self) {
        let has_sender = matches!(source, Source::Senders);
        let channel = NonNull::from(Box::leak(Box::new(Channel::new(capacity, source))));
        (has_sender.then(|| End(channel, PhantomData)), Self(channel, PhantomData))
    }
}

impl<T, const SIDE: usize> End<T, SIDE> {
    /// Lock its state only inside a [`Call`], so that no signal stops the thread that holds the lock.
    #[inline]
    pub(super) fn channel(&self) -> &Channel<T> {
        // SAFETY: this end is counted, so the channel has not been freed.
        unsafe { self.0.as_ref() }
    }

    #[inline]
    pub(super) fn with_state<R>(&self, f: impl FnOnce(&mut State<T>) -> R) -> R {
        let _call = Call::enter();
        f(&mut self.channel().state.lock())
    }

    #[track_caller]
    pub(super) fn close(&self) {
        let mut call = Call::enter();
        let mut state = self.channel().state.lock();
        let refusal = match state.source {
            Source::Never => "close of nil channel",
            Source::Clock(_) => "close of a timer's channel",
            Source::Senders if state.closed_by_call => "close of closed channel",
            Source::Senders => {
                state.closed_by_call = true;
                let waiters = state.close();
                self.channel().unlock(state);
                return waiters.into_iter().for_each(|waiter| waiter.wake(&mut call));
            }
        };
        drop((state, call));
        panic!("{refusal}");
    }
}

impl<T, const SIDE: usize> Clone for End<T, SIDE> {
    #[inline]
    fn clone(&self) -> Self {
        let counted = self.with_state(|state| {
            state.ends[SIDE] = state.ends[SIDE].checked_add(1)?;
            Some(())
        });
        counted.expect("a channel can have at most 2^32 ends of each kind");
        Self(self.0, PhantomData)
    }
}

impl<T, const SIDE: usize> Drop for End<T, SIDE> {
    fn drop(&mut self) {
        let mut call = Call::enter();
        let mut state = self.channel().state.lock();
        state.ends[SIDE] -= 1;
        if state.ends[SIDE] > 0 {
            return;
        }
        let last_of_all = state.ends == [0, 0];
        let waiters = state.close();
        // Nobody can receive these now, and they may hold something that others are waiting for.
        let unreceived = (SIDE == RECEIVE).then(|| std::mem::take(&mut state.buffer));
        // Not through `unlock`, since the other end may free the channel once it is unlocked.
        self.channel().summary.update(&state);
        drop(state);
        waiters.into_iter().for_each(|waiter| waiter.wake(&mut call));
        // Destructors are the program's code, so they run outside the runtime.
        drop(call);
        if last_of_all {
            // SAFETY: it came from a `Box`, and no other end is left.
            drop(unsafe { Box::from_raw(self.0.as_ptr()) });
        }
        drop(unreceived);
    }
}
