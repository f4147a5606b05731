//! Go's `sync.RWMutex`. Readers and writers take turns, so neither can starve the other.

use std::cell::UnsafeCell;
use std::fmt;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release};

use smallvec::SmallVec;

use super::mutex::RawMutex;
use crate::engine::{Call, Wait, WaitQueue};
use crate::events::WaitReason;
use crate::machine::SpinLock;

const WRITER: u64 = 1;
/// Someone is waiting, so newcomers must queue too. It changes only under the queues' lock.
const QUEUED: u64 = 1 << 1;
/// The writer came through the writers' mutex, and holds that too.
const HOLDS_WRITER_MUTEX: u64 = 1 << 2;
/// The rest of the word counts readers, among them any that are about to find that they must wait.
const READER: u64 = 1 << 3;

/// An [`RwLock`] without its data. Whoever unlocks it also admits the next holders, so a waiter
/// wakes with the lock in hand.
struct RawRwLock {
    state: AtomicU64,
    queues: SpinLock<Queues>,
    /// Writers that must wait line up here first, where a running one may barge. If all of them were
    /// in `queues`, every unlock would hand over to a parked goroutine, and the line would never end.
    writer_mutex: RawMutex,
}

struct Queues {
    readers: WaitQueue<()>,
    writers: WaitQueue<()>,
}

#[derive(Clone, Copy, PartialEq)]
enum Turn {
    Readers,
    Writer,
}

impl RawRwLock {
    #[inline]
    fn try_read(&self) -> bool {
        let free = self.state.fetch_add(READER, Acquire) & (WRITER | QUEUED) == 0;
        if !free {
            self.unlock_read();
        }
        free
    }

    #[inline]
    fn try_write(&self) -> bool {
        self.state.compare_exchange(0, WRITER, Acquire, Relaxed).is_ok()
    }

    #[cold]
    #[track_caller]
    fn wait_to_write(&self) {
        self.writer_mutex.lock();
        self.wait_for(Turn::Writer);
        self.state.fetch_or(HOLDS_WRITER_MUTEX, Relaxed);
    }

    #[cold]
    #[track_caller]
    fn wait_for(&self, turn: Turn) {
        let mut call = Call::enter_or_yield();
        let queues = self.queues.lock();
        let (share, obstacles) = match turn {
            Turn::Readers => (READER, WRITER | QUEUED),
            Turn::Writer => (WRITER, !0),
        };
        let take_or_queue =
            |state| if state & obstacles == 0 { state + share } else { state | QUEUED };
        if self.state.update(Acquire, Relaxed, take_or_queue) & obstacles == 0 {
            return;
        }
        let (reason, queue): (_, fn(&mut Queues) -> &mut _) = match turn {
            Turn::Readers => (WaitReason::RwLockRead, |queues| &mut queues.readers),
            Turn::Writer => (WaitReason::RwLockWrite, |queues| &mut queues.writers),
        };
        Wait::new(reason, ()).join(&mut call, queues, queue);
    }

    #[inline]
    fn unlock_read(&self) {
        // The last reader takes the lock on the waiters' behalf. If it cannot, a passing reader has
        // become the last.
        if self.state.fetch_sub(READER, Release) == READER | QUEUED
            && self.state.compare_exchange(QUEUED, WRITER | QUEUED, Acquire, Relaxed).is_ok()
        {
            self.pass_on(Turn::Writer);
        }
    }

    #[inline]
    fn unlock_write(&self) {
        if let Err(state) = self.state.compare_exchange(WRITER, 0, Release, Relaxed) {
            self.pass_on(Turn::Readers);
            if state & HOLDS_WRITER_MUTEX != 0 {
                self.writer_mutex.unlock();
            }
        }
    }

    /// Gives up the write lock to those whose turn it is, or if there are none, to the others.
    #[cold]
    fn pass_on(&self, turn: Turn) {
        let mut call = Call::enter();
        let mut queues = self.queues.lock();
        let mut admitted =
            if turn == Turn::Readers { queues.readers.drain() } else { SmallVec::new() };
        let mut share = admitted.len() as u64 * READER;
        let mut writer_was_abandoned = false;
        if admitted.is_empty() && !queues.writers.is_empty() {
            admitted.extend(queues.writers.pop(|()| ()));
            share = WRITER;
            writer_was_abandoned = admitted.is_empty();
        }
        if admitted.is_empty() {
            admitted = queues.readers.drain();
            share = admitted.len() as u64 * READER;
        }
        let queued =
            if queues.readers.is_empty() && queues.writers.is_empty() { 0 } else { QUEUED };
        let pass = |state| (state & !(WRITER | QUEUED | HOLDS_WRITER_MUTEX)) + share + queued;
        self.state.update(AcqRel, Relaxed, pass);
        drop(queues);
        admitted.into_iter().for_each(|waiter| waiter.wake(&mut call));
        // Such a writer will never leave the writers' mutex by itself.
        if writer_was_abandoned && !self.writer_mutex.try_unlock() {
            self.writer_mutex.unlock_and_wake(&mut call);
        }
    }
}

/// A lock for many readers or one writer.
///
/// As in Go, a waiting writer holds back new readers, so reading twice in one goroutine can
/// deadlock. When a writer unlocks, all the readers behind it go before the next writer.
///
/// ```
/// # use stage1_gm_global_lock::{run, sync::RwLock};
/// # unsafe { run(|| {
/// let lock = RwLock::new(1);
/// let (first, second) = (lock.read(), lock.read());
/// assert!(lock.try_write().is_none());
/// drop((first, second));
/// *lock.write() += 1;
/// assert_eq!(*lock.read(), 2);
/// # }) }
/// ```
///
/// Readers share the value, so it must be `Sync`:
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(gmp_core::sync::RwLock::new(std::cell::Cell::new(1)));
/// ```
///
/// A writer may take it away, so it must be `Send` too:
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// let std_mutex = std::sync::Mutex::new(1);
/// share(gmp_core::sync::RwLock::new(std_mutex.lock().unwrap()));
/// ```
#[doc(alias = "RWMutex")]
pub struct RwLock<T: ?Sized> {
    raw: RawRwLock,
    value: UnsafeCell<T>,
}

// SAFETY: readers share the value between threads, and a writer has it to itself.
unsafe impl<T: ?Sized + Send + Sync> Sync for RwLock<T> {}

impl<T> RwLock<T> {
    /// An unlocked lock around `value`.
    pub const fn new(value: T) -> Self {
        let queues = SpinLock::new(Queues { readers: WaitQueue::new(), writers: WaitQueue::new() });
        let raw = RawRwLock { state: AtomicU64::new(0), queues, writer_mutex: RawMutex::new() };
        Self { raw, value: UnsafeCell::new(value) }
    }

    /// The value, for the lock's last owner.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> RwLock<T> {
    /// Waits until no writer holds the lock or is ahead in line. *May switch.*
    #[doc(alias = "RLock")]
    #[inline]
    #[track_caller]
    pub fn read(&self) -> RwLockReadGuard<'_, T> {
        if !self.raw.try_read() {
            self.raw.wait_for(Turn::Readers);
        }
        RwLockReadGuard(self)
    }

    /// Waits until nobody holds the lock. *May switch.*
    #[doc(alias = "Lock")]
    #[inline]
    #[track_caller]
    pub fn write(&self) -> RwLockWriteGuard<'_, T> {
        if !self.raw.try_write() {
            self.raw.wait_to_write();
        }
        RwLockWriteGuard(self)
    }

    /// As [`Self::read`], if that needs no waiting.
    #[doc(alias = "TryRLock")]
    pub fn try_read(&self) -> Option<RwLockReadGuard<'_, T>> {
        Call::pass_through();
        self.raw.try_read().then(|| RwLockReadGuard(self))
    }

    /// As [`Self::write`], if that needs no waiting.
    #[doc(alias = "TryLock")]
    pub fn try_write(&self) -> Option<RwLockWriteGuard<'_, T>> {
        Call::pass_through();
        self.raw.try_write().then(|| RwLockWriteGuard(self))
    }

    /// The value, for a caller whose borrow already excludes all others.
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T: Default> Default for RwLock<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: ?Sized> fmt::Debug for RwLock<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("RwLock").finish_non_exhaustive()
    }
}

/// Holds an [`RwLock`] for reading until it is dropped.
#[doc(alias = "RUnlock")]
#[must_use = "the lock is released at once if the guard is not kept"]
pub struct RwLockReadGuard<'a, T: ?Sized>(&'a RwLock<T>);

/// Holds an [`RwLock`] for writing until it is dropped.
#[doc(alias = "Unlock")]
#[must_use = "the lock is released at once if the guard is not kept"]
pub struct RwLockWriteGuard<'a, T: ?Sized>(&'a RwLock<T>);

macro_rules! either_guard {
    ($guard:ident, $unlock:ident) => {
        impl<T: ?Sized> Deref for $guard<'_, T> {
            type Target = T;

            #[inline]
            fn deref(&self) -> &T {
                // SAFETY: while the guard lives, no other can write.
                unsafe { &*self.0.value.get() }
            }
        }

        impl<T: ?Sized> Drop for $guard<'_, T> {
            #[inline]
            fn drop(&mut self) {
                self.0.raw.$unlock();
            }
        }
    };
}

either_guard!(RwLockReadGuard, unlock_read);
either_guard!(RwLockWriteGuard, unlock_write);

impl<T: ?Sized> DerefMut for RwLockWriteGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: this is the only guard, and it is borrowed exclusively.
        unsafe { &mut *self.0.value.get() }
    }
}
