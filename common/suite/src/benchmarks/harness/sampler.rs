//! Gives criterion the runs that it asks for, and keeps them for the table.
//!
//! Criterion takes no fewer than ten samples. Where each operation wakes a thread, and the machine
//! is slow at that, ten runs of one benchmark take over a minute. Such a benchmark is run twice in
//! full; criterion's other samples are shorter runs, scaled up. The table uses full runs only.

use std::time::Duration;

use gmp_core::Config;

use crate::workloads::Workload;
use crate::{Runner, Sample, Stage};

const TOO_SLOW: Duration = Duration::from_secs(1);
const SHORTENING: u64 = 10;

pub(super) struct Sampler {
    runner: Runner,
    workload: &'static Workload,
    size: u64,
    full_runs: Vec<Sample>,
}

impl Sampler {
    pub(super) fn start(
        stage: Stage,
        workload: &'static Workload,
        size: u64,
        procs: usize,
    ) -> Sampler {
        Sampler {
            runner: Runner::start(stage, Config::from_env().procs(procs), workload),
            workload,
            size,
            full_runs: Vec::new(),
        }
    }

    pub(super) fn time_a_run(&mut self) -> Duration {
        if self.is_too_slow() {
            let short = self.run(self.size.div_ceil(SHORTENING));
            let scale = self.full_runs[0].operations as f64 / short.operations as f64;
            return short.elapsed.mul_f64(scale);
        }
        let sample = self.run(self.size);
        self.full_runs.push(sample);
        sample.elapsed
    }

    /// Ends the runtime and returns the full runs, of which the first was cold.
    pub(super) fn finish(self) -> Vec<Sample> {
        if self.is_too_slow() {
            eprintln!(
                "Note: that took over {TOO_SLOW:?} a run, so criterion's later samples were run at \
                 1/{SHORTENING} size and scaled up. The table shows a full run.\n"
            );
        }
        self.full_runs
    }

    fn is_too_slow(&self) -> bool {
        let slow = |sample: &Sample| sample.elapsed > TOO_SLOW;
        self.workload.linear && self.full_runs.len() == 2 && self.full_runs.iter().all(slow)
    }

    fn run(&self, size: u64) -> Sample {
        self.runner.run(size).unwrap_or_else(|error| error.exit())
    }
}
