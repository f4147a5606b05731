//! What the models of locks share: a beginning, a clock, and data that loom watches.

use std::cell::Cell;
use std::ops::Sub;
use std::sync::Arc;
use std::time::Duration;

use gmp_models::Safeguard;
use loom::cell::UnsafeCell;
use loom::thread::{self, JoinHandle};

use crate::g::become_goroutine;
use crate::m::call::{RUNTIME, Runtime};
use crate::os::Nanos;

/// What a contended mutex finds round it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    /// Time stands still, so the mutex stays in normal mode.
    Normal,
    /// The same, but a waiter spins before it parks.
    Spinning,
    /// Each look at the clock finds that the limit for starvation has passed again.
    Starving,
}

thread_local! {
    // std's, which all of loom's threads share, and which order nothing.
    static SETTING: Cell<Setting> = const { Cell::new(Setting::Normal) };
    static NOW: Cell<u64> = const { Cell::new(0) };
}

/// Begins an execution, on what is then a goroutine.
pub(crate) fn begin(setting: Setting) {
    SETTING.set(setting);
    NOW.set(0);
    crate::atomic::make_spares();
    // Whoever made it later would be ordered before everyone who used it.
    let _: &Runtime = &RUNTIME;
    become_goroutine();
}

pub(crate) fn nanotime() -> Nanos {
    if SETTING.get() == Setting::Starving && Safeguard::StarvationClock.is_kept() {
        NOW.set(NOW.get() + 2_000_000);
    }
    Nanos(NOW.get())
}

impl Sub for Nanos {
    type Output = Duration;

    fn sub(self, earlier: Self) -> Duration {
        Duration::from_nanos(self.0 - earlier.0)
    }
}

impl Runtime {
    pub(crate) fn can_spin(&self) -> bool {
        SETTING.get() == Setting::Spinning
    }
}

pub(crate) fn goroutine<T: 'static>(f: impl FnOnce() -> T + 'static) -> JoinHandle<T> {
    thread::spawn(move || {
        become_goroutine();
        f()
    })
}

/// Runs `own` here and each of `others` in a goroutine, and waits for them all.
pub(crate) fn together<S: 'static>(shared: &Arc<S>, own: impl FnOnce(&S), others: &[fn(&S)]) {
    let start = |&other: &fn(&S)| {
        let shared = shared.clone();
        goroutine(move || other(&shared))
    };
    let others: Vec<_> = others.iter().map(start).collect();
    own(shared);
    others.into_iter().for_each(|other| other.join().unwrap());
}

/// A count. loom reports two uses that nothing has ordered as a "causality violation".
#[derive(Default)]
pub(crate) struct Count(UnsafeCell<u32>);

// SAFETY: loom checks every use.
unsafe impl Sync for Count {}

impl Count {
    pub(crate) fn get(&self) -> u32 {
        // SAFETY: loom checks that nobody is writing.
        self.0.with(|count| unsafe { *count })
    }

    pub(crate) fn bump(&self) {
        // SAFETY: loom checks that nobody else is using it.
        self.0.with_mut(|count| unsafe { *count += 1 });
    }
}
