//! One queue behind one lock: about the least that passes the conformance suite.
//!
//! Reach locks, sleep, the clock and randomness only through `gmp_core::os`, so that a simulation
//! can run this. Announce each move of a goroutine with `emit!`, so that the player can draw it.

use std::collections::VecDeque;
use std::convert::Infallible;

use gmp_core::os::Mutex;
use gmp_core::scheduler::{
    AfterSyscall, Cache, Ended, Event, G, M, MId, Queue, Runtime, Scheduler, Snapshot, Source,
    Switch, emit,
};

/// What all the Ms share.
pub struct Mine {
    runtime: Runtime<Self>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    runq: VecDeque<G>,
    idle_ms: Vec<MId>,
    /// Goroutines that have an M, and count against `GOMAXPROCS`.
    running: usize,
    /// Goroutines that are in blocking calls, which do not count against `GOMAXPROCS`.
    blocked: usize,
}

impl Scheduler for Mine {
    const NAME: &'static str = env!("CARGO_PKG_NAME");

    /// All that an M has to itself is its spare stacks.
    type Local = Cache;

    /// An M is started or woken with a goroutine to run.
    type Handoff = G;

    fn new(runtime: Runtime<Self>) -> Self {
        Self { runtime, state: Mutex::default() }
    }

    fn schedule(&self, m: &mut M<Self>, first: G) -> Result<Infallible, Ended> {
        let mut g = from_mailbox(m.id(), first);
        loop {
            let switch = m.execute(g)?;
            g = match self.next(m, switch) {
                Some(g) => g,
                None => from_mailbox(m.id(), m.sleep()?),
            };
        }
    }

    fn ready(&self, _: &mut M<Self>, g: G) {
        self.inject(g);
    }

    fn inject(&self, g: G) {
        let mut state = self.state.lock();
        state.push(g);
        self.dispatch(&mut state);
    }

    fn enter_syscall(&self, _: &mut M<Self>) {
        let mut state = self.state.lock();
        state.running -= 1;
        state.blocked += 1;
        self.dispatch(&mut state);
    }

    /// Counts the goroutine as running. If that makes one too many, it stops and `next` queues it.
    fn exit_syscall(&self, _: &mut M<Self>) -> AfterSyscall {
        let mut state = self.state.lock();
        state.blocked -= 1;
        state.running += 1;
        if state.running <= self.runtime.gomaxprocs() {
            AfterSyscall::Continue
        } else {
            AfterSyscall::Reschedule
        }
    }

    fn cache(cache: &mut Cache) -> Option<&mut Cache> {
        Some(cache)
    }

    fn snapshot(&self) -> Snapshot {
        let (state, gomaxprocs) = (self.state.lock(), self.runtime.gomaxprocs());
        Snapshot {
            gomaxprocs,
            idle_procs: gomaxprocs.saturating_sub(state.running),
            idle_threads: state.idle_ms.len(),
            global_queue: state.runq.len(),
            asleep: state.is_asleep(),
            ..Snapshot::default()
        }
    }

    fn sources() -> Vec<Source> {
        crate::SOURCES.to_vec()
    }
}

impl Mine {
    /// The goroutine on `m` has stopped. Returns another, or else `m` must sleep until it gets one.
    fn next(&self, m: &M<Self>, switch: Switch) -> Option<G> {
        let mut state = self.state.lock();
        state.running -= 1;
        match switch {
            Switch::Parked | Switch::Exited => {}
            Switch::Gosched(g)
            | Switch::Yield(g)
            | Switch::Preempted(g)
            | Switch::ExitSyscall(g)
            | Switch::SetProcs(g, _) => state.push(g),
        }

        // A locked M runs only its own goroutine, and a locked goroutine only on its own M.
        let mut next = None;
        if !m.is_locked() {
            next = self.admit_if(&mut state, |g| g.locked_m().is_none());
            if next.is_none() {
                state.idle_ms.push(m.id());
            }
        }
        self.dispatch(&mut state);
        if state.is_asleep() {
            self.runtime.checkdead();
        }
        next
    }

    /// Hands goroutines to sleeping or new Ms, for as long as more may run.
    fn dispatch(&self, state: &mut State) {
        while let Some(g) = self.admit_if(state, |_| true) {
            match g.locked_m().or_else(|| state.idle_ms.pop()) {
                Some(m) => {
                    self.runtime.m(m).post(to_mailbox(m, g));
                    self.runtime.m(m).wake();
                }
                None => self.runtime.newm(self.runtime.new_cache(), |m| to_mailbox(m, g)),
            }
        }
    }

    /// Takes the first goroutine in the queue, if one more may run and that one `suits`.
    fn admit_if(&self, state: &mut State, suits: fn(&G) -> bool) -> Option<G> {
        let has_room = state.running < self.runtime.gomaxprocs();
        let g = state.runq.pop_front_if(|g| has_room && suits(g))?;
        emit!(Event::Dequeue(g.id(), Queue::Global));
        state.running += 1;
        Some(g)
    }
}

impl State {
    fn push(&mut self, g: G) {
        emit!(Event::Enqueue(g.id(), Queue::Global));
        self.runq.push_back(g);
    }

    fn is_asleep(&self) -> bool {
        self.running == 0 && self.blocked == 0 && self.runq.is_empty()
    }
}

fn to_mailbox(m: MId, g: G) -> G {
    emit!(Event::Enqueue(g.id(), Queue::Nextg(m)));
    g
}

fn from_mailbox(m: MId, g: G) -> G {
    emit!(Event::Dequeue(g.id(), Queue::Nextg(m)));
    g
}
