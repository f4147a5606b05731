//! The second floor: events, counters and traces. It uses only the machine.
//!
//! Every scheduling decision announces itself with one call to [`emit!`]. That call feeds the
//! counters, and tells the runtime's listener, if it has one, what happened and which line decided
//! it. With no listener anywhere it costs one predictable branch.

mod emit;
mod emitter;
mod event;
mod mutex;
mod reason;
mod simulated;
mod stats;
pub mod trace;

pub use emit::{Entry, emit};
pub(crate) use emit::{Listener, Listening};
pub(crate) use emitter::{Emitter, count};
pub use event::{Actor, Batch, Event, GId, MAX_PROCS, MId, PId, Queue};
pub use mutex::Mutex;
pub use reason::WaitReason;
pub use stats::Stats;
pub(crate) use stats::{Counter, Counters};
