//! One runtime, from its start to its end.

mod deadlock;
mod ending;
mod handle;
mod schedtrace;
mod shared;
mod supervise;
mod template;
mod threads;

pub(crate) use deadlock::prepare_to_find_deadlocks;
pub use handle::{NewM, Runtime};
pub use schedtrace::Snapshot;
pub(crate) use shared::{Home, Shared};
