//! The ways in which a channel operation fails.

use std::fmt;

/// The channel is closed. Here is the value back.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("send on closed channel")]
pub struct SendError<T>(pub T);

/// Why `try_send` did not send. Here is the value back.
#[derive(Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum TrySendError<T> {
    /// No receiver is waiting, and the buffer has no room.
    #[error("send on full channel")]
    Full(T),
    /// The channel is closed.
    #[error("send on closed channel")]
    Closed(T),
}

/// Why `try_recv` returned no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TryRecvError {
    /// None is ready yet.
    #[error("receive on empty channel")]
    Empty,
    /// None ever will be.
    #[error("receive on closed channel")]
    Closed,
}

// Written out so that `unwrap` works whether or not the value is `Debug`.
impl<T> fmt::Debug for SendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SendError(send on closed channel)")
    }
}

impl<T> fmt::Debug for TrySendError<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Full(_) => "Full(..)",
            Self::Closed(_) => "Closed(..)",
        })
    }
}

/// A send has succeeded if its slot is empty.
#[inline]
pub(crate) fn sent<T>(slot: Option<T>) -> Result<(), SendError<T>> {
    match slot {
        None => Ok(()),
        Some(value) => Err(SendError(value)),
    }
}
