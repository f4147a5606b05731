//! The operating system, as one simulated thread sees it.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed};
use std::time::{Duration, Instant};

use parking_lot::MutexGuard;

use super::world::{State, World};
use super::{Simulation, costs};
use crate::machine::{Nanos, sys};

/// The real time for which one thread may keep the turn without calling the runtime.
const PATIENCE: Duration = Duration::from_secs(10);

/// One thread of a simulation. Unless it says otherwise, each method is for that thread, which has
/// the turn.
#[derive(Clone)]
pub(crate) struct Player {
    pub(crate) simulation: Arc<Simulation>,
    pub(super) index: usize,
    pub(super) turn_flag: Arc<AtomicU32>,
}

impl Player {
    fn world(&self) -> MutexGuard<'_, World> {
        self.simulation.note_progress();
        self.simulation.world.lock()
    }

    pub(crate) fn now(&self) -> Nanos {
        self.world().threads[self.index].clock
    }

    pub(crate) fn generator(&self) -> fastrand::Rng {
        self.world().random.fork()
    }

    /// Advances this thread's clock, but keeps the turn.
    fn charge(&self, world: &mut World, cost: u64) {
        let cost = world.vary(cost);
        let thread = &mut world.threads[self.index];
        thread.clock.0 += cost;
        thread.cpu_time += cost;
    }

    /// Advances the clock, and lets every thread that is now behind catch up.
    pub(crate) fn spend(&self, cost: u64) {
        let mut world = self.world();
        self.charge(&mut world, cost);
        if world.is_ahead(self.index) {
            let now = world.threads[self.index].clock;
            self.pause(world, State::Running, Some(now));
        }
    }

    /// Passes the turn on, until `due` or until roused.
    fn pause(&self, mut world: MutexGuard<'_, World>, state: State, due: Option<Nanos>) {
        world.threads[self.index].state = state;
        world.schedule(self.index, due);
        let next = world.take_next();
        drop(world);
        if !next.as_ref().is_some_and(|next| Arc::ptr_eq(next, &self.turn_flag)) {
            self.simulation.give_turn(next);
            self.await_turn();
        }
    }

    pub(super) fn await_turn(&self) {
        // The first thread is the caller of `run`, which keeps an eye on the others.
        let watches = self.index == 0;
        let mut seen = (self.simulation.progress.load(Relaxed), Instant::now());
        while self.turn_flag.swap(0, Acquire) == 0 && !self.simulation.is_over() {
            sys::futex_wait(&self.turn_flag, 0, watches.then_some(PATIENCE / 10));
            let progress = self.simulation.progress.load(Relaxed);
            if progress != seen.0 {
                seen = (progress, Instant::now());
            } else if watches && seen.1.elapsed() > PATIENCE {
                self.simulation.fail(
                    "a goroutine has gone 10 real seconds without calling the runtime; a bare loop \
                     or a real wait cannot be simulated, so use `work` or `machine::sleep`",
                );
            }
        }
    }

    pub(super) fn leave(&self) {
        if !self.simulation.is_over() {
            let next = self.world().take_next();
            self.simulation.give_turn(next);
        }
    }

    /// The player for a thread that this one is about to start.
    pub(crate) fn spawn(&self) -> Self {
        self.charge(&mut self.world(), costs::SPAWN_CALL);
        self.simulation.add_thread(Nanos(self.now().0 + costs::SPAWN_LATENCY))
    }

    /// Sleeps until `deadline`, or until someone wakes `address`.
    pub(crate) fn sleep(&self, address: Option<usize>, deadline: Option<Nanos>) {
        let mut world = self.world();
        let slack = world.vary(costs::TIMER_SLACK);
        if let Some(address) = address {
            world.listen(self.index, address);
        }
        let deadline = deadline.filter(|&deadline| deadline != Nanos::NEVER);
        self.pause(world, State::Asleep(address), deadline.map(|at| Nanos(at.0 + slack)));
    }

    pub(crate) fn wake(&self, address: usize) {
        let mut world = self.world();
        if let Some(sleeper) = world.take_sleeper(address) {
            self.wake_from_sleep(&mut world, sleeper);
        }
    }

    fn wake_from_sleep(&self, world: &mut World, sleeper: usize) {
        self.charge(world, costs::WAKE_CALL);
        let time = world.threads[self.index].clock.0 + world.vary(costs::WAKE_LATENCY);
        world.rouse(sleeper, Nanos(time));
    }

    /// Computes for `duration` or until interrupted, and returns what is left to do.
    pub(crate) fn compute(&self, duration: Duration) -> Duration {
        let end = self.now() + duration;
        self.pause(self.world(), State::Computing, Some(end));
        end - self.now()
    }

    /// Sends `target` a signal. One that is not computing will look at its gate soon anyway.
    pub(crate) fn interrupt(&self, target: &Self) {
        let mut world = self.world();
        if world.threads[target.index].state == State::Computing {
            let now = world.threads[self.index].clock;
            world.rouse(target.index, now);
        }
    }

    pub(crate) fn is_asleep(&self, other: &Self) -> bool {
        matches!(self.world().threads[other.index].state, State::Asleep(_))
    }

    pub(crate) fn cpu_time_of(&self, other: &Self) -> Duration {
        let world = self.world();
        let (now, other) = (world.threads[self.index].clock, &world.threads[other.index]);
        let so_far =
            if other.state == State::Computing { now - other.clock } else { Duration::ZERO };
        Duration::from_nanos(other.cpu_time) + so_far
    }

    /// Takes the lock at `address` through `try_lock`, and says whether it had to wait.
    ///
    /// The holder passes the turn on at its events, so others do find the lock taken. Contention is
    /// not assumed; it happens.
    pub(crate) fn lock<G>(
        &self,
        address: usize,
        try_lock: impl Fn() -> Option<G>,
    ) -> Option<(G, bool)> {
        self.spend(0);
        let mut waited = false;
        while !self.simulation.is_over() {
            if let Some(guard) = try_lock() {
                let moved = self.world().lock_homes.insert(address, self.index) != Some(self.index);
                self.spend(costs::LOCK + if moved { costs::LOCK_TRANSFER } else { 0 });
                return Some((guard, waited));
            }
            waited = true;
            self.sleep(Some(address), None);
        }
        None
    }

    /// Lets the first waiter for a lock try again. A thread that is already running may beat it.
    pub(crate) fn unlock(&self, address: usize) {
        let mut world = self.world();
        let Some(waiter) = world.take_sleeper(address) else { return };
        let now = world.threads[self.index].clock;
        if now.0.saturating_sub(world.threads[waiter].clock.0) < costs::LOCK_SPIN {
            world.rouse(waiter, now);
        } else {
            self.wake_from_sleep(&mut world, waiter);
        }
    }

    /// Advances the clock in the middle of something, where no other thread may run.
    pub(crate) fn spend_at_once(&self, cost: u64) {
        self.charge(&mut self.world(), cost);
    }

    /// The cost of bringing the goroutine with this number into this thread's cache, where it then
    /// stays unless it has ended.
    pub(crate) fn fetch(&self, goroutine: u64, has_ended: bool) -> u64 {
        let homes = &mut self.world().goroutine_homes;
        let home =
            if has_ended { homes.remove(&goroutine) } else { homes.insert(goroutine, self.index) };
        if home.is_some_and(|home| home != self.index) { costs::MIGRATION } else { 0 }
    }
}
