//! Stage 2: P, the processor, and a run queue for each.
//!
//! A P is the permit to run goroutines, together with the queue and the cache that doing so needs.
//! There are `GOMAXPROCS` of them. An M that holds one starts, wakes and switches goroutines without
//! any lock; an M that blocks hands its P to another, caches and all.
//!
//! What is left: only its owner can take from a P's queue. Work reaches an idle P only by way of
//! the global queue, so up to 257 goroutines can wait on one P while the others sleep.
//!
//! Read `schedule.rs` first, then `p.rs`, `global.rs` and `m.rs`. The rules and names are those of
//! Go 1.26's `proc.go`.
//!
//! ```
//! use stage2_gmp_local_queues::{run, spawn};
//!
//! // SAFETY: no goroutine uses thread-bound state across a call that may switch.
//! let answer = unsafe { run(|| spawn(|| 6 * 7).join().unwrap()) };
//! assert_eq!(answer, 42);
//! ```

#![deny(unsafe_code)]

mod for_later_stages;
mod global;
mod locked_threads;
mod m;
mod p;
mod resize;
mod schedule;

gmp_core::runtime_api!(parts::Stage2);

/// The scheduler itself, and the parts of it that later stages use. Programs do not need them.
pub mod parts {
    pub use crate::global::{Locked, Sched, WithPs};
    pub use crate::m::{Handoff, Local};
    pub use crate::p::{Next, P, PStatus};
    pub use crate::schedule::Stage2;
}

/// This crate's source, for traces to show.
#[doc(hidden)]
pub const SOURCES: &[gmp_core::trace::Source] = gmp_core::sources![
    "for_later_stages.rs",
    "global.rs",
    "locked_threads.rs",
    "m.rs",
    "p.rs",
    "resize.rs",
    "schedule.rs"
];
