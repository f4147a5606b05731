//! The end of a runtime, and of its threads.

use std::sync::atomic::Ordering::SeqCst;

use super::Shared;
use crate::engine::{Ended, Error};
use crate::machine::{Mode, nanotime};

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
            recorder.end(ending.as_ref().err().map(Error::to_string), nanotime());
        }
        self.threads.starting.lock().template = None;
        self.dismiss_threads();
        self.threads.iter().for_each(|thread| thread.os.expect_no_job());
        *self.ending.lock() = Some(ending);
        self.supervisor.wake();
        Ended
    }

    fn dismiss_threads(&self) {
        self.preemption.dismiss(self.threads.iter());
        self.threads.iter().for_each(|thread| thread.note.wake());
    }

    pub(super) fn take_ending(&self) -> Option<Result<(), Error>> {
        self.ending.lock().take()
    }

    /// Waits for each thread to exit, unless it is running the program's code, which may take for ever.
    pub(crate) fn wait_for_threads(&self) {
        for thread in self.threads.iter() {
            thread.os.join_while(|| {
                !matches!(thread.gate.activity().mode(), Mode::User | Mode::Syscall)
            });
        }
    }
}
