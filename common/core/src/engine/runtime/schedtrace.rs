//! `GODEBUG=schedtrace=N`: a line about the scheduler every N milliseconds, in Go's format.

use std::io::Write;
use std::time::Duration;

use super::Shared;
use crate::engine::Scheduler;
use crate::machine::{Nanos, nanotime};

/// A scheduler's state at one moment. A scheduler without Ps or spinning leaves those empty.
#[derive(Clone, Debug, Default)]
pub struct Snapshot {
    /// How many goroutines may run at once.
    pub gomaxprocs: usize,
    /// How many more could be running than are.
    pub idle_procs: usize,
    /// Ms that are looking for work.
    pub spinning_threads: usize,
    /// Whether a spinner was wanted when no P was free.
    pub need_spinning: bool,
    /// Ms on the idle list.
    pub idle_threads: usize,
    /// The length of the global queue.
    pub global_queue: usize,
    /// For each P, the length of its queue, without `runnext`, and its `schedtick`.
    pub procs: Vec<(usize, u32)>,
    /// Whether only an injected goroutine could set the scheduler going: none is running, runnable
    /// or in a blocking call, and none waits on the scheduler's own timers or poller.
    pub asleep: bool,
}

impl Snapshot {
    fn line(&self, elapsed: Duration, threads: usize) -> String {
        let queues: String = self.procs.iter().map(|(queue, _)| format!("{queue} ")).collect();
        let ticks: String = self.procs.iter().map(|(_, tick)| format!("{tick} ")).collect();
        format!(
            "SCHED {}ms: gomaxprocs={} idleprocs={} threads={threads} spinningthreads={} \
             needspinning={} idlethreads={} runqueue={} [ {queues}] schedticks=[ {ticks}]\n",
            elapsed.as_millis(),
            self.gomaxprocs,
            self.idle_procs,
            self.spinning_threads,
            u8::from(self.need_spinning),
            self.idle_threads,
            self.global_queue,
        )
    }
}

/// Go's sysmon prints these lines. Three of our stages have none, so the caller of `run` does.
pub(super) struct Printer {
    start: Nanos,
    next: Nanos,
}

impl Printer {
    pub(super) fn new() -> Self {
        let start = nanotime();
        Self { start, next: start }
    }

    /// Prints a line if one is due, and says when the next is.
    pub(super) fn print(&mut self, shared: &Shared, scheduler: &impl Scheduler) -> Option<Nanos> {
        let period = shared.config.schedtrace?;
        let now = nanotime();
        if self.next <= now {
            let line = scheduler.snapshot().line(now - self.start, shared.threads.count());
            let _ = std::io::stderr().write_all(line.as_bytes());
            self.next = now + period;
        }
        Some(self.next)
    }
}
