//! What the caller of `run` does until the runtime ends.

use std::io::Write;
use std::sync::atomic::Ordering::SeqCst;

use super::deadlock::Detector;
use super::{Shared, schedtrace};
use crate::engine::{Error, Scheduler};

impl Shared {
    /// Prints `schedtrace` and looks for deadlocks, and returns how the runtime has ended.
    pub(crate) fn supervise(&self, scheduler: &impl Scheduler) -> Result<(), Error> {
        let mut schedtrace = schedtrace::Printer::new();
        let mut deadlock = Detector::default();
        loop {
            if let Some(reason) =
                self.simulation.as_ref().and_then(|simulation| simulation.failure())
            {
                self.end(Err(Error::Simulation {
                    reason: reason.to_owned(),
                    dump: self.pool.dump(),
                }));
            }
            if let Some(ending) = self.take_ending() {
                return ending;
            }
            if self.has_blocked_threads_to_report.swap(false, SeqCst) {
                let _ = writeln!(
                    std::io::stderr(),
                    "runtime: goroutines are waiting for a thread: {} of the {} that can be had are \
                 blocked outside `blocking`; see Config::max_threads and ulimit -u",
                    self.preemption.budget.kept(),
                    self.threads.count(),
                );
            }
            let due = [schedtrace.print(self, scheduler), deadlock.look(self, scheduler)];
            self.supervisor.sleep(due.into_iter().flatten().min());
        }
    }
}
