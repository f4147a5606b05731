//! Go's `sync.Once`.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::Mutex;

/// Runs one function, once, however many ask.
///
/// ```
/// # use stage1_gm_global_lock::{run, sync::Once};
/// # unsafe { run(|| {
/// let (once, mut calls) = (Once::new(), 0);
/// for _ in 0..3 {
///     once.call_once(|| calls += 1);
/// }
/// assert_eq!(calls, 1);
/// # }) }
/// ```
#[doc(alias = "sync.Once")]
#[derive(Debug, Default)]
pub struct Once {
    done: AtomicBool,
    running: Mutex<()>,
}

impl Once {
    /// One that has run nothing yet.
    pub const fn new() -> Self {
        Self { done: AtomicBool::new(false), running: Mutex::new(()) }
    }

    /// Runs `f` if this is the first call. Every call returns only when that one is over.
    /// *May switch.*
    ///
    /// As in Go, a call that panics still counts, and calling again from inside `f` deadlocks.
    #[doc(alias = "Do")]
    #[inline]
    #[track_caller]
    pub fn call_once(&self, f: impl FnOnce()) {
        struct MarkDone<'a>(&'a AtomicBool);

        impl Drop for MarkDone<'_> {
            fn drop(&mut self) {
                self.0.store(true, Release);
            }
        }

        if self.is_completed() {
            return;
        }
        let _running = self.running.lock();
        if !self.is_completed() {
            let _done = MarkDone(&self.done);
            f();
        }
    }

    /// Whether the first call is over.
    #[inline]
    pub fn is_completed(&self) -> bool {
        self.done.load(Acquire)
    }
}
