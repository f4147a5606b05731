//! The `gmp` command: runs the suite on any of the four stages, and compares them.

mod catalog;
mod commands;
mod comparison;
mod contender;
mod experiments;
mod guest;
mod peers;
mod perfetto;
mod player;
mod rebuild;
mod report;
mod scaffold;
mod scaling;
mod setting;
mod setup;

use std::io::{self, Write};
use std::process::ExitCode;

use clap::error::ErrorKind;
use clap::{Parser, Subcommand};

use commands::{
    as_peer, calibrate, check, compare, experiment, explore, list, new, run, soak, steps, trace,
    view,
};

/// Run programs on four goroutine schedulers, and compare the schedulers.
#[derive(Parser)]
#[command(name = "gmp", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// List the stages, programs, workloads and scenarios
    List,
    /// Run one program, workload or scenario on one stage
    ///
    /// GOMAXPROCS and GODEBUG apply as they do in Go. A deadlock or a panic is reported as Go
    /// reports it, with exit status 2.
    Run(run::Args),
    /// Print a saved trace, one decision a line, or export it for Perfetto
    Trace(trace::Args),
    /// Write a page that plays a run step by step, and print its path
    ///
    /// The run is simulated unless --real is given. The page is one HTML file, which works offline.
    View(view::Args),
    /// Simulate many schedules, in search of a deadlock, a panic or a broken invariant
    ///
    /// It stops at the first that it finds, prints the command that replays it, and exits with 1.
    /// Unless --procs or the program fixes the number of Ps, the seeds take turns among 1, 2 and 4.
    /// What the program prints is not shown.
    Explore(explore::Args),
    /// Time all four stages side by side, and write a report with charts
    ///
    /// The stages take turns, round after round, so that a busy moment on the machine hurts them
    /// all alike. The counters and the scenarios are shown for the smallest number of Ps above 1;
    /// the CSV has the counters for every number. GODEBUG applies to every run.
    Compare(compare::Args),
    /// Run one scenario with and without one mechanism, and say why the figures differ
    ///
    /// The sides take turns, each in a process of its own, and GODEBUG does not apply. A reason is
    /// given only if the figures clearly differ.
    Experiment(experiment::Args),
    /// Set simulated times beside real ones, to see how far the simulation can be trusted
    Calibrate(calibrate::Args),
    /// Mix everything at random, and check that each value is received or dropped exactly once
    ///
    /// Goroutines, select, locks, timers, sockets, blocking calls, CPU loops, resizing and panics
    /// run side by side on real threads, among hundreds of goroutines that never wait. One runtime
    /// follows another, each with its own seed and settings. A wrong result, a stall, or far more
    /// runnable threads than Ps is reported with the seed.
    Soak(soak::Args),
    /// List the steps by which you can rebuild each stage
    Steps(steps::ListArgs),
    /// Copy a stage to learn/stageN, with the functions that matter left for you to write
    ///
    /// It needs no earlier stage, and never overwrites a copy that is there.
    Start(steps::StartArgs),
    /// Try your stage's steps in order, and explain the first that fails
    ///
    /// Later steps run the reference meanwhile. It exits with 1 unless every step passes.
    Check(check::Args),
    /// Say how to go about a step
    Hint(steps::StepArgs),
    /// Print the stage's own code for a step. Your files are left as they are
    Solution(steps::StepArgs),
    /// Make a crate with a small scheduler that works, for you to improve
    ///
    /// It is wired to the conformance suite, the benchmarks, `view --stage NAME` and
    /// `compare --with NAME`.
    New(new::Args),
    /// Be stage 4's child process for `compare --peers`
    #[command(hide = true)]
    AsPeer(as_peer::Args),
}

fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        // The first line names the valid choices, and the advice below it adds nothing.
        Err(error) if error.kind() == ErrorKind::ValueValidation => {
            eprintln!("{}", error.to_string().lines().next().unwrap_or_default());
            return ExitCode::from(2);
        }
        Err(error) => error.exit(),
    };
    let output = match cli.command {
        Command::List => Ok(list::execute()),
        Command::Run(args) => run::execute(&args),
        Command::View(args) => view::execute(&args),
        Command::Trace(args) => trace::execute(&args),
        Command::Explore(args) => explore::execute(&args),
        Command::Calibrate(args) => calibrate::execute(&args),
        Command::Compare(args) => compare::execute(&args),
        Command::Experiment(args) => experiment::execute(&args),
        Command::Soak(args) => soak::execute(&args),
        Command::Steps(args) => steps::list(&args),
        Command::Start(args) => steps::start(&args),
        Command::Check(args) => check::execute(&args),
        Command::Hint(args) => steps::hint(&args),
        Command::Solution(args) => steps::solution(&args),
        Command::New(args) => new::execute(&args),
        Command::AsPeer(args) => as_peer::execute(&args),
    };
    match output.and_then(|text| Ok(print(&text)?)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A reader such as `head` may leave early, which is no failure.
fn print(text: &str) -> io::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
