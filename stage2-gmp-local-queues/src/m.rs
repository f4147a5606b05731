//! Starting and stopping Ms. In stage 1 a sleeping M was handed a goroutine; now it is handed a P,
//! and finds its own work.

use gmp_core::scheduler::{AfterSyscall, Cache, Ended, G, M, MId};

use crate::global::{Locked, Sched, WithPs};
use crate::p::P;

/// What an M has to itself.
#[derive(Default)]
pub struct Local {
    /// The P that the M holds. Without one, it may not run goroutines.
    pub p: Option<P>,
    /// Always false in this stage: see `for_later_stages.rs`.
    pub spinning: bool,
}

/// What a new or sleeping M is given.
pub struct Handoff {
    p: P,
    spinning: bool,
    /// The goroutine that is locked to the M, if one is.
    locked_g: Option<G>,
}

impl Handoff {
    #[track_caller]
    fn bound_to(self, m: MId) -> Self {
        self.p.bind(m);
        self
    }
}

impl Local {
    /// The P of an M that is known to have one.
    #[inline]
    #[track_caller]
    pub fn p(&mut self) -> &mut P {
        self.p.as_mut().expect("this M holds a P")
    }

    /// Takes the P away from an M that is known to have one.
    #[doc(alias = "releasep")]
    #[track_caller]
    pub fn release_p(&mut self) -> P {
        self.p.take().expect("this M holds a P")
    }

    /// The cache of the M's P, if it has one.
    #[inline]
    pub fn cache(&mut self) -> Option<&mut Cache> {
        Some(&mut self.p.as_mut()?.cache)
    }

    /// Takes the P that the M has been handed, and returns any locked goroutine that came with it.
    #[track_caller]
    pub fn accept(&mut self, handoff: Handoff) -> Option<G> {
        self.p = Some(handoff.p);
        self.inherit_spinning(handoff.spinning);
        handoff.locked_g
    }
}

impl<S: WithPs> Locked<'_, S> {
    /// Unlocks, and sets an M going on `p`: an idle one if there is any, or else a new one.
    #[track_caller]
    pub fn startm(mut self, p: P, spinning: bool) {
        let idle = self.state.idle_ms.pop();
        self.start(idle, p, spinning, None);
    }

    #[track_caller]
    pub(crate) fn start(mut self, m: Option<MId>, p: P, spinning: bool, locked_g: Option<G>) {
        self.mark_active();
        let (sched, runtime) = (self.sched, &self.sched.runtime);
        // Waking a thread takes microseconds and creating one far longer, so neither holds the lock.
        drop(self);
        let handoff = Handoff { p, spinning, locked_g };
        if let Some(m) = m.map(|m| runtime.m(m)) {
            m.post(handoff.bound_to(m.id()));
            m.wake();
        } else if let Some(m) = runtime.allocm() {
            m.start(Local::default(), |m| handoff.bound_to(m));
        } else {
            sched.lock().wait_for_thread(handoff.p, spinning);
        }
    }

    /// Counts an M that may run goroutines from now on.
    pub fn mark_active(&mut self) {
        self.state.active_ms += 1;
    }

    /// Stops counting an M that is about to sleep. If it is the last, there may be a deadlock.
    pub fn mark_inactive(&mut self) {
        self.state.active_ms -= 1;
        self.checkdead();
    }

    pub(crate) fn checkdead(&self) {
        if self.state.active_ms == 0 {
            self.sched.runtime.checkdead();
        }
    }

    /// Unlocks, and sleeps until `m` is handed a P. A locked M gets its goroutine too.
    #[track_caller]
    pub(crate) fn sleep(mut self, m: &mut M<S>) -> Result<Option<G>, Ended> {
        self.mark_inactive();
        drop(self);
        let handoff = m.sleep()?;
        Ok(m.accept(handoff))
    }

    /// Gives `m` an idle P, and says whether there was one.
    #[track_caller]
    pub fn acquire_idle_p(&mut self, m: &mut M<S>) -> bool {
        m.p = self.pidleget();
        if let Some(p) = &m.p {
            p.bind(m.id());
        }
        m.p.is_some()
    }
}

impl<S: WithPs> Sched<S> {
    /// Puts an M that has no P to sleep, until it is handed one.
    #[track_caller]
    pub fn stopm(&self, m: &mut M<S>) -> Result<(), Ended> {
        let mut sched = self.lock();
        sched.state.idle_ms.push(m.id());
        sched.sleep(m)?;
        Ok(())
    }

    /// A goroutine that comes back from a blocking call without a P goes on if there is an idle one.
    #[track_caller]
    pub fn exit_syscall(&self, m: &mut M<S>) -> AfterSyscall {
        if m.p.is_some() {
            AfterSyscall::Continue
        } else if self.npidle() > 0 && self.lock().acquire_idle_p(m) {
            m.p().begin_time_slice();
            AfterSyscall::Continue
        } else {
            AfterSyscall::Reschedule
        }
    }
}
