//! What goroutines wait for.

use serde::{Deserialize, Serialize};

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
