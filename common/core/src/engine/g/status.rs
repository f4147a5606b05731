//! What a goroutine is doing.

use std::fmt;

use crate::events::WaitReason;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    /// The record is free for reuse.
    Dead,
    Runnable,
    /// Runnable, because a timer or the poller has woken it.
    Due,
    Running,
    Syscall,
    Waiting(WaitReason),
    /// Not a goroutine, but the place in a run queue of one that is suspended on its thread.
    StandIn,
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dead => "dead",
            Self::Runnable | Self::Due => "runnable",
            Self::Running => "running",
            Self::Syscall => "syscall",
            Self::Waiting(reason) => reason.as_str(),
            Self::StandIn => "preempted",
        })
    }
}
