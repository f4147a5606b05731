//! The gate between a goroutine's own code and the runtime's.
//!
//! An M says here which side it is on, and other threads leave requests here for it. They can also
//! keep it outside, which is how sysmon takes a P; see [`preempt`](crate::preempt).

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};

use crate::machine::{self, Activity, ActivityCell, Mode, futex, sim};

/// The goroutine is to yield at its next call that may switch.
pub(crate) const PREEMPT: u32 = 1;
/// The thread is to stop as it leaves any call that may not switch.
pub(crate) const STOP: u32 = 1 << 1;
/// The thread is to stop wherever a signal finds it.
pub(crate) const SIGNALLED: u32 = 1 << 2;
/// The goroutine has lost its P without asking to, and is counted in the thread budget.
pub(crate) const KEPT: u32 = 1 << 3;
/// What holds until the M next has a fresh time slice.
pub(crate) const REQUESTS: u32 = PREEMPT | STOP | SIGNALLED | KEPT;
/// The runtime has ended.
pub(crate) const ENDED: u32 = 1 << 4;
/// Another thread is using this M's scheduler state.
pub(crate) const HELD: u32 = 1 << 5;
/// The thread has stopped, and must not enter the runtime until it is resumed.
pub(crate) const SUSPENDED: u32 = 1 << 6;
/// Although suspended, the thread may run the program's code for now.
pub(crate) const LENT: u32 = 1 << 7;
/// The runtime is simulated, so every call into it must spend virtual time.
pub(crate) const SIMULATED: u32 = 1 << 8;

pub(crate) struct Gate {
    pub(crate) activity: ActivityCell,
    pub(crate) flags: AtomicU32,
}

impl Gate {
    pub(crate) fn new(simulated: bool) -> Self {
        let flags = if simulated { SIMULATED } else { 0 };
        Self { activity: ActivityCell::default(), flags: AtomicU32::new(flags) }
    }

    #[inline]
    pub(crate) fn activity(&self) -> Activity {
        self.activity.get()
    }

    #[inline]
    pub(crate) fn set_mode(&self, mode: Mode) {
        self.activity.set_mode(mode);
    }

    /// Enters the runtime, and says whether any flag needs attention.
    #[inline]
    pub(crate) fn enter(&self) -> bool {
        self.set_mode(Mode::Runtime);
        machine::light_fence();
        self.flags.load(Acquire) != 0 && self.wait_until_open()
    }

    #[cold]
    pub(crate) fn wait_until_open(&self) -> bool {
        if let Some(sim) = sim::player() {
            sim.spend(sim::costs::CALL);
        }
        loop {
            let flags = self.flags.load(Acquire);
            if flags & LENT != 0 {
                self.flags.fetch_and(!LENT, Relaxed);
            } else if flags & (SUSPENDED | ENDED) == SUSPENDED {
                futex::wait(&self.flags, flags, None);
            } else if flags & HELD != 0 {
                machine::yield_thread();
            } else {
                if flags & SIGNALLED != 0 {
                    machine::receive_signals();
                }
                return flags & !SIMULATED != 0;
            }
        }
    }

    #[inline]
    pub(crate) fn has(&self, flags: u32) -> bool {
        self.flags.load(Relaxed) & flags != 0
    }

    pub(crate) fn raise(&self, flags: u32) {
        self.flags.fetch_or(flags, SeqCst);
    }

    /// Clears `flags`, and returns those of them that were set.
    pub(crate) fn lower(&self, flags: u32) -> u32 {
        self.flags.fetch_and(!flags, Relaxed) & flags
    }
}
