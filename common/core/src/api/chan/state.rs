//! What a channel holds, and the rules of sending and receiving. Go's `hchan`.
//!
//! Whoever finds a partner waiting finishes the partner's operation too. So a woken goroutine
//! never has to try again, and nobody can overtake it.
//!
//! An operation that need not wait is so short that calls would be much of its cost. So its steps
//! are always inlined: those here, `Call::enter`, `WaitQueue::pop` and `Selection::new`. With only a
//! hint, `send_recv` and `select_ready` take over 10% longer.

use smallvec::SmallVec;

use super::buffer::Buffer;
use super::summary::Summary;
use crate::api::select::is_large;
use crate::api::time::Clock;
use crate::engine::{Call, WaitQueue, Wakeup};
use crate::events::WaitReason;
use crate::machine::{Nanos, SpinGuard, SpinLock};

/// A buffer is allocated up to this many bytes at once, and beyond that as it fills.
const EAGER_BYTES: usize = 4096;

/// Where a channel's values come from.
pub(crate) enum Source<T> {
    Senders,
    /// Nowhere: it is the nil channel.
    Never,
    Clock(Box<Clock<T>>),
}

/// The result of trying an operation without waiting.
pub(crate) enum Attempt {
    /// The operation is over, and may have finished a partner's as well.
    Done(Option<Wakeup>),
    WouldBlock,
}

pub(crate) struct Channel<T> {
    pub(crate) state: SpinLock<State<T>>,
    pub(crate) summary: Summary,
    pub(super) capacity: usize,
}

impl<T> Channel<T> {
    #[inline]
    pub(super) fn new(capacity: usize, source: Source<T>) -> Self {
        let (state, summary) = (State::new(capacity, source), Summary::default());
        summary.update(&state);
        Self { state: SpinLock::new(state), summary, capacity }
    }

    /// Unlocks the channel, then wakes the partner whose operation was finished along with ours.
    #[inline(always)]
    pub(super) fn finish<const MAY_SWITCH: bool>(
        &self,
        call: &mut Call<MAY_SWITCH>,
        state: SpinGuard<'_, State<T>>,
        partner: Option<Wakeup>,
    ) {
        self.unlock(state);
        if let Some(partner) = partner {
            partner.wake(call);
        }
    }

    /// Unlocks the channel, having brought its summary up to date.
    #[inline]
    pub(super) fn unlock(&self, state: SpinGuard<'_, State<T>>) {
        self.summary.update(&state);
    }
}

/// Every operation works on a slot: a sender's is full until its value is taken, and a receiver's
/// is empty until it gets one. If the channel is closed, the slot stays as it was.
pub(crate) struct State<T> {
    pub(crate) receivers: WaitQueue<Option<T>>,
    pub(crate) senders: WaitQueue<Option<T>>,
    pub(super) buffer: Buffer<T>,
    capacity: usize,
    pub(super) closed: bool,
    /// Whether `close` was called, as opposed to the last of one end being dropped.
    pub(super) closed_by_call: bool,
    pub(super) source: Source<T>,
    /// How many `Sender`s and how many `Receiver`s there are.
    pub(super) ends: [u32; 2],
}

impl<T> State<T> {
    #[inline]
    fn new(capacity: usize, source: Source<T>) -> Self {
        Self {
            receivers: WaitQueue::new(),
            senders: WaitQueue::new(),
            buffer: Buffer::with_room_for(capacity.min(EAGER_BYTES / size_of::<T>().max(1))),
            capacity,
            closed: false,
            closed_by_call: false,
            ends: [matches!(source, Source::Senders).into(), 1],
            source,
        }
    }

    #[inline(always)]
    pub(crate) fn try_send(&mut self, slot: &mut Option<T>) -> Attempt {
        if self.closed {
            return Attempt::Done(None);
        }
        if let Some(receiver) = self.receivers.pop(|theirs| std::mem::swap(theirs, slot)) {
            return Attempt::Done(Some(receiver));
        }
        if self.buffer.len() == self.capacity {
            return Attempt::WouldBlock;
        }
        self.buffer.push(slot);
        Attempt::Done(None)
    }

    #[inline(always)]
    pub(crate) fn try_recv(&mut self, slot: &mut Option<T>) -> Attempt {
        if self.buffer.pop(slot) {
            // That makes room for the first sender in line.
            return Attempt::Done(self.senders.pop(|theirs| self.buffer.push(theirs)));
        }
        if let Some(sender) = self.senders.pop(|theirs| std::mem::swap(theirs, slot)) {
            return Attempt::Done(Some(sender));
        }
        // No timer has large values, and saying so spares the stack a place for one.
        if let (Source::Clock(clock), false) = (&mut self.source, const { is_large::<T>() }) {
            *slot = clock.take();
        }
        if slot.is_some() || self.closed { Attempt::Done(None) } else { Attempt::WouldBlock }
    }

    /// Everyone who was waiting, in the order in which Go readies them: last first.
    #[inline]
    pub(super) fn close(&mut self) -> SmallVec<[Wakeup; 2]> {
        self.closed = true;
        if self.receivers.is_empty() && self.senders.is_empty() {
            return SmallVec::new();
        }
        let mut waiters = self.receivers.drain();
        waiters.append(&mut self.senders.drain());
        waiters.reverse();
        waiters
    }

    /// When a receiver should look again even if nobody wakes it.
    #[inline]
    pub(crate) fn deadline(&self) -> Option<Nanos> {
        match &self.source {
            Source::Clock(clock) => clock.due,
            _ => None,
        }
    }

    /// Whether being woken with an empty slot means "look again", and not "closed".
    #[inline]
    pub(crate) fn is_clock(&self) -> bool {
        matches!(self.source, Source::Clock(_))
    }

    #[inline]
    pub(super) fn receive_reason(&self) -> WaitReason {
        match self.source {
            Source::Never => WaitReason::ChanReceiveNil,
            _ => WaitReason::ChanReceive,
        }
    }
}
