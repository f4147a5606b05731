//! Go's `sync.WaitGroup`.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};

use crate::engine::{Call, Wait, WaitQueue};
use crate::events::WaitReason;
use crate::machine::SpinLock;

/// A count of unfinished work, and a place to wait until it is zero. Clones share the count.
///
/// ```
/// # use stage1_gm_global_lock::{run, sync::WaitGroup};
/// # unsafe { run(|| {
/// let wg = WaitGroup::new();
/// for name in ["first", "second"] {
///     wg.go(move || println!("{name}"));
/// }
/// wg.wait();
/// # }) }
/// ```
#[doc(alias = "sync.WaitGroup")]
#[derive(Clone, Default)]
pub struct WaitGroup(Arc<Inner>);

#[derive(Default)]
struct Inner {
    /// What `add` has added, in the high half, and the goroutines of `go`, in the low, under
    /// the bit [`WAITING`].
    counts: AtomicI64,
    waiters: SpinLock<WaitQueue<()>>,
}

const ADDED_SHIFT: u32 = 32;

/// Someone is in the queue. It changes only under the queue's lock.
const WAITING: i64 = 1 << 31;

fn goroutines(counts: i64) -> i64 {
    counts & (WAITING - 1)
}

/// A goroutine's share in its group. All of them together hold one reference to it, which saves
/// each two atomic operations. With a clone of the `Arc` for each, `spawn_burst` takes 19% longer.
struct Member(*const Inner);

// SAFETY: it stands for an `Arc<Inner>`.
unsafe impl Send for Member {}

impl Member {
    #[inline]
    fn join(group: &WaitGroup) -> Self {
        if goroutines(group.0.counts.fetch_add(1, AcqRel)) == 0 {
            std::mem::forget(group.clone());
        }
        Self(Arc::as_ptr(&group.0))
    }

    #[inline]
    fn leave(self) {
        // SAFETY: while there is a member, the members' reference keeps the group alive.
        let counts = unsafe { &(*self.0).counts }.fetch_sub(1, AcqRel) - 1;
        if goroutines(counts) == 0 {
            // SAFETY: this was the last member, so that reference is now its own.
            let group = WaitGroup(unsafe { Arc::from_raw(self.0) });
            if counts == WAITING {
                group.release_waiters();
            }
        }
    }
}

impl WaitGroup {
    /// A group whose count is zero.
    pub fn new() -> Self {
        Self::default()
    }

    /// Changes the count, and wakes every waiter if that makes it zero.
    ///
    /// ```
    /// # use stage1_gm_global_lock::{go, run, sync::WaitGroup};
    /// # unsafe { run(|| {
    /// let wg = WaitGroup::new();
    /// wg.add(1); // Before the goroutine starts, or `wait` might not wait.
    /// let theirs = wg.clone();
    /// go(move || theirs.done());
    /// wg.wait();
    /// # }) }
    /// ```
    ///
    /// # Panics
    ///
    /// If more is taken off than `add` has put on. As in Go, the count must fit in 31 bits.
    #[inline]
    #[track_caller]
    pub fn add(&self, delta: isize) {
        let delta = i32::try_from(delta).expect("sync: WaitGroup counter out of range");
        let delta = i64::from(delta) << ADDED_SHIFT;
        let counts = self.0.counts.fetch_add(delta, AcqRel).wrapping_add(delta);
        assert!(counts >= 0, "sync: negative WaitGroup counter");
        if counts == WAITING {
            self.release_waiters();
        }
    }

    /// Takes one off the count.
    #[inline]
    #[track_caller]
    pub fn done(&self) {
        self.add(-1);
    }

    /// Runs `f` in a new goroutine, which is counted until it returns.
    #[inline]
    #[track_caller]
    pub fn go<F: FnOnce() + Send + 'static>(&self, f: F) {
        let member = Member::join(self);
        crate::api::go::start::<F, _>(None, move || {
            f();
            member.leave();
        });
    }

    /// Waits until the count is zero. *May switch.*
    ///
    /// # Panics
    ///
    /// As in Go, if it finds that the group has been reused before it could return.
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn wait(&self) {
        if self.is_zero() {
            return;
        }
        let mut call = Call::enter_or_yield();
        let waiters = self.0.waiters.lock();
        let enlist = |counts| (counts & !WAITING != 0).then_some(counts | WAITING);
        if self.0.counts.try_update(AcqRel, Acquire, enlist).is_ok() {
            Wait::new(WaitReason::WaitGroupWait, ()).join(&mut call, waiters, |queue| queue);
            drop(call);
            assert!(self.is_zero(), "sync: WaitGroup is reused before previous Wait has returned");
        }
    }

    #[inline]
    fn is_zero(&self) -> bool {
        self.0.counts.load(Acquire) & !WAITING == 0
    }

    fn release_waiters(&self) {
        let mut call = Call::enter();
        let mut waiters = self.0.waiters.lock();
        // The count may have risen again, and someone begun to wait for the new work.
        if self.0.counts.compare_exchange(WAITING, 0, AcqRel, Relaxed).is_ok() {
            let all = waiters.drain();
            drop(waiters);
            all.into_iter().for_each(|waiter| waiter.wake(&mut call));
        }
    }
}

impl fmt::Debug for WaitGroup {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WaitGroup").finish_non_exhaustive()
    }
}
