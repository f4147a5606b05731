//! M, the thread that runs goroutines, as a scheduler sees it.

mod any;
pub(crate) mod call;
mod execute;
pub(crate) mod gate;
mod handle;
pub(crate) mod overflow;
pub(crate) mod thread;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

pub use execute::Switch;
pub use handle::MHandle;

use crate::engine::{Ended, Scheduler};
use crate::events::{Event, MId, emit};
use gate::{ENDED, KEPT, PREEMPT, REQUESTS};
use thread::Thread;

/// An M, as its own thread sees it. It dereferences to the scheduler's state for that M.
pub struct M<S: Scheduler> {
    scheduler: Arc<S>,
    handle: MHandle<S>,
    thread: &'static Thread,
    /// Whether a goroutine that is not running is locked to this M.
    locked: bool,
    /// Whether that goroutine has ended. It may have changed the thread, which therefore ends too.
    retiring: bool,
    new_timer: bool,
}

impl<S: Scheduler> M<S> {
    /// The life of an M's thread. Go's `mstart`.
    pub(crate) fn main(scheduler: Arc<S>, handle: MHandle<S>) {
        let mut m = Self {
            scheduler: scheduler.clone(),
            handle,
            thread: Thread::current().expect("an M is a thread of a runtime"),
            locked: false,
            retiring: false,
            new_timer: false,
        };
        let first = m.take_handoff().expect("a new M is given something to do");
        let Err(Ended) = scheduler.schedule(&mut m, first);
    }

    /// This M's number.
    #[inline]
    pub fn id(&self) -> MId {
        self.handle.id()
    }

    /// Whether a goroutine is locked to this M, which then must run no other.
    #[doc(alias = "lockedg")]
    #[inline]
    pub fn is_locked(&self) -> bool {
        self.locked
    }

    /// Empties this M's mailbox.
    pub fn take_handoff(&mut self) -> Option<S::Handoff> {
        self.handle.take_handoff()
    }

    /// Puts the thread to sleep until it is handed something. If it is locked to a goroutine that
    /// has ended, nothing ever will be, so this fails and the thread exits.
    #[doc(alias = "mPark")]
    #[track_caller]
    pub fn sleep(&mut self) -> Result<S::Handoff, Ended> {
        emit!(Event::Sleep);
        if self.retiring {
            self.thread.shared().retire_thread(self.thread);
            return Err(Ended);
        }
        loop {
            self.check_ended()?;
            if let Some(handoff) = self.take_handoff() {
                return Ok(handoff);
            }
            self.thread.note.sleep(None);
        }
    }

    /// Fails once the runtime has ended. For loops that neither execute nor sleep.
    #[inline]
    pub fn check_ended(&self) -> Result<(), Ended> {
        if self.thread.gate.has(ENDED) { Err(Ended) } else { Ok(()) }
    }

    /// Whether, since the last call, a goroutine has parked on this M with a timer that became the
    /// first in [`Scheduler::timers`].
    #[inline]
    pub fn take_new_timer(&mut self) -> bool {
        std::mem::take(&mut self.new_timer)
    }

    /// Whether [`MHandle::request_preempt`] has been called since the last time slice began.
    #[inline]
    pub fn preempt_requested(&self) -> bool {
        self.thread.gate.has(PREEMPT)
    }

    /// Forgets any such request, because the goroutine that it was meant for has left this M.
    #[inline]
    pub fn clear_preempt(&mut self) {
        let gate = &self.thread.gate;
        if gate.has(REQUESTS) && gate.lower(REQUESTS) & KEPT != 0 {
            self.thread.shared().preemption.budget.give_back();
        }
    }
}

impl<S: Scheduler> Deref for M<S> {
    type Target = S::Local;

    #[inline]
    fn deref(&self) -> &S::Local {
        // SAFETY: scheduler code can reach an `M` only inside the runtime, where the gate keeps
        // seizers out. Leaving it takes `execute`, which needs this borrow to have ended.
        unsafe { &*self.handle.local() }
    }
}

impl<S: Scheduler> DerefMut for M<S> {
    #[inline]
    fn deref_mut(&mut self) -> &mut S::Local {
        // SAFETY: the gate keeps seizers out, and this is the thread's only `M`, borrowed exclusively.
        unsafe { &mut *self.handle.local() }
    }
}
