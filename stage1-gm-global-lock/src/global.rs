//! Everything that the one lock guards: the run queue, the idle Ms, and matching one to the other.

use std::collections::VecDeque;

use gmp_core::os::{Mutex, MutexGuard};
use gmp_core::scheduler::{Event, G, MId, Queue, Runtime, Snapshot, emit};

use crate::schedule::Stage1;
use crate::slots::Slots;

/// What all the Ms share. Go's `Sched`.
pub(crate) struct Sched {
    pub(crate) runtime: Runtime<Stage1>,
    pub(crate) slots: Slots,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    runq: VecDeque<G>,
    /// The M that went idle last is woken first, since its cache is warmest.
    idle_ms: Vec<MId>,
    /// Goroutines that own an M: running, in a blocking call, or handed over and about to run.
    grunning: usize,
}

impl Sched {
    pub(crate) fn new(runtime: Runtime<Stage1>) -> Self {
        Self { slots: Slots::new(runtime.gomaxprocs()), state: Mutex::default(), runtime }
    }

    /// Takes the one lock. Go's `schedlock`.
    pub(crate) fn lock(&self) -> Locked<'_> {
        Locked { state: self.state.lock(), mwakeup: Wakeup { sched: self, m: None }, sched: self }
    }
}

/// The scheduler, locked. Dropping it is Go's `schedunlock`.
pub(crate) struct Locked<'a> {
    sched: &'a Sched,
    state: MutexGuard<'a, State>,
    /// Declared after the guard, so that the M does not wake into a lock that is still held.
    mwakeup: Wakeup<'a>,
}

/// Wakes an M when dropped.
struct Wakeup<'a> {
    sched: &'a Sched,
    m: Option<MId>,
}

impl Drop for Wakeup<'_> {
    fn drop(&mut self) {
        if let Some(m) = self.m {
            self.sched.runtime.m(m).wake();
        }
    }
}

impl Locked<'_> {
    /// Queues `g`. If it is locked to an M, the queue is empty and a slot is free, it goes straight
    /// to that M.
    ///
    /// Go 1.0 did so even past a queue, so a locked goroutine that kept yielding starved the rest.
    pub(crate) fn gput(&mut self, g: G) {
        if let Some(m) = g.locked_m()
            && self.state.runq.is_empty()
            && self.sched.slots.canaddmcpu()
        {
            return self.mnextg(m, g);
        }
        emit!(Event::Enqueue(g.id(), Queue::Global));
        self.state.runq.push_back(g);
        if self.state.runq.len() == 1 {
            self.sched.slots.toggle_gwaiting();
        }
    }

    /// The first goroutine in the queue, if there is one and a slot can be reserved for it.
    pub(crate) fn gget(&mut self) -> Option<G> {
        if self.state.runq.is_empty() || !self.sched.slots.canaddmcpu() {
            return None;
        }
        let g = self.state.runq.pop_front()?;
        if self.state.runq.is_empty() {
            self.sched.slots.toggle_gwaiting();
        }
        emit!(Event::Dequeue(g.id(), Queue::Global));
        Some(g)
    }

    /// Gives queued goroutines to other Ms, for as long as there are free slots: each to the M that
    /// it is locked to, or else to an idle one, or else to a new one.
    ///
    /// So a woken goroutine goes to another thread even if its waker is just about to block.
    pub(crate) fn matchmg(&mut self) {
        while let Some(g) = self.gget() {
            match g.locked_m().or_else(|| self.state.idle_ms.pop()) {
                Some(m) => self.mnextg(m, g),
                None => self.newm(g),
            }
        }
    }

    /// Puts `g`, for which a slot is reserved, in the mailbox of `m`.
    pub(crate) fn mnextg(&mut self, m: MId, g: G) {
        self.started();
        emit!(Event::Enqueue(g.id(), Queue::Nextg(m)));
        self.sched.runtime.m(m).post(g);
        // Only one wake-up is held back. Replacing it sends the earlier one now.
        self.mwakeup = Wakeup { sched: self.sched, m: Some(m) };
    }

    /// Starts a thread for `g`, with the lock held, and gives it a cache of its own.
    fn newm(&mut self, g: G) {
        self.started();
        let runtime = &self.sched.runtime;
        runtime.newm(runtime.new_cache(), |m| {
            emit!(Event::Enqueue(g.id(), Queue::Nextg(m)));
            g
        });
    }

    pub(crate) fn mput(&mut self, m: MId) {
        self.state.idle_ms.push(m);
    }

    /// Counts a goroutine that has got an M.
    pub(crate) fn started(&mut self) {
        self.state.grunning += 1;
    }

    /// Stops counting a goroutine that has left its M, and frees its slot.
    pub(crate) fn stopped(&mut self) {
        self.state.grunning -= 1;
        self.sched.slots.release();
    }

    pub(crate) fn all_asleep(&self) -> bool {
        self.state.grunning == 0 && self.state.runq.is_empty()
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        let slots = self.sched.slots.load();
        Snapshot {
            gomaxprocs: slots.mcpumax(),
            idle_procs: slots.mcpumax().saturating_sub(slots.mcpu()),
            idle_threads: self.state.idle_ms.len(),
            global_queue: self.state.runq.len(),
            asleep: self.all_asleep(),
            ..Snapshot::default()
        }
    }
}
