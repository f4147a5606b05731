//! Lone operations that are performed as a select with one case.
//!
//! A select can wait for a timer's channel. It also keeps a large value on the heap, where the
//! direct paths would make several copies of it on the stack. The sends are inlined, so that
//! the value goes there straight from wherever the caller has it.

use super::{Receiver, SendError, Sender, TryRecvError, TrySendError};
use crate::api::select;
use crate::api::select::Case;
use crate::events::WaitReason;

#[track_caller]
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn send<T>(sender: &Sender<T>, value: T) -> Result<(), SendError<T>> {
    let mut case = Case::send(sender, value);
    select::wait_for(case.erase(), WaitReason::ChanSend);
    case.result()
}

#[inline]
pub(super) fn try_send<T>(sender: &Sender<T>, value: T) -> Result<(), TrySendError<T>> {
    let mut case = Case::send(sender, value);
    let was_ready = select::try_now([case.erase()]) == 0;
    case.finish(|slot| match slot {
        None => Ok(()),
        Some(value) if was_ready => Err(TrySendError::Closed(value)),
        Some(value) => Err(TrySendError::Full(value)),
    })
}

#[cold]
#[track_caller]
#[inline(never)]
pub(super) fn recv<T>(receiver: &Receiver<T>) -> Option<T> {
    let reason = receiver.0.with_state(|state| state.receive_reason());
    let mut case = Case::recv(receiver);
    select::wait_for(case.erase(), reason);
    case.result()
}

#[inline(never)]
pub(super) fn try_recv<T>(receiver: &Receiver<T>) -> Result<T, TryRecvError> {
    let mut case = Case::recv(receiver);
    if select::try_now([case.erase()]) != 0 {
        return Err(TryRecvError::Empty);
    }
    case.finish(|slot| slot.ok_or(TryRecvError::Closed))
}
