//! Channels.

mod as_select;
#[allow(unsafe_code, reason = "a value moves without a copy on the stack")]
mod buffer;
#[allow(unsafe_code, reason = "the last end frees the channel")]
mod end;
pub(crate) mod error;
mod iter;
pub(crate) mod state;
mod summary;

use std::fmt;

pub use error::{SendError, TryRecvError, TrySendError};
pub use iter::{IntoIter, Iter};

use crate::api::select::is_large;
use crate::api::time::Clock;
use crate::engine::{Call, Wait};
use crate::events::WaitReason;
use end::{End, RECEIVE, SEND};
use state::{Attempt, Channel, Source};

/// Makes a channel that buffers up to `capacity` values. With 0, a send waits for its receiver.
///
/// Both ends can be cloned, and work on ordinary threads too. Dropping the last of either closes
/// the channel.
///
/// ```
/// # use stage1_gm_global_lock::{chan, go, run};
/// # unsafe { run(|| {
/// let (tx, rx) = chan(0);
/// go(move || (1..=3).for_each(|n| tx.send(n).unwrap()));
/// assert_eq!(rx.iter().sum::<i32>(), 6);
/// # }) }
/// ```
///
/// # Panics
///
/// If no address space could hold the buffer.
#[doc(alias = "make", alias = "makechan")]
#[inline]
#[track_caller]
pub fn chan<T>(capacity: usize) -> (Sender<T>, Receiver<T>) {
    /// Go's `maxAlloc`.
    const MAX_BYTES: usize = 1 << 48;
    let fits = capacity.saturating_mul(size_of::<T>()) <= MAX_BYTES;
    assert!(
        fits && capacity <= MAX_BYTES,
        "makechan: size out of range: a buffer is limited to 2^48 bytes"
    );
    let (sender, receiver) = End::new(capacity, Source::Senders);
    (Sender(sender.expect("it was asked for")), Receiver(receiver))
}

/// Go's nil channel: receiving waits for ever, so in a select it switches a case off.
///
/// ```
/// # use stage1_gm_global_lock::{never, run, select};
/// # unsafe { run(|| {
/// let answer = select! {
///     recv(never::<u32>()) -> _ => "ready",
///     default => "switched off",
/// };
/// assert_eq!(answer, "switched off");
/// # }) }
/// ```
#[doc(alias = "nil")]
pub fn never<T>() -> Receiver<T> {
    Receiver(End::new(0, Source::Never).1)
}

/// The sending end of a channel. Go's `chan<- T`.
///
/// ```
/// # use stage1_gm_global_lock::{chan, go, run};
/// # unsafe { run(|| {
/// let (tx, rx) = chan(0);
/// for n in [1, 2] {
///     let tx = tx.clone();
///     go(move || tx.send(n).unwrap());
/// }
/// drop(tx); // The channel closes when the clones have gone too.
/// assert_eq!(rx.iter().sum::<i32>(), 3);
/// # }) }
/// ```
///
/// It can go to another goroutine only if its values can:
///
/// ```compile_fail,E0277
/// let (tx, _rx) = gmp_core::chan::<std::rc::Rc<u8>>(0);
/// gmp_core::go(move || drop(tx));
/// ```
#[doc(alias = "chan<-", alias = "hchan")]
pub struct Sender<T>(End<T, SEND>);

/// The receiving end of a channel. Go's `<-chan T`.
///
/// ```
/// # use stage1_gm_global_lock::{chan, run, spawn};
/// # unsafe { run(|| {
/// let (tx, rx) = chan(0);
/// let workers = [rx.clone(), rx].map(|jobs| spawn(move || jobs.iter().count()));
/// (0..10).for_each(|job| tx.send(job).unwrap());
/// tx.close();
/// let [first, second] = workers.map(|worker| worker.join().unwrap());
/// assert_eq!(first + second, 10); // Each value goes to one receiver.
/// # }) }
/// ```
///
/// It can be shared with another goroutine only if its values can go there:
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(gmp_core::never::<std::rc::Rc<u8>>());
/// ```
#[doc(alias = "<-chan", alias = "hchan")]
pub struct Receiver<T>(End<T, RECEIVE>);

impl<T> Sender<T> {
    /// Sends `value`, waiting for a receiver or for room in the buffer. *May switch.*
    ///
    /// ```
    /// # use stage1_gm_global_lock::{SendError, chan, run};
    /// # unsafe { run(|| {
    /// let (tx, rx) = chan(1);
    /// assert_eq!(tx.send("kept"), Ok(()));
    /// drop(rx);
    /// assert_eq!(tx.send("returned"), Err(SendError("returned")));
    /// # }) }
    /// ```
    ///
    /// # Errors
    ///
    /// If the channel is closed, now or during the wait. Go panics there.
    #[doc(alias = "chansend")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn send(&self, value: T) -> Result<(), SendError<T>> {
        if const { is_large::<T>() } {
            return as_select::send(self, value);
        }
        let mut slot = Some(value);
        let mut call = Call::enter_or_yield();
        let mut state = self.channel().state.lock();
        match state.try_send(&mut slot) {
            Attempt::Done(receiver) => self.channel().finish(&mut call, state, receiver),
            Attempt::WouldBlock => {
                self.channel().summary.add_waiter(true);
                let wait = Wait::new(WaitReason::ChanSend, slot);
                slot = wait.join(&mut call, state, |state| &mut state.senders);
            }
        }
        error::sent(slot)
    }

    /// Sends `value` if that needs no waiting.
    ///
    /// ```
    /// # use stage1_gm_global_lock::{TrySendError, chan, run};
    /// # unsafe { run(|| {
    /// let (tx, _rx) = chan(1);
    /// assert_eq!(tx.try_send(1), Ok(()));
    /// assert_eq!(tx.try_send(2), Err(TrySendError::Full(2)));
    /// # }) }
    /// ```
    #[doc(alias = "selectnbsend")]
    #[inline]
    pub fn try_send(&self, value: T) -> Result<(), TrySendError<T>> {
        if self.channel().summary.send_would_block(self.capacity()) {
            Call::pass_through();
            return Err(TrySendError::Full(value));
        }
        if const { is_large::<T>() } {
            return as_select::try_send(self, value);
        }
        let mut slot = Some(value);
        let mut call = Call::enter();
        let mut state = self.channel().state.lock();
        let failure = match state.try_send(&mut slot) {
            Attempt::Done(receiver) => {
                self.channel().finish(&mut call, state, receiver);
                TrySendError::Closed
            }
            Attempt::WouldBlock => TrySendError::Full,
        };
        slot.map_or(Ok(()), |value| Err(failure(value)))
    }
}

impl<T> Receiver<T> {
    /// Waits for a value. It is `None` once the channel is closed and empty. *May switch.*
    ///
    /// ```
    /// # use stage1_gm_global_lock::{chan, go, run};
    /// # unsafe { run(|| {
    /// let (tx, rx) = chan(0);
    /// go(move || tx.send("only").unwrap());
    /// assert_eq!(rx.recv(), Some("only"));
    /// assert_eq!(rx.recv(), None);
    /// # }) }
    /// ```
    #[doc(alias = "chanrecv")]
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn recv(&self) -> Option<T> {
        if const { is_large::<T>() } {
            return as_select::recv(self);
        }
        let mut slot = None;
        let mut call = Call::enter_or_yield();
        let mut state = self.channel().state.lock();
        match state.try_recv(&mut slot) {
            Attempt::Done(sender) => self.channel().finish(&mut call, state, sender),
            Attempt::WouldBlock if state.is_clock() => {
                drop((state, call));
                return as_select::recv(self);
            }
            Attempt::WouldBlock => {
                self.channel().summary.add_waiter(false);
                let wait = Wait::new(state.receive_reason(), slot);
                slot = wait.join(&mut call, state, |state| &mut state.receivers);
            }
        }
        slot
    }

    /// Takes a value if that needs no waiting.
    ///
    /// ```
    /// # use stage1_gm_global_lock::{TryRecvError, chan, run};
    /// # unsafe { run(|| {
    /// let (tx, rx) = chan::<u32>(1);
    /// assert_eq!(rx.try_recv(), Err(TryRecvError::Empty));
    /// drop(tx);
    /// assert_eq!(rx.try_recv(), Err(TryRecvError::Closed));
    /// # }) }
    /// ```
    #[doc(alias = "selectnbrecv")]
    #[inline]
    pub fn try_recv(&self) -> Result<T, TryRecvError> {
        if self.channel().summary.receive_would_block() {
            Call::pass_through();
            return Err(TryRecvError::Empty);
        }
        if const { is_large::<T>() } {
            return as_select::try_recv(self);
        }
        let mut slot = None;
        let mut call = Call::enter();
        let mut state = self.channel().state.lock();
        match state.try_recv(&mut slot) {
            Attempt::Done(sender) => self.channel().finish(&mut call, state, sender),
            Attempt::WouldBlock => return Err(TryRecvError::Empty),
        }
        slot.ok_or(TryRecvError::Closed)
    }

    pub(crate) fn from_clock(clock: Clock<T>) -> Self {
        Self(End::new(0, Source::Clock(Box::new(clock))).1)
    }

    /// Changes a timer's schedule. Its receivers are woken to set their own timers anew.
    #[track_caller]
    pub(crate) fn set_clock<R>(&self, change: impl FnOnce(&mut Clock<T>) -> R) -> R {
        let mut call = Call::enter();
        let mut state = self.channel().state.lock();
        let Source::Clock(clock) = &mut state.source else {
            drop((state, call));
            panic!("the timer's channel has been replaced by another");
        };
        let result = change(clock);
        let waiters = state.receivers.drain();
        self.channel().unlock(state);
        waiters.into_iter().for_each(|waiter| waiter.wake(&mut call));
        result
    }
}

macro_rules! either_end {
    ($end:ident) => {
        impl<T> $end<T> {
            /// Closes the channel and wakes everyone who waits on it. What is in the buffer can
            /// still be received.
            ///
            /// ```
            /// # use stage1_gm_global_lock::{chan, run};
            /// # unsafe { run(|| {
            /// let (tx, rx) = chan(1);
            /// tx.send("last").unwrap();
            /// tx.close();
            /// assert_eq!([rx.recv(), rx.recv()], [Some("last"), None]);
            /// # }) }
            /// ```
            ///
            /// # Panics
            ///
            /// As in Go, if `close` has been called before, or the channel is [`never()`]. Also if it
            /// is a timer's.
            #[doc(alias = "closechan")]
            #[track_caller]
            pub fn close(&self) {
                self.0.close();
            }

            /// How many values are in the buffer. Waiting senders do not count.
            #[doc(alias = "chanlen")]
            pub fn len(&self) -> usize {
                Call::pass_through();
                self.channel().summary.len()
            }

            /// Whether the buffer is empty.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// How many values the buffer can hold.
            #[doc(alias = "cap")]
            pub fn capacity(&self) -> usize {
                self.channel().capacity
            }

            #[inline]
            pub(crate) fn channel(&self) -> &Channel<T> {
                self.0.channel()
            }
        }

        impl<T> Clone for $end<T> {
            #[inline]
            fn clone(&self) -> Self {
                Self(self.0.clone())
            }
        }

        impl<T> fmt::Debug for $end<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($end)).finish_non_exhaustive()
            }
        }

        // No panic can leave a channel half changed.
        impl<T> std::panic::UnwindSafe for $end<T> {}
        impl<T> std::panic::RefUnwindSafe for $end<T> {}
    };
}

either_end!(Sender);
either_end!(Receiver);
