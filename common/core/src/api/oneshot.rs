//! One value, from a goroutine to whoever joins it.
//!
//! The two ends meet once, and the last to leave frees the meeting place. That takes one lock each,
//! and no other atomic operation: with an `Arc`, `spawn_join` takes 40% longer. The value is written
//! straight to that place and read straight from it, so a large one costs no stack.

use std::cell::UnsafeCell;
use std::mem::{self, ManuallyDrop, MaybeUninit};
use std::panic::{self, AssertUnwindSafe};
use std::ptr::NonNull;

use crate::api::select::{is_large, unbox_with};
use crate::engine::{Call, Wait, WaitQueue};
use crate::events::WaitReason;
use crate::machine::SpinLock;

struct Meeting<T> {
    arrivals: SpinLock<Arrivals>,
    /// The sender's until it has come, by when it is filled.
    value: UnsafeCell<MaybeUninit<T>>,
}

#[derive(Default)]
struct Arrivals {
    /// Whether one end has been and gone, or is waiting.
    first_came: bool,
    receiver: WaitQueue<()>,
}

struct End<T>(NonNull<Meeting<T>>);

// SAFETY: the lock decides which end may use the value, which only passes from one to the other.
unsafe impl<T: Send> Send for End<T> {}
// SAFETY: a shared end can do nothing.
unsafe impl<T: Send> Sync for End<T> {}

/// Dropping it unused leaks the meeting, as befits an abandoned goroutine.
pub(crate) struct Sender<T>(End<T>);
pub(crate) struct Receiver<T>(End<T>);

#[inline]
pub(crate) fn oneshot<T>() -> (Sender<T>, Receiver<T>) {
    let meeting = Box::write(
        Box::new_uninit(),
        Meeting { arrivals: SpinLock::default(), value: MaybeUninit::uninit().into() },
    );
    let meeting = NonNull::from(Box::leak(meeting));
    (Sender(End(meeting)), Receiver(End(meeting)))
}

impl<T> End<T> {
    /// Good until this end has left the meeting.
    #[inline]
    fn meeting(&self) -> &Meeting<T> {
        // SAFETY: it is freed only after both ends have come.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    ///
    /// The sender has come, and the other end has left.
    #[inline]
    unsafe fn own_meeting(&self) -> Box<Meeting<T>> {
        // SAFETY: it came from a `Box`, and the other end has finished with it.
        unsafe { Box::from_raw(self.0.as_ptr()) }
    }

    /// Frees the meeting and the value, whose destructor must run outside the runtime.
    ///
    /// # Safety
    ///
    /// As for [`Self::own_meeting`].
    unsafe fn discard(&self) {
        // SAFETY: by the caller's promise.
        let mut meeting = unsafe { self.own_meeting() };
        // SAFETY: the sender filled it before it came.
        unsafe { meeting.value.get_mut().assume_init_drop() };
    }
}

impl<T> Sender<std::thread::Result<T>> {
    /// Sends what `f` returns, or its panic.
    #[inline]
    pub(crate) fn send_result_of(self, f: impl FnOnce() -> T) {
        // SAFETY: the sender has not come yet.
        let place = unsafe { &mut *self.0.meeting().value.get() };
        if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(|| _ = place.write(Ok(f())))) {
            place.write(Err(payload));
        }

        let mut call = Call::enter();
        let mut arrivals = self.0.meeting().arrivals.lock();
        if !mem::replace(&mut arrivals.first_came, true) {
            return;
        }
        let receiver = arrivals.receiver.pop(|()| ());
        drop(arrivals);
        if let Some(receiver) = receiver {
            return receiver.wake(&mut call);
        }
        drop(call);
        // SAFETY: the receiver came first, and was dropped or abandoned.
        unsafe { self.0.discard() };
    }
}

impl<T> Receiver<T> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub(crate) fn recv(self) -> T {
        let end = &ManuallyDrop::new(self).0;
        let mut call = Call::enter_or_yield();
        let mut arrivals = end.meeting().arrivals.lock();
        if mem::replace(&mut arrivals.first_came, true) {
            drop(arrivals);
        } else {
            Wait::new(WaitReason::Join, ()).join(&mut call, arrivals, |it| &mut it.receiver);
        }
        drop(call);
        // SAFETY: the sender came first, or has woken us, which it does after it has left.
        let meeting = unsafe { end.own_meeting() };
        // SAFETY: it filled the value before that.
        let take = |meeting: Meeting<T>| unsafe { meeting.value.into_inner().assume_init() };
        if const { is_large::<T>() } { unbox_with(meeting, take) } else { take(*meeting) }
    }
}

impl<T> Drop for Receiver<T> {
    fn drop(&mut self) {
        let call = Call::enter();
        let came_second = mem::replace(&mut self.0.meeting().arrivals.lock().first_came, true);
        drop(call);
        if came_second {
            // SAFETY: the sender came first.
            unsafe { self.0.discard() };
        }
    }
}
