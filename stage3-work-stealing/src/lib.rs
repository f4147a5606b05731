//! Stage 3: work stealing. A P with nothing to do takes half of another's queue.
//!
//! Somebody has to look, so an M that runs out of work *spins*: it searches the other Ps before it
//! sleeps. And somebody has to be awake, so whoever makes work wakes a spinner if there is none.
//! No goroutine then waits while a P sleeps.
//!
//! What is left: a goroutine that never yields keeps its P, every blocking call costs a hand-off,
//! and every goroutine that waits for a socket holds a thread.
//!
//! Read `schedule.rs` beside stage 2's, then `steal.rs` and `spinning.rs`.
//!
//! ```
//! use stage3_work_stealing::{run, spawn};
//!
//! // SAFETY: no goroutine uses thread-bound state across a call that may switch.
//! let answer = unsafe { run(|| spawn(|| 6 * 7).join().unwrap()) };
//! assert_eq!(answer, 42);
//! ```

#![deny(unsafe_code)]

mod resize;
mod schedule;
mod spinning;
mod steal;

gmp_core::runtime_api!(parts::Stage3);

/// The scheduler itself, and the parts of it that stage 4 uses. Programs do not need them.
pub mod parts {
    pub use crate::schedule::Stage3;
    pub use crate::spinning::Spinners;
    pub use crate::steal::{Victim, victims};
}

/// This crate's source, for traces to show.
#[doc(hidden)]
pub const SOURCES: &[gmp_core::trace::Source] =
    gmp_core::sources!["resize.rs", "schedule.rs", "spinning.rs", "steal.rs"];
