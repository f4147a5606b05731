//! The other models' fences, locks and sleep, with a futex whose wake-up can be left out.

use std::ops::Add;
use std::time::Duration;

pub(crate) use crate::activity::{Activity, ActivityCell, Mode};
pub(crate) use common::{Note, SpinLock, heavy_fence, light_fence, yield_thread};

#[allow(dead_code, unused_imports)]
#[path = "../../models/stand_ins/os.rs"]
mod common;

pub(crate) fn receive_signals() {}

/// A moment. No model has a clock.
pub(crate) struct Nanos;

pub(crate) fn nanotime() -> Nanos {
    Nanos
}

impl Add<Duration> for Nanos {
    type Output = Self;

    fn add(self, _: Duration) -> Self {
        self
    }
}

/// No model has more than one thread that sleeps on a word.
pub(crate) mod futex {
    use std::sync::atomic::AtomicU32;
    use std::sync::atomic::Ordering::Relaxed;

    use gmp_models::Safeguard;

    use super::{Nanos, Note};

    loom::lazy_static! {
        static ref SLEEPER: Note = Note::default();
    }

    pub(crate) fn wait(word: &AtomicU32, expected: u32, _: Option<Nanos>) {
        if word.load(Relaxed) == expected {
            SLEEPER.sleep(None);
        }
    }

    pub(crate) fn wake(_: &AtomicU32) {
        if Safeguard::WakeSuspended.is_kept() {
            SLEEPER.wake();
        }
    }
}

/// No thread is simulated.
pub(crate) mod sim {
    pub(crate) enum Player {}

    pub(crate) mod costs {
        pub(crate) const CALL: u64 = 0;
    }

    pub(crate) fn player() -> Option<&'static Player> {
        None
    }

    impl Player {
        pub(crate) fn spend(&self, _: u64) {}
    }
}
