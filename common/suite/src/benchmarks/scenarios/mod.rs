//! The scenarios: what a scheduler does to latency, threads, memory and idle CPU.
//!
//! Each is a plain function that takes its size, checks its own result, ends by itself on every
//! stage and returns its figures.

mod crowd;
pub(crate) mod latency;
mod limits;
pub(crate) mod resources;
pub mod trials;

use std::time::Duration;

use gmp_core::{Config, Error, gomaxprocs};
use serde::{Deserialize, Serialize};

use crate::Stage;
use crate::workloads::compute::skewed;
pub use crowd::CROWD;
use limits::Needs;

/// A situation that is judged by something other than throughput.
#[derive(Debug)]
pub struct Scenario {
    /// What it is called on the command line and in tables.
    pub name: &'static str,
    /// What happens at the usual size.
    pub about: &'static str,
    /// The usual size.
    pub size: u64,
    /// A size at which it is soon over, even in a debug build.
    pub small_size: u64,
    needs: Needs,
    run: fn(u64) -> Vec<Figure>,
}

/// The scenarios that are compared by default, in the order of the tables.
pub static ALL: &[Scenario] = &[
    Scenario {
        name: "hogs",
        about: "A 300 ms CPU loop for each P, while a goroutine sleeps 1 ms at a time",
        size: 300,
        small_size: 30,
        needs: Needs::Nothing,
        run: latency::hogs,
    },
    Scenario {
        name: "blocked_threads",
        about: "200 goroutines sit in 50 ms blocking calls beside the jobs of `skewed`",
        size: 200,
        small_size: 20,
        needs: Needs::Thread { descriptors: 0 },
        run: latency::blocked_threads,
    },
    Scenario {
        name: "idle_connections",
        about: "400 open, silent connections beside 4 busy ones",
        size: 400,
        small_size: 40,
        needs: Needs::Thread { descriptors: 2 },
        run: latency::idle_connections,
    },
    Scenario {
        name: "parked",
        about: "1,000,000 goroutines wait on one channel",
        size: 1_000_000,
        small_size: 2_000,
        needs: Needs::Stack,
        run: resources::parked,
    },
    Scenario {
        name: "trickle",
        about: "One tiny goroutine a millisecond for half a second, then nothing",
        size: 500,
        small_size: 20,
        needs: Needs::Nothing,
        run: resources::trickle,
    },
];

/// Preemption under load. It takes half a minute of CPU time, so it runs only when it is named.
pub static MANY_HOGS: Scenario = Scenario {
    name: "many_hogs",
    about: "1,000 goroutines compute for about 30 ms each, while another sleeps 1 ms at a time",
    size: 1_000,
    small_size: 6,
    needs: Needs::Thread { descriptors: 0 },
    run: latency::many_hogs,
};

impl Scenario {
    /// Whether it is one of the [`trials`], which alone can be simulated and traced.
    pub fn is_trial(&self) -> bool {
        trials::ALL.iter().any(|trial| trial.name == self.name)
    }

    /// Touches as much memory as a run at `size` may need, and frees it. Call it before each run.
    ///
    /// A virtual machine's host supplies a page on first use, and soon takes a free one back.
    /// Otherwise one contender would wait for that, and the next would get its pages for nothing.
    pub fn warm_memory(&self, size: u64) -> std::io::Result<()> {
        let bytes = self.needs.fit(size).0 * self.needs.bytes();
        memmap2::MmapOptions::new().len(bytes as usize).populate().map_anon().map(drop)
    }

    /// Runs the scenario in a new runtime, at `size` or as near to it as the machine allows.
    ///
    /// Memory and CPU time are the whole process's, and an allocator keeps what earlier runs have
    /// freed. For true figures, give each call a process of its own, as the `gmp` command does.
    ///
    /// # Errors
    /// Whatever ended the runtime, such as the panic of a scenario that found its result wrong.
    pub fn run(&self, stage: Stage, config: Config, size: u64) -> Result<Findings, Error> {
        let (size, shrunk) = self.needs.fit(size);
        let run = self.run;
        let outcome = stage.run(config, move || {
            // A few jobs for each P start the threads, which is no part of any scenario.
            skewed(4 * gomaxprocs() as u64);
            (gomaxprocs(), run(size))
        })?;
        let (procs, figures) = outcome.value;
        Ok(Findings {
            scenario: self.name.to_owned(),
            stage: stage.name().to_owned(),
            procs,
            simulated: false,
            size,
            shrunk,
            figures,
        })
    }
}

/// What one run of a scenario found.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Findings {
    /// The scenario's name.
    pub scenario: String,
    /// The stage's name.
    pub stage: String,
    /// The number of Ps.
    pub procs: usize,
    /// Whether the figures are those of a simulated machine.
    #[serde(default)]
    pub simulated: bool,
    /// The size at which it ran.
    pub size: u64,
    /// Why that is less than was asked for, if it is.
    pub shrunk: Option<String>,
    /// The same figures, in the same order, on every stage.
    pub figures: Vec<Figure>,
}

/// One thing that a scenario measures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Figure {
    /// What was measured.
    pub name: String,
    /// How much, in `unit`s.
    pub value: f64,
    /// What `value` counts.
    pub unit: Unit,
}

/// The unit of a [`Figure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// A time.
    Nanoseconds,
    /// An amount of memory.
    Bytes,
    /// CPU use, where 1 is one core kept busy.
    Cores,
    /// A number of things.
    Count,
    /// A number of things for each of some other.
    Ratio,
}

impl Figure {
    fn new(name: &str, value: f64, unit: Unit) -> Figure {
        let name = name.to_owned();
        Figure { name, value, unit }
    }

    fn time(name: &str, time: Duration) -> Figure {
        Figure::new(name, time.as_nanos() as f64, Unit::Nanoseconds)
    }

    fn bytes(name: &str, bytes: u64) -> Figure {
        Figure::new(name, bytes as f64, Unit::Bytes)
    }

    fn count(name: &str, count: u64) -> Figure {
        Figure::new(name, count as f64, Unit::Count)
    }
}
