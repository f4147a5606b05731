//! A pair of memory fences, of which one is almost free.
//!
//! When two threads each write a flag and then read the other's, both need a fence between, or
//! both may miss. Often one side runs millions of times a second and the other hardly ever. Then
//! the rare side can pay for both: `membarrier` makes every running thread execute a fence.

use std::sync::Once;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, compiler_fence, fence};

use super::{sim, sys};

static ASYMMETRIC: AtomicBool = AtomicBool::new(false);

/// Chooses the fences, before any runtime starts. Where the kernel cannot help, both are real ones.
pub(crate) fn prepare() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(|| ASYMMETRIC.store(sys::allow_fencing_all_threads(), Relaxed));
}

/// The frequent side's fence. It pairs only with [`heavy_fence`].
#[inline]
pub fn light_fence() {
    if ASYMMETRIC.load(Relaxed) {
        compiler_fence(SeqCst);
    } else {
        std::hint::cold_path();
        fence(SeqCst);
    }
}

/// The rare side's fence. It takes microseconds, and interrupts every running thread.
pub fn heavy_fence() {
    fence(SeqCst);
    // Simulated threads run one at a time, so they need none.
    if ASYMMETRIC.load(Relaxed) && sim::player().is_none() {
        sys::fence_all_threads();
    }
}
