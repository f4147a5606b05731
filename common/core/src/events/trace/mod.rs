//! Traces: the record of every decision that a runtime made.
//!
//! [`Config::trace`](crate::Config::trace) saves one to a file, and a [`Recorder`] keeps one in
//! memory. With [`Config::simulate`](crate::Config::simulate), one seed always gives one trace.
//!
//! ```
//! use stage1_gm_global_lock::trace::Recorder;
//! use stage1_gm_global_lock::{Config, run_with, spawn};
//!
//! let recorder = Recorder::default();
//! let config = Config::default().procs(2).simulate(0).record(&recorder);
//! // SAFETY: no goroutine uses thread-bound state across a call that may switch.
//! unsafe { run_with(config, || spawn(|| ()).join().unwrap()) }.unwrap();
//! assert!(recorder.take().unwrap().to_string().contains("G2 is handed to M1"));
//! ```

mod file;
mod recorder;
mod source;
mod text;

use serde::{Deserialize, Serialize};

pub use file::{FORMAT_VERSION, TraceError};
pub use recorder::Recorder;
pub use source::Source;

pub use super::{Actor, Batch, Event, GId, MId, PId, Queue, WaitReason};

/// One run. It displays as text, one decision a line.
#[derive(Clone, Debug, PartialEq)]
pub struct Trace {
    /// What ran.
    pub header: Header,
    /// What happened, in order.
    pub steps: Vec<Step>,
    /// How it ended.
    pub footer: Footer,
}

/// The circumstances of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// The scheduler's name.
    pub scheduler: String,
    /// `GOMAXPROCS` at the start.
    pub procs: usize,
    /// The slots in a local queue, for schedulers that have any.
    pub local_queue_size: usize,
    /// The seed, if the run was simulated. Its times are then virtual.
    pub seed: Option<u64>,
    /// The files in which the decisions were made, as they were at the time.
    pub files: Vec<File>,
}

/// A source file of the scheduler.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct File {
    /// Its crate and its place there, such as `stage3-work-stealing/src/steal.rs`.
    pub path: String,
    /// Its contents. Empty if the scheduler does not offer them.
    pub text: String,
}

/// One event, with its circumstances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// Nanoseconds since the runtime began. It never goes down from one step to the next.
    pub time: u64,
    /// On which thread.
    pub actor: Actor,
    /// What happened.
    pub event: Event,
    /// Which of [`Header::files`] decided it.
    pub file: u16,
    /// On which line, from 1.
    pub line: u32,
}

/// The end of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Footer {
    /// Nanoseconds from the runtime's beginning to its end.
    pub time: u64,
    /// Events that came after the recorder was full, and are missing.
    pub dropped: u64,
    /// The fatal error, unless main returned.
    pub error: Option<String>,
}
