//! The ways in which a runtime ends before its main goroutine does.

use std::any::Any;
use std::io;
use std::path::PathBuf;

/// A fatal error. It displays as Go prints it.
///
/// ```
/// # use stage1_gm_global_lock::{Config, Error, never, run_with};
/// let stuck = || never::<()>().recv();
/// // SAFETY: no goroutine uses thread-bound state across a call that may switch.
/// let ending = unsafe { run_with(Config::default().isolated(true), stuck) };
/// let Err(Error::Deadlock { dump }) = ending else { panic!("it should be stuck") };
/// assert!(dump.contains("goroutine 1 [chan receive (nil chan)]"));
/// ```
#[doc(alias = "fatal", alias = "throw")]
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Every goroutine is waiting, and nothing can wake one.
    #[doc(alias = "checkdead")]
    #[error("fatal error: all goroutines are asleep - deadlock!\n\n{dump}")]
    Deadlock {
        /// Each goroutine, with what it waits for and where it was started.
        dump: String,
    },

    /// A goroutine started with `go` panicked, or the scheduler itself did.
    #[error("panic: {message}\n\n{goroutine}")]
    Panic {
        /// What it panicked with.
        message: String,
        /// Who panicked, as in a dump.
        goroutine: String,
    },

    /// The runtime needed more threads than [`Config::max_threads`](crate::Config::max_threads).
    #[error("runtime: program exceeds {limit}-thread limit\nfatal error: thread exhaustion")]
    ThreadLimit {
        /// The limit in force.
        limit: usize,
    },

    /// The system refused to start a thread.
    #[error(
        "runtime: failed to create new OS thread: {0}; see ulimit -u and ulimit -v\n\
         fatal error: newosproc"
    )]
    NoThread(io::Error),

    /// The system refused to map a stack.
    #[error("runtime: cannot map a goroutine stack: {reason}\nfatal error: out of memory")]
    NoStack {
        /// The system's answer, and the limits to look at.
        reason: String,
    },

    /// The simulation could not go on.
    #[error("fatal error: simulation: {reason}\n\n{dump}")]
    Simulation {
        /// Why not.
        reason: String,
        /// Each goroutine, as it was then.
        dump: String,
    },

    /// The trace could not be saved.
    #[error("fatal error: cannot write the trace to {}: {source}", path.display())]
    Trace {
        /// Where it was to go.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },

    /// A setting is out of range.
    #[error("fatal error: {0}")]
    Config(String),
}

impl Error {
    /// Prints the error to standard error and ends the process with status 2, as Go does.
    pub fn exit(&self) -> ! {
        eprintln!("{}", self.to_string().trim_end());
        std::process::exit(2)
    }

    pub(crate) fn panic(payload: &(dyn Any + Send), goroutine: String) -> Self {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        Self::Panic {
            message: text.unwrap_or("a value that is not a string").to_owned(),
            goroutine,
        }
    }
}
