//! How one thread sleeps until another wakes it.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::{Nanos, asleep, nanotime};

/// Sleeping on a word of memory. It takes no lock, so a signal handler may use it.
pub(crate) mod futex {
    use super::{AtomicU32, Nanos};
    use crate::machine::{sim, sys};

    /// Sleeps if `word` still holds `expected`. It may return early.
    pub(crate) fn wait(word: &AtomicU32, expected: u32, deadline: Option<Nanos>) {
        match sim::player() {
            Some(_) if word.load(super::Relaxed) != expected => {}
            Some(sim) => sim.sleep(Some(word.as_ptr().addr()), deadline),
            None => sys::futex_wait(word, expected, deadline.map(Nanos::remaining)),
        }
    }

    /// Wakes the thread that sleeps on `word`.
    pub(crate) fn wake(word: &AtomicU32) {
        if let Some(sim) = sim::player() {
            sim.wake(word.as_ptr().addr());
        }
        // Even in a simulation, the sleeper may be an ordinary thread.
        sys::futex_wake(word);
    }
}

const CLEAR: u32 = 0;
const WOKEN: u32 = 1;
const SLEEPING: u32 = 2;

/// A wake-up call for one sleeping thread. A call that comes early is kept for the next sleep.
///
/// Go's `note`, except that sleeping also clears it.
#[derive(Debug, Default)]
pub struct Note(AtomicU32);

impl Note {
    /// Wakes the sleeper, or lets its next sleep return at once.
    #[doc(alias = "notewakeup")]
    pub fn wake(&self) {
        if self.0.swap(WOKEN, Release) == SLEEPING {
            futex::wake(&self.0);
        }
    }

    /// Sleeps until woken or until `deadline`, and says whether it was woken.
    #[doc(alias = "notesleep", alias = "notetsleep")]
    pub fn sleep(&self, deadline: Option<Nanos>) -> bool {
        let _ = self.0.compare_exchange(CLEAR, SLEEPING, Relaxed, Relaxed);
        while self.0.load(Relaxed) == SLEEPING && deadline.is_none_or(|at| nanotime() < at) {
            asleep(|| futex::wait(&self.0, SLEEPING, deadline));
        }
        self.0.swap(CLEAR, Acquire) == WOKEN
    }
}
