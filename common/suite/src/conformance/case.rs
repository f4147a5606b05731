//! One row of the table: a function, and the runtimes in which it is tried.

use std::thread::available_parallelism;
use std::time::Duration;

use gmp_core::{Config, Error, Outcome, Tuning};

use super::harness::Launcher;
use crate::{Bench, Needs, Stage};

/// Builds a table from blocks of functions that share a [`Body`], a [`Procs`] and a [`Needs`].
macro_rules! cases {
    ($($body:ident, $procs:ident, $needs:ident { $($function:ident,)+ })+) => {
        &[$($($crate::conformance::Case {
            path: concat!(module_path!(), "::", stringify!($function)),
            body: $crate::conformance::case::Body::$body($function),
            procs: $crate::conformance::case::Procs::$procs,
            needs: $crate::Needs::$needs,
        },)+)+]
    };
}

/// One property that a scheduler must have.
#[derive(Debug)]
pub struct Case {
    pub(super) path: &'static str,
    pub(super) body: Body,
    pub(super) procs: Procs,
    pub(super) needs: Needs,
}

/// Where a case's function runs.
#[derive(Clone, Copy, Debug)]
pub(super) enum Body {
    /// As goroutine 1.
    Main(fn()),
    /// Outside, where it starts runtimes and sees how they end.
    Host(fn(&Rig)),
    /// Further outside still, where it starts processes and sees how they end.
    Parent(fn(Launcher)),
}

/// The numbers of Ps with which a case is tried.
#[derive(Clone, Copy, Debug)]
pub(super) enum Procs {
    /// One, with no time slice: a goroutine runs until it waits or yields, so order is certain.
    OneP,
    /// One, two, and more than there are cores, where the kernel cuts in at any instruction.
    AnyPs,
}

impl Case {
    /// The case's file and function, as in `select::a_nil_case_is_never_ready`.
    pub fn name(&self) -> &'static str {
        let (_, name) = self.path.split_once("::conformance::").expect("a path");
        name
    }

    /// Whether a simulation can run the case.
    pub fn needs(&self) -> Needs {
        self.needs
    }

    /// The numbers of Ps with which the case is meant to be run.
    pub fn procs(&self) -> Vec<usize> {
        match self.procs {
            Procs::OneP => vec![1],
            Procs::AnyPs => vec![1, 2, available_parallelism().map_or(1, usize::from) + 3],
        }
    }

    /// Runs the case once, in this process and with no watchdog, on `bench`.
    ///
    /// # Panics
    ///
    /// If the case fails, or is about whole processes, which only [`main`](super::main) can start.
    pub fn run(&self, bench: &Bench) {
        let mut rig = Rig::on(bench);
        if let Procs::OneP = self.procs {
            rig = rig.without_time_slice();
        }
        match self.body {
            Body::Main(main) => rig.value_of(main),
            Body::Host(host) => host(&rig),
            Body::Parent(_) => panic!("{} needs a process of its own", self.name()),
        }
    }
}

/// A stage and a configuration, from which a case starts its runtimes.
#[derive(Clone)]
pub(super) struct Rig {
    stage: Stage,
    config: Config,
    tuning: Tuning,
    pub procs: usize,
}

impl Rig {
    pub fn on(bench: &Bench) -> Rig {
        let config = bench.config().isolated(true);
        Rig { stage: bench.stage, config, tuning: bench.tuning.clone(), procs: bench.procs }
    }

    pub fn with(&self, change: impl FnOnce(Config) -> Config) -> Rig {
        Rig { config: change(self.config.clone()), ..self.clone() }
    }

    pub fn tuned(&self, change: impl FnOnce(&mut Tuning)) -> Rig {
        let mut tuning = self.tuning.clone();
        change(&mut tuning);
        Rig { tuning: tuning.clone(), ..self.with(|config| config.tuning(tuning)) }
    }

    pub fn with_time_slice(&self, time_slice: impl Into<Option<Duration>>) -> Rig {
        self.tuned(|tuning| tuning.time_slice = time_slice.into())
    }

    pub fn without_time_slice(&self) -> Rig {
        self.with_time_slice(None)
    }

    /// For runtimes whose goroutines may be woken from outside.
    pub fn with_outsiders(&self) -> Rig {
        self.with(|config| config.isolated(false))
    }

    pub fn run<T: Send + 'static>(
        &self,
        main: impl FnOnce() -> T + Send + 'static,
    ) -> Result<Outcome<T>, Error> {
        self.stage.run(self.config.clone(), main)
    }

    /// Runs a `main` that must return.
    #[track_caller]
    pub fn value_of<T: Send + 'static>(&self, main: impl FnOnce() -> T + Send + 'static) -> T {
        match self.run(main) {
            Ok(outcome) => outcome.value,
            Err(error) => panic!("the runtime ended with an error:\n{error}"),
        }
    }

    /// Runs a `main` that must end in an error.
    #[track_caller]
    pub fn error_of(&self, main: impl FnOnce() + Send + 'static) -> Error {
        self.run(main).expect_err("main should not have returned")
    }

    /// Runs a `main` that must deadlock, and returns the goroutine dump.
    #[track_caller]
    pub fn dump_of(&self, main: impl FnOnce() + Send + 'static) -> String {
        match self.error_of(main) {
            Error::Deadlock { dump } => dump,
            other => panic!("expected a deadlock, not:\n{other}"),
        }
    }

    /// Runs a `main` in which some goroutine must panic, and returns the message.
    #[track_caller]
    pub fn panic_of(&self, main: impl FnOnce() + Send + 'static) -> String {
        match self.error_of(main) {
            Error::Panic { message, .. } => message,
            other => panic!("expected a panic, not:\n{other}"),
        }
    }
}
