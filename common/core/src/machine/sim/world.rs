//! Whose turn it is.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64};

use parking_lot::Mutex;

use super::{Player, costs};
use crate::machine::{Nanos, Note, sys};

/// One simulated machine.
pub(crate) struct Simulation {
    pub(super) world: Mutex<World>,
    /// The real CPU on which its threads take their turns.
    pub(super) cpu: usize,
    /// Goes up whenever a thread reaches the simulation, so that one that never does is noticed.
    pub(super) progress: AtomicU64,
    over: AtomicBool,
    /// Why it could not go on, if that is how it ended.
    failure: Mutex<Option<&'static str>>,
    /// Wakes the caller of `run`, to be told so.
    pub(crate) supervisor: Arc<Note>,
}

pub(super) struct World {
    pub(super) threads: Vec<Thread>,
    /// When each thread next runs, apart from the one that has the turn and those that sleep
    /// without a deadline. Ties go to the older thread.
    agenda: BTreeSet<(Nanos, usize)>,
    /// Who sleeps on which address. These maps are never iterated, so addresses decide nothing.
    sleepers: HashMap<usize, VecDeque<usize>>,
    /// Which thread's cache holds each lock, by address, and each goroutine.
    pub(super) lock_homes: HashMap<usize, usize>,
    pub(super) goroutine_homes: HashMap<u64, usize>,
    pub(super) random: fastrand::Rng,
    jitter: bool,
}

pub(super) struct Thread {
    pub(super) clock: Nanos,
    pub(super) state: State,
    /// Virtual time spent on a CPU.
    pub(super) cpu_time: u64,
    /// Its entry in the agenda.
    due: Option<Nanos>,
    /// Non-zero when it is given the turn.
    pub(super) turn_flag: Arc<AtomicU32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum State {
    Running,
    /// In `work`, which a signal interrupts.
    Computing,
    /// On a futex, or just for a time.
    Asleep(Option<usize>),
}

impl Simulation {
    /// Where every virtual clock starts.
    pub(crate) const START: Nanos = Nanos(1_000_000_000);

    /// A new simulation, and its first thread, which has the turn.
    pub(crate) fn begin(seed: u64) -> Player {
        let world = World {
            threads: Vec::new(),
            agenda: BTreeSet::new(),
            sleepers: HashMap::new(),
            lock_homes: HashMap::new(),
            goroutine_homes: HashMap::new(),
            random: fastrand::Rng::with_seed(seed),
            jitter: seed != 0,
        };
        let simulation = Arc::new(Self {
            world: Mutex::new(world),
            cpu: sys::current_cpu(),
            progress: AtomicU64::new(0),
            over: AtomicBool::new(false),
            failure: Mutex::new(None),
            supervisor: Arc::default(),
        });
        let first = simulation.add_thread(Self::START);
        let next = simulation.world.lock().take_next();
        simulation.give_turn(next);
        first
    }

    pub(super) fn add_thread(self: &Arc<Self>, start: Nanos) -> Player {
        let mut world = self.world.lock();
        let (index, turn_flag) = (world.threads.len(), Arc::<AtomicU32>::default());
        world.threads.push(Thread {
            clock: start,
            state: State::Running,
            cpu_time: 0,
            due: None,
            turn_flag: turn_flag.clone(),
        });
        world.schedule(index, Some(start));
        Player { simulation: self.clone(), index, turn_flag }
    }

    pub(super) fn give_turn(&self, turn_flag: Option<Arc<AtomicU32>>) {
        let Some(turn_flag) = turn_flag else {
            return self.fail("every thread is asleep for good, but the scheduler has work left");
        };
        turn_flag.store(1, Release);
        sys::futex_wake(&turn_flag);
    }

    pub(super) fn is_over(&self) -> bool {
        self.over.load(Acquire)
    }

    /// Hands every thread back to the real operating system. Their sleeps end early.
    pub(crate) fn finish(&self) {
        self.over.store(true, Release);
        for thread in &self.world.lock().threads {
            self.give_turn(Some(thread.turn_flag.clone()));
        }
    }

    pub(crate) fn fail(&self, reason: &'static str) {
        if !self.is_over() {
            self.failure.lock().get_or_insert(reason);
            self.finish();
            self.supervisor.wake();
        }
    }

    pub(crate) fn failure(&self) -> Option<&'static str> {
        *self.failure.lock()
    }

    pub(super) fn note_progress(&self) {
        self.progress.store(self.progress.load(Relaxed) + 1, Relaxed);
    }
}

impl World {
    /// Sets, or with `None` removes, a thread's entry in the agenda.
    pub(super) fn schedule(&mut self, index: usize, due: Option<Nanos>) {
        if let Some(old) = std::mem::replace(&mut self.threads[index].due, due) {
            self.agenda.remove(&(old, index));
        }
        self.agenda.extend(due.map(|due| (due, index)));
    }

    /// Whether some other thread should run before this one goes on.
    pub(super) fn is_ahead(&self, index: usize) -> bool {
        self.agenda.first().is_some_and(|&first| first < (self.threads[index].clock, index))
    }

    /// Takes the first thread off the agenda, and returns the flag that gives it the turn.
    pub(super) fn take_next(&mut self) -> Option<Arc<AtomicU32>> {
        let (due, index) = self.agenda.pop_first()?;
        self.stop_listening(index);
        let thread = &mut self.threads[index];
        if thread.state == State::Computing {
            thread.cpu_time += due.0.saturating_sub(thread.clock.0);
        }
        (thread.clock, thread.state, thread.due) = (thread.clock.max(due), State::Running, None);
        Some(thread.turn_flag.clone())
    }

    pub(super) fn listen(&mut self, index: usize, address: usize) {
        self.sleepers.entry(address).or_default().push_back(index);
    }

    fn stop_listening(&mut self, index: usize) {
        if let State::Asleep(Some(address)) = self.threads[index].state
            && let Some(sleepers) = self.sleepers.get_mut(&address)
        {
            sleepers.retain(|&sleeper| sleeper != index);
        }
    }

    /// The thread that has slept longest on `address`, which no longer does.
    pub(super) fn take_sleeper(&mut self, address: usize) -> Option<usize> {
        let index = self.sleepers.get_mut(&address)?.pop_front()?;
        self.threads[index].state = State::Asleep(None);
        Some(index)
    }

    /// Brings a thread's next turn forward to `time`.
    pub(super) fn rouse(&mut self, index: usize, time: Nanos) {
        let due = self.threads[index].due.map_or(time, |due| due.min(time));
        self.schedule(index, Some(due));
    }

    /// From half of `cost` to half as much again, and now and then far more.
    pub(super) fn vary(&mut self, cost: u64) -> u64 {
        if !self.jitter {
            return cost;
        }
        let interrupted = self.random.u64(..costs::HICCUP_ODDS) == 0;
        let hiccup = if interrupted { self.random.u64(..costs::HICCUP) } else { 0 };
        cost / 2 + self.random.u64(..=cost) + hiccup
    }
}
