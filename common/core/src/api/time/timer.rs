//! Channels that deliver the time.

use std::time::{Duration, Instant};

use super::Clock;
use crate::api::Receiver;
use crate::machine::{Nanos, nanotime};

fn clock_channel(delay: Duration, period: Option<Duration>) -> Receiver<Instant> {
    Receiver::from_clock(Clock { due: Some(nanotime() + delay), period, stamp: Nanos::to_instant })
}

/// A channel that delivers the time once, after `duration`. Dropping it cancels the timer.
///
/// ```
/// # use stage1_gm_global_lock::{chan, run, select, time};
/// # use std::time::Duration;
/// # unsafe { run(|| {
/// let (_tx, rx) = chan::<u32>(0);
/// let answer = select! {
///     recv(rx) -> value => value,
///     recv(time::after(Duration::from_millis(1))) -> _ => None,
/// };
/// assert_eq!(answer, None);
/// # }) }
/// ```
#[doc(alias = "After")]
pub fn after(duration: Duration) -> Receiver<Instant> {
    clock_channel(duration, None)
}

/// Delivers the time once, and can be stopped or set again.
///
/// ```
/// # use stage1_gm_global_lock::{run, time::Timer};
/// # use std::time::Duration;
/// # unsafe { run(|| {
/// let timer = Timer::new(Duration::from_secs(3600));
/// assert!(timer.reset(Duration::from_millis(1)));
/// timer.c.recv();
/// assert!(!timer.stop()); // Nothing is pending any more.
/// # }) }
/// ```
#[doc(alias = "time.Timer")]
#[derive(Debug)]
pub struct Timer {
    /// Where the time arrives. It is never closed.
    pub c: Receiver<Instant>,
}

impl Timer {
    /// A timer that is due after `duration`.
    #[doc(alias = "NewTimer")]
    pub fn new(duration: Duration) -> Self {
        Self { c: after(duration) }
    }

    /// Cancels the delivery, and says whether one was pending. A value that is due but has not been
    /// received counts as pending, and is withdrawn.
    pub fn stop(&self) -> bool {
        self.c.set_clock(|clock| clock.due.take().is_some())
    }

    /// As [`Self::stop`], then sets the timer to be due after `duration`.
    pub fn reset(&self, duration: Duration) -> bool {
        let due = nanotime() + duration;
        self.c.set_clock(|clock| clock.due.replace(due).is_some())
    }
}

/// Delivers the time at regular intervals. A slow reader gets one tick and loses the rest.
///
/// ```
/// # use stage1_gm_global_lock::{run, time};
/// # use std::time::Duration;
/// # unsafe { run(|| {
/// let (start, period) = (time::now(), Duration::from_millis(1));
/// let ticker = time::Ticker::new(period);
/// let third = ticker.c.iter().nth(2).unwrap();
/// assert!(third - start >= 3 * period);
/// # }) }
/// ```
#[doc(alias = "time.Ticker", alias = "Tick")]
#[derive(Debug)]
pub struct Ticker {
    /// Where the ticks arrive. It is never closed.
    pub c: Receiver<Instant>,
}

impl Ticker {
    /// A ticker whose first tick is due after one `period`.
    ///
    /// # Panics
    ///
    /// If `period` is zero.
    #[doc(alias = "NewTicker")]
    #[track_caller]
    pub fn new(period: Duration) -> Self {
        assert!(!period.is_zero(), "non-positive interval for NewTicker");
        Self { c: clock_channel(period, Some(period)) }
    }

    /// Ends the ticks, including one that is due but has not been received.
    pub fn stop(&self) {
        self.c.set_clock(|clock| clock.due = None);
    }

    /// Starts again from now, with a new period.
    ///
    /// # Panics
    ///
    /// If `period` is zero.
    #[track_caller]
    pub fn reset(&self, period: Duration) {
        assert!(!period.is_zero(), "non-positive interval for Ticker.Reset");
        let due = nanotime() + period;
        self.c.set_clock(|clock| (clock.due, clock.period) = (Some(due), Some(period)));
    }
}
