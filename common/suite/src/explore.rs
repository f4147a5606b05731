//! Schedule search: runs a job under one seed after another, until something goes wrong.

use std::iter::Sum;

use gmp_core::trace::{Footer, Trace};
use gmp_core::{Config, Error, Tuning};

use crate::conformance::{Case, Group};
use crate::replay::{self, Promises, Violation};
use crate::testing::{WATCHDOG, unless_it_hangs};
use crate::{Bench, Failure, Job, Needs, Stage};

/// Seeds take turns among these, unless a number is asked for or the job is meant for one.
const PROCS: [usize; 3] = [2, 4, 1];

const SEEDS_VARIABLE: &str = "GMP_SEEDS";
/// A few cases are a hundred times longer than the rest. Past this many events for each seed that
/// was asked for, a case gets no more seeds.
const EVENTS_PER_SEED: u64 = 3_000;

/// What to search.
#[derive(Clone, Debug)]
pub struct Search {
    /// What is run.
    pub job: Job,
    /// The scheduler.
    pub stage: Stage,
    /// What the scheduler claims.
    pub promises: Promises,
    /// The number of Ps, if it is not to vary with the seed.
    pub procs: Option<usize>,
    /// The policy's constants.
    pub tuning: Tuning,
}

/// A run that went wrong.
#[derive(Debug)]
pub struct Finding {
    /// Its seed.
    pub seed: u64,
    /// Its number of Ps.
    pub procs: usize,
    /// What went wrong.
    pub problem: Problem,
}

/// What can go wrong.
#[derive(Debug, thiserror::Error)]
pub enum Problem {
    /// An invariant does not hold in this trace.
    #[error("broken invariant: {0}")]
    Invariant(Violation, Box<Trace>),
    /// A deadlock, a panic, or a case's failed assertion.
    #[error(transparent)]
    Failed(Failure),
    /// The run never ends, even in virtual time.
    #[error("the run had not ended after {WATCHDOG:?} of real time")]
    Endless,
}

/// What a sound run came to.
#[derive(Clone, Copy, Debug, Default)]
pub struct Coverage {
    /// The events on which the invariants were checked.
    pub checked: u64,
    /// Those for which the recorder had no room.
    pub dropped: u64,
}

impl Sum for Coverage {
    fn sum<I: Iterator<Item = Self>>(runs: I) -> Self {
        runs.fold(Self::default(), |sum, run| Self {
            checked: sum.checked + run.checked,
            dropped: sum.dropped + run.dropped,
        })
    }
}

impl Search {
    /// A search of `job` as it is meant to be run.
    pub fn new(job: Job, stage: Stage, promises: Promises) -> Search {
        Search { job, stage, promises, procs: job.procs(), tuning: job.tuning() }
    }

    /// Refuses settings that are out of range, which would otherwise pass for a finding.
    pub fn check_settings(&self) -> Result<(), Error> {
        self.stage.run(self.bench(0).config(), || ()).map(drop)
    }

    /// Simulates one run, and checks it.
    pub fn try_seed(&self, seed: u64) -> Result<Coverage, Finding> {
        let (job, bench) = (self.job, self.bench(seed));
        let procs = bench.procs;
        let found = |problem| Finding { seed, procs, problem };
        let run = unless_it_hangs(move || job.record(&bench));
        let (ending, trace) = run.ok_or_else(|| found(Problem::Endless))?;

        let mut coverage = Coverage::default();
        // A broken invariant comes first, since it is likely to be the cause of a bad ending.
        if let Some(trace) = trace {
            coverage =
                Coverage { checked: trace.steps.len() as u64, dropped: trace.footer.dropped };
            replay::check(&trace, self.promises)
                .map_err(|violation| found(Problem::Invariant(violation, Box::new(trace))))?;
        }
        ending.map(|()| coverage).map_err(|failure| found(Problem::Failed(failure)))
    }

    fn bench(&self, seed: u64) -> Bench {
        Bench {
            stage: self.stage,
            procs: self.procs.unwrap_or(PROCS[seed as usize % PROCS.len()]),
            tuning: self.tuning.clone(),
            base: Config::default().simulate(seed),
        }
    }
}

/// The last few lines of `trace` up to the step with this index, at which something went wrong.
pub fn lead_up(trace: &Trace, step: usize) -> String {
    const CONTEXT: usize = 12;
    let steps = trace.steps[step.saturating_sub(CONTEXT)..=step].to_vec();
    let shown = steps.len();
    let excerpt =
        Trace { header: trace.header.clone(), steps, footer: Footer::default() }.to_string();
    Vec::from_iter(excerpt.lines().skip(1).take(shown)).join("\n")
}

/// Every conformance case that holds on all stages, and that a simulation can run.
pub fn cases() -> impl Iterator<Item = &'static Case> {
    Group::Api.cases().filter(|case| case.needs() == Needs::RuntimeOnly)
}

/// A test that searches all [`cases`], with one seed for each number of Ps, or with as many as
/// `GMP_SEEDS` says. The longest cases get fewer.
///
/// # Panics
///
/// If it finds anything.
pub fn conformance(stage: Stage, promises: Promises) {
    let seeds = std::env::var(SEEDS_VARIABLE).map_or(PROCS.len() as u64, |text| {
        text.parse().unwrap_or_else(|_| panic!("{SEEDS_VARIABLE} is {text:?}, and not a number"))
    });
    let mut total = 0;
    for job in cases().map(Job::Case) {
        let mut checked = 0;
        let search = Search::new(job, stage, promises);
        for seed in 1..=seeds {
            let coverage = search.try_seed(seed).unwrap_or_else(|Finding { procs, problem, .. }| {
                let (name, stage) = (job.name(), stage.name());
                panic!("{problem}\n\ncargo gmp view {name} --stage {stage} --procs {procs} --seed {seed}")
            });
            checked += coverage.checked;
            if checked > seeds.saturating_mul(EVENTS_PER_SEED) {
                break;
            }
        }
        total += checked;
    }
    assert!(total > 0, "no event was checked");
}
