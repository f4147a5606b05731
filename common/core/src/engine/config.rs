//! How a runtime is set up.

use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crate::engine::{Error, Tuning};
use crate::events::trace::Recorder;
use crate::events::{Entry, Listener, MAX_PROCS};
use crate::machine::{self, godebug, in_range, positive};

/// Printing a panic's backtrace takes about 23 KiB; 1 GiB is also about Go's limit.
pub(crate) const STACK_SIZES: RangeInclusive<usize> = 32 << 10..=1 << 30;

/// Unoptimised code gives every temporary a place of its own, so its frames are many times larger.
/// Optimised code gets less, because a wider spacing of stacks takes more page tables.
pub(crate) const DEFAULT_STACK_SIZE: usize =
    if cfg!(any(debug_assertions, unoptimised)) { 4 << 20 } else { 256 << 10 };

/// The settings of one runtime, for `run_with`. A value out of range makes that call fail with
/// [`Error::Config`].
///
/// ```
/// # use stage1_gm_global_lock::{Config, gomaxprocs, run_with};
/// let config = Config::default().procs(2).stack_size(1 << 20);
/// // SAFETY: no goroutine uses thread-bound state across a call that may switch.
/// let outcome = unsafe { run_with(config, gomaxprocs) }.unwrap();
/// assert_eq!(outcome.value, 2);
/// ```
#[derive(Clone, Debug)]
pub struct Config {
    pub(crate) procs: usize,
    pub(crate) max_threads: usize,
    pub(crate) stack_size: usize,
    pub(crate) isolated: bool,
    pub(crate) schedtrace: Option<Duration>,
    pub(crate) tuning: Tuning,
    pub(crate) listener: Option<Listener>,
    pub(crate) recorder: Option<Recorder>,
    pub(crate) trace_file: Option<PathBuf>,
    pub(crate) seed: Option<u64>,
}

impl Default for Config {
    /// One P for each usable CPU, and Go's policy. It does not read the environment.
    fn default() -> Self {
        Self {
            procs: machine::cpu_count().min(MAX_PROCS),
            max_threads: 10_000,
            stack_size: DEFAULT_STACK_SIZE,
            isolated: false,
            schedtrace: None,
            tuning: Tuning::default(),
            listener: None,
            recorder: None,
            trace_file: None,
            seed: None,
        }
    }
}

impl Config {
    /// The defaults, changed by `GOMAXPROCS` and by `schedtrace=MS` and `asyncpreemptoff=1` in
    /// `GODEBUG`. As in Go, a value that is not a positive number is ignored.
    #[doc(alias = "GODEBUG")]
    pub fn from_env() -> Self {
        Self::default().with_env()
    }

    /// These settings, changed by the environment as in [`Self::from_env`].
    pub fn with_env(self) -> Self {
        let procs = std::env::var("GOMAXPROCS").ok().as_deref().and_then(positive);
        Self {
            procs: procs.map_or(self.procs, |procs| procs as usize),
            schedtrace: godebug("schedtrace").map(Duration::from_millis),
            tuning: self.tuning.with_godebug(),
            ..self
        }
    }

    /// The number of Ps that a runtime would start with.
    pub fn gomaxprocs(&self) -> usize {
        self.procs
    }

    /// How many goroutines may run at once, up to [`MAX_PROCS`].
    #[doc(alias = "GOMAXPROCS")]
    pub fn procs(self, procs: usize) -> Self {
        Self { procs, ..self }
    }

    /// How many threads the runtime may start before it fails with [`Error::ThreadLimit`]: 10,000
    /// by default.
    #[doc(alias = "SetMaxThreads")]
    pub fn max_threads(self, max_threads: usize) -> Self {
        Self { max_threads, ..self }
    }

    /// The address space reserved for each goroutine's stack, from 32 KiB to 1 GiB: 256 KiB by
    /// default, or 4 MiB in a debug build. Only the part that is touched takes memory.
    #[doc(alias = "SetMaxStack")]
    pub fn stack_size(self, stack_size: usize) -> Self {
        Self { stack_size, ..self }
    }

    /// Promises that no thread outside the runtime will wake a goroutine. Without the promise, a
    /// deadlock is reported only while the process has no such thread.
    pub fn isolated(self, isolated: bool) -> Self {
        Self { isolated, ..self }
    }

    /// Changes the scheduling policy's constants.
    pub fn tuning(self, tuning: Tuning) -> Self {
        Self { tuning, ..self }
    }

    /// Calls `listener` with every scheduling decision. It runs inside the scheduler, on many
    /// threads and often under the global lock, so it must be quick and must not call the runtime.
    pub fn listener(self, listener: impl Fn(Entry) + Send + Sync + 'static) -> Self {
        let listener = Some(Listener(Arc::new(listener)));
        Self { listener, ..self }
    }

    /// Saves a [trace](crate::trace) of the run to `path` when it ends, however it ends. It holds
    /// what fits in [`Recorder::DEFAULT_LIMIT`], unless [`Self::record`] gives it another recorder.
    #[doc(alias = "trace.Start")]
    pub fn trace(self, path: impl Into<PathBuf>) -> Self {
        Self { trace_file: Some(path.into()), ..self }
    }

    /// Keeps a [trace](crate::trace) of the run in `recorder`.
    #[doc(alias = "FlightRecorder")]
    pub fn record(self, recorder: &Recorder) -> Self {
        Self { recorder: Some(recorder.clone()), ..self }
    }

    /// Runs the scheduler on a simulated machine, with a core for every thread and a virtual clock.
    /// The same seed gives the same run. Seed 0 is a perfectly steady machine; on any other, every
    /// step takes a varying time.
    ///
    /// The program must wait, compute and tell the time only through the runtime: `time`, `work`,
    /// and [`os::sleep`](crate::os::sleep) inside `blocking`. Sockets and other threads are refused.
    ///
    /// ```
    /// # use stage1_gm_global_lock::{Config, run_with, time};
    /// # use std::time::Duration;
    /// let a_day = Duration::from_secs(24 * 3600);
    /// let nap = move || {
    ///     let start = time::now();
    ///     time::sleep(a_day);
    ///     time::now() - start
    /// };
    /// // SAFETY: no goroutine uses thread-bound state across a call that may switch.
    /// let outcome = unsafe { run_with(Config::default().simulate(0), nap) }.unwrap();
    /// assert!(outcome.value >= a_day);
    /// ```
    #[doc(alias = "synctest")]
    pub fn simulate(self, seed: u64) -> Self {
        Self { seed: Some(seed), ..self }
    }

    pub(crate) fn needs_events(&self) -> bool {
        self.listener.is_some() || self.recorder.is_some() || self.seed.is_some()
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let tuning = &self.tuning;
        let interval = tuning.global_queue_interval.unwrap_or(1);
        let period = tuning.scavenge_period.as_millis();
        in_range("GOMAXPROCS", self.procs, 1..=MAX_PROCS)
            .and(in_range("max_threads", self.max_threads, 1..=1 << 22))
            .and(in_range("stack_size", self.stack_size, STACK_SIZES))
            .and(in_range("local_queue_size", tuning.local_queue_size, 2..=1 << 20))
            .and(in_range("global_queue_interval", interval, 1..=u32::MAX))
            .and(in_range("steal_limit", tuning.steal_limit, 1..=usize::MAX))
            .and(in_range("steal_passes", tuning.steal_passes, 1..=1000))
            .and(in_range("scavenge_period in ms", period, 1..=86_400_000))
            .map_err(Error::Config)
    }
}
