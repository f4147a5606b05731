//! What is still global: one more run queue, and the lists of idle Ps and idle Ms.
//!
//! It is all behind one lock, as in stage 1. The difference is how seldom anyone comes here.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use crossbeam_utils::CachePadded;
use gmp_core::Tuning;
use gmp_core::os::{Mutex, MutexGuard};
use gmp_core::scheduler::{Batch, Event, G, MId, PId, Queue, Runtime, Scheduler, Snapshot, emit};

use crate::for_later_stages::{ShortOfThreads, ThreadlessPs};
use crate::m::{Handoff, Local};
use crate::p::{P, PStatus};
use crate::resize::Resize;

/// A scheduler whose Ms hold Ps: stage 2 and those after it.
pub trait WithPs: Scheduler<Local = Local, Handoff = Handoff> {}

impl<S: Scheduler<Local = Local, Handoff = Handoff>> WithPs for S {}

/// Go's `sched`. The atomics change only under the lock, so that anyone can peek without it.
pub struct Sched<S: WithPs> {
    /// Core's side of the runtime.
    pub runtime: Runtime<S>,
    /// Every P that there has ever been. The first `gomaxprocs` are in use.
    pub(crate) allp: boxcar::Vec<Arc<PStatus>>,
    pub(crate) gomaxprocs: AtomicUsize,
    /// Whether a resize is waiting for every M to give up its P. Go's `gcwaiting`.
    pub(crate) stopping: AtomicBool,
    pub(crate) short_of_threads: ShortOfThreads,
    npidle: CachePadded<AtomicUsize>,
    global: Global,
}

/// Whoever changes the global queue writes both fields, so they share a cache line.
#[derive(Default)]
#[repr(C, align(128))]
struct Global {
    runq_len: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
#[repr(C)]
pub(crate) struct State {
    pub(crate) runq: VecDeque<G>,
    pub(crate) idle_ps: Vec<P>,
    /// The M that went idle last is woken first, since its cache is warmest.
    pub(crate) idle_ms: Vec<MId>,
    /// Ms that may yet run a goroutine without being told to. One in a blocking call is among them.
    pub(crate) active_ms: usize,
    /// Ps that a resize has removed, kept for the next that adds some. The lowest is last.
    pub(crate) removed_ps: Vec<P>,
    pub(crate) resize: Option<Resize>,
    /// How many goroutines have left the global queue for a local one, and are not there yet.
    refilling: usize,
    pub(crate) threadless_ps: ThreadlessPs,
}

impl<S: WithPs> Sched<S> {
    /// Makes all the Ps, which begin idle.
    pub fn new(runtime: Runtime<S>) -> Self {
        let sched = Self {
            runtime,
            allp: boxcar::Vec::new(),
            gomaxprocs: AtomicUsize::new(0),
            stopping: AtomicBool::new(false),
            short_of_threads: ShortOfThreads::default(),
            npidle: CachePadded::default(),
            global: Global::default(),
        };
        sched.lock().procresize(sched.runtime.gomaxprocs());
        sched
    }

    /// Takes the global lock.
    #[inline]
    pub fn lock(&self) -> Locked<'_, S> {
        Locked { sched: self, state: self.global.state.lock() }
    }

    /// The policy's constants.
    #[inline]
    pub fn tuning(&self) -> &Tuning {
        self.runtime.tuning()
    }

    /// How many Ps there are. It cannot change while the caller holds one.
    #[inline]
    pub fn gomaxprocs(&self) -> usize {
        self.gomaxprocs.load(SeqCst)
    }

    /// The P with this number.
    #[inline]
    pub fn p(&self, id: PId) -> &PStatus {
        &self.allp[id.0]
    }

    /// The Ps that are in use.
    pub fn allp(&self) -> impl Iterator<Item = &PStatus> {
        (0..self.gomaxprocs()).map(|id| self.p(PId(id)))
    }

    /// How many Ps are idle.
    #[inline]
    pub fn npidle(&self) -> usize {
        self.npidle.load(SeqCst)
    }

    /// Whether the global queue holds anything. Only a hint, unless the lock is held.
    #[inline]
    pub fn has_global_work(&self) -> bool {
        self.global.runq_len.load(Relaxed) != 0
    }

    /// The 61 rule: on every 61st tick a P takes one goroutine from the global queue before its own,
    /// or busy Ps would leave that queue waiting for ever.
    #[inline]
    pub fn check_global_for_fairness(&self, p: &P) -> Option<G> {
        let interval = self.tuning().global_queue_interval?;
        if !self.has_global_work() || !p.status.schedtick().is_multiple_of(interval) {
            return None;
        }
        let mut sched = self.lock();
        let g = sched.state.runq.pop_front()?;
        sched.publish_runq_len();
        emit!(Event::FairnessCheck(g.id()));
        Some(g)
    }
}

/// The global state, locked.
pub struct Locked<'a, S: WithPs> {
    pub(crate) sched: &'a Sched<S>,
    pub(crate) state: MutexGuard<'a, State>,
}

impl<S: WithPs> Locked<'_, S> {
    /// Adds `g` to the tail of the global queue.
    #[inline]
    #[track_caller]
    pub fn globrunqput(&mut self, g: G) {
        emit!(Event::Enqueue(g.id(), Queue::Global));
        self.state.runq.push_back(g);
        self.publish_runq_len();
    }

    pub(crate) fn globrunqput_batch(&mut self, batch: Vec<G>) {
        self.state.runq.extend(batch);
        self.publish_runq_len();
    }

    /// Takes a fair share of the global queue for `p`, whose own is empty, and returns the first.
    ///
    /// A share is the length divided by the number of Ps, plus one. It is no more than half a local
    /// queue, or the next few goroutines would overflow that.
    pub fn globrunqget(&mut self, p: &mut P) -> Option<G> {
        let len = self.state.runq.len();
        if len == 0 {
            return None;
        }
        let share = len / self.sched.gomaxprocs() + 1;
        let count = share.min(len).min(self.sched.tuning().local_queue_size / 2);
        emit!(Event::Refill(p.id(), Batch::of(self.state.runq.range(..count))));
        let first = self.state.runq.pop_front();
        self.move_to_local(count - 1, p);
        self.publish_runq_len();
        first
    }

    /// Moves `count` goroutines from the head of the global queue to that of `p`, which is empty.
    ///
    /// When a crossbeam queue grows, it may run destructors that the program has left with
    /// crossbeam, and those may need this lock. So a large batch is moved without it.
    fn move_to_local(&mut self, count: usize, p: &mut P) {
        /// A crossbeam queue always has room for this many.
        const FITS: usize = 64;
        if count <= FITS {
            return p.refill(self.state.runq.drain(..count));
        }
        let batch = Vec::from_iter(self.state.runq.drain(..count));
        // They still count as global work, so that no spinner gives up while it cannot see them.
        self.state.refilling += count;
        self.state.unlocked(|| p.refill(batch));
        self.state.refilling -= count;
    }

    pub(crate) fn publish_runq_len(&self) {
        self.sched.global.runq_len.store(self.state.runq.len() + self.state.refilling, Relaxed);
    }

    /// Takes an idle P, unless the world is stopping.
    pub fn pidleget(&mut self) -> Option<P> {
        if self.sched.is_stopping() {
            return None;
        }
        let p = self.state.idle_ps.pop()?;
        self.publish_npidle();
        Some(p)
    }

    /// Puts `p` on the idle list, and unlocks. Its queue is empty, unless the world is stopping.
    #[track_caller]
    pub fn pidleput(mut self, p: P) {
        emit!(Event::IdleP(p.id()));
        p.unbind();
        self.state.idle_ps.push(p);
        self.publish_npidle();
        // A thread that is no M, such as stage 4's sysmon, may have held it as the last M slept.
        self.checkdead();
        self.resize_if_all_stopped();
    }

    pub(crate) fn publish_npidle(&self) {
        self.sched.npidle.store(self.state.idle_ps.len(), SeqCst);
    }

    /// How many Ms are on the idle list.
    pub fn nmidle(&self) -> usize {
        self.state.idle_ms.len()
    }

    /// The state of the Ps, the Ms and the queues.
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            gomaxprocs: self.sched.gomaxprocs(),
            idle_procs: self.state.idle_ps.len(),
            idle_threads: self.nmidle(),
            global_queue: self.state.runq.len(),
            procs: self.sched.allp().map(|p| (p.ring.len(), p.schedtick())).collect(),
            asleep: self.state.active_ms == 0
                && self.state.idle_ps.len() == self.sched.gomaxprocs()
                && self.state.runq.is_empty(),
            ..Snapshot::default()
        }
    }
}
