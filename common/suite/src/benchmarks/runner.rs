//! Times a workload inside a runtime that stays up between runs.

use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use gmp_core::{Config, Error, Sender, Stats, chan, gomaxprocs, gosched, stats, time, work};
use serde::{Deserialize, Serialize};

use crate::workloads::{Workload, fan_out};
use crate::{Stage, machine};

/// In a run this long, the cost of filling caches and mapping stacks is lost in the noise.
const LONG_RUN: Duration = Duration::from_millis(250);
/// Longer than a simulated thread takes to start, or to go to sleep.
const THREAD_START: Duration = Duration::from_micros(100);

/// One timed run of a workload.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Sample {
    /// The number of Ps that it ran on.
    pub procs: usize,
    /// The operations that it made.
    pub operations: u64,
    /// The time that it took.
    pub elapsed: Duration,
    /// What the scheduler did meanwhile.
    pub stats: Stats,
    /// Whether the machine was simulated.
    pub simulated: bool,
}

impl Sample {
    /// Runs `workload` once, as the only thing that a new runtime does. That makes a plain trace,
    /// but its time includes starting the threads.
    pub fn cold(
        stage: Stage,
        config: Config,
        workload: &'static Workload,
        size: u64,
    ) -> Result<Sample, Error> {
        machine::raise_descriptor_limit();
        Ok(stage.run(config, move || time_once(workload, size))?.value)
    }

    /// Runs `workload` on a simulated machine without jitter. As in a warm [`Runner`], the threads
    /// have been started and have gone to sleep.
    pub fn simulated(
        stage: Stage,
        config: Config,
        workload: &'static Workload,
        size: u64,
    ) -> Result<Sample, Error> {
        let main = move || {
            // Work in the global queue wakes a P on every stage, and this keeps each busy until
            // all have a thread.
            let procs = gomaxprocs() as u32;
            fan_out(procs.into(), move |_| {
                gosched();
                work(procs * THREAD_START);
                0
            });
            time::sleep(procs * THREAD_START);
            time_once(workload, size)
        };
        Ok(Sample { simulated: true, ..stage.run(config.simulate(0), main)?.value })
    }
}

/// A running runtime whose goroutine 1 runs one workload whenever it is asked to.
///
/// The runtime has a thread of its own, so the caller can be criterion's loop, or can take turns
/// among several runners. Dropping the runner ends the runtime.
pub struct Runner {
    workload: &'static Workload,
    requests: Sender<u64>,
    replies: mpsc::Receiver<Result<Sample, Error>>,
    host: Option<JoinHandle<()>>,
}

impl Runner {
    /// Starts a runtime of `stage` for `workload`. A bad `config` is reported by the first run.
    pub fn start(stage: Stage, config: Config, workload: &'static Workload) -> Runner {
        machine::raise_descriptor_limit();
        let (requests, inbox) = chan(1);
        let (reply, replies) = mpsc::channel();
        let host = thread::spawn(move || {
            // A runtime that fails abandons its goroutines, so the host has to pass the news on.
            let failure = reply.clone();
            let serve = move || {
                for size in inbox {
                    let _ = reply.send(Ok(time_once(workload, size)));
                }
            };
            if let Err(error) = stage.run(config, serve) {
                let _ = failure.send(Err(error));
            }
        });
        Runner { workload, requests, replies, host: Some(host) }
    }

    /// Runs the workload once, at `size`.
    ///
    /// # Errors
    /// Whatever ended the runtime, such as the panic of a workload that found its result wrong.
    /// The runner must not be used after that.
    pub fn run(&self, size: u64) -> Result<Sample, Error> {
        // If the runtime has ended, the reply says why.
        let _ = self.requests.send(size);
        self.replies.recv().expect("the runtime has failed before")
    }

    /// As [`run`](Self::run), but [`warmed`].
    pub fn warm_and_run(&self, size: u64) -> Result<Sample, Error> {
        warmed(self.workload, size, |size| self.run(size), |sample| sample.elapsed)
    }
}

/// The outcome of `run` at `size`, straight after warming a runtime that went cold while it idled.
///
/// A small run starts the threads. A full one then fills the caches, unless it takes so long that
/// it is as good as a warm one.
pub fn warmed<T, E>(
    workload: &Workload,
    size: u64,
    mut run: impl FnMut(u64) -> Result<T, E>,
    elapsed: impl Fn(&T) -> Duration,
) -> Result<T, E> {
    run(size.min(workload.small_size))?;
    let first = run(size)?;
    if elapsed(&first) >= LONG_RUN {
        return Ok(first);
    }
    run(size)
}

impl Drop for Runner {
    fn drop(&mut self) {
        // Replacing the only sender closes the channel, even if the runtime has closed it too.
        self.requests = chan(0).0;
        if let Some(host) = self.host.take() {
            let _ = host.join();
        }
    }
}

fn time_once(workload: &Workload, size: u64) -> Sample {
    let before = stats();
    let start = time::now();
    let operations = (workload.run)(size);
    let elapsed = time::now() - start;
    Sample {
        stats: stats().since(&before),
        procs: gomaxprocs(),
        operations,
        elapsed,
        simulated: false,
    }
}
