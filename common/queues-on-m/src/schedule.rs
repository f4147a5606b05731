//! The scheduling loop, and where an M looks for work.

use std::convert::Infallible;
use std::mem;

use gmp_core::scheduler::{
    AfterSyscall, Batch, Cache, Ended, Event, G, M, MId, Runtime, Scheduler, Snapshot, Source,
    Switch, emit,
};

use crate::queue::{RunQueue, Victim};
use crate::slots::{Handoff, Shared};

/// A queue and a cache for each M. If `TIDY`, an M empties both whenever it stops running goroutines.
pub struct QueuesOnM<const TIDY: bool> {
    pub(crate) runtime: Runtime<Self>,
    /// Every M's queue, by the M's number. The list grows with each thread, and never shrinks.
    pub(crate) queues: boxcar::Vec<Victim>,
    pub(crate) shared: Shared,
}

/// What an M has to itself, for life.
pub struct Local {
    pub(crate) queue: RunQueue,
    pub(crate) cache: Cache,
    /// Whether the M holds a slot. Without one, it may not run goroutines.
    pub(crate) has_slot: bool,
    /// Whether the M is looking for work beyond its own queue.
    pub(crate) spinning: bool,
    /// The M to steal from first: the one that woke this M, or that it last stole from.
    pub(crate) hint: MId,
    tick: u32,
}

impl Local {
    pub(crate) fn new(queue: RunQueue, cache: Cache) -> Self {
        Self { queue, cache, has_slot: false, spinning: false, hint: MId(0), tick: 0 }
    }
}

impl<const TIDY: bool> Scheduler for QueuesOnM<TIDY> {
    const NAME: &'static str = if TIDY { "queues-on-m-tidy" } else { "queues-on-m" };
    type Local = Local;
    type Handoff = Handoff;

    fn new(runtime: Runtime<Self>) -> Self {
        Self { runtime, queues: boxcar::Vec::new(), shared: Shared::default() }
    }

    fn schedule(&self, m: &mut M<Self>, first: Handoff) -> Result<Infallible, Ended> {
        emit!(Event::AcquireP(m.queue.name, m.id()));
        m.accept(first);
        loop {
            let g = self.next_goroutine(m)?;
            let switch = m.execute(g)?;
            self.requeue(m, switch);
        }
    }

    fn ready(&self, m: &mut M<Self>, g: G) {
        m.queue.push(g);
        self.wake_thief(m.id());
    }

    fn inject(&self, g: G) {
        self.shared.lock().push(g);
        self.wake_thief(MId(0));
    }

    fn enter_syscall(&self, m: &mut M<Self>) {
        self.hand_off_slot(m);
    }

    fn exit_syscall(&self, m: &mut M<Self>) -> AfterSyscall {
        if self.take_free_slot(m) { AfterSyscall::Continue } else { AfterSyscall::Reschedule }
    }

    fn cache(m: &mut Local) -> Option<&mut Cache> {
        Some(&mut m.cache)
    }

    fn snapshot(&self) -> Snapshot {
        self.take_snapshot()
    }

    fn sources() -> Vec<Source> {
        crate::SOURCES.to_vec()
    }
}

impl<const TIDY: bool> QueuesOnM<TIDY> {
    /// Returns the goroutine that `m` is to run now. One that is locked to another M is passed on.
    fn next_goroutine(&self, m: &mut M<Self>) -> Result<G, Ended> {
        if m.is_locked() {
            return self.stoplockedm(m);
        }
        loop {
            let g = self.find_runnable(m)?;
            match g.locked_m() {
                None => return Ok(g),
                Some(owner) => self.startlockedm(m, owner, g),
            }
        }
    }

    /// Puts the goroutine that has just stopped where it is to wait for its next turn.
    fn requeue(&self, m: &mut M<Self>, switch: Switch) {
        match switch {
            Switch::Parked | Switch::Exited => {}
            Switch::Yield(g) => self.ready(m, g),
            Switch::Gosched(g)
            | Switch::Preempted(g)
            | Switch::ExitSyscall(g)
            | Switch::SetProcs(g, _) => self.inject(g),
        }
    }

    /// Finds a goroutine to run, sleeping until there is one. On return, `m` holds a slot.
    fn find_runnable(&self, m: &mut M<Self>) -> Result<G, Ended> {
        loop {
            if self.may_run(m)
                && let Some(g) = self.search(m)
            {
                // Producers were counting on a spinner to find their work too.
                if self.stop_spinning(m) {
                    self.wake_thief(m.hint);
                }
                return Ok(g);
            }
            self.go_idle(m)?;
        }
    }

    fn search(&self, m: &mut M<Self>) -> Option<G> {
        if let Some(g) = self.check_for_fairness(m).or_else(|| m.queue.pop()) {
            return Some(g);
        }
        self.start_spinning(m);
        self.refill(m).or_else(|| self.steal_work(m))
    }

    /// The 61 rule, which here has a second job. An M that never runs out of work never steals, so
    /// goroutines that are stranded on a blocked M would wait for as long as its call lasts.
    fn check_for_fairness(&self, m: &mut M<Self>) -> Option<G> {
        m.tick = m.tick.wrapping_add(1);
        if !m.tick.is_multiple_of(self.runtime.tuning().global_queue_interval?) {
            return None;
        }
        let stranded = mem::take(&mut self.shared.lock().stranded);
        for victim in stranded.into_iter().map(|id| &self.queues[id.0]) {
            if let Some(g) = m.queue.steal(victim, victim.len()) {
                self.ready(m, g);
            }
        }
        let g = self.shared.lock().runq.pop_front()?;
        emit!(Event::FairnessCheck(g.id()));
        Some(g)
    }

    /// Takes a fair share of the global queue, but no more than a P would.
    fn refill(&self, m: &mut M<Self>) -> Option<G> {
        let mut state = self.shared.lock();
        let runq = &mut state.runq;
        let most = self.runtime.tuning().local_queue_size / 2;
        let share = runq.len().div_ceil(self.runtime.gomaxprocs()).min(most);
        if share > 0 {
            emit!(Event::Refill(m.queue.name, Batch::of(runq.range(..share))));
        }
        let mut batch = Vec::from_iter(runq.drain(..share)).into_iter();
        // A queue that grows may run destructors that the program has left with crossbeam.
        drop(state);
        let first = batch.next();
        m.queue.extend(batch);
        first
    }

    /// Takes half of the first queue that has anything in it.
    fn steal_work(&self, m: &mut M<Self>) -> Option<G> {
        let thief = m.id();
        self.victims(m.hint).filter(|&id| id != thief).find_map(|id| {
            let victim = &self.queues[id.0];
            m.queue.steal(victim, victim.len().div_ceil(2)).inspect(|_| m.hint = id)
        })
    }

    /// The Ms whose queues may hold work. Unless they tidy up, that is every one of them.
    pub(crate) fn victims(&self, first: MId) -> Box<dyn Iterator<Item = MId>> {
        if TIDY {
            Box::new(self.shared.lock().running.clone().into_iter())
        } else {
            Box::new((first.0..self.queues.count()).chain(0..first.0).map(MId))
        }
    }
}
