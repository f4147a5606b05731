//! Seizing an M: keeping it out of the runtime, so that another thread can take its P.
//!
//! While an M is outside the runtime it is not using its scheduler state, so another thread may.
//! The two must never overlap.
//!
//! | The M, on entering | The other thread, to seize |
//! |---|---|
//! | 1. sets its mode to `Runtime` | 1. sets `HELD` |
//! | 2. reads the flags, and waits while `HELD` | 2. reads the mode, and gives up if `Runtime` |
//!
//! If each side's write is visible before its read, at least one sees the other. That needs a
//! fence on both sides. But an M enters millions of times a second and is seized a few hundred, so
//! its fence is the light one.

use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

use crate::engine::gate::{ENDED, Gate, HELD, SUSPENDED};
use crate::machine::{self, Activity, Mode};

impl Gate {
    /// Keeps the M out of the runtime if it is outside now, and says what it is doing.
    pub(super) fn seize(&self) -> Option<Activity> {
        let outside = |activity: &Activity| matches!(activity.mode(), Mode::User | Mode::Syscall);
        if !outside(&self.activity()) || !self.hold_if(|_| true) {
            return None;
        }
        machine::heavy_fence();
        let activity = Some(self.activity()).filter(outside);
        if activity.is_none() {
            self.release();
        }
        activity
    }

    /// Seizes an M that is suspended, unless the end of the runtime has let it go. It needs no
    /// fence, since the gate is shut already.
    pub(super) fn seize_suspended(&self) -> bool {
        let suspended = |flags| flags & (SUSPENDED | ENDED) == SUSPENDED;
        while !self.hold_if(suspended) {
            if !suspended(self.flags.load(Relaxed)) {
                return false;
            }
            machine::yield_thread();
        }
        true
    }

    /// Ends a seizure. A thread that is suspended stays so.
    pub(super) fn release(&self) {
        self.flags.fetch_and(!HELD, Release);
    }

    fn hold_if(&self, allowed: impl Fn(u32) -> bool) -> bool {
        let hold = |flags| (flags & HELD == 0 && allowed(flags)).then_some(flags | HELD);
        self.flags.try_update(SeqCst, Relaxed, hold).is_ok()
    }
}
