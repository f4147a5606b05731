//! Starting the runtime's threads, within our limit and the system's.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use super::Shared;
use super::template::Template;
use crate::engine::{Ended, Error, Thread, stack_limit};
use crate::events::{Actor, MId};
use crate::machine::{self, Lock, MutexGuard, Nanos};

/// Every thread that a runtime has started.
pub(crate) struct Threads {
    /// The valve reads it without a lock.
    all: boxcar::Vec<Arc<Thread>>,
    /// How many of them have ended with a goroutine that was locked to them.
    retired: AtomicUsize,
    limit: usize,
    /// Held to start a thread, so that none starts after the end.
    pub(super) starting: Lock<Starting>,
}

#[derive(Default)]
pub(crate) struct Starting {
    /// Threads that have been started to be Ms, and are waiting to be told to begin.
    spares: VecDeque<Arc<Thread>>,
    next_m: usize,
    /// The system's answer, if it refused the last thread that was asked for.
    refusal: Option<io::Error>,
    pub(super) template: Option<Template>,
}

impl Threads {
    pub(super) fn new(limit: usize) -> Self {
        let (all, retired, starting) = Default::default();
        Self { all, retired, limit, starting }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Thread> {
        self.all.iter().map(|(_, thread)| &**thread)
    }

    /// How many there are now.
    pub(crate) fn count(&self) -> usize {
        let retired = self.retired.load(SeqCst);
        self.all.count() - retired
    }

    /// The error that says which limit has been met.
    pub(crate) fn exhaustion(&self) -> Error {
        let refusal = self.starting.lock().refusal.take();
        refusal.map_or(Error::ThreadLimit { limit: self.limit }, Error::NoThread)
    }
}

impl Shared {
    /// Takes a thread to be the next M, with the lock that keeps their numbers in order.
    ///
    /// If there is none, the runtime ends, as Go's does. But while goroutines keep threads that
    /// they did not ask for, the caller just has to wait.
    pub(super) fn thread_for_m(&self) -> Option<(Arc<Thread>, MutexGuard<'_, Starting>)> {
        let mut starting = self.threads.starting.lock();
        self.add_spares(&mut starting, 1 + self.spares_wanted());
        if let Some(thread) = starting.spares.pop_front().filter(|_| !self.home.has_ended()) {
            self.publish_room(&starting);
            return Some((thread, starting));
        }
        drop(starting);
        if self.preemption.budget.kept() == 0 {
            self.end(Err(self.threads.exhaustion()));
        }
        None
    }

    /// Starts the threads that the budget wants to be sure of.
    pub(crate) fn start_spare_threads(&self) {
        if let wanted @ 1.. = self.spares_wanted() {
            self.add_spares(&mut self.threads.starting.lock(), wanted);
        }
    }

    /// A simulated system refuses nothing.
    fn spares_wanted(&self) -> usize {
        if self.simulation.is_some() { 0 } else { self.preemption.budget.spares_wanted() }
    }

    fn add_spares(&self, starting: &mut Starting, wanted: usize) {
        while starting.spares.len() < wanted
            && let Some(thread) = self.start_thread(starting, Actor::M(MId(starting.next_m)))
        {
            starting.next_m += 1;
            starting.spares.push_back(thread);
        }
        self.publish_room(starting);
    }

    fn publish_room(&self, starting: &Starting) {
        let count = self.threads.count();
        let limit = if starting.refusal.is_some() { count } else { self.threads.limit };
        self.preemption.budget.set_room(starting.spares.len() + limit.saturating_sub(count), limit);
    }

    /// Starts a thread, which waits for its job.
    pub(super) fn start_thread(
        &self,
        starting: &mut Starting,
        actor: Actor,
    ) -> Option<Arc<Thread>> {
        if self.home.has_ended() || self.threads.count() >= self.threads.limit {
            return None;
        }
        let thread = Arc::new(Thread::new(&self.home.shared, &self.config, actor));
        let name = actor.to_string();
        let started = match &starting.template {
            _ if self.is_short_of_mappings() => {
                Err(io::Error::other("too many mappings for vm.max_map_count"))
            }
            Some(template) => template.start(&thread.os, name),
            None => thread.os.start(name),
        };
        starting.refusal = started.err();
        starting.refusal.is_none().then(|| {
            self.threads.all.push(thread.clone());
            thread
        })
    }

    /// std maps a signal stack once the new thread is running, and aborts if it cannot.
    fn is_short_of_mappings(&self) -> bool {
        /// Any limit allows this many, and asking for it takes time.
        const SURELY_FIT: usize = 4096;
        // A thread has two guarded stacks.
        let stacks = self.pool.stacks.census().0 + 2 * self.threads.count();
        stacks > SURELY_FIT && stack_limit().is_some_and(|limit| stacks > limit)
    }

    /// Has a thread that is waiting for its job run `job`, as a part of this runtime.
    pub(super) fn assign(&self, thread: &Arc<Thread>, job: impl FnOnce() + Send + 'static) {
        let (shared, this) = (self.keep_alive(), thread.clone());
        thread.os.assign(Box::new(move || {
            let run = || {
                if let Err(payload) = panic::catch_unwind(AssertUnwindSafe(job)) {
                    let place = format!("in the scheduler, on {:?}\n", this.actor());
                    shared.end(Err(Error::panic(&*payload, place)));
                }
            };
            machine::watch_sleep(&this.gate.activity, || this.adopt(run));
        }));
    }

    /// A reference for a thread to hold for as long as it works for this runtime.
    pub(super) fn keep_alive(&self) -> Arc<Self> {
        self.home.shared.upgrade().expect("the caller has one")
    }

    /// Takes the calling thread, which is about to end before its runtime, out of the count.
    pub(crate) fn retire_thread(&self, thread: &Thread) {
        let starting = self.threads.starting.lock();
        thread.os.detach();
        self.threads.retired.fetch_add(1, SeqCst);
        self.publish_room(&starting);
    }

    /// Starts a thread that is not an M, or ends the runtime if it cannot.
    pub(crate) fn spawn_helper(
        &self,
        actor: Actor,
        body: impl FnOnce(&Self) -> Result<Infallible, Ended> + Send + 'static,
    ) {
        let mut starting = self.threads.starting.lock();
        if let Some(thread) = self.start_thread(&mut starting, actor) {
            let shared = self.keep_alive();
            return self.assign(&thread, move || drop(body(&shared)));
        }
        drop(starting);
        self.end(Err(self.threads.exhaustion()));
    }

    /// Puts the calling helper to sleep until `deadline` or [`Self::wake_helper`].
    pub(crate) fn sleep_helper(&self, deadline: Option<Nanos>) -> Result<(), Ended> {
        let thread = Thread::current().expect("a helper is a thread of the runtime");
        thread.note.sleep(deadline);
        if self.home.has_ended() { Err(Ended) } else { Ok(()) }
    }

    /// It neither allocates nor locks, so a signal handler may call it.
    pub(crate) fn wake_helper(&self, actor: Actor) {
        if let Some(helper) = self.threads.iter().find(|thread| thread.actor() == actor) {
            helper.note.wake();
        }
    }
}
