//! Works out, from events alone, where every goroutine is and what every M and P is doing.
//!
//! The player draws this state, the Perfetto export turns its changes into spans, and the schedule
//! search checks its [invariants](check).

mod apply;
mod invariants;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, VecDeque};
use std::fmt;

use gmp_core::trace::{Actor, GId, MId, PId, Queue, WaitReason};
use serde::Serialize;

pub use invariants::{Promises, Violation, check};

/// Where a goroutine is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Place {
    /// In a thread's hands, on its way from one place to the next.
    Held(Actor),
    /// Runnable, in a queue.
    Queued(Queue),
    /// Running on an M.
    Running(MId),
    /// In a blocking call on an M.
    Syscall(MId),
    /// Waiting.
    Parked(WaitReason),
    /// The goroutine has returned.
    Ended,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Held(actor) => write!(f, "in the hands of {actor}"),
            Self::Queued(queue) => write!(f, "in {queue}"),
            Self::Running(m) => write!(f, "running on {m}"),
            Self::Syscall(m) => write!(f, "in a blocking call on {m}"),
            Self::Parked(reason) => write!(f, "parked ({})", reason.as_str()),
            Self::Ended => f.write_str("ended"),
        }
    }
}

/// What an M is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Doing {
    /// The M has been started or woken, and has done nothing yet.
    Waking,
    /// The M is in the scheduler.
    Scheduling,
    /// The M is running this goroutine.
    Running(GId),
    /// The M is blocked in this goroutine's call.
    Syscall(GId),
    /// The M sleeps in the middle of this goroutine, which was preempted.
    Suspended(GId),
    /// The M is blocked in the poller.
    Polling,
    /// The M has nothing to do.
    Asleep,
}

/// One M.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct MState {
    /// What it is doing.
    pub doing: Doing,
    /// The P that it holds.
    pub p: Option<PId>,
    /// Whether it counts as looking for work.
    pub spinning: bool,
}

/// Who has a P.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum PState {
    /// The idle list.
    Idle,
    /// An M.
    Held(MId),
    /// A thread that is finding it another.
    Loose,
    /// Nobody: a resize has removed it.
    Removed,
}

/// One difference that a step made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Change {
    /// A goroutine has left wherever it was for a new place; in a queue, for the tail.
    G(GId, Place),
    /// A goroutine has left wherever it was for the head of the global queue.
    GToFront(GId),
    /// An M is new, or in a new state.
    M(MId, MState),
    /// A P is new, or in a new state.
    P(PId, PState),
}

/// The state of a scheduler between two steps. One that has no Ps never has any here.
#[derive(Clone, Debug, Default)]
pub struct World {
    /// Every goroutine that has not returned.
    pub gs: BTreeMap<GId, Place>,
    /// The queues that are not empty.
    pub queues: BTreeMap<Queue, VecDeque<GId>>,
    /// Every M.
    pub ms: BTreeMap<MId, MState>,
    /// Every P.
    pub ps: BTreeMap<PId, PState>,
    /// `GOMAXPROCS`.
    pub procs: usize,
    /// Whether the world is stopping.
    pub stopping: bool,
    /// Ms that were woken before they had gone to sleep.
    woken_early: Vec<MId>,
    changes: Vec<Change>,
    surprise: Option<String>,
}

/// What a step did.
#[derive(Clone, Debug)]
pub struct Effect {
    /// Its changes, in order.
    pub changes: Vec<Change>,
    /// How it contradicted the state, if it did. It takes effect all the same.
    ///
    /// In a simulated trace that is a bug. In a real one, two threads' events may have been recorded
    /// in the other order.
    pub surprise: Option<String>,
}
