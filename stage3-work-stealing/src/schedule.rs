//! The scheduling loop. It is stage 2's, except that an M steals before it sleeps, and new work
//! wakes a thief.

use std::convert::Infallible;

use gmp_core::scheduler::{
    AfterSyscall, Cache, Ended, G, M, Runtime, Scheduler, Snapshot, Source, Switch,
};
use stage2_gmp_local_queues::parts::{Handoff, Local, Next, P, Sched};

use crate::spinning::Spinners;
use crate::steal::victims;

/// Ps with local queues, and stealing between them.
pub struct Stage3 {
    sched: Sched<Self>,
    spinners: Spinners,
}

impl Scheduler for Stage3 {
    const NAME: &'static str = env!("CARGO_PKG_NAME");
    type Local = Local;
    type Handoff = Handoff;

    fn new(runtime: Runtime<Self>) -> Self {
        Self { sched: Sched::new(runtime), spinners: Spinners::default() }
    }

    fn schedule(&self, m: &mut M<Self>, first: Handoff) -> Result<Infallible, Ended> {
        m.accept(first);
        loop {
            let g = self.next_goroutine(m)?;
            let switch = m.execute(g)?;
            self.requeue(m, switch);
        }
    }

    #[inline]
    fn ready(&self, m: &mut M<Self>, g: G) {
        m.p().runqput_next(g, &self.sched);
        self.spinners.wakep(&self.sched);
    }

    fn inject(&self, g: G) {
        self.sched.lock().globrunqput(g);
        self.spinners.wakep(&self.sched);
    }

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
        [stage2_gmp_local_queues::SOURCES, crate::SOURCES].concat()
    }

    fn snapshot(&self) -> Snapshot {
        self.spinners.snapshot(&self.sched.lock())
    }

    fn can_spin(&self, m: &Local) -> bool {
        self.spinners.can_spin_on_mutex(m, &self.sched)
    }
}

impl Stage3 {
    /// Returns the goroutine that `m` is to run now.
    #[inline]
    fn next_goroutine(&self, m: &mut M<Self>) -> Result<G, Ended> {
        let find = |m: &mut M<Self>| {
            let next = self.find_runnable(m)?;
            self.spinners.resetspinning(m, &self.sched);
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
                self.spinners.stop_for_resize(m, &self.sched)?;
                continue;
            }

            if let Some(g) = self.sched.check_global_for_fairness(p) {
                return Ok(Next::Fresh(g));
            }
            p.end_long_chain(&self.sched);
            if let Some(next) = p.runqget() {
                return Ok(next);
            }
            if self.sched.has_global_work()
                && let Some(g) = self.sched.lock().globrunqget(p)
            {
                return Ok(Next::Fresh(g));
            }
            if self.spinners.try_spin(m, &self.sched)
                && let Some(g) = self.steal_work(m.p())
            {
                return Ok(Next::Fresh(g));
            }

            if let Some(g) = self.spinners.go_idle(m, &self.sched) {
                return Ok(Next::Fresh(g));
            }
            m.check_ended()?;
        }
    }

    fn steal_work(&self, p: &mut P) -> Option<G> {
        victims(&self.sched, p.id()).find_map(|victim| victim.rob(p, &self.sched))
    }

    fn handoffp(&self, p: P) {
        self.spinners.handoffp(p, &self.sched);
    }
}
