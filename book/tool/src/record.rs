//! `cargo book record`: the one run from which every measured figure in the book comes.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::gmp::Scratch;
use crate::{files, gmp};

/// The program that the book plays from a real run, since sockets cannot be simulated.
const REAL_RUN: &str = "socket_wait";

/// A part of the run. Figures are kept as `PART.json`, with their charts, if any, in `PART/`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Part {
    /// The four stages, on every workload and scenario
    Stages,
    /// Stage 4 against Go, tokio, may and threads
    Peers,
    /// Stage 4 against Go, call by call
    Wide,
    /// The four stages on many simulated cores
    Simulated,
    /// Simulated times beside real ones
    Calibration,
    /// Queues on P against queues on M
    WhyP,
    /// Each mechanism, on and off
    Experiments,
    /// A real trace, for the netpoller's player
    Trace,
}

impl Part {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no part is hidden").get_name().to_owned()
    }

    fn arguments(self) -> &'static [&'static str] {
        match self {
            Part::Stages => &["compare", "--procs", "1,2"],
            Part::Peers => &["compare", "--peers"],
            Part::Wide => &["compare", "--peers", "--wide"],
            Part::Simulated => &["compare", "--sim"],
            Part::Calibration => &["calibrate"],
            Part::WhyP => &["experiment", "why-p"],
            Part::Experiments => &["experiment", "all"],
            Part::Trace => &["run", REAL_RUN, "--trace", "real.trace"],
        }
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The parts to record [default: all of them]
    #[arg(value_name = "PART")]
    parts: Vec<Part>,
    /// How many times to time each workload, in the parts that take rounds
    #[arg(long, value_name = "N")]
    rounds: Option<String>,
    /// More arguments for `gmp`, such as --small, --scale or the names of workloads
    #[arg(last = true, value_name = "ARGS")]
    more: Vec<String>,
}

pub fn execute(args: &Args, root: &Path, binary: &Path, data: &Path) -> Result<()> {
    let parts = if args.parts.is_empty() { Part::value_variants() } else { &args.parts };
    for &part in parts {
        eprintln!("Recording {}", part.name());
        let recorded = match part {
            Part::Trace => record_trace(binary, data),
            _ => record_figures(part, args, root, binary, data),
        };
        recorded.with_context(|| part.name())?;
    }
    eprintln!("Recorded. The next build of the book has the new figures.");
    Ok(())
}

/// Where the real trace of the program `name` is kept.
pub fn trace_path(data: &Path, name: &str) -> PathBuf {
    data.join(name).with_extension("trace")
}

fn record_trace(binary: &Path, data: &Path) -> Result<()> {
    let scratch = Scratch::new(binary)?;
    scratch.call(Part::Trace.arguments())?;
    files::write(&trace_path(data, REAL_RUN), &scratch.read("real.trace")?)
}

/// The part's earlier recording is kept unless the new one succeeds.
fn record_figures(part: Part, args: &Args, root: &Path, binary: &Path, data: &Path) -> Result<()> {
    let report = tempfile::tempdir()?;
    let mut command = gmp::command(binary)?;
    command.current_dir(root).args(part.arguments()).arg("--json").args(&args.more);
    if matches!(part, Part::Stages | Part::Simulated) {
        command.arg("--out").arg(report.path());
    }
    if let Some(rounds) = &args.rounds
        && matches!(part, Part::Stages | Part::Peers | Part::Wide | Part::WhyP | Part::Experiments)
    {
        command.args(["--rounds", rounds]);
    }
    let json = String::from_utf8(gmp::stdout(&mut command)?)?;

    let charts = data.join(part.name());
    files::write(&charts.with_extension("json"), &json)?;
    files::under(&charts, "svg").iter().try_for_each(fs::remove_file)?;
    for chart in files::under(report.path(), "svg") {
        files::write(&charts.join(chart.strip_prefix(report.path())?), &files::read(&chart)?)?;
    }
    Ok(())
}
