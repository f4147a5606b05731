//! The arguments that say how to run something, which `run`, `view` and `explore` share.

use anyhow::{Result, bail, ensure};
use gmp_core::trace::Trace;
use gmp_core::{Config, Tuning};
use gmp_suite::Needs;
use gmp_suite::{Bench, Job, Stage};

use crate::catalog::{self, Subject};
use crate::setting::{self, Setting};

/// Sums of this many numbers still fit in 64 bits.
const MAX_SIZE: usize = 1_000_000_000;
/// A simulation must not depend on the machine, so it does not count the cores.
const SIMULATED_PROCS: usize = 2;

/// What to run, and on which scheduler.
#[derive(clap::Args)]
pub struct Target {
    /// A name from `gmp list`, or a conformance case such as select::a_nil_case_is_never_ready
    #[arg(value_name = "NAME", value_parser = catalog::parse_subject)]
    pub subject: Subject,
    /// The stage to run it on: 1, 2, 3 or 4
    #[arg(long, value_name = "N", default_value = "4", value_parser = catalog::parse_stage)]
    #[arg(allow_negative_numbers = true)]
    pub stage: Stage,
}

/// What is asked of the runtime, and how much work it is given.
#[derive(Clone, clap::Args)]
pub struct Knobs {
    /// The number of Ps [default: the program's own, GOMAXPROCS, or all cores (2 if simulated)]
    #[arg(long, value_name = "P", value_parser = catalog::parse_procs)]
    #[arg(allow_negative_numbers = true)]
    pub procs: Option<usize>,
    /// The size of a workload or scenario [default: its usual one; a small one for a trace]
    #[arg(long, value_name = "N", value_parser = catalog::parse_count::<MAX_SIZE>)]
    #[arg(allow_negative_numbers = true)]
    pub size: Option<usize>,
    /// Change one of the scheduler's constants, as in runnext=false or time_slice=2ms
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub settings: Vec<Setting>,
}

/// The knobs, and whether the machine is real.
#[derive(Clone, clap::Args)]
pub struct Setup {
    #[command(flatten)]
    pub knobs: Knobs,
    /// Run the scheduler on a simulated machine, where one seed always gives the same run
    #[arg(long)]
    pub sim: bool,
    /// The seed of the simulation, which it implies [default: 0, a machine without jitter]
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    pub seed: Option<u64>,
}

impl Knobs {
    /// `subject` as something to trace, if it can be.
    pub fn job(&self, subject: Subject) -> Result<Job> {
        let name = subject.name();
        let (job, kind) = match subject {
            Subject::Program(program) => (Job::Program(program), "program"),
            Subject::Case(case) => (Job::Case(case), "conformance case"),
            Subject::Workload(workload) => {
                let size = self.size.map_or(workload.small_size, |size| size as u64);
                return Ok(Job::Workload(workload, size));
            }
            Subject::Scenario(trial) if trial.is_trial() => {
                let size = self.size.map_or(trial.small_size, |size| size as u64);
                return Ok(Job::Trial(trial, size));
            }
            Subject::Scenario(_) => {
                bail!("{name} is a scenario; it measures a real process, and runs only by itself")
            }
        };
        ensure!(self.size.is_none(), "{name} is a {kind}; --size is for workloads and scenarios");
        Ok(job)
    }

    /// `tuning`, as changed by `--set`.
    pub fn tune(&self, tuning: Tuning) -> Tuning {
        setting::tune(tuning, &self.settings)
    }
}

impl Setup {
    /// The seed, if the run is simulated.
    pub fn simulation(&self) -> Option<u64> {
        self.seed.or(self.sim.then_some(0))
    }

    /// Where to run `job`, or a scenario. The command line comes first, then what the job is meant
    /// for, then the environment.
    pub fn bench(&self, stage: Stage, job: Option<Job>) -> Result<Bench> {
        let mut base = Config::default();
        if let Some(seed) = self.simulation() {
            job.map(ensure_simulable).transpose()?;
            base = base.simulate(seed).procs(SIMULATED_PROCS);
        }
        let base = base.with_env();
        let procs = self.knobs.procs.or(job.and_then(Job::procs)).unwrap_or(base.gomaxprocs());

        let tuning = job.map(Job::tuning).unwrap_or_default();
        Ok(Bench { stage, procs, tuning: self.knobs.tune(tuning.with_godebug()), base })
    }

    /// Runs `subject` on `stage`, and returns its trace.
    pub fn trace(&self, subject: Subject, stage: Stage) -> Result<Trace> {
        let job = self.knobs.job(subject)?;
        Ok(job.trace(&self.bench(stage, Some(job))?)?)
    }
}

pub fn ensure_simulable(job: Job) -> Result<()> {
    let name = job.name();
    let simulable = job.needs() == Needs::RuntimeOnly;
    ensure!(simulable, "{name} needs real threads or sockets, which cannot be simulated");
    Ok(())
}
