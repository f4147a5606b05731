//! What the signal handler and the valve use of a runtime.

use std::cell::Cell;
use std::rc::Rc;

use gmp_models::Safeguard;

use super::thread::Thread;
use crate::engine::Ended;
use crate::events::{Actor, MId};
use crate::machine::{Mode, Nanos, Note, yield_thread};
use crate::suspend::Suspensions;

/// The valve needs a few looks for each loan. After this many, it will never make one.
const MOST_LOOKS: u32 = 12;

#[derive(Default)]
pub(crate) struct Shared {
    pub(crate) threads: Threads,
    pub(crate) preemption: Preemption,
    pub(crate) outsider_is_inside: Cell<bool>,
    /// Whether anyone is waiting for the allocator's lock.
    pub(crate) is_stalled: Cell<bool>,
    pub(crate) has_ended: Cell<bool>,
    /// What a test does between two looks of the valve's, if it runs that on its own thread.
    pub(crate) between_looks: Cell<Option<fn(&Self)>>,
    pub(crate) looks: Cell<u32>,
    pub(crate) valve: Note,
    /// Ends a timed sleep of the valve's. Looks that can find nothing only slow loom down.
    pub(crate) time_passes: Note,
}

#[derive(Default)]
pub(crate) struct Preemption {
    pub(crate) suspensions: Suspensions,
}

#[derive(Default)]
pub(crate) struct Threads(pub(crate) Vec<Thread>);

impl Threads {
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Thread> {
        self.0.iter()
    }

    pub(crate) fn count(&self) -> usize {
        self.0.len()
    }
}

impl Shared {
    /// A runtime whose first thread is sysmon, which is asleep, and whose Ms are in `modes`.
    pub(crate) fn new(modes: &[Mode]) -> Rc<Self> {
        Rc::new_cyclic(|this| {
            let ms = modes.iter().enumerate().map(|(m, &mode)| (Actor::M(MId(m)), mode));
            let all = [(Actor::Sysmon, Mode::Asleep)].into_iter().chain(ms);
            let threads = all.map(|(actor, mode)| Thread::new(this.clone(), actor, mode));
            Self { threads: Threads(threads.collect()), ..Self::default() }
        })
    }

    pub(crate) fn sysmon(&self) -> &Thread {
        &self.threads.0[0]
    }

    pub(crate) fn m(&self, m: usize) -> &Thread {
        &self.threads.0[1 + m]
    }

    pub(crate) fn wake_helper(&self, actor: Actor) {
        match actor {
            Actor::Valve if Safeguard::WakeValve.is_kept() => self.valve.wake(),
            Actor::Sysmon if Safeguard::WakeSysmon.is_kept() => self.sysmon().note.wake(),
            _ => {}
        }
    }

    pub(crate) fn sleep_helper(&self, deadline: Option<Nanos>) -> Result<(), Ended> {
        self.looks.update(|looks| looks + 1);
        if let Some(between_looks) = self.between_looks.get() {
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
