//! The program that `gmp check` builds round a learner's scheduler, and runs once for each step.

use std::fs::{self, File};
use std::path::Path;
use std::sync::OnceLock;
use std::{env, io};

use gmp_core::scheduler::Scheduler;
use gmp_core::trace::{Recorder, Trace};
use gmp_core::{Config, Error, Stats};
use gmp_suite::replay::{self, Promises};

use crate::check::{Check, Mismatch, Verdict};
use crate::run::Run;
use crate::watchdog::{Ending, Watchdog};
use crate::{STAGES, report};

/// What [`judge`] calls its account of a failure.
pub const REPORT_FILE: &str = "failure.txt";
/// And the trace of the run that failed.
pub const TRACE_FILE: &str = "failure.trace";

/// Small enough that endless recursion overflows it, and is reported as that, before the watchdog
/// has counted too many events.
const STACK_SIZE: usize = 256 << 10;

static AHEAD: OnceLock<Vec<String>> = OnceLock::new();

/// Whether `step` comes after the one that is being judged. Its functions then run the reference,
/// so that a step can pass before the later ones are written, and never fails for their faults.
pub fn is_ahead(step: &str) -> bool {
    AHEAD.get().is_some_and(|ahead| ahead.iter().any(|name| name == step))
}

/// Tries one step of `stage` on `S`. The arguments of the process are a directory for the account
/// of a failure, the step's name, and the names of the steps that are ahead of it. If the step
/// fails, the process exits with 1.
///
/// # Panics
///
/// If the arguments are not those.
pub fn judge<S: Scheduler>(stage: usize) -> io::Result<()> {
    let args = Vec::from_iter(env::args().skip(1));
    let [directory, name, ahead @ ..] = &args[..] else { panic!("run `cargo gmp check` instead") };
    let step = STAGES[stage - 1].iter().find(|step| step.name == name).expect("a step's name");
    AHEAD.get_or_init(|| ahead.to_vec());

    let (watchdog, directory) = (Watchdog::install::<S>(), Path::new(directory));
    let promises = Promises { work_conserving: stage >= 3 };
    for check in step.checks {
        for seed in check.seeds.map_or(vec![None], |seeds| (0..seeds).map(Some).collect()) {
            let (ending, trace) = attempt(&watchdog, check, seed);
            let report = if let Some(report) = report::unwritten(&ending) {
                report
            } else if let Err(mismatch) = verdict(check, &ending, &trace, promises) {
                trace.write(File::create(directory.join(TRACE_FILE))?)?;
                report::describe(check, &mismatch, &ending, &trace)
            } else {
                continue;
            };
            fs::write(directory.join(REPORT_FILE), report)?;
            watchdog.give_up();
        }
    }
    Ok(())
}

fn attempt(watchdog: &Watchdog, check: &Check, seed: Option<u64>) -> (Ending, Trace) {
    let recorder = Recorder::default();
    let config = Config::default().procs(check.procs).tuning(check.tuning()).stack_size(STACK_SIZE);
    let config = seed.into_iter().fold(config.isolated(true), Config::simulate);
    let ending = watchdog.run(config.record(&recorder), check.program);
    (ending, recorder.so_far().expect("the runtime has started"))
}

/// Of two faults the earlier is reported, since it is likely to be the cause of the other.
fn verdict(check: &Check, ending: &Ending, trace: &Trace, promises: Promises) -> Verdict {
    let expectation = |stats| (check.expectation)(&Run { trace, stats, tuning: check.tuning() });
    let bad_ending = || report::bad_ending(check, ending);
    let own = match ending {
        Ending::Fatal(Error::Deadlock { .. }) if check.deadlocks => Ok(()),
        &Ending::Returned(stats) if !check.deadlocks => expectation(stats),
        Ending::Panicked { .. } => return Err(bad_ending()),
        // A wrong step says more than the hang that it led to. What is merely missing does not.
        _ => {
            let wrong_step = expectation(Stats::default()).err().filter(|fault| fault.at.is_some());
            Err(wrong_step.unwrap_or_else(bad_ending))
        }
    };
    let faults = [own, invariants(trace, promises)].into_iter().filter_map(Result::err);
    faults.min_by_key(|fault| fault.at.unwrap_or(usize::MAX)).map_or(Ok(()), Err)
}

/// A real run's events may be recorded out of order, so only a simulated one is held to them.
fn invariants(trace: &Trace, promises: Promises) -> Verdict {
    if trace.header.seed.is_none() {
        return Ok(());
    }
    let keeps = |promises, expected: &str| {
        replay::check(trace, promises).map_err(|violation| Mismatch {
            at: Some(violation.step),
            ..Mismatch::new(expected, violation.problem)
        })
    };
    let in_order = "each goroutine is where its last event left it, and runs only when entitled to. \
                    Every move needs its `emit!`";
    keeps(Promises::default(), in_order)?;
    keeps(promises, "no goroutine waits while a P sleeps")
}
