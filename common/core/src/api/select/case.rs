//! One case of a select.

use super::held::Held;
use crate::api::chan::error::sent;
use crate::api::chan::state::{Attempt, Channel, State};
use crate::api::{Receiver, SendError, Sender};
use crate::engine::{End, Parker, WaitQueue, Waiter};
use crate::machine::{Nanos, RawSpinLock};

/// A send or a receive, with the type of its values erased. Go's `scase`.
///
/// The unsafe methods require that the caller hold the channel's lock.
pub(crate) trait Operation {
    /// Also requires that the case is not waiting.
    unsafe fn attempt(&self) -> Attempt;

    /// Joins the channel's queue, on the terms of [`WaitQueue::push`]. Returns when to look again
    /// if nobody has woken the parker.
    unsafe fn enqueue(&self, parker: &Parker, index: usize) -> Option<Nanos>;

    unsafe fn withdraw(&self);

    /// Whether the operation of the case that won is over, which takes no lock to ask. If not, it
    /// was only told to look again.
    fn is_complete(&self) -> bool;
}

/// A case that sends, or one that receives.
pub struct Case<'a, T, const SENDS: bool>(Held<Entry<'a, T, SENDS>>);

/// The waiter comes last, as its payload does within it.
#[repr(C)]
struct Entry<'a, T, const SENDS: bool> {
    on_clock: std::cell::Cell<bool>,
    channel: &'a Channel<T>,
    waiter: Waiter<Option<T>>,
}

/// A borrowed [`Case`] of any type. It cannot be copied, or one waiter could join a queue twice:
///
/// ```compile_fail,E0382
/// # use gmp_core::__select_case::{Case, wait};
/// let rx = gmp_core::never::<u8>();
/// let mut case = Case::recv(&rx);
/// let case = case.erase();
/// wait([case, case]);
/// ```
pub struct AnyCase<'a> {
    pub(super) operation: &'a dyn Operation,
    /// That of its channel.
    pub(super) lock: &'a RawSpinLock,
}

impl<'a, T> Case<'a, T, true> {
    /// The case `send(sender, value)`.
    #[inline]
    pub fn send(sender: &'a Sender<T>, value: T) -> Self {
        Self(Held::new(value, |value| Entry::new(sender.channel(), Some(value))))
    }

    /// Its result, if it was chosen.
    #[inline]
    pub fn result(self) -> Result<(), SendError<T>> {
        self.finish(sent)
    }

    /// The result if this case was `chosen`, for a caller that has a variable for every case's.
    #[inline]
    pub fn result_if(self, chosen: bool) -> Option<Held<Result<(), SendError<T>>>> {
        if chosen { Some(Held::new(self, Self::result)) } else { None }
    }
}

impl<'a, T> Case<'a, T, false> {
    /// The case `recv(receiver)`.
    #[inline]
    pub fn recv(receiver: &'a Receiver<T>) -> Self {
        Self(Held::new(receiver.channel(), |channel| Entry::new(channel, None)))
    }

    /// Its result, if it was chosen.
    #[inline]
    pub fn result(self) -> Option<T> {
        self.finish(|slot| slot)
    }

    /// The result if this case was `chosen`, for a caller that has a variable for every case's.
    #[inline]
    pub fn result_if(self, chosen: bool) -> Option<Held<Option<T>>> {
        if chosen { Some(Held::new(self, Self::result)) } else { None }
    }
}

impl<T, const SENDS: bool> Case<'_, T, SENDS> {
    /// The borrow is exclusive so that a case cannot appear twice in one select.
    #[inline]
    pub fn erase(&mut self) -> AnyCase<'_> {
        AnyCase { operation: &*self.0, lock: self.0.channel.state.raw() }
    }

    /// Gives `f` the slot, as the select left it.
    #[inline]
    pub(crate) fn finish<R>(self, f: impl FnOnce(Option<T>) -> R) -> R {
        self.0.consume(|entry| f(entry.waiter.into_payload()))
    }
}

impl<'a, T, const SENDS: bool> Entry<'a, T, SENDS> {
    #[inline]
    fn new(channel: &'a Channel<T>, slot: Option<T>) -> Self {
        Self { on_clock: false.into(), channel, waiter: Waiter::new(slot) }
    }

    fn queue(state: &mut State<T>) -> &mut WaitQueue<Option<T>> {
        if SENDS { &mut state.senders } else { &mut state.receivers }
    }
}

impl<T, const SENDS: bool> Operation for Entry<'_, T, SENDS> {
    unsafe fn attempt(&self) -> Attempt {
        // SAFETY: the caller holds the lock.
        let mut state = unsafe { self.channel.state.assume_locked() };
        let attempt = |slot: &mut _| {
            if SENDS { state.try_send(slot) } else { state.try_recv(slot) }
        };
        // SAFETY: the case is in no queue.
        let attempt = unsafe { self.waiter.with_payload(attempt) };
        self.channel.summary.update(&state);
        attempt
    }

    unsafe fn enqueue(&self, parker: &Parker, index: usize) -> Option<Nanos> {
        // SAFETY: the caller holds the lock.
        let mut state = unsafe { self.channel.state.assume_locked() };
        // SAFETY: the caller has accepted these terms.
        unsafe { Self::queue(&mut state).push(End::Back, &self.waiter, parker, index) };
        self.channel.summary.add_waiter(SENDS);
        self.on_clock.set(state.is_clock());
        state.deadline()
    }

    unsafe fn withdraw(&self) {
        // SAFETY: the caller holds the lock.
        let mut state = unsafe { self.channel.state.assume_locked() };
        // SAFETY: this is the only queue that the case ever joins.
        unsafe { Self::queue(&mut state).remove(&self.waiter) };
    }

    fn is_complete(&self) -> bool {
        !self.on_clock.get()
    }
}
