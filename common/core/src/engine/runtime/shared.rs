//! The state of a runtime that is the same whatever its scheduler.

use std::any::Any;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Weak};

use crossbeam_utils::CachePadded;
use parking_lot::Mutex;

use super::threads::Threads;
use crate::engine::{Cache, Config, Error, G, Pool, Registration, Scheduler, Thread, TimerThread};
use crate::events::{Actor, Counter, Listening, Stats, count};
use crate::machine::sim::Simulation;
use crate::machine::{Note, SpinLock, sim};
use crate::preempt::Preemption;

/// The part of a [`Scheduler`] that is called without an M, with its type erased.
pub(crate) trait AnyScheduler: Send + Sync {
    fn inject(&self, g: G);
    fn register(&self, socket: BorrowedFd<'_>) -> Option<io::Result<Box<dyn Registration>>>;
}

impl<S: Scheduler> AnyScheduler for S {
    fn inject(&self, g: G) {
        Scheduler::inject(self, g);
    }

    fn register(&self, socket: BorrowedFd<'_>) -> Option<io::Result<Box<dyn Registration>>> {
        Scheduler::register(self, socket)
    }
}

/// What a goroutine knows of its runtime. It is all that an abandoned one keeps alive.
///
/// Aligned, so that reading `ended` does not share a cache line with the reference counts.
#[repr(align(128))]
pub(crate) struct Home {
    pub(super) ended: AtomicBool,
    pub(super) shared: Weak<Shared>,
    /// What the top floor keeps for each runtime, of which the engine knows nothing.
    pub(crate) api_state: Box<dyn Any + Send + Sync>,
}

impl Home {
    #[inline]
    pub(crate) fn has_ended(&self) -> bool {
        self.ended.load(Relaxed)
    }

    /// Queues a new goroutine, for a caller that has no M of this runtime at its disposal.
    #[cold]
    pub(crate) fn start(&self, g: G) {
        self.inject(|| {
            count(Counter::GoroutinesStarted, 1);
            g.born()
        });
    }

    /// Queues a goroutine that was parked, for a caller that has no M of this runtime at its disposal.
    #[cold]
    pub(crate) fn wake(&self, g: G) {
        self.inject(|| g.awoken());
    }

    pub(crate) fn inject(&self, announce: impl FnOnce() -> G) {
        let Some(shared) = self.shared.upgrade() else { return };
        let Some(scheduler) = shared.scheduler.upgrade() else { return };
        if let Some(simulation) = &shared.simulation
            && sim::player().is_none_or(|sim| !Arc::ptr_eq(&sim.simulation, simulation))
        {
            simulation
                .fail("a thread outside the runtime woke a goroutine, which no seed can repeat");
        }
        shared.injections_begun.fetch_add(1, SeqCst);
        let inject = || scheduler.inject(announce());
        match Thread::current() {
            Some(thread) if std::ptr::eq(thread.shared(), &*shared) => inject(),
            _ => shared.as_outsider(inject),
        }
        shared.injections.fetch_add(1, SeqCst);
    }
}

/// A runtime, whatever its scheduler. A scheduler reaches it through its [`Runtime`](super::Runtime).
pub(crate) struct Shared {
    pub(crate) config: Config,
    pub(crate) home: Arc<Home>,
    pub(crate) pool: Arc<Pool>,
    pub(crate) gomaxprocs: AtomicUsize,
    pub(crate) scheduler: Weak<dyn AnyScheduler>,
    /// For goroutines that start or end on a thread that has no cache.
    pub(crate) spare_cache: CachePadded<Mutex<Cache>>,
    pub(crate) timer_thread: TimerThread,
    pub(crate) threads: Threads,
    pub(crate) preemption: Preemption,
    /// Whether a goroutine that locks itself to its thread must start the template first.
    pub(super) lacks_template: AtomicBool,
    /// Stands for all other threads.
    outside: Thread,
    /// Wakes the caller of `run`.
    pub(super) supervisor: Arc<Note>,
    /// Whether the caller of `run` should look for a deadlock.
    pub(super) suspect_deadlock: AtomicBool,
    /// How many goroutines have been made runnable from outside the scheduler.
    pub(super) injections: CachePadded<AtomicU64>,
    /// How many such injections have begun, finished or not.
    injections_begun: AtomicU64,
    /// Whether the caller of `run` should say that blocked goroutines have used the threads up.
    pub(super) has_blocked_threads_to_report: AtomicBool,
    pub(super) ending: SpinLock<Option<Result<(), Error>>>,
    pub(crate) simulation: Option<Arc<Simulation>>,
    _listening: Option<Listening>,
}

impl Shared {
    pub(crate) fn new(
        config: Config,
        scheduler: Weak<dyn AnyScheduler>,
        api_state: Box<dyn Any + Send + Sync>,
    ) -> Arc<Self> {
        Arc::new_cyclic(|shared| {
            let home =
                Arc::new(Home { ended: AtomicBool::new(false), shared: shared.clone(), api_state });
            let simulation = sim::player().map(|sim| sim.simulation.clone());
            let pool = Arc::new(Pool::new(home.clone(), config.stack_size));
            Self {
                gomaxprocs: AtomicUsize::new(config.procs),
                scheduler,
                spare_cache: Mutex::new(Cache::new(pool.clone())).into(),
                timer_thread: TimerThread::default(),
                threads: Threads::new(config.max_threads),
                preemption: Preemption::default(),
                lacks_template: AtomicBool::new(simulation.is_none()),
                outside: Thread::new(shared, &config, Actor::Outside),
                supervisor: simulation
                    .as_ref()
                    .map_or_else(Arc::default, |sim| sim.supervisor.clone()),
                suspect_deadlock: AtomicBool::new(false),
                injections: CachePadded::default(),
                injections_begun: AtomicU64::new(0),
                has_blocked_threads_to_report: AtomicBool::new(false),
                ending: SpinLock::new(None),
                simulation,
                _listening: config.needs_events().then(Listening::begin),
                config,
                home,
                pool,
            }
        })
    }

    /// Runs `f` so that its events and counts go to this runtime.
    pub(crate) fn as_outsider<R>(&self, f: impl FnOnce() -> R) -> R {
        self.outside.adopt(f)
    }

    /// Whether a caller with no M at its disposal is inside the scheduler.
    pub(crate) fn is_being_injected(&self) -> bool {
        let finished = self.injections.load(SeqCst);
        self.injections_begun.load(SeqCst) != finished
    }

    /// Standard error may itself be what is blocked, so the caller of `run` does the printing.
    pub(crate) fn report_blocked_threads(&self) {
        self.has_blocked_threads_to_report.store(true, SeqCst);
        self.supervisor.wake();
    }

    fn all_threads(&self) -> impl Iterator<Item = &Thread> {
        self.threads.iter().chain([&self.outside])
    }

    /// A goroutine may start on one thread and end on another, so any term may be negative.
    pub(crate) fn live_goroutines(&self) -> i64 {
        let balance = |thread: &Thread| {
            let ended = thread.emitter.counters.get(Counter::GoroutinesEnded);
            thread
                .emitter
                .counters
                .get(Counter::GoroutinesStarted)
                .wrapping_sub(ended)
                .cast_signed()
        };
        self.all_threads().map(balance).sum()
    }

    pub(crate) fn stats(&self) -> Stats {
        let mut stats = Stats::default();
        self.all_threads().for_each(|thread| stats.add(&thread.emitter.counters));
        let (mapped, pooled) = self.pool.stacks.census();
        stats.threads = self.threads.count() as u64;
        stats.stacks_in_use = stats.goroutines_run.saturating_sub(stats.goroutines_ended);
        stats.stacks_pooled = pooled as u64;
        stats.stacks_cached = ((mapped - pooled) as u64).saturating_sub(stats.stacks_in_use);
        stats
    }
}
