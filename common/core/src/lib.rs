//! Goroutines, channels, select, `sync`, timers and sockets, for any scheduler.
//!
//! This crate has no run queue and no P, and decides nothing about who runs next. Each stage crate
//! adds that, re-exports the API, and adds `run`. Programs depend on a stage:
//!
//! ```
//! use stage1_gm_global_lock::{chan, go, run};
//!
//! fn program() {
//!     let (tx, rx) = chan(0);
//!     go(move || tx.send("ping").unwrap());
//!     println!("{}", rx.recv().unwrap());
//! }
//!
//! // SAFETY: no goroutine uses thread-bound state across a call that may switch.
//! unsafe { run(program) }
//! ```
//!
//! A call that is marked *may switch* can return on another thread. No other call does.
//!
//! To write a scheduler, see [`scheduler`] and [`os`].

#![deny(unsafe_code)]

mod chan;
mod config;
mod error;
mod event;
#[allow(unsafe_code, reason = "switching stacks, and who may run a goroutine")]
mod g;
mod go;
#[allow(unsafe_code, reason = "an M's state, lent to its goroutine or seized by another thread")]
mod m;
pub mod net;
#[allow(unsafe_code, reason = "the second end frees what the two share")]
mod oneshot;
#[allow(unsafe_code, reason = "system calls, signals and the spin lock")]
pub mod os;
mod preempt;
mod proc;
mod runtime;
pub mod scheduler;
#[allow(unsafe_code, reason = "many locks, held without guards")]
mod select;
#[allow(unsafe_code, reason = "mapped memory")]
mod stack;
mod stats;
pub mod sync;
pub mod time;
pub mod trace;
mod tuning;
#[allow(unsafe_code, reason = "queues that are linked through their waiters' stacks")]
mod wait;

pub use api::*;

/// The files of this crate in which events are emitted.
const SOURCES: &[trace::Source] =
    sources!["m/call.rs", "m/machine.rs", "runtime/shared.rs", "time/thread.rs",];

/// What programs use, and so what every stage re-exports.
#[doc(hidden)]
pub mod api {
    #[doc(inline)]
    pub use crate::{
        chan::{
            IntoIter, Iter, Receiver, SendError, Sender, TryRecvError, TrySendError, chan, never,
        },
        config::{Config, MAX_PROCS},
        error::Error,
        go::{Builder, JoinHandle, go, spawn},
        net,
        proc::{
            OsThreadGuard, blocking, gomaxprocs, gosched, lock_os_thread, num_goroutine,
            set_gomaxprocs, stats, work, yield_now,
        },
        runtime::Outcome,
        select,
        select::Select,
        stack::stack_limit,
        stats::Stats,
        sync, time, trace,
        tuning::Tuning,
    };
}

/// What [`select!`] expands to.
#[doc(hidden)]
pub mod __select_case {
    pub use crate::select::{AnyCase, Case, try_now, wait};
}
