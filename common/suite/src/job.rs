//! Anything in the suite that can be traced: a program, a workload, a trial or a conformance case.

use std::panic::{AssertUnwindSafe, catch_unwind};

use gmp_core::trace::{Recorder, Trace};
use gmp_core::{Config, Error, Tuning};

use crate::conformance::{self, Case};
use crate::programs::Program;
use crate::scenarios::Scenario;
use crate::workloads::Workload;
use crate::{Needs, Sample, Stage};

/// Something to run once, from the start of a runtime to its end.
#[derive(Clone, Copy, Debug)]
pub enum Job {
    /// A program.
    Program(&'static Program),
    /// A workload, at a size.
    Workload(&'static Workload, u64),
    /// One of the [trials](crate::scenarios::trials), at a size.
    Trial(&'static Scenario, u64),
    /// A conformance case. If it starts several runtimes, its trace is that of the last.
    Case(&'static Case),
}

/// What a job is run on.
#[derive(Clone, Debug)]
pub struct Bench {
    /// The scheduler.
    pub stage: Stage,
    /// The number of Ps.
    pub procs: usize,
    /// The policy's constants.
    pub tuning: Tuning,
    /// Everything else, such as whether to simulate.
    pub base: Config,
}

/// Why a job did not succeed.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// The runtime ended with a fatal error.
    #[error(transparent)]
    Fatal(#[from] Error),
    /// A conformance case did not see what it expected.
    #[error("the case failed: {0}")]
    Case(String),
    /// There was nothing to trace.
    #[error("{0} starts no runtime")]
    NoRuntime(&'static str),
}

impl Bench {
    /// The settings of a runtime on this bench.
    pub fn config(&self) -> Config {
        self.base.clone().procs(self.procs).tuning(self.tuning.clone())
    }
}

impl Job {
    /// What it is called on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Job::Program(program) => program.name,
            Job::Workload(workload, _) => workload.name,
            Job::Trial(trial, _) => trial.name,
            Job::Case(case) => case.name(),
        }
    }

    /// Whether a simulation can run it.
    pub fn needs(self) -> Needs {
        match self {
            Job::Program(program) => program.needs,
            Job::Workload(workload, _) => workload.needs,
            Job::Trial(..) => Needs::RuntimeOnly,
            Job::Case(case) => case.needs(),
        }
    }

    /// The number of Ps that it is meant for, if it is meant for just one.
    pub fn procs(self) -> Option<usize> {
        match self {
            Job::Program(program) => program.procs,
            Job::Workload(..) | Job::Trial(..) => None,
            Job::Case(case) => (case.procs() == [1]).then_some(1),
        }
    }

    /// The constants that it is meant for: Go's, unless those would bury its point.
    pub fn tuning(self) -> Tuning {
        let mut tuning = Tuning::default();
        if let Job::Program(program) = self {
            (program.tune)(&mut tuning);
        }
        tuning
    }

    /// Runs it.
    pub fn run(self, bench: &Bench) -> Result<(), Failure> {
        let (stage, config) = (bench.stage, bench.config());
        match self {
            Job::Program(program) => _ = stage.run(config, program.main)?,
            Job::Workload(workload, size) => _ = Sample::cold(stage, config, workload, size)?,
            Job::Trial(trial, size) => _ = trial.run(stage, config, size)?,
            Job::Case(case) => catch_unwind(AssertUnwindSafe(|| case.run(bench)))
                .map_err(|payload| Failure::Case(conformance::panic_message(payload)))?,
        }
        Ok(())
    }

    /// Runs it with a recorder. There is a trace unless the runtime could not even start.
    pub fn record(self, bench: &Bench) -> (Result<(), Failure>, Option<Trace>) {
        let recorder = Recorder::default();
        let base = bench.base.clone().record(&recorder);
        (self.run(&Bench { base, ..bench.clone() }), recorder.take())
    }

    /// Its trace. A run that ends in a deadlock or a panic has one too, whose footer says so.
    pub fn trace(self, bench: &Bench) -> Result<Trace, Failure> {
        let (ending, trace) = self.record(bench);
        trace.ok_or_else(|| ending.err().unwrap_or(Failure::NoRuntime(self.name())))
    }
}
