//! What a goroutine is doing.

use std::fmt;

use serde::{Deserialize, Serialize};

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

/// Why a goroutine is parked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum WaitReason {
    /// In `recv`.
    ChanReceive,
    /// In `recv`, on [`never`](crate::never).
    ChanReceiveNil,
    /// In `send`.
    ChanSend,
    /// In a select.
    Select,
    /// In a select that has no cases.
    SelectNoCases,
    /// In `sleep`.
    Sleep,
    /// On a socket.
    Io,
    /// For a `Mutex`, or for another goroutine's `Once::call_once`.
    MutexLock,
    /// For an `RwLock`, to read.
    RwLockRead,
    /// For an `RwLock`, to write.
    RwLockWrite,
    /// In `WaitGroup::wait`.
    WaitGroupWait,
    /// In `Condvar::wait`.
    CondWait,
    /// In `JoinHandle::join`, which Go does not have.
    Join,
    /// Held back because threads are short, which Go never does.
    Thread,
}

impl WaitReason {
    /// Go's words for it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ChanReceive => "chan receive",
            Self::ChanReceiveNil => "chan receive (nil chan)",
            Self::ChanSend => "chan send",
            Self::Select => "select",
            Self::SelectNoCases => "select (no cases)",
            Self::Sleep => "sleep",
            Self::Io => "IO wait",
            Self::MutexLock => "sync.Mutex.Lock",
            Self::RwLockRead => "sync.RWMutex.RLock",
            Self::RwLockWrite => "sync.RWMutex.Lock",
            Self::WaitGroupWait => "sync.WaitGroup.Wait",
            Self::CondWait => "sync.Cond.Wait",
            Self::Join => "join",
            Self::Thread => "thread limit",
        }
    }
}
