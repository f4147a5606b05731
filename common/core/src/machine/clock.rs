//! The monotonic clock.

use std::ops::{Add, Sub};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use super::{sim, sys};

/// A moment on the monotonic clock. Unlike an [`Instant`], it fits in an atomic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Nanos(pub u64);

/// The present moment.
#[inline]
pub fn nanotime() -> Nanos {
    sim::player().map_or_else(real_nanotime, |sim| sim.now())
}

#[inline]
fn real_nanotime() -> Nanos {
    Nanos(sys::clock(sys::MONOTONIC))
}

impl Nanos {
    /// Later than any deadline.
    pub const NEVER: Self = Self(u64::MAX);

    /// The latest deadline, some 290 years on. As in Go, longer waits are cut to it.
    const LATEST: u64 = i64::MAX as u64;

    /// The time from now until this moment, or zero if it has passed.
    pub fn remaining(self) -> Duration {
        self - nanotime()
    }

    #[inline]
    pub(crate) fn to_instant(self) -> Instant {
        // The `Instant` is read second, so that a converted moment is never early.
        static ZERO: LazyLock<Instant> = LazyLock::new(|| {
            let uptime = Duration::from_nanos(real_nanotime().0);
            Instant::now() - uptime
        });
        *ZERO + Duration::from_nanos(self.0)
    }
}

impl Add<Duration> for Nanos {
    type Output = Self;

    #[inline]
    fn add(self, duration: Duration) -> Self {
        let sum = u128::from(self.0) + duration.as_nanos();
        Self(sum.min(Self::LATEST.into()) as u64)
    }
}

impl Sub for Nanos {
    type Output = Duration;

    /// Saturates at zero.
    #[inline]
    fn sub(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0.saturating_sub(earlier.0))
    }
}
