//! The schedule inside a timer's channel.
//!
//! As in Go since 1.23, nothing sends on such a channel. A receiver works out whether a value is
//! due, and if it must wait, sets a timer of its own. So a timer that nobody is waiting for costs
//! the scheduler nothing, and a stopped one leaves no stale value behind.

use std::time::Duration;

use crate::machine::{Nanos, nanotime};

pub(crate) struct Clock<T> {
    /// When the next value is due, if one ever is.
    pub(crate) due: Option<Nanos>,
    pub(super) period: Option<Duration>,
    /// Makes the value, for a channel that cannot name its type.
    pub(super) stamp: fn(Nanos) -> T,
}

impl<T> Clock<T> {
    /// The value that is due, stamped with the time at which it became so.
    pub(crate) fn take(&mut self) -> Option<T> {
        let (due, now) = (self.due?, nanotime());
        if now < due {
            return None;
        }
        // A slow reader loses the ticks between, but the phase holds.
        self.due = self.period.map(|period| {
            let into_period = (now - due).as_nanos() % period.as_nanos();
            now + (period - Duration::from_nanos(into_period as u64))
        });
        Some((self.stamp)(due))
    }
}
