//! What several runs of one workload come to.

use gmp_core::Stats;
use serde::{Deserialize, Serialize};

use crate::workloads::Workload;
use crate::{Sample, Stage};

/// One workload on one stage at one number of Ps. It is flat, so that it is also a line of CSV.
///
/// Times are over the runs; counters are over all the runs' operations together.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measurement {
    /// The workload's name.
    pub workload: String,
    /// The stage's name.
    pub stage: String,
    /// The number of Ps.
    pub procs: usize,
    /// Whether the times and counters are those of a simulated machine.
    #[serde(default)]
    pub simulated: bool,
    /// The number of timed runs.
    pub runs: usize,
    /// The operations in each run.
    pub operations: u64,
    /// The time per operation in the median run.
    pub ns_per_op: f64,
    /// The time per operation in the fastest run.
    pub min_ns_per_op: f64,
    /// The time per operation in the slowest run.
    pub max_ns_per_op: f64,
    /// Throughput in the median run.
    pub ops_per_second: f64,
    /// Acquisitions of the global lock.
    pub locks_per_op: f64,
    /// The share of those acquisitions, from 0 to 1, that found the lock held.
    pub contended_share: f64,
    /// The time that all threads together waited for the global lock.
    pub lock_wait_ns_per_op: f64,
    /// Goroutines handed to another M through its `nextg`.
    pub nextg_handoffs_per_op: f64,
    /// Ps handed to another M.
    pub p_handoffs_per_op: f64,
    /// Threads put to sleep.
    pub thread_sleeps_per_op: f64,
    /// Threads woken.
    pub thread_wakeups_per_op: f64,
    /// Goroutines stolen from another P.
    pub stolen_per_op: f64,
    /// The runtime's threads after the last run.
    pub threads: u64,
    /// Stacks in the caches of Ms or Ps after the last run.
    pub stacks_cached: u64,
    /// Whether it is left over from an earlier invocation. Tables mark such figures.
    #[serde(skip)]
    pub stale: bool,
}

impl Measurement {
    /// Sums up `samples`, unless there are none.
    pub fn of(workload: &Workload, stage: Stage, samples: &[Sample]) -> Option<Measurement> {
        Measurement::named(workload, stage.name(), samples)
    }

    /// The same, for a scheduler that is known only by its name.
    pub fn named(workload: &Workload, stage: &str, samples: &[Sample]) -> Option<Measurement> {
        let last = samples.last()?;
        let operations = last.operations.max(1) as f64;
        let mut times: Vec<_> = samples.iter().map(|sample| sample.elapsed).collect();
        times.sort();
        let ns_per_op = |rank: usize| times[rank].as_nanos() as f64 / operations;
        let median = (ns_per_op((times.len() - 1) / 2) + ns_per_op(times.len() / 2)) / 2.0;
        let total = |counter: fn(&Stats) -> u64| {
            let counts = samples.iter().map(|sample| counter(&sample.stats));
            counts.sum::<u64>() as f64
        };
        let per_op = |counter| total(counter) / (operations * samples.len() as f64);
        Some(Measurement {
            workload: workload.name.to_owned(),
            stage: stage.to_owned(),
            procs: last.procs,
            simulated: last.simulated,
            runs: samples.len(),
            operations: last.operations,
            ns_per_op: median,
            min_ns_per_op: ns_per_op(0),
            max_ns_per_op: ns_per_op(times.len() - 1),
            ops_per_second: 1e9 / median,
            locks_per_op: per_op(|s| s.lock_acquisitions),
            contended_share: total(|s| s.lock_contended) / total(|s| s.lock_acquisitions).max(1.0),
            lock_wait_ns_per_op: per_op(|s| s.lock_wait_ns),
            nextg_handoffs_per_op: per_op(|s| s.nextg_handoffs),
            p_handoffs_per_op: per_op(|s| s.p_handoffs),
            thread_sleeps_per_op: per_op(|s| s.thread_sleeps),
            thread_wakeups_per_op: per_op(|s| s.thread_wakeups),
            stolen_per_op: per_op(|s| s.goroutines_stolen),
            threads: last.stats.threads,
            stacks_cached: last.stats.stacks_cached,
            stale: false,
        })
    }
}
