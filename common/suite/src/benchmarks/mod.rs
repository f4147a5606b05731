//! What is measured, and how: the jobs, their timing, and the tables of results.

#[cfg(feature = "harness")]
pub mod harness;
pub(crate) mod measurement;
pub(crate) mod runner;
pub mod scenarios;
pub(crate) mod shape;
pub mod table;
pub mod workloads;
