//! One queue and one thread for all timers, for any scheduler that does not run timers itself. Go
//! 1.0 had one heap, and a goroutine that held a thread while it slept.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use super::queue::Timers;
use crate::engine::{Ended, Shared};
use crate::events::Actor;
use crate::machine::{Nanos, nanotime};

pub(crate) struct TimerThread {
    pub(crate) timers: Arc<Timers>,
    started: AtomicBool,
    /// Whether the thread may be holding a goroutine that has left the queue but is not yet injected.
    firing: AtomicBool,
    /// Whether a look for a deadlock was skipped on its account.
    missed_checkdead: AtomicBool,
    sleeps_until: AtomicU64,
}

impl Default for TimerThread {
    fn default() -> Self {
        Self {
            timers: Arc::default(),
            started: AtomicBool::new(false),
            firing: AtomicBool::new(false),
            missed_checkdead: AtomicBool::new(false),
            sleeps_until: AtomicU64::new(Nanos::NEVER.0),
        }
    }
}

impl TimerThread {
    /// Sees to it that the thread is awake at `when`.
    pub(crate) fn wake_by(&self, shared: &Shared, when: Nanos) {
        if !self.started.load(SeqCst) && !self.started.swap(true, SeqCst) {
            shared.spawn_helper(Actor::Timers, |shared| shared.timer_thread.run(shared));
        } else if when.0 < self.sleeps_until.load(SeqCst) {
            shared.wake_helper(Actor::Timers);
        }
    }

    /// Whether the thread may yet wake a goroutine, in which case there is no deadlock.
    pub(crate) fn is_busy(&self) -> bool {
        if self.timers.next_deadline().is_some() {
            return true;
        }
        // Raised first, so that either the thread sees it or we see that the thread has finished.
        self.missed_checkdead.store(true, SeqCst);
        self.firing.load(SeqCst)
    }

    /// Go's `timerproc`.
    fn run(&self, shared: &Shared) -> Result<Infallible, Ended> {
        loop {
            self.firing.store(true, SeqCst);
            self.sleeps_until.store(Nanos::NEVER.0, SeqCst);
            let now = nanotime();
            while let Some(g) = self.timers.pop_due(now) {
                shared.home.inject(|| g);
            }
            self.firing.store(false, SeqCst);
            if self.missed_checkdead.swap(false, SeqCst) {
                shared.checkdead();
            }
            let next = self.timers.next_deadline();
            self.sleeps_until.store(next.unwrap_or(Nanos::NEVER).0, SeqCst);
            shared.sleep_helper(next)?;
        }
    }
}
