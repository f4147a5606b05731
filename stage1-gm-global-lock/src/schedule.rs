//! The scheduling loop. Between any two goroutines, every M passes through the one lock.

use std::convert::Infallible;

use gmp_core::scheduler::{
    AfterSyscall, Cache, Ended, Event, G, M, Queue, Runtime, Scheduler, Snapshot, Source, Switch,
    emit,
};

use crate::global::{Locked, Sched};

/// Go 1.0's scheduler.
pub struct Stage1 {
    sched: Sched,
}

impl Scheduler for Stage1 {
    const NAME: &'static str = env!("CARGO_PKG_NAME");

    /// An M keeps its cache for life, whether or not it is running goroutines.
    type Local = Cache;

    /// An M is woken with the goroutine that it is to run: Go's `nextg`.
    type Handoff = G;

    fn new(runtime: Runtime<Self>) -> Self {
        Self { sched: Sched::new(runtime) }
    }

    fn schedule(&self, m: &mut M<Self>, first: G) -> Result<Infallible, Ended> {
        let mut g = from_nextg(m, first);
        loop {
            let switch = m.execute(g)?;

            let mut sched = self.sched.lock();
            if let Switch::SetProcs(_, procs) = switch {
                self.sched.slots.set_mcpumax(procs);
                sched.matchmg();
            }
            sched.stopped();
            match switch {
                Switch::Parked | Switch::Exited => {}
                Switch::Gosched(g)
                | Switch::Yield(g)
                | Switch::Preempted(g)
                | Switch::ExitSyscall(g)
                | Switch::SetProcs(g, _) => sched.gput(g),
            }
            g = self.nextgandunlock(m, sched)?;
        }
    }

    /// There is nowhere nearer than the global queue, so it makes no difference who asks.
    fn ready(&self, _: &mut M<Self>, g: G) {
        self.inject(g);
    }

    fn inject(&self, g: G) {
        let mut sched = self.sched.lock();
        sched.gput(g);
        sched.matchmg();
    }

    /// Every call gives up its slot at once, however short it turns out to be. The lock is taken
    /// only if a goroutine is waiting for that slot.
    fn enter_syscall(&self, _: &mut M<Self>) {
        if self.sched.slots.release().gwaiting() {
            self.sched.lock().matchmg();
        }
    }

    /// Takes a slot, without the lock. If that was one too many, `schedule` gives it back and queues
    /// the goroutine.
    fn exit_syscall(&self, _: &mut M<Self>) -> AfterSyscall {
        let slots = self.sched.slots.take();
        if slots.mcpu() <= slots.mcpumax() {
            AfterSyscall::Continue
        } else {
            AfterSyscall::Reschedule
        }
    }

    fn cache(cache: &mut Cache) -> Option<&mut Cache> {
        Some(cache)
    }

    fn sources() -> Vec<Source> {
        crate::SOURCES.to_vec()
    }

    fn snapshot(&self) -> Snapshot {
        self.sched.lock().snapshot()
    }
}

impl Stage1 {
    /// Finds this M's next goroutine, and sleeps until it is handed one if there is none.
    ///
    /// A goroutine that is locked to another M is passed on to it. An M that is itself locked may run
    /// no other, and stays off the idle list. The last M to sleep has core look for a deadlock.
    fn nextgandunlock(&self, m: &mut M<Self>, mut sched: Locked<'_>) -> Result<G, Ended> {
        if m.is_locked() {
            // This M may run only its own goroutine, so the slot that it has freed goes to another M.
            sched.matchmg();
            if let Some(g) = m.take_handoff() {
                return Ok(from_nextg(m, g));
            }
        } else {
            while let Some(g) = sched.gget() {
                let Some(owner) = g.locked_m() else {
                    sched.started();
                    return Ok(g);
                };
                sched.mnextg(owner, g);
            }
            sched.mput(m.id());
        }

        if sched.all_asleep() {
            self.sched.runtime.checkdead();
        }
        drop(sched);
        // No spinning: the next goroutine, even if it is a microsecond away, must wake this thread.
        let g = m.sleep()?;
        Ok(from_nextg(m, g))
    }
}

#[track_caller]
fn from_nextg(m: &M<Stage1>, g: G) -> G {
    emit!(Event::Dequeue(g.id(), Queue::Nextg(m.id())));
    g
}
