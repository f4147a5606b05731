//! Everything at once, at random, for as long as one cares to wait.
//!
//! A soak is a series of runtimes, each with the next seed. The seed decides the runtime's settings
//! and load (`mix.rs`), and what its rounds do (`rounds.rs`), but not how the threads interleave.
//!
//! Each runtime has a process of its own, which is watched from outside (`watchdog.rs`). A watchdog
//! on the inside could not report a thread that is suspended for good with the lock of the
//! allocator, or of standard output.

mod activities;
mod crowd;
mod ledger;
mod mix;
mod rounds;
#[cfg(test)]
mod tests;
mod watchdog;

use std::ops::AddAssign;
use std::process::Command;
use std::time::{Duration, Instant};

use gmp_core::Error;
use serde::{Deserialize, Serialize};

use crate::Stage;
use activities::ACTIVITIES;
pub use ledger::Tally;
use mix::Mix;
pub use watchdog::Failure;

/// What to soak, and for how long.
#[derive(Clone, Copy, Debug)]
pub struct Soak {
    /// The scheduler.
    pub stage: Stage,
    /// Whether it can stop a goroutine that never waits. If not, every loop yields.
    pub preemptive: bool,
    /// The usual number of Ps, or `None` to draw one for each runtime. Resizing strays from it.
    pub procs: Option<usize>,
    /// No runtime starts after this long.
    pub duration: Duration,
    /// The seed of the first runtime.
    pub seed: u64,
}

/// What a soak got through.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// How many runtimes ran to their end.
    pub runtimes: u64,
    /// How many rounds ended with their ledger in balance.
    pub rounds: u64,
    /// What became of their values.
    pub values: Tally,
    /// The goroutines that were started.
    pub goroutines: u64,
    /// The most threads that one runtime had.
    pub threads: u64,
    /// The steals that succeeded.
    pub steals: u64,
    /// The turns that the runtime ended.
    pub preemptions: u64,
}

impl Soak {
    /// Runs at least one runtime. `child(seed)` must be a command that calls [`Self::play`] on
    /// this soak with that seed.
    pub fn run(self, child: impl Fn(u64) -> Command) -> Result<Report, Box<Failure>> {
        let (began, mut report) = (Instant::now(), Report::default());
        while report.runtimes == 0 || began.elapsed() < self.duration {
            let seed = self.seed.wrapping_add(report.runtimes);
            report += watchdog::watch(&Mix::draw(&Soak { seed, ..self }), child(seed))?;
        }
        Ok(report)
    }

    /// Runs the first runtime in this process, and reports to the watchdog on standard output.
    pub fn play(self) -> Result<(), Error> {
        rounds::play(self.stage, Mix::draw(&self), ACTIVITIES)
    }
}

impl AddAssign for Report {
    fn add_assign(&mut self, other: Self) {
        self.runtimes += other.runtimes;
        self.rounds += other.rounds;
        self.values += other.values;
        self.goroutines += other.goroutines;
        self.threads = self.threads.max(other.threads);
        self.steals += other.steals;
        self.preemptions += other.preemptions;
    }
}
