//! Everything that is written once and run on every scheduler.
//!
//! A [`Stage`] is a scheduler as a value. Given one, the suite can run
//!
//! - [`programs`]: first lessons, to read and to watch;
//! - [`conformance`]: what every scheduler must do alike;
//! - [`workloads`]: throughput, timed by a [`Runner`] and summed up in a [`Measurement`];
//! - [`scenarios`]: latency, threads, memory and idle CPU, and trials of single mechanisms;
//! - [`soak`]: all of the API at once, at random.
//!
//! A [`Job`] can be traced and simulated. [`replay`] checks its trace, [`explore`] does so under
//! many seeds, and [`snapshots`](mod@snapshots) cuts it down for review.
//!
//! [`table`] lays the results out. The `harness` feature adds the module of that name, which puts
//! the workloads under criterion. [`guest`] serves the `gmp` command from a crate of your own.

mod benchmarks;
pub mod conformance;
pub mod explore;
pub mod guest;
mod job;
pub mod machine;
mod needs;
pub mod programs;
pub mod replay;
pub mod snapshots;
pub mod soak;
mod stage;
pub mod testing;

#[cfg(feature = "harness")]
pub use benchmarks::harness;
pub use benchmarks::measurement::Measurement;
pub use benchmarks::runner::{Runner, Sample, warmed};
pub use benchmarks::shape::shape;
pub use benchmarks::{scenarios, table, workloads};
pub use job::{Bench, Failure, Job};
pub use needs::Needs;
pub use stage::Stage;
