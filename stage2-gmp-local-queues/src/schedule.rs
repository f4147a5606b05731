//! The scheduling loop. An M that holds a P runs that P's goroutines, and takes no lock to do so.

use std::convert::Infallible;

use gmp_core::scheduler::{
    AfterSyscall, Cache, Ended, Event, G, M, Runtime, Scheduler, Snapshot, Source, Switch, emit,
};

use crate::global::{Locked, Sched};
use crate::m::{Handoff, Local};
use crate::p::{Next, P};

/// Ps with local queues, and no stealing.
pub struct Stage2 {
    sched: Sched<Self>,
}

impl Scheduler for Stage2 {
    const NAME: &'static str = env!("CARGO_PKG_NAME");
    type Local = Local;
    type Handoff = Handoff;

    fn new(runtime: Runtime<Self>) -> Self {
        Self { sched: Sched::new(runtime) }
    }

    fn schedule(&self, m: &mut M<Self>, first: Handoff) -> Result<Infallible, Ended> {
        m.accept(first);
        loop {
            let g = self.next_goroutine(m)?;
            let switch = m.execute(g)?;
            self.requeue(m, switch);
        }
    }

    /// No idle P is woken for `g`, since none could reach it. But if `g` has made the local queue
    /// overflow, there is global work.
    #[inline]
    fn ready(&self, m: &mut M<Self>, g: G) {
        m.p().runqput_next(g, &self.sched);
        self.share_global_work();
    }

    fn inject(&self, g: G) {
        let mut sched = self.sched.lock();
        sched.globrunqput(g);
        Self::wake_idle_p(sched);
    }

    /// The M is about to block, so its P, with the queue and the cache, goes to another.
    fn enter_syscall(&self, m: &mut M<Self>) {
        if self.sched.tuning().handoff {
            self.handoffp(m.release_p());
        }
    }

    fn exit_syscall(&self, m: &mut M<Self>) -> AfterSyscall {
        self.sched.exit_syscall(m)
    }

    #[inline]
    fn cache(m: &mut Local) -> Option<&mut Cache> {
        m.cache()
    }

    fn sources() -> Vec<Source> {
        crate::SOURCES.to_vec()
    }

    fn snapshot(&self) -> Snapshot {
        self.sched.lock().snapshot()
    }
}

impl Stage2 {
    /// Returns the goroutine that `m` is to run now.
    #[inline]
    fn next_goroutine(&self, m: &mut M<Self>) -> Result<G, Ended> {
        let find = |m: &mut M<Self>| {
            let next = self.find_runnable(m)?;
            Ok(m.p().begin(next))
        };
        self.sched.respect_locked_threads(m, find, |p| self.handoffp(p))
    }

    /// Puts the goroutine that has just stopped where it is to wait for its next turn.
    #[inline]
    fn requeue(&self, m: &mut M<Self>, switch: Switch) {
        match switch {
            Switch::Parked | Switch::Exited => {}
            Switch::Gosched(g) | Switch::Preempted(g) | Switch::ExitSyscall(g) => self.inject(g),
            Switch::Yield(g) => m.p().runqput(g, &self.sched),
            Switch::SetProcs(g, procs) => self.sched.stop_the_world(g, procs),
        }
    }

    /// Finds a goroutine to run, sleeping until there is one. On return, `m` holds a P.
    #[inline]
    fn find_runnable(&self, m: &mut M<Self>) -> Result<Next, Ended> {
        loop {
            let Some(p) = &mut m.p else {
                self.sched.stopm(m)?;
                continue;
            };
            if self.sched.is_stopping() {
                self.sched.stop_for_resize(m)?;
                continue;
            }

            if let Some(g) = self.sched.check_global_for_fairness(p) {
                return Ok(Next::Fresh(g));
            }
            p.end_long_chain(&self.sched);
            if let Some(next) = p.runqget() {
                return Ok(next);
            }
            let mut sched = self.sched.lock();
            if let Some(g) = sched.globrunqget(p) {
                drop(sched);
                self.share_global_work();
                return Ok(Next::Fresh(g));
            }

            // Other Ps may have hundreds of goroutines waiting, but they are out of reach.
            sched.pidleput(m.release_p());
        }
    }

    /// Finds a use for a P whose M cannot go on. It gets another M if its own queues or the global one
    /// hold any work, and otherwise goes idle.
    fn handoffp(&self, p: P) {
        emit!(Event::HandoffP(p.id()));
        let sched = self.sched.lock();
        if p.status.has_work() || self.sched.has_global_work() {
            sched.startm(p, false);
        } else {
            sched.pidleput(p);
        }
    }

    #[inline]
    fn share_global_work(&self) {
        if self.sched.npidle() > 0 && self.sched.has_global_work() {
            Self::wake_idle_p(self.sched.lock());
        }
    }

    fn wake_idle_p(mut sched: Locked<'_, Self>) {
        if let Some(p) = sched.pidleget() {
            sched.startm(p, false);
        }
    }
}
