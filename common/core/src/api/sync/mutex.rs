//! A mutex with Go's two modes.
//!
//! Normally a woken waiter competes with newcomers, who are already running and so usually win.
//! That is fast but unfair, so a waiter that has lost for a millisecond switches the mutex to
//! *starvation mode*, in which unlocking hands it straight to the first in line.

use std::cell::UnsafeCell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;

use crate::engine::{Call, End, Wait, WaitQueue};
use crate::events::WaitReason;
use crate::machine::{Nanos, SpinLock, nanotime};

const LOCKED: u32 = 1;
/// The queue is not empty.
const WAITERS: u32 = 1 << 1;
/// A waiter is awake and about to try, so unlocking need not wake another.
const WOKEN: u32 = 1 << 2;
const STARVING: u32 = 1 << 3;

/// Go's `starvationThresholdNs`.
const STARVATION: Duration = Duration::from_millis(1);

/// Go's `active_spin` and `active_spin_cnt`.
const SPINS: u32 = 4;
const PAUSES_PER_SPIN: u32 = 30;

/// The address of a waiter's [`Home`](crate::runtime::Home), or 0 for an ordinary thread. An
/// abandoned goroutine keeps its own alive, so no later runtime has the same.
type RuntimeId = usize;

struct Ticket {
    runtime: RuntimeId,
    waiting_since: Nanos,
    /// Set by an unlock that hands the mutex over.
    owns_mutex: bool,
}

struct Queue {
    waiters: WaitQueue<Ticket>,
    /// Whose waiter [`WOKEN`] stands for. If that runtime ends first, the waiter never clears the
    /// flag, so nobody from another runtime may rely on it.
    woken_in: RuntimeId,
    /// Whose waiter joined last, and whether any in the queue is from elsewhere.
    joined_from: RuntimeId,
    mixed: bool,
}

impl Queue {
    fn note_arrival(&mut self, runtime: RuntimeId) {
        self.mixed = !self.waiters.is_empty() && (self.mixed || self.joined_from != runtime);
        self.joined_from = runtime;
    }
}

/// A [`Mutex`] without its data. Flags other than `LOCKED` change only under the queue's lock.
pub(super) struct RawMutex {
    state: AtomicU32,
    queue: SpinLock<Queue>,
}

impl RawMutex {
    pub(super) const fn new() -> Self {
        let queue = Queue { waiters: WaitQueue::new(), woken_in: 0, joined_from: 0, mixed: false };
        Self { state: AtomicU32::new(0), queue: SpinLock::new(queue) }
    }

    /// It cannot barge in starvation mode, because a hand-off leaves `LOCKED` set.
    #[inline]
    fn try_lock(&self) -> bool {
        self.state.fetch_or(LOCKED, Acquire) & LOCKED == 0
    }

    #[inline]
    #[track_caller]
    pub(super) fn lock(&self) {
        if !self.try_lock() {
            self.lock_contended();
        }
    }

    #[cold]
    #[track_caller]
    fn lock_contended(&self) {
        let mut waiting_since = None;
        loop {
            let mut call = Call::enter_or_yield();
            let woken = if waiting_since.is_some() { WOKEN } else { 0 };
            if call.with_m(|m| m.can_spin()) == Some(true) && self.spin() {
                if woken != 0 {
                    let _queue = self.queue.lock();
                    self.state.fetch_and(!WOKEN, Relaxed);
                }
                return;
            }

            let now = nanotime();
            let since = *waiting_since.get_or_insert(now);
            let starving = if now - since > STARVATION { STARVING } else { 0 };
            let runtime = call.goroutine().map_or(0, |g| Arc::as_ptr(&g.home).addr());
            let mut queue = self.queue.lock();
            let spent = if queue.woken_in == runtime { woken } else { WOKEN };
            let before = self.state.update(Acquire, Relaxed, |state| match state & LOCKED {
                0 => state & !spent | LOCKED,
                _ => state & !spent | WAITERS | starving,
            });
            if before & LOCKED == 0 {
                return;
            }

            queue.note_arrival(runtime);
            let ticket = Ticket { runtime, waiting_since: since, owns_mutex: false };
            let wait = Wait {
                // One that has waited before keeps its place.
                end: if woken == 0 { End::Back } else { End::Front },
                ..Wait::new(WaitReason::MutexLock, ticket)
            };
            if wait.join(&mut call, queue, |queue| &mut queue.waiters).owns_mutex {
                return;
            }
        }
    }

    /// Waits a moment for a holder that is running on another P, and says whether it got the lock.
    fn spin(&self) -> bool {
        (0..SPINS).take_while(|_| self.state.load(Relaxed) & STARVING == 0).any(|_| {
            (0..PAUSES_PER_SPIN).for_each(|_| std::hint::spin_loop());
            self.state.load(Relaxed) & LOCKED == 0 && self.try_lock()
        })
    }

    #[inline]
    pub(super) fn unlock(&self) {
        if !self.try_unlock() {
            self.unlock_and_wake(&mut Call::enter());
        }
    }

    /// Says whether that was all. If not, the caller must call [`Self::unlock_and_wake`].
    #[inline]
    pub(super) fn try_unlock(&self) -> bool {
        // Guessing saves a load, which would have to wait for the locking instruction to finish.
        let guess = self.state.compare_exchange(LOCKED, 0, Release, Relaxed);
        guess.is_ok() || self.try_unlock_with_waiters()
    }

    fn try_unlock_with_waiters(&self) -> bool {
        let nobody_to_wake = |state| state & WAITERS == 0 || state & (WOKEN | STARVING) == WOKEN;
        let unlock = |state| nobody_to_wake(state).then_some(state & !LOCKED);
        self.state.try_update(Release, Relaxed, unlock).is_ok()
    }

    #[cold]
    pub(super) fn unlock_and_wake<const MAY_SWITCH: bool>(&self, call: &mut Call<MAY_SWITCH>) {
        let mut queue = self.queue.lock();
        // Nothing can change the state now: we hold the mutex and the queue.
        let mut state = self.state.load(Relaxed);
        let hand_off = state & STARVING != 0;
        let Queue { waiters, woken_in, mixed, .. } = &mut *queue;
        let first = waiters.pop(|ticket| {
            *woken_in = ticket.runtime;
            ticket.owns_mutex = hand_off;
            if hand_off && nanotime() - ticket.waiting_since < STARVATION {
                state &= !STARVING;
            }
        });
        // The first is to wake the next, but would not if its runtime ended meanwhile.
        let others = (*mixed && !hand_off).then(|| waiters.drain());
        if waiters.is_empty() {
            state &= !(WAITERS | STARVING);
        }
        match first {
            Some(_) if hand_off => {}
            Some(_) => state = state & !LOCKED | WOKEN,
            None => state &= !LOCKED,
        }
        self.state.store(state, Release);
        drop(queue);
        first.into_iter().chain(others.into_iter().flatten()).for_each(|waiter| waiter.wake(call));
    }
}

/// A lock that parks the goroutine, and not its thread.
///
/// ```
/// # use stage1_gm_global_lock::{run, sync::{Mutex, WaitGroup}};
/// # unsafe { run(|| {
/// static TOTAL: Mutex<u32> = Mutex::new(0);
/// let wg = WaitGroup::new();
/// for n in 1..=4 {
///     wg.go(move || *TOTAL.lock() += n);
/// }
/// wg.wait();
/// assert_eq!(*TOTAL.lock(), 10);
/// # }) }
/// ```
///
/// Sharing it passes the value between threads, so that must be `Send`:
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(gmp_core::sync::Mutex::new(std::rc::Rc::new(1)));
/// ```
#[doc(alias = "sync.Mutex")]
pub struct Mutex<T: ?Sized> {
    raw: RawMutex,
    value: UnsafeCell<T>,
}

// SAFETY: the lock lets one holder at a time reach the value.
unsafe impl<T: ?Sized + Send> Sync for Mutex<T> {}

impl<T> Mutex<T> {
    /// An unlocked mutex around `value`.
    pub const fn new(value: T) -> Self {
        Self { raw: RawMutex::new(), value: UnsafeCell::new(value) }
    }

    /// The value, for the mutex's last owner.
    pub fn into_inner(self) -> T {
        self.value.into_inner()
    }
}

impl<T: ?Sized> Mutex<T> {
    /// Waits for the lock. It is not re-entrant. *May switch.*
    #[inline]
    #[track_caller]
    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.raw.lock();
        MutexGuard(self, PhantomData)
    }

    /// Takes the lock if it is free.
    ///
    /// ```
    /// # use stage1_gm_global_lock::{run, sync::Mutex};
    /// # unsafe { run(|| {
    /// let mutex = Mutex::new(());
    /// let guard = mutex.lock();
    /// assert!(mutex.try_lock().is_none());
    /// drop(guard);
    /// assert!(mutex.try_lock().is_some());
    /// # }) }
    /// ```
    #[doc(alias = "TryLock")]
    #[inline]
    pub fn try_lock(&self) -> Option<MutexGuard<'_, T>> {
        // Looking first spares a caller that polls an atomic write to the holder's cache line.
        let looks_free = self.raw.state.load(Relaxed) & LOCKED == 0;
        if looks_free && self.raw.try_lock() {
            return Some(MutexGuard(self, PhantomData));
        }
        Call::pass_through();
        None
    }

    /// The value, for a caller whose borrow already excludes all others.
    pub fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T: ?Sized> fmt::Debug for Mutex<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Mutex").finish_non_exhaustive()
    }
}

/// Holds a [`Mutex`] until it is dropped. It may be kept across a switch, or sent to another
/// goroutine.
///
/// Sharing it shares the value, which must then be `Sync`:
///
/// ```compile_fail,E0277
/// fn share(_: impl Sync) {}
/// share(gmp_core::sync::Mutex::new(std::cell::Cell::new(1)).lock());
/// ```
#[doc(alias = "Unlock")]
#[must_use = "the mutex is unlocked at once if the guard is not kept"]
pub struct MutexGuard<'a, T: ?Sized>(&'a Mutex<T>, PhantomData<&'a mut T>);

impl<T: ?Sized> MutexGuard<'_, T> {
    pub(super) fn raw(&self) -> &RawMutex {
        &self.0.raw
    }
}

impl<T: ?Sized> Deref for MutexGuard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: the guard holds the lock.
        unsafe { &*self.0.value.get() }
    }
}

impl<T: ?Sized> DerefMut for MutexGuard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: the guard holds the lock, and is borrowed exclusively.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T: ?Sized> Drop for MutexGuard<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.raw().unlock();
    }
}
