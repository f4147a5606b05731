//! Stage 4: Go's scheduler as it is today, with preemption and the netpoller.
//!
//! Stage 3 trusted goroutines to give their Ps back, and gave every wait outside the runtime a
//! thread. This stage adds:
//!
//! | Part | What it does |
//! |---|---|
//! | `sysmon.rs` | A thread with no P, which watches those that have one |
//! | `retake.rs` | Takes the P from a goroutine that has run for 10 ms, or is blocked |
//! | `preempt.rs` | Stops a goroutine that will not yield, with a signal, and lets it go on later |
//! | `shortage.rs` | Holds goroutines back while those that were stopped have used the threads up |
//! | `netpoll.rs` | One epoll instance, in which one M waits on behalf of all sockets |
//! | `timers.rs` | A queue of timers for each P, which the scheduling loop runs |
//!
//! Read `schedule.rs` beside stage 3's.
//!
//! ```
//! use stage4_preemption_netpoll::{Config, go, run_with, time};
//!
//! fn program() {
//!     go(|| loop {});
//!     time::sleep(std::time::Duration::from_millis(1));
//!     println!("the loop was preempted");
//! }
//!
//! // SAFETY: no goroutine uses thread-bound state across a call that may switch.
//! let outcome = unsafe { run_with(Config::default().procs(1), program) }.unwrap();
//! assert!(outcome.stats.preemptions > 0);
//! ```

#![deny(unsafe_code)]

mod netpoll;
mod preempt;
mod retake;
mod schedule;
mod shortage;
mod sysmon;
mod timers;
mod wait;

gmp_core::runtime_api!(parts::Stage4);

/// The scheduler itself. Programs do not need it.
pub mod parts {
    pub use crate::schedule::Stage4;
}

/// This crate's source, for traces to show.
#[doc(hidden)]
pub const SOURCES: &[gmp_core::trace::Source] = gmp_core::sources![
    "netpoll.rs",
    "preempt.rs",
    "retake.rs",
    "schedule.rs",
    "shortage.rs",
    "sysmon.rs",
    "timers.rs",
    "wait.rs"
];
