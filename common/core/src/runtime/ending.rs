//! The end of a runtime, and of its threads.

use std::sync::atomic::Ordering::SeqCst;

use super::Shared;
use crate::Error;
use crate::m::gate::{ENDED, SUSPENDED};
use crate::os::nanotime;
use crate::scheduler::Ended;

/// More suspended threads than this would crowd the rest of the process out, once they all run. So
/// their priority is lowered until together they weigh about as much as this many.
const CROWD: usize = 32;

impl Shared {
    /// Ends the runtime, unless it has ended already.
    #[cold]
    pub(crate) fn end(&self, ending: Result<(), Error>) -> Ended {
        if self.home.ended.swap(true, SeqCst) {
            return Ended;
        }
        // A suspended thread may hold the allocator's lock, which one that is starting a thread
        // waits for. So the first pass cannot wait, and the second catches that new thread.
        self.dismiss_threads();
        if let Some(recorder) = &self.config.recorder {
            recorder.end(&ending, nanotime());
        }
        self.threads.starting.lock_uncounted().template = None;
        self.dismiss_threads();
        self.threads.iter().for_each(|thread| thread.expect_no_job());
        *self.ending.lock() = Some(ending);
        self.supervisor.wake();
        Ended
    }

    /// A suspended thread must go on, since the rest of the process may need a lock that it holds.
    fn dismiss_threads(&self) {
        // Three steps of niceness halve a thread's share.
        let niceness = 3 * (self.suspensions.count() / CROWD).checked_ilog2().unwrap_or(0);
        for thread in self.threads.iter().filter(|thread| !thread.gate.has(ENDED)) {
            if niceness > 0 && thread.gate.has(SUSPENDED) {
                thread.lower_priority(niceness);
            }
            thread.go_on_for_good();
            thread.note.wake();
        }
    }

    pub(super) fn take_ending(&self) -> Option<Result<(), Error>> {
        self.ending.lock().take()
    }

    pub(super) fn wait_for_threads(&self) {
        self.threads.iter().for_each(|thread| thread.join_or_abandon());
    }
}
