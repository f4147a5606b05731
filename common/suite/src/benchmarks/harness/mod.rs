//! The criterion harness: a stage's whole benchmark is one call of [`main`].
//!
//! Cargo runs each stage's benchmark as a process of its own. Each adds its figures to a ledger on
//! disk, and the last prints the table of them all.

mod invocation;
mod ledger;
mod sampler;

use std::collections::BTreeSet;
use std::path::Path;
use std::process::exit;
use std::time::Duration;

use criterion::{Bencher, BenchmarkId, Criterion, SamplingMode};

use crate::workloads::{self, Workload};
use crate::{Measurement, Sample, Stage, machine, table};
use invocation::Invocation;
use ledger::Ledger;
use sampler::Sampler;

// Criterion's defaults would take 20 minutes over 144 benchmarks. A run makes thousands of
// operations, so few runs are enough. Its own arguments override these.
const SAMPLES: usize = 10;
const WARM_UP: Duration = Duration::from_millis(100);
const MEASUREMENT: Duration = Duration::from_millis(700);
const RESAMPLES: usize = 10_000;

/// Benchmarks every workload on `stage` at 1 P, 2 Ps and all cores, and prints the table.
///
/// It takes criterion's arguments from the command line. Benchmarks are named as in
/// `pairs/stage1/2P`. The stages' figures meet in `directory`, for which a benchmark passes
/// `env!("CARGO_TARGET_TMPDIR")`.
pub fn main(stage: Stage, directory: impl AsRef<Path>) {
    let mut criterion = Criterion::default()
        .sample_size(SAMPLES)
        .warm_up_time(WARM_UP)
        .measurement_time(MEASUREMENT)
        .nresamples(RESAMPLES)
        .configure_from_args();
    let invocation = Invocation::current();
    let mut ledger = Ledger::open(directory.as_ref(), &invocation.id);

    for workload in workloads::ALL {
        let size = if has_flag("--bench") {
            workload.size
        } else {
            // `cargo test --benches` only wants to know that it works.
            workload.small_size
        };
        for procs in machine::default_procs() {
            let samples = bench(&mut criterion, stage, workload, size, procs);
            // The first is cold, and is all that `--test` takes.
            if let Some((_, warm)) = samples.split_first() {
                ledger.record(Measurement::of(workload, stage, warm));
            }
        }
    }
    criterion.final_summary();

    let only_reads = ["--list", "--ignored", "--load-baseline"].map(has_flag);
    if !only_reads.contains(&true) && !invocation.goes_on_after(stage) {
        conclude(&ledger);
    }
}

/// Lets criterion time one benchmark, and returns the runs that it asked for, if any.
fn bench(
    criterion: &mut Criterion,
    stage: Stage,
    workload: &'static Workload,
    size: u64,
    procs: usize,
) -> Vec<Sample> {
    // Started on demand, since criterion's filter may skip this benchmark.
    let mut sampler = None;
    let routine = |bencher: &mut Bencher| {
        let sampler = sampler.get_or_insert_with(|| Sampler::start(stage, workload, size, procs));
        bencher.iter_custom(|runs| (0..runs).map(|_| sampler.time_a_run()).sum());
    };
    let id = BenchmarkId::new(table::units::short_name(stage.name()), format!("{procs}P"));
    criterion
        .benchmark_group(workload.name)
        .sampling_mode(SamplingMode::Flat)
        .bench_function(id, routine);
    sampler.map_or_else(Vec::new, Sampler::finish)
}

fn conclude(ledger: &Ledger) {
    if !ledger.anything_ran() {
        let names: Vec<_> = workloads::ALL.iter().map(|w| w.name).collect();
        eprintln!(
            "error: the filter matches no benchmark; they are named as in pairs/stage1/2P, and the workloads are {}",
            names.join(", ")
        );
        exit(2);
    }
    let measurements = ledger.measurements();
    let procs: BTreeSet<_> = measurements.iter().map(|m| m.procs).collect();
    if !measurements.is_empty() {
        print!("\n{}", table::steps(&measurements, &Vec::from_iter(procs)));
    }
}

fn has_flag(flag: &str) -> bool {
    std::env::args().any(|argument| argument.split('=').next() == Some(flag))
}
