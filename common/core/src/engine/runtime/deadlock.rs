//! Finding out that nothing can ever run again. Go's `checkdead`.
//!
//! Go need only look at its own threads. Here an ordinary thread may hold a `Sender`, so the
//! verdict also waits until the process has no such thread.

use std::sync::LazyLock;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::Shared;
use crate::engine::{Error, Scheduler};
use crate::machine::{Nanos, godebug, nanotime, sys};

/// How soon to look again when only other threads hold off the verdict. They may exit in silence.
const PATIENCE: Duration = Duration::from_millis(100);

/// Threads that are in the process but not in the program, such as an emulator's. They look like
/// any other, so `GODEBUG=foreignthreads=N` has to declare them.
static FOREIGN_THREADS: LazyLock<usize> =
    LazyLock::new(|| godebug("foreignthreads").unwrap_or(0) as usize);

/// Reads the settings before any runtime starts, since the check itself must not allocate.
pub(crate) fn prepare_to_find_deadlocks() {
    LazyLock::force(&FOREIGN_THREADS);
}

impl Shared {
    /// Has the caller of `run` take a look, unless a timer is sure to wake somebody.
    pub(crate) fn checkdead(&self) {
        if !self.timer_thread.is_busy() && !self.suspect_deadlock.swap(true, SeqCst) {
            self.supervisor.wake();
        }
    }

    fn is_alone(&self) -> bool {
        if self.config.isolated || self.simulation.is_some() {
            return true;
        }
        // A thread that is being started is in our count before it is in the system's, and would
        // hide one that is not ours.
        let _none_starting = self.threads.starting.lock();
        sys::process_threads().and_then(|all| all.checked_sub(*FOREIGN_THREADS))
            == Some(self.threads.count() + 1)
    }
}

#[derive(Default)]
pub(super) struct Detector {
    not_before: Nanos,
}

impl Detector {
    /// Ends the runtime if it is deadlocked. Otherwise says when to look again, if unprompted.
    pub(super) fn look(&mut self, shared: &Shared, scheduler: &impl Scheduler) -> Option<Nanos> {
        if nanotime() < self.not_before {
            return Some(self.not_before);
        }
        if !shared.suspect_deadlock.swap(false, SeqCst) {
            return None;
        }
        // Only an injection can rouse an idle scheduler. Its author is still to be seen below, or
        // has counted it by the time that the count is read again.
        let injections = shared.injections.load(SeqCst);
        if !scheduler.snapshot().asleep || shared.timer_thread.is_busy() {
            return None;
        }
        if shared.is_alone() && shared.injections.load(SeqCst) == injections {
            let dump = shared.pool.dump();
            shared.end(Err(Error::Deadlock { dump }));
            return None;
        }
        // While the flag is up, Ms that go idle do not wake this thread.
        shared.suspect_deadlock.store(true, SeqCst);
        self.not_before = nanotime() + PATIENCE;
        Some(self.not_before)
    }
}
