//! What core does for a scheduler.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};

use super::Shared;
use super::threads::Starting;
use crate::engine::{Cache, M, MHandle, Scheduler, Thread, Tuning};
use crate::events::{Actor, Event, MId, emit};
use crate::machine::MutexGuard;

/// A scheduler's way to its settings, its threads and its memory.
pub struct Runtime<S: Scheduler> {
    pub(crate) shared: Arc<Shared>,
    pub(crate) scheduler: Weak<S>,
    /// A copy, to keep it near the scheduler's own state.
    tuning: Tuning,
    allm: boxcar::Vec<MHandle<S>>,
}

impl<S: Scheduler> Runtime<S> {
    pub(crate) fn new(shared: Arc<Shared>, scheduler: Weak<S>) -> Self {
        Self { tuning: shared.config.tuning.clone(), shared, scheduler, allm: boxcar::Vec::new() }
    }

    /// The policy's constants.
    #[inline]
    pub fn tuning(&self) -> &Tuning {
        &self.tuning
    }

    /// How many goroutines should run at once. It changes just before [`Switch::SetProcs`].
    ///
    /// [`Switch::SetProcs`]: crate::scheduler::Switch::SetProcs
    pub fn gomaxprocs(&self) -> usize {
        self.shared.gomaxprocs.load(Relaxed)
    }

    /// An empty cache.
    pub fn new_cache(&self) -> Cache {
        Cache::new(self.shared.pool.clone())
    }

    /// The M with this number.
    pub fn m(&self, id: MId) -> &MHandle<S> {
        &self.allm[id.0]
    }

    /// Every M that has been started.
    pub fn allm(&self) -> impl Iterator<Item = &MHandle<S>> {
        self.allm.iter().map(|(_, m)| m)
    }

    /// How many threads the runtime has, and how many it may have.
    pub fn threads(&self) -> (usize, usize) {
        (self.shared.threads.count(), self.shared.config.max_threads)
    }

    /// Starts an M, which begins with what `first` returns. At the thread limit, this ends the
    /// runtime instead.
    #[track_caller]
    pub fn newm(&self, local: S::Local, first: impl FnOnce(MId) -> S::Handoff) {
        if let Some(m) = self.allocm() {
            m.start(local, first);
        }
    }

    /// The first half of [`Self::newm`], which may fail. At the thread limit it ends the runtime,
    /// unless goroutines [keep](crate::scheduler::Budget::kept) threads: then try again later.
    pub fn allocm(&self) -> Option<NewM<'_, S>> {
        let scheduler = self.scheduler.upgrade()?;
        let (thread, starting) = self.shared.thread_for_m()?;
        Some(NewM { runtime: self, scheduler, thread, _starting: starting })
    }

    /// Says that the last M is going to sleep. Core then looks for a deadlock, from another thread.
    pub fn checkdead(&self) {
        if self.scheduler.upgrade().is_some_and(|scheduler| !scheduler.expects_wakeup()) {
            self.shared.checkdead();
        }
    }
}

/// A thread that is about to become an M. No other thread can start until it has.
#[must_use = "the thread does nothing until it is started"]
pub struct NewM<'a, S: Scheduler> {
    runtime: &'a Runtime<S>,
    scheduler: Arc<S>,
    thread: Arc<Thread>,
    _starting: MutexGuard<'a, Starting>,
}

impl<S: Scheduler> NewM<'_, S> {
    /// Makes it an M, which begins with what `first` returns.
    #[track_caller]
    pub fn start(self, local: S::Local, first: impl FnOnce(MId) -> S::Handoff) {
        let (Runtime { shared, allm, .. }, scheduler) = (self.runtime, self.scheduler);
        let m = MHandle::new(MId(allm.count()), shared.clone(), self.thread.clone(), local);
        assert_eq!(self.thread.actor(), Actor::M(m.id()), "an earlier M was never started");
        allm.push(m.clone());
        emit!(Event::NewM(m.id()));
        m.post(first(m.id()));
        shared.assign(&self.thread, move || M::main(scheduler, m));
    }
}
