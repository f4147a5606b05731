//! Wait queues: how channels, locks, timers and sockets park a goroutine and wake it again.
//!
//! A waiter's place in a queue, which Go calls a `sudog`, lives on the waiter's own stack, so
//! waiting allocates nothing. That is sound because the waiter does not return until it is out of
//! every queue, and the frames of an abandoned goroutine stay for good.

use std::cell::{Cell, UnsafeCell};
use std::iter;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};

use smallvec::SmallVec;

use crate::engine::{Alarm, Call, G, Park, Record, Request, Status, SwitchingCall};
use crate::events::WaitReason;
use crate::machine::{Nanos, Note, RawSpinLock, SpinGuard};

/// The `case` with which a deadline claims a parker.
pub(crate) const TIMED_OUT: usize = usize::MAX - 1;
const UNCLAIMED: usize = usize::MAX;

/// The right, and the duty, to end one wait. Use it after releasing the queue's lock.
#[must_use]
pub(crate) enum Wakeup {
    Goroutine(G),
    Thread(Arc<Note>),
}

impl Wakeup {
    #[inline]
    pub(crate) fn wake<const MAY_SWITCH: bool>(self, call: &mut Call<MAY_SWITCH>) {
        match self {
            Self::Goroutine(g) => call.ready(g),
            Self::Thread(note) => note.wake(),
        }
    }

    /// The goroutine that a timer or the poller has woken, which the caller must schedule.
    #[track_caller]
    pub(crate) fn into_goroutine(self) -> G {
        match self {
            Self::Goroutine(g) => g.due(),
            Self::Thread(_) => unreachable!("threads wait for time and for sockets by themselves"),
        }
    }
}

enum Sleeper {
    Goroutine(&'static Record),
    Thread(Arc<Note>),
}

/// One wait by one goroutine or thread, which may stand in several queues.
pub(crate) struct Parker {
    sleeper: Sleeper,
    /// Set if there are several ways to be woken, of which only the first to claim it counts. Go's
    /// `selectDone`.
    winner: Option<AtomicUsize>,
}

impl Parker {
    #[inline]
    pub(crate) fn new(call: &SwitchingCall, contested: bool) -> Self {
        Self {
            sleeper: call.goroutine().map_or_else(Self::this_thread, Sleeper::Goroutine),
            winner: contested.then(|| AtomicUsize::new(UNCLAIMED)),
        }
    }

    #[cold]
    fn this_thread() -> Sleeper {
        Sleeper::Thread(Arc::default())
    }

    /// # Safety
    ///
    /// The caller has just taken one of this parker's entries out of a queue, under its lock.
    #[inline]
    pub(crate) unsafe fn claim(&self, case: usize) -> Option<Wakeup> {
        match &self.sleeper {
            Sleeper::Goroutine(record) if record.home.has_ended() => None,
            _ if !self.win(case) => None,
            Sleeper::Goroutine(record) => {
                // SAFETY: the lock was released only after the goroutine had switched out, and
                // this is the only entry that it had, or the one that won.
                Some(Wakeup::Goroutine(unsafe { G::from_record(record) }))
            }
            Sleeper::Thread(note) => Some(Wakeup::Thread(note.clone())),
        }
    }

    #[inline]
    fn win(&self, case: usize) -> bool {
        let claim =
            |winner: &AtomicUsize| winner.compare_exchange(UNCLAIMED, case, AcqRel, Acquire);
        self.winner.as_ref().is_none_or(|winner| claim(winner).is_ok())
    }

    /// The goroutine, if it can be woken in only one way.
    pub(crate) fn sole_sleeper(&self) -> Option<&'static Record> {
        match self.sleeper {
            Sleeper::Goroutine(record) if self.winner.is_none() => Some(record),
            _ => None,
        }
    }

    /// Which case ended a contested wait.
    #[inline]
    pub(crate) fn winner(&self) -> Option<usize> {
        self.winner.as_ref().map(|winner| winner.load(Acquire))
    }

    /// Releases `locks` and waits until claimed, or until `deadline`. Go's `gopark`.
    ///
    /// # Safety
    ///
    /// The parker was made from `call`, and is contested if it can be woken in more than one way.
    /// The caller holds `locks`, without guards, and they cover every queue that it stands in.
    /// Afterwards the caller takes each of them, but the winner's, before it lets any of this go.
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn park(
        &self,
        call: &mut SwitchingCall,
        locks: &[*const RawSpinLock],
        deadline: Option<Nanos>,
        reason: WaitReason,
    ) {
        if let Sleeper::Thread(note) = &self.sleeper {
            // SAFETY: the caller's promise about `locks` is the one needed.
            return unsafe { self.block_thread(note, locks, deadline) };
        }
        // SAFETY: the parker is a goroutine's, and the alarm is cancelled below unless it rang.
        let alarm = deadline.map(|when| unsafe { Alarm::set(call, self, when) });
        let request =
            Request::Park(Park { reason, locks, timer: alarm.as_ref().map(Alarm::for_parking) });
        // SAFETY: the caller holds `locks`, and the alarm holds the timers' lock.
        unsafe { call.switch(Status::Waiting(reason), &request) };
        if let Some(alarm) = alarm
            && self.winner().is_some_and(|winner| winner != TIMED_OUT)
        {
            alarm.cancel();
        }
    }

    /// # Safety
    ///
    /// The caller holds `locks`, without guards.
    #[cold]
    unsafe fn block_thread(
        &self,
        note: &Note,
        locks: &[*const RawSpinLock],
        deadline: Option<Nanos>,
    ) {
        for &lock in locks {
            // SAFETY: by the caller's promise.
            unsafe { RawSpinLock::unlock(lock) };
        }
        // If a waker has beaten the deadline to it, its wake-up is on the way.
        if !note.sleep(deadline) && !self.win(TIMED_OUT) {
            note.sleep(None);
        }
    }
}

/// One entry in a [`WaitQueue`], with a payload that the waker may read and change.
///
/// The payload comes last, so that making an entry with a large empty one copies nothing.
#[doc(alias = "sudog")]
#[repr(C)]
pub(crate) struct Waiter<P> {
    parker: Cell<*const Parker>,
    case: Cell<usize>,
    previous: Cell<Option<NonNull<Self>>>,
    next: Cell<Option<NonNull<Self>>>,
    payload: UnsafeCell<P>,
}

impl<P> Waiter<P> {
    #[inline]
    pub(crate) fn new(payload: P) -> Self {
        Self {
            parker: Cell::new(ptr::null()),
            case: Cell::new(0),
            previous: Cell::new(None),
            next: Cell::new(None),
            payload: UnsafeCell::new(payload),
        }
    }

    #[inline]
    pub(crate) fn into_payload(self) -> P {
        self.payload.into_inner()
    }

    /// # Safety
    ///
    /// Nothing else is using the payload: the waiter is in no queue, or the caller holds its lock.
    #[inline]
    pub(crate) unsafe fn with_payload<R>(&self, f: impl FnOnce(&mut P) -> R) -> R {
        // SAFETY: by the caller's promise.
        f(unsafe { &mut *self.payload.get() })
    }

    /// # Safety
    ///
    /// The caller has just taken the waiter out of a queue, under its lock.
    #[inline]
    unsafe fn claim(&self) -> Option<Wakeup> {
        // SAFETY: the parker stays in place at least as long as its waiter.
        let parker = unsafe { &*self.parker.get() };
        // SAFETY: by the caller's promise.
        unsafe { parker.claim(self.case.get()) }
    }
}

/// Which end of a queue to join.
#[derive(Clone, Copy)]
pub(crate) enum End {
    Front,
    Back,
}

/// Waiters in order of arrival. It always sits inside a spin lock. Go's `waitq`.
pub(crate) struct WaitQueue<P> {
    head: Option<NonNull<Waiter<P>>>,
    tail: Option<NonNull<Waiter<P>>>,
}

// SAFETY: waiters are reached only under the queue's lock, and only payloads change threads.
unsafe impl<P: Send> Send for WaitQueue<P> {}

impl<P> Default for WaitQueue<P> {
    fn default() -> Self {
        Self::new()
    }
}

impl<P> WaitQueue<P> {
    pub(crate) const fn new() -> Self {
        Self { head: None, tail: None }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.head.is_none()
    }

    /// Follows a link between this queue's waiters.
    #[inline]
    fn at<'a>(link: Option<NonNull<Waiter<P>>>) -> Option<&'a Waiter<P>> {
        // SAFETY: a waiter stays in place while it is linked, and the caller has the queue locked.
        link.map(|waiter| unsafe { waiter.as_ref() })
    }

    /// # Safety
    ///
    /// `waiter` is in no queue. It and `parker` stay in place until it has been claimed or removed,
    /// and the queue stays locked until the parker has parked.
    #[inline]
    pub(crate) unsafe fn push(
        &mut self,
        end: End,
        waiter: &Waiter<P>,
        parker: &Parker,
        case: usize,
    ) {
        waiter.parker.set(parker);
        waiter.case.set(case);
        let (previous, next) = match end {
            End::Front => (None, self.head),
            End::Back => (self.tail, None),
        };
        self.link(previous, Some(waiter.into()));
        self.link(Some(waiter.into()), next);
    }

    #[inline]
    fn link(&mut self, first: Option<NonNull<Waiter<P>>>, second: Option<NonNull<Waiter<P>>>) {
        match Self::at(first) {
            Some(first) => first.next.set(second),
            None => self.head = second,
        }
        match Self::at(second) {
            Some(second) => second.previous.set(first),
            None => self.tail = first,
        }
    }

    /// # Safety
    ///
    /// `waiter` is in this queue or in none.
    #[inline]
    pub(crate) unsafe fn remove(&mut self, waiter: &Waiter<P>) {
        if waiter.previous.get().is_some() || self.head == Some(waiter.into()) {
            self.link(waiter.previous.take(), waiter.next.take());
        }
    }

    /// Takes the first waiter that can still be woken, and lets `serve` finish its operation.
    #[inline(always)]
    pub(crate) fn pop(&mut self, serve: impl FnOnce(&mut P)) -> Option<Wakeup> {
        loop {
            let waiter = Self::at(self.head)?;
            self.link(None, waiter.next.take());
            // SAFETY: it has just left this queue, which is locked.
            if let Some(wakeup) = unsafe { waiter.claim() } {
                // SAFETY: the waiter sleeps until the wake-up is used.
                unsafe { waiter.with_payload(serve) };
                return Some(wakeup);
            }
        }
    }

    /// Takes the waiter whose payload is `wanted`, if it is here. The inner result is `None` if it
    /// can no longer be woken.
    pub(crate) fn take(&mut self, wanted: P) -> Option<Option<Wakeup>>
    where
        P: PartialEq,
    {
        let mut waiters =
            iter::successors(Self::at(self.head), |waiter| Self::at(waiter.next.get()));
        // SAFETY: the queue is locked.
        let waiter = waiters.find(|waiter| unsafe { waiter.with_payload(|it| *it == wanted) })?;
        // SAFETY: it was found in this queue.
        unsafe { self.remove(waiter) };
        // SAFETY: it has just left this queue, which is locked.
        Some(unsafe { waiter.claim() })
    }

    /// Takes every waiter.
    pub(crate) fn drain(&mut self) -> SmallVec<[Wakeup; 2]> {
        iter::from_fn(|| self.pop(|_| ())).collect()
    }
}

/// How to wait in one queue.
pub(crate) struct Wait<P> {
    pub(crate) reason: WaitReason,
    pub(crate) payload: P,
    pub(crate) end: End,
    pub(crate) deadline: Option<Nanos>,
}

impl<P> Wait<P> {
    /// At the back, for as long as it takes.
    #[inline]
    pub(crate) fn new(reason: WaitReason, payload: P) -> Self {
        Self { reason, payload, end: End::Back, deadline: None }
    }

    /// Joins the queue that `queue` picks from the locked state, unlocks that, and parks. Returns
    /// the payload as the waker left it.
    #[inline(always)]
    #[track_caller]
    pub(crate) fn join<S>(
        self,
        call: &mut SwitchingCall,
        mut state: SpinGuard<'_, S>,
        queue: fn(&mut S) -> &mut WaitQueue<P>,
    ) -> P {
        let parker = Parker::new(call, self.deadline.is_some());
        let waiter = Waiter::new(self.payload);
        // SAFETY: both live to the end of this function, by when the waiter is claimed or removed.
        unsafe { queue(&mut state).push(self.end, &waiter, &parker, 0) };
        let lock = state.keep_locked();
        // SAFETY: the lock covers the one queue, and is taken again unless that queue won.
        unsafe { parker.park(call, &[lock.raw()], self.deadline, self.reason) };
        if self.deadline.is_some() && parker.winner() == Some(TIMED_OUT) {
            // SAFETY: the waiter has been in no other queue.
            unsafe { queue(&mut lock.lock()).remove(&waiter) };
        }
        waiter.into_payload()
    }
}

/// Parks until `deadline`, or a little before if the timer's P is removed.
#[inline(always)]
#[track_caller]
pub(crate) fn park_until(call: &mut SwitchingCall, deadline: Nanos) {
    // SAFETY: only the deadline can wake the parker, which stands in no queue.
    unsafe { Parker::new(call, false).park(call, &[], Some(deadline), WaitReason::Sleep) };
}
