//! The real queue of timers. No model has a timer's channel.

use crate::os::Nanos;

#[path = "../../../../core/src/engine/timers/queue.rs"]
pub(crate) mod queue;

pub(crate) struct Clock<T> {
    pub(crate) due: Option<Nanos>,
    value: Option<T>,
}

impl<T> Clock<T> {
    pub(crate) fn take(&mut self) -> Option<T> {
        self.value.take()
    }
}
