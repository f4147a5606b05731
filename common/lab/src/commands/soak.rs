//! `gmp soak`: everything at once, at random, with every value accounted for.

use std::env;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use gmp_suite::Stage;
use gmp_suite::soak::{Report, Soak};

use crate::catalog::{self, STAGES};

const MAX_SECONDS: usize = 7 * 24 * 3600;

/// Unlike the system's, an allocator that is linked in cannot be told from the program's own code.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(clap::Args)]
pub struct Args {
    /// The stage to run it on: 1, 2, 3 or 4
    #[arg(long, value_name = "N", default_value = "4", value_parser = catalog::parse_stage)]
    #[arg(allow_negative_numbers = true)]
    stage: Stage,
    /// The usual number of Ps [default: drawn for each runtime, from 1 to four for each core]
    #[arg(long, value_name = "P", value_parser = catalog::parse_procs)]
    #[arg(allow_negative_numbers = true)]
    procs: Option<usize>,
    /// How long to go on starting runtimes
    #[arg(long, value_name = "S", default_value = "10")]
    #[arg(value_parser = catalog::parse_count::<MAX_SECONDS>, allow_negative_numbers = true)]
    seconds: usize,
    /// Decides what is run, though not how the threads interleave
    #[arg(long, value_name = "X", default_value = "1", allow_negative_numbers = true)]
    seed: u64,
    /// Be the process of one runtime
    #[arg(long, hide = true)]
    as_child: bool,
}

pub fn execute(&Args { stage, procs, seconds, seed, as_child }: &Args) -> Result<String> {
    let [.., last] = STAGES;
    let (preemptive, duration) = (stage.name() == last.name(), Duration::from_secs(seconds as u64));
    let soak = Soak { stage, preemptive, procs, duration, seed };
    if as_child {
        soak.play()?;
        return Ok(String::new());
    }

    let mut title = stage.name().to_owned();
    title.extend(procs.map(|procs| format!(" with GOMAXPROCS={procs}")));
    title.extend(cfg!(feature = "mimalloc").then_some(" on mimalloc"));
    let (program, began) = (env::current_exe()?, Instant::now());
    let report = soak.run(|seed| child(&program, Soak { seed, ..soak })).context(title.clone())?;
    let Report { runtimes, rounds, values, goroutines, threads, steals, preemptions } = report;
    Ok(format!(
        "{title}, seed {seed}: {rounds} rounds of {runtimes} runtimes in {} s, each value \
         accounted for once\n\
         {} received, {} dropped, {goroutines} goroutines, up to {threads} threads, {steals} \
         steals, {preemptions} preemptions\n",
        began.elapsed().as_secs(),
        values.received,
        values.dropped,
    ))
}

fn child(program: &Path, soak: Soak) -> Command {
    let mut command = Command::new(program);
    command.args(["soak", "--as-child", "--stage", soak.stage.name()]);
    command.arg(format!("--seed={}", soak.seed));
    command.args(soak.procs.map(|procs| format!("--procs={procs}")));
    #[cfg(target_os = "linux")]
    crate::peers::die_with_us(&mut command);
    command
}
