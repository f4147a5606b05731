//! The thread budget: who may run when threads are short.
//!
//! A goroutine *keeps* its thread if it has lost its P without asking to: it is suspended, or has
//! blocked outside `blocking`. Any goroutine may come to that, so one that is run may take a thread
//! for good. When few are spare, it is therefore *held back* until others have ended.
//!
//! | Sysmon, before the first thread is kept | An M, before it runs a goroutine |
//! |---|---|
//! | 1. counts that thread as kept | 1. is no longer idle |
//! | 2. gives up unless a thread is spare | 2. if any is kept, holds back unless a thread is spare |
//!
//! Whichever check comes last has seen a spare thread, which can pass no check of its own without
//! seeing another. So one is always left to run the scheduler.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crate::engine::G;
use crate::events::{Event, GId, WaitReason, emit};
use crate::machine::SpinLock;

/// Who is served for longest as threads run out. Each rank leaves some for those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    /// The main goroutine, which can end the runtime.
    Main,
    /// Goroutines that wait for timers or sockets, at least now and then.
    Due,
    /// Goroutines that have begun, and so may have others waiting for them.
    Begun,
    New,
}

const RANKS: [Rank; 4] = [Rank::Main, Rank::Due, Rank::Begun, Rank::New];

/// How many threads each rank leaves for the one before it, unless the limit is very low.
const STEP: usize = 2;

/// This many goroutines blocking with no thread resumed meanwhile suggest a lock whose holder is
/// suspended. Everyone queued before its stand-in would take a thread and block too.
const PILE_UP: usize = 16;

impl Rank {
    fn of(g: &mut G) -> Self {
        match g.id() {
            GId(1) => Self::Main,
            _ if g.was_due() => Self::Due,
            _ if g.has_stack() => Self::Begun,
            _ => Self::New,
        }
    }
}

/// A runtime's account of its threads. Where a method asks for `idle`, that is how many of the
/// scheduler's Ms have no goroutine and will ask [`Self::admits`] before they take one.
#[derive(Default)]
#[repr(align(128))]
pub struct Budget {
    kept: AtomicUsize,
    /// How many more Ms can be had.
    room: AtomicUsize,
    /// How many threads can be had in all, by our limit or the system's.
    limit: AtomicUsize,
    pile_up: AtomicUsize,
    holds_back: AtomicBool,
    held_back: SpinLock<[VecDeque<G>; RANKS.len()]>,
}

impl Budget {
    /// Enough spare threads for a goroutine of any rank, and the M that runs it.
    const AMPLE: usize = 2 + Rank::New as usize * STEP;

    /// How many goroutines keep a thread. While none does, nobody is held back.
    #[inline]
    pub fn kept(&self) -> usize {
        self.kept.load(SeqCst)
    }

    /// Whether the calling M may run `g`. If not, it must [hold it back](Self::hold_back).
    #[inline]
    pub fn admits(&self, g: &mut G, idle: impl FnOnce() -> usize) -> bool {
        // A stand-in, like a locked goroutine, has a thread already.
        self.kept() == 0 || g.locked_m().is_some() || self.admits_rank(Rank::of(g), idle)
    }

    #[cold]
    fn admits_rank(&self, rank: Rank, idle: impl FnOnce() -> usize) -> bool {
        let (room, needed) = (self.room.load(SeqCst), self.spare_needed(rank));
        !self.would_pile_up(rank) && (room >= needed || room + idle() >= needed)
    }

    /// Sets `g` aside until [`Self::release`].
    #[cold]
    #[track_caller]
    pub fn hold_back(&self, mut g: G) {
        emit!(Event::Park(g.id(), WaitReason::Thread));
        let mut held_back = self.held_back.lock();
        held_back[Rank::of(&mut g) as usize].push_back(g);
        self.holds_back.store(true, SeqCst);
    }

    /// Whether any goroutine is held back.
    pub fn holds_back(&self) -> bool {
        self.holds_back.load(SeqCst)
    }

    /// Takes up to `most` goroutines that an idle M would now be allowed to run, in order of rank.
    #[track_caller]
    pub fn release(&self, idle: usize, most: usize) -> Vec<G> {
        let may_run = |rank| {
            self.kept() == 0 || self.has_threads_for(rank, idle) && !self.would_pile_up(rank)
        };
        let mut held_back = self.held_back.lock();
        let mut released = Vec::new();
        for rank in RANKS.into_iter().take_while(|&rank| may_run(rank)) {
            let queue = &mut held_back[rank as usize];
            released.extend(queue.drain(..queue.len().min(most - released.len())));
        }
        self.holds_back.store(held_back.iter().any(|queue| !queue.is_empty()), SeqCst);
        drop(held_back);
        for g in &released {
            emit!(Event::Ready(g.id()));
        }
        released
    }

    /// Whether some goroutine is held back for want of a thread.
    pub fn is_starving(&self, idle: usize) -> bool {
        let held_back = self.held_back.lock();
        let starves = |rank| !self.has_threads_for(rank, idle);
        RANKS.into_iter().any(|rank| !held_back[rank as usize].is_empty() && starves(rank))
    }

    /// One of the spare threads would have to run it.
    fn has_threads_for(&self, rank: Rank, idle: usize) -> bool {
        self.room.load(SeqCst) + idle > self.spare_needed(rank)
    }

    fn spare_needed(&self, rank: Rank) -> usize {
        let limit = self.limit.load(Relaxed);
        // If it is `blocking` that has used the threads up, keeping more spare would help nobody.
        let step = if self.kept() >= limit / 4 { STEP.min(limit / 12) } else { 0 };
        1 + rank as usize * step
    }

    fn would_pile_up(&self, rank: Rank) -> bool {
        rank > Rank::Due && self.pile_up.load(Relaxed) >= PILE_UP
    }

    /// Counts one more thread as kept, unless that would leave none for the scheduler.
    pub(super) fn keep(&self, start_spares: impl FnOnce(), idle: impl FnOnce() -> usize) -> bool {
        let is_first = self.kept.fetch_add(1, SeqCst) == 0;
        start_spares();
        let refused = is_first && self.room.load(SeqCst) == 0 && idle() == 0;
        if refused {
            self.give_back();
        }
        !refused
    }

    /// Counts one thread fewer as kept.
    pub(crate) fn give_back(&self) {
        self.kept.fetch_sub(1, SeqCst);
    }

    /// How many threads to start before they are needed, in case the system refuses them then.
    pub(crate) fn spares_wanted(&self) -> usize {
        self.kept().min(Self::AMPLE)
    }

    /// Must be told whenever the runtime has started or lost a thread, or been refused one.
    pub(crate) fn set_room(&self, room: usize, limit: usize) {
        self.limit.store(limit, Relaxed);
        self.room.store(room, SeqCst);
    }

    /// A goroutine has blocked outside `blocking` while some thread is suspended.
    pub(super) fn note_blocking(&self) {
        self.pile_up.fetch_add(1, Relaxed);
    }

    pub(super) fn note_resumption(&self) {
        self.pile_up.store(0, Relaxed);
    }
}
