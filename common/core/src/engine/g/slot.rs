//! A place for one goroutine, which its owner uses constantly and thieves hardly ever.
//!
//! Go's `runnext` costs its owner two atomic operations a switch. Here the owner only marks a
//! counter while it works, and a thief, who has just slept for far longer, pays with a heavy fence.
//!
//! | The owner | A thief |
//! |---|---|
//! | 1. makes `version` odd | 1. raises `thief` |
//! | 2. waits while `thief` is raised | 2. gives up unless `version` is the even one that it saw |

use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

use super::{G, Record};
use crate::machine;

#[derive(Default)]
#[repr(align(128))]
struct Inner {
    g: AtomicPtr<Record>,
    version: AtomicU64,
    thief: AtomicBool,
}

/// The owner's end of a slot for one goroutine.
#[derive(Default)]
pub struct GSlot(Arc<Inner>);

/// Everyone else's end.
pub struct GSlotStealer(Arc<Inner>);

/// A moment at which a [`GSlot`] was seen to be full.
#[derive(Clone, Copy, Debug)]
pub struct Sighting(u64);

impl Inner {
    /// # Safety
    ///
    /// Nobody else is changing the slot.
    #[inline]
    unsafe fn replace(&self, g: Option<G>) -> Option<G> {
        let old = self.g.load(Relaxed);
        self.g.store(g.map_or(ptr::null_mut(), |g| g.0.as_ptr()), Relaxed);
        NonNull::new(old).map(G)
    }

    #[cold]
    fn wait_for_thief(&self) {
        while self.thief.load(Acquire) {
            machine::yield_thread();
        }
    }
}

impl GSlot {
    /// The end for other threads.
    pub fn stealer(&self) -> GSlotStealer {
        GSlotStealer(self.0.clone())
    }

    /// Puts `g` in, and returns what it displaces.
    #[inline]
    pub fn replace(&mut self, g: G) -> Option<G> {
        self.exchange(Some(g))
    }

    /// Empties the slot.
    #[inline]
    pub fn take(&mut self) -> Option<G> {
        if self.0.g.load(Relaxed).is_null() { None } else { self.exchange(None) }
    }

    #[inline]
    fn exchange(&mut self, g: Option<G>) -> Option<G> {
        let slot = &*self.0;
        let version = slot.version.load(Relaxed);
        slot.version.store(version + 1, Relaxed);
        machine::light_fence();
        if slot.thief.load(Acquire) {
            slot.wait_for_thief();
        }
        // SAFETY: any thief that comes now will see that the version has changed.
        let old = unsafe { slot.replace(g) };
        slot.version.store(version + 2, Release);
        old
    }
}

impl GSlotStealer {
    /// Looks without taking.
    #[inline]
    pub fn peek(&self) -> Option<Sighting> {
        let version = self.0.version.load(Acquire);
        (!self.0.g.load(Acquire).is_null()).then_some(Sighting(version))
    }

    /// Takes the goroutine that was seen, unless the owner has touched the slot since.
    pub fn steal(&self, Sighting(seen): Sighting) -> Option<G> {
        let slot = &*self.0;
        let untouched = || seen % 2 == 0 && slot.version.load(Acquire) == seen;
        if !untouched() || slot.thief.compare_exchange(false, true, Acquire, Relaxed).is_err() {
            return None;
        }
        machine::heavy_fence();
        // SAFETY: the owner is not in the slot, and it and other thieves wait for the flag.
        let g = untouched().then(|| unsafe { slot.replace(None) });
        slot.thief.store(false, Release);
        g?
    }
}
