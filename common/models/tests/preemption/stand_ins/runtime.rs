//! What the signal handler and the valve use of a runtime.

use std::cell::Cell;
use std::rc::Rc;

use gmp_models::Safeguard;

use crate::event::Actor;
use crate::m::thread::Thread;
use crate::os::{Nanos, Note, yield_thread};
use crate::scheduler::Ended;
use crate::suspend::Suspensions;

/// The valve needs a few looks for each loan. After this many, it will never make one.
const MOST_LOOKS: u32 = 12;

#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) threads: Threads,
    pub(crate) suspensions: Suspensions,
    pub(crate) outsider_is_inside: Cell<bool>,
    /// Whether anyone is waiting for the allocator's lock.
    pub(crate) is_stalled: Cell<bool>,
    pub(crate) has_ended: Cell<bool>,
    /// What a test does between two looks of the valve's, if it runs that on its own thread.
    pub(crate) between_looks: Option<fn(&Self)>,
    pub(crate) looks: Cell<u32>,
    pub(crate) valve: Note,
    /// Ends a timed sleep of the valve's. Looks that can find nothing only slow loom down.
    pub(crate) time_passes: Note,
}

#[derive(Default)]
pub(crate) struct Threads(pub(crate) Vec<Rc<Thread>>);

impl Threads {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Thread> {
        self.0.iter().map(|thread| &**thread)
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }
}

impl Shared {
    pub(crate) fn wake_helper(&self, actor: Actor) {
        match actor {
            Actor::Valve if Safeguard::WakeValve.is_kept() => self.valve.wake(),
            Actor::Sysmon if Safeguard::WakeSysmon.is_kept() => self.threads.0[0].note.wake(),
            _ => {}
        }
    }

    pub(crate) fn sleep_helper(&self, deadline: Option<Nanos>) -> Result<(), Ended> {
        self.looks.update(|looks| looks + 1);
        if let Some(between_looks) = self.between_looks {
            between_looks(self);
        } else if deadline.is_none() {
            self.valve.sleep(None);
        } else if self.is_stalled.get() {
            assert!(self.looks.get() < MOST_LOOKS, "the holder is never let go");
            yield_thread();
        } else {
            self.time_passes.sleep(None);
        }
        if self.has_ended.get() { Err(Ended) } else { Ok(()) }
    }

    pub(crate) fn is_being_injected(&self) -> bool {
        self.outsider_is_inside.get() && Safeguard::SeeOutsiders.is_kept()
    }
}
