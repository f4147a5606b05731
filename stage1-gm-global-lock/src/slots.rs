//! CPU slots: how Go 1.0 keeps to `GOMAXPROCS`. An M needs one to run a goroutine.
//!
//! The count shares an atomic word with one fact about the queue. That lets a goroutine enter and
//! leave a blocking call without the lock, as long as nobody else wants its slot.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

/// The slots, as one atomic word. Go's `sched.atomic`.
pub(crate) struct Slots(AtomicU64);

/// The word's value at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Word(u64);

const MCPU: u64 = 0xffff_ffff;
const MCPUMAX_SHIFT: u32 = 32;
const GWAITING: u64 = 1 << 63;

impl Word {
    /// How many slots are in use.
    pub(crate) fn mcpu(self) -> usize {
        (self.0 & MCPU) as usize
    }

    /// How many slots there are.
    pub(crate) fn mcpumax(self) -> usize {
        ((self.0 & !GWAITING) >> MCPUMAX_SHIFT) as usize
    }

    /// Whether any goroutine is in the run queue.
    pub(crate) fn gwaiting(self) -> bool {
        self.0 & GWAITING != 0
    }
}

impl Slots {
    pub(crate) fn new(mcpumax: usize) -> Self {
        Self(AtomicU64::new((mcpumax as u64) << MCPUMAX_SHIFT))
    }

    pub(crate) fn load(&self) -> Word {
        Word(self.0.load(SeqCst))
    }

    /// Reserves a slot if one is free.
    pub(crate) fn canaddmcpu(&self) -> bool {
        let reserve = |word| (Word(word).mcpu() < Word(word).mcpumax()).then_some(word + 1);
        self.0.try_update(SeqCst, SeqCst, reserve).is_ok()
    }

    /// Takes a slot whether or not one is free, and returns the new state.
    pub(crate) fn take(&self) -> Word {
        Word(self.0.fetch_add(1, SeqCst) + 1)
    }

    /// Gives a slot up, and returns the new state.
    pub(crate) fn release(&self) -> Word {
        Word(self.0.fetch_sub(1, SeqCst) - 1)
    }

    pub(crate) fn set_mcpumax(&self, mcpumax: usize) {
        let set = |word| word & (MCPU | GWAITING) | (mcpumax as u64) << MCPUMAX_SHIFT;
        self.0.update(SeqCst, SeqCst, set);
    }

    /// Called, under the lock, when the queue stops or starts being empty.
    pub(crate) fn toggle_gwaiting(&self) {
        self.0.fetch_xor(GWAITING, SeqCst);
    }
}
