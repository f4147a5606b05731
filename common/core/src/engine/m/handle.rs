//! An M, as other threads see it.

use std::cell::UnsafeCell;
use std::sync::Arc;
use std::time::Duration;

use crossbeam_utils::CachePadded;

use super::thread::Thread;
use crate::engine::{Scheduler, Shared};
use crate::events::{Counter, Event, MId, emit};
use crate::machine::{Activity, SpinLock};

/// The way to wake an M, to watch it, or to take its P.
pub struct MHandle<S: Scheduler>(Arc<Inner<S>>);

struct Inner<S: Scheduler> {
    id: MId,
    shared: Arc<Shared>,
    thread: Arc<Thread>,
    mailbox: SpinLock<Option<S::Handoff>>,
    local: CachePadded<UnsafeCell<S::Local>>,
}

// SAFETY: the gate lets one thread at a time use `local`, which is `Send`.
unsafe impl<S: Scheduler> Sync for Inner<S> {}

impl<S: Scheduler> Clone for MHandle<S> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<S: Scheduler> MHandle<S> {
    pub(crate) fn new(id: MId, shared: Arc<Shared>, thread: Arc<Thread>, local: S::Local) -> Self {
        Self(Arc::new(Inner {
            id,
            shared,
            thread,
            mailbox: SpinLock::new(None),
            local: CachePadded::new(UnsafeCell::new(local)),
        }))
    }

    /// The M's number.
    #[inline]
    pub fn id(&self) -> MId {
        self.0.id
    }

    /// Fills the M's mailbox, without waking it.
    ///
    /// # Panics
    ///
    /// If the mailbox is full.
    pub fn post(&self, handoff: S::Handoff) {
        let unread = self.0.mailbox.lock().replace(handoff);
        assert!(unread.is_none(), "{} was handed two things at once", self.id());
    }

    /// Wakes the M, so that it looks in its mailbox.
    #[track_caller]
    pub fn wake(&self) {
        emit!(Event::Wake(self.id()));
        self.0.thread.note.wake();
    }

    pub(super) fn take_handoff(&self) -> Option<S::Handoff> {
        self.0.mailbox.lock().take()
    }

    pub(crate) fn shared(&self) -> &Shared {
        &self.0.shared
    }

    pub(crate) fn thread(&self) -> &Thread {
        &self.0.thread
    }

    #[inline]
    pub(crate) fn local(&self) -> *mut S::Local {
        self.0.local.get()
    }

    /// What the M is doing.
    pub fn activity(&self) -> Activity {
        self.0.thread.gate.activity()
    }

    /// How many times it has begun or resumed a goroutine.
    pub fn switches(&self) -> u64 {
        self.0.thread.emitter.counters.get(Counter::Switches)
    }

    /// The CPU time that its thread has used. It stands still while the thread is blocked.
    pub fn cpu_time(&self) -> Duration {
        self.0.thread.os.cpu_time()
    }

    /// Whether its thread is waiting in the kernel now. Asking takes some microseconds.
    pub fn is_blocked(&self) -> bool {
        self.0.thread.os.is_blocked()
    }
}
