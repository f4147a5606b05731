//! Lets the `gmp` command run a scheduler that it was not built with.
//!
//! The scheduler's crate has a program that only calls [`main`]. For each run, `gmp` starts that
//! with a [`Request`] as its argument, and with a socket for the answer as its standard input. So
//! the scheduler may print what it likes.

use std::error::Error;
use std::fs::File;
use std::os::fd::AsFd;
use std::process::ExitCode;
use std::{env, io};

use gmp_core::{Config, Tuning};
use serde::{Deserialize, Serialize};

use crate::scenarios::{self, trials};
use crate::workloads::{self, Workload};
use crate::{Bench, Job, Runner, Sample, Stage, explore, programs};

/// A run that takes this many seconds is ended by `SIGALRM`.
pub const PATIENCE: u32 = 60;

/// What `gmp` wants to know.
#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// The scheduler's name.
    Name,
    /// A workload's [`Sample`], from a warm runtime.
    Time(Run),
    /// A workload's [`Sample`], from a simulated runtime.
    Simulate(Run),
    /// A scenario's [`Findings`](scenarios::Findings).
    Scenario(Run),
    /// A [`Job`]'s trace, which is simulated if there is a seed.
    Trace(Run, Option<u64>),
}

/// What to run, and how.
#[derive(Debug, Serialize, Deserialize)]
pub struct Run {
    /// Its name in the suite.
    pub name: String,
    /// Its size, if it has one.
    pub size: u64,
    /// The number of Ps.
    pub procs: usize,
    /// The policy's constants.
    pub tuning: Tuning,
}

type Outcome<T> = Result<T, Box<dyn Error>>;

/// The whole of a scheduler's `src/main.rs`.
pub fn main(stage: Stage) -> ExitCode {
    let Some(Ok(request)) = env::args().nth(1).map(|text| serde_json::from_str(&text)) else {
        eprintln!("This program is for gmp to run: try `cargo gmp compare --with {stage:?}`.");
        return ExitCode::from(2);
    };
    // The watchdog is the kernel's, since a thread of ours would hold off the deadlock report.
    // SAFETY: `alarm` has no preconditions.
    unsafe { libc::alarm(PATIENCE) };
    match answer(stage, request) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn answer(stage: Stage, request: Request) -> Outcome<()> {
    let socket = File::from(io::stdin().as_fd().try_clone_to_owned()?);
    match request {
        Request::Name => serde_json::to_writer(socket, stage.name())?,
        Request::Time(run) => {
            let runner = Runner::start(stage, run.config(), run.workload()?);
            serde_json::to_writer(socket, &runner.warm_and_run(run.size)?)?;
        }
        Request::Simulate(run) => {
            let sample = Sample::simulated(stage, run.config(), run.workload()?, run.size)?;
            serde_json::to_writer(socket, &sample)?;
        }
        Request::Scenario(run) => {
            let scenario = run.find(scenarios::ALL.iter(), |scenario| scenario.name)?;
            serde_json::to_writer(socket, &scenario.run(stage, run.config(), run.size)?)?;
        }
        Request::Trace(run, seed) => {
            let base = seed.into_iter().fold(Config::from_env(), Config::simulate);
            let bench = Bench { stage, procs: run.procs, tuning: run.tuning.clone(), base };
            run.job()?.trace(&bench)?.write(socket)?;
        }
    }
    Ok(())
}

impl Run {
    fn config(&self) -> Config {
        Config::from_env().procs(self.procs).tuning(self.tuning.clone())
    }

    fn workload(&self) -> Outcome<&'static Workload> {
        self.find(workloads::ALL.iter().chain(workloads::wide::all()), |workload| workload.name)
    }

    fn job(&self) -> Outcome<Job> {
        let jobs = (programs::ALL.iter().map(Job::Program))
            .chain(self.workload().map(|workload| Job::Workload(workload, self.size)))
            .chain(trials::ALL.iter().map(|trial| Job::Trial(trial, self.size)))
            .chain(explore::cases().map(Job::Case));
        self.find(jobs, |job| job.name())
    }

    fn find<T>(&self, mut all: impl Iterator<Item = T>, name: fn(&T) -> &str) -> Outcome<T> {
        let found = all.find(|item| name(item) == self.name);
        Ok(found.ok_or_else(|| format!("this crate's gmp-suite has no {}", self.name))?)
    }
}
