//! Stage 1: Go 1.0's scheduler. Goroutines (G), threads (M), one queue and one lock.
//!
//! It works, and on one CPU it is fast. With more it has the four faults that Dmitry Vyukov named
//! in 2012, and each has a counter in [`Stats`]:
//!
//! | Fault | Counter |
//! |---|---|
//! | Every start, wake-up and switch takes the one lock | `lock_acquisitions`, `lock_wait_ns` |
//! | A woken goroutine is handed to another thread | `nextg_handoffs` |
//! | Every M keeps a cache, even while it is blocked | `stacks_cached` |
//! | Threads sleep and wake round every blocking call | `thread_sleeps`, `thread_wakeups` |
//!
//! Read `schedule.rs` first. The rules are those of Go 1.0.1's `proc.c`, under its names.
//!
//! ```
//! use stage1_gm_global_lock::{run, spawn};
//!
//! // SAFETY: no goroutine uses thread-bound state across a call that may switch.
//! let answer = unsafe { run(|| spawn(|| 6 * 7).join().unwrap()) };
//! assert_eq!(answer, 42);
//! ```

#![deny(unsafe_code)]

mod global;
mod schedule;
mod slots;

gmp_core::runtime_api!(parts::Stage1);

/// The scheduler itself. Programs do not need it.
pub mod parts {
    pub use crate::schedule::Stage1;
}

/// This crate's source, for traces to show.
#[doc(hidden)]
pub const SOURCES: &[gmp_core::trace::Source] =
    gmp_core::sources!["global.rs", "schedule.rs", "slots.rs"];
