//! What a thread is doing, in a form that other threads can watch.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// What kind of code an M is running.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The scheduler, or a call such as `send`.
    Runtime,
    /// A goroutine's own code.
    User,
    /// The closure given to `blocking`.
    Syscall,
    /// None: it is asleep inside the runtime.
    Asleep,
}

/// An M's [`Mode`], and how often that has changed. If two readings are equal, the M has been in
/// one call, or one stretch of its goroutine's code, all the time between.
#[doc(alias = "syscalltick")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Activity(u64);

impl Activity {
    const MODE_BITS: u64 = 0b11;

    /// What the M was running.
    #[inline]
    pub fn mode(self) -> Mode {
        match self.0 & Self::MODE_BITS {
            0 => Mode::Runtime,
            1 => Mode::User,
            2 => Mode::Syscall,
            _ => Mode::Asleep,
        }
    }

    #[inline]
    fn then(self, mode: Mode) -> Self {
        Self((self.0 | Self::MODE_BITS) + 1 + mode as u64)
    }
}

/// An [`Activity`] that one thread writes, and any may read.
#[derive(Default)]
pub(crate) struct ActivityCell(AtomicU64);

impl ActivityCell {
    #[inline]
    pub(crate) fn get(&self) -> Activity {
        Activity(self.0.load(Acquire))
    }

    #[inline]
    pub(crate) fn set_mode(&self, mode: Mode) {
        self.0.store(Activity(self.0.load(Relaxed)).then(mode).0, Release);
    }
}
