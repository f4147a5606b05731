//! What can be known of a channel without taking its lock.
//!
//! A goroutine that polls a channel would otherwise keep taking the lock from those that have
//! something to send. Go peeks at the fields themselves; Rust needs them copied to an atomic.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::state::State;

/// Set if a sender may be waiting, or the channel is closed or is a timer's.
const MAY_GIVE: usize = 1;
/// Set if a receiver may be waiting, or the channel is closed.
const MAY_TAKE: usize = 1 << 1;
const LEN_SHIFT: u32 = 2;

/// A channel's length and flags, written only under its lock. A flag may be set for no reason, but
/// is never missing.
#[derive(Default)]
pub(crate) struct Summary(AtomicUsize);

impl Summary {
    /// Must follow every change that makes a send or a receive possible, or changes the length.
    #[inline]
    pub(crate) fn update<T>(&self, state: &State<T>) {
        let gives = state.closed | !state.senders.is_empty() | state.is_clock();
        let takes = state.closed | !state.receivers.is_empty();
        let flags = (usize::from(gives) * MAY_GIVE) | (usize::from(takes) * MAY_TAKE);
        self.0.store(state.buffer.len() << LEN_SHIFT | flags, Release);
    }

    /// Notes a goroutine that is about to wait, which is cheaper than a whole update.
    #[inline]
    pub(crate) fn add_waiter(&self, sends: bool) {
        self.0.store(self.0.load(Acquire) | if sends { MAY_GIVE } else { MAY_TAKE }, Release);
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.0.load(Acquire) >> LEN_SHIFT
    }

    #[inline]
    pub(super) fn receive_would_block(&self) -> bool {
        self.0.load(Acquire) & !MAY_TAKE == 0
    }

    #[inline]
    pub(super) fn send_would_block(&self, capacity: usize) -> bool {
        self.0.load(Acquire) & !MAY_GIVE == capacity << LEN_SHIFT
    }
}
