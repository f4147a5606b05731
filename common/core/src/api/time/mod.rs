//! Sleeping, timers and tickers, as in Go's `time` package.

mod clock;
mod timer;

use std::time::{Duration, Instant};

pub(crate) use clock::Clock;
pub use timer::{Ticker, Timer, after};

use crate::engine::{Call, park_until};
use crate::machine::{nanotime, sim};

/// The present moment, on the clock that timers use.
///
/// ```
/// # use stage1_gm_global_lock::{run, time};
/// # use std::time::Duration;
/// # unsafe { run(|| {
/// let deadline = time::now() + Duration::from_millis(1);
/// time::sleep(deadline - time::now());
/// assert!(time::now() >= deadline);
/// # }) }
/// ```
#[doc(alias = "Now", alias = "Since")]
#[inline]
pub fn now() -> Instant {
    // This takes simulated time, or a loop that waits for a moment would never see it come.
    super::proc::account(Duration::from_nanos(sim::costs::NOW));
    nanotime().to_instant()
}

/// Parks the goroutine for at least `duration`. For a zero duration it returns at once, without
/// yielding. *May switch.*
///
/// ```
/// # use stage1_gm_global_lock::{run, time};
/// # use std::time::Duration;
/// # unsafe { run(|| {
/// let start = time::now();
/// time::sleep(Duration::from_millis(5));
/// assert!(time::now() - start >= Duration::from_millis(5));
/// # }) }
/// ```
#[doc(alias = "Sleep")]
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn sleep(duration: Duration) {
    let mut now = nanotime();
    let deadline = now + duration;
    while now < deadline {
        park_until(&mut Call::enter_or_yield(), deadline);
        now = nanotime();
    }
}
