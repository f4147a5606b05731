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
//!
//! The source has five floors, each of which uses only those below it. From the bottom they are
//! `machine`, `events`, `engine`, `preempt` and `api`.

#![deny(unsafe_code)]

#[doc(hidden)]
pub mod api;
mod engine;
mod events;
#[allow(unsafe_code, reason = "system calls, signals and the spin lock")]
mod machine;
mod preempt;

#[doc(inline)]
pub use api::*;

/// The files of this crate in which events are emitted.
const SOURCES: &[trace::Source] = sources![
    "engine/m/any.rs",
    "engine/m/call.rs",
    "engine/runtime/shared.rs",
    "engine/timers/thread.rs",
];

/// For writing a scheduler.
///
/// Core can create, run, park and wake a goroutine, but has no run queue and decides nothing. A
/// [`Scheduler`](scheduler::Scheduler) supplies the policy, in safe Rust, and
/// [`run_with`](scheduler::run_with) makes a runtime of it.
pub mod scheduler {
    pub use crate::api::run::run_with;
    pub use crate::engine::{
        AfterSyscall, Cache, Ended, G, GSlot, GSlotStealer, Interest, M, MHandle, NewM, PollDesc,
        Registration, Runtime, Scheduler, Sighting, Snapshot, Switch, Timers,
    };
    pub use crate::events::trace::Source;
    pub use crate::events::{Actor, Batch, Entry, Event, GId, MId, PId, Queue, WaitReason, emit};
    pub use crate::machine::{Activity, Mode};
    pub use crate::preempt::{Budget, Patience, Seized};
}

/// Everything that a scheduler needs from the operating system.
///
/// Schedulers reach threads, sleep, the clock, randomness and locks only through this module, so
/// that a simulation can swap the operating system out from under them.
pub mod os {
    pub use crate::api::proc::account;
    pub use crate::events::Mutex;
    pub use crate::machine::{
        MutexGuard, Nanos, Note, SIGNALS_INTERRUPT_CALLS, cpu_count, heavy_fence, light_fence,
        nanotime, random, sleep, wait_readable,
    };
}

/// What [`select!`] expands to.
#[doc(hidden)]
pub mod __select_case {
    pub use crate::api::select::{AnyCase, Case, try_now, wait};
}
