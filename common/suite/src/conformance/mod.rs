//! What every stage must do alike, as one suite of tests.
//!
//! A stage runs it from a test with `harness = false`, by calling [`main`] with the [`Group`]s that
//! apply. `cargo test --test conformance -- select::` then runs one file's cases, and `--nocapture`
//! shows what they print.
//!
//! Each file holds one subject: a table, then a plain function for each property. Cases assert
//! order and counts, and of time only that a wait was not too short; whatever must *not* wait is
//! given an hour to wait for, and left to the watchdog.

#[macro_use]
mod case;
mod harness;
mod hogs;
mod kit;

mod abandoned;
mod blocking;
mod channels;
mod condvar;
mod crowds;
mod deadlocks;
mod drops;
mod endings;
mod goroutines;
mod large_values;
#[cfg(target_os = "linux")]
mod limits;
mod many_timers;
mod mutex;
mod once;
mod order;
mod outsiders;
mod overflow;
mod preemption;
mod process;
mod procs;
mod progress;
mod races;
mod rwlock;
mod select;
#[cfg(target_os = "linux")]
mod socket_linux;
mod socket_promises;
mod socket_waits;
mod sockets;
mod stealing;
mod thread_limits;
mod threads;
mod timers;
mod wait_group;

pub use case::Case;
pub use harness::main;
pub use hogs::{await_preemptions, hogs};
pub(crate) use kit::message as panic_message;

/// A set of cases that a scheduler passes as a whole or has no reason to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    /// The meaning of the API, which is the same whatever the scheduler.
    Api,
    /// With one P, goroutines run in Go 1.0's order: first come, first served.
    FifoOrder,
    /// With one P, goroutines run in today's order: `runnext`, the local queue, the global one.
    RunnextOrder,
    /// No goroutine waits while a P sleeps. From stage 3 on.
    Stealing,
    /// A loop cannot keep its P, and being stopped does it no harm. Stage 4.
    Preemption,
}

impl Group {
    /// The group's cases.
    pub fn cases(self) -> impl Iterator<Item = &'static Case> {
        let tables: &[&[Case]] = match self {
            Group::Api => &[
                abandoned::CASES,
                blocking::CASES,
                channels::CASES,
                condvar::CASES,
                deadlocks::CASES,
                drops::CASES,
                endings::CASES,
                goroutines::CASES,
                large_values::CASES,
                #[cfg(target_os = "linux")]
                limits::CASES,
                many_timers::CASES,
                mutex::CASES,
                once::CASES,
                outsiders::CASES,
                overflow::CASES,
                process::CASES,
                procs::CASES,
                progress::CASES,
                races::CASES,
                rwlock::CASES,
                select::CASES,
                #[cfg(target_os = "linux")]
                socket_linux::CASES,
                socket_promises::CASES,
                socket_waits::CASES,
                sockets::CASES,
                threads::CASES,
                timers::CASES,
                wait_group::CASES,
            ],
            Group::FifoOrder => &[order::FIFO],
            Group::RunnextOrder => &[order::RUNNEXT],
            Group::Stealing => &[stealing::CASES],
            Group::Preemption => &[
                crowds::CASES,
                #[cfg(target_os = "linux")]
                crowds::LINUX_CASES,
                preemption::CASES,
                thread_limits::CASES,
                #[cfg(target_os = "linux")]
                thread_limits::LINUX_CASES,
            ],
        };
        tables.iter().copied().flatten()
    }
}
