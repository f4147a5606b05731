//! P: the permit to run goroutines, and its local run queue.
//!
//! A `P` is a value. Whoever holds it may use its queue and cache without a lock, and handing it
//! over is a move. What others may see of it is in [`PStatus`].
//!
//! The queue is a crossbeam-deque `Worker`, which would grow without bound and has no `runnext`.
//! The limit of 256 and the slot are ours.

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crossbeam_deque::{Stealer, Worker};
use gmp_core::scheduler::{Batch, Cache, Event, G, GSlot, GSlotStealer, MId, PId, Queue, emit};

use crate::global::{Sched, WithPs};

/// A processor.
pub struct P {
    /// What other threads may see.
    pub status: Arc<PStatus>,
    /// Spare goroutine records and stacks. Go's `mcache`, moved here from the M.
    pub cache: Cache,
    runnext: GSlot,
    ring: Worker<G>,
    /// How many goroutines in a row have come from `runnext`.
    chain: u32,
}

/// The part of a P that any thread may look at. Aligned, so that Ps share no cache line.
#[repr(align(128))]
pub struct PStatus {
    /// The P's number.
    pub id: PId,
    /// The goroutine that runs before any in the queue.
    pub runnext: GSlotStealer,
    /// The queue, as others see it. Stage 2 only asks its length.
    pub ring: Stealer<G>,
    schedtick: AtomicU32,
    /// One more than the number of its M, or 0.
    pub(crate) m: AtomicU32,
}

/// A goroutine to run, and whose time it runs on.
#[must_use]
pub enum Next {
    /// The goroutine begins a time slice of its own.
    Fresh(G),
    /// The goroutine came from `runnext`, and inherits what is left of its waker's.
    Inherited(G),
}

impl PStatus {
    /// How many time slices have begun on this P.
    #[inline]
    pub fn schedtick(&self) -> u32 {
        self.schedtick.load(Relaxed)
    }

    /// Whether any goroutine is waiting here.
    #[doc(alias = "runqempty")]
    pub fn has_work(&self) -> bool {
        // A goroutine on its way from `runnext` to the queue has been replaced by another.
        self.runnext.peek().is_some() || !self.ring.is_empty()
    }
}

impl P {
    pub(crate) fn new(id: PId, cache: Cache) -> Self {
        let (runnext, ring) = (GSlot::default(), Worker::new_fifo());
        let status = Arc::new(PStatus {
            id,
            runnext: runnext.stealer(),
            ring: ring.stealer(),
            schedtick: AtomicU32::new(0),
            m: AtomicU32::new(0),
        });
        Self { status, cache, runnext, ring, chain: 0 }
    }

    /// The P's number.
    #[inline]
    pub fn id(&self) -> PId {
        self.status.id
    }

    /// Notes that `m` has this P now.
    #[doc(alias = "acquirep")]
    #[track_caller]
    pub fn bind(&self, m: MId) {
        emit!(Event::AcquireP(self.id(), m));
        self.status.m.store(m.0 as u32 + 1, SeqCst);
    }

    pub(crate) fn unbind(&self) {
        self.status.m.store(0, SeqCst);
    }

    /// Makes `g` the next to run, and moves any that was to the tail of the queue. Goroutines that
    /// wake each other then run back to back, with their data still in the CPU's cache.
    #[inline]
    pub fn runqput_next<S: WithPs>(&mut self, g: G, sched: &Sched<S>) {
        if !sched.tuning().runnext {
            return self.runqput(g, sched);
        }
        emit!(Event::Enqueue(g.id(), Queue::Runnext(self.id())));
        if let Some(displaced) = self.runnext.replace(g) {
            emit!(Event::Displace(displaced.id(), self.id()));
            self.push(displaced, sched);
        }
    }

    /// Adds `g` to the tail of the queue.
    #[inline]
    #[track_caller]
    pub fn runqput<S: WithPs>(&mut self, g: G, sched: &Sched<S>) {
        emit!(Event::Enqueue(g.id(), Queue::Local(self.id())));
        self.push(g, sched);
    }

    #[inline]
    fn push<S: WithPs>(&mut self, g: G, sched: &Sched<S>) {
        if self.ring.len() < sched.tuning().local_queue_size {
            self.ring.push(g);
        } else {
            self.runqputslow(g, sched);
        }
    }

    /// The queue is full, so its older half goes to the global queue, with `g`. Moving many at once
    /// makes one use of the lock last for the next 128 goroutines.
    #[cold]
    fn runqputslow<S: WithPs>(&mut self, g: G, sched: &Sched<S>) {
        let half = sched.tuning().local_queue_size / 2;
        let mut batch = Vec::with_capacity(half + 1);
        batch.extend(std::iter::from_fn(|| self.ring.pop()).take(half));
        batch.push(g);
        let mut sched = sched.lock();
        emit!(Event::Overflow(self.id(), Batch::of(&batch)));
        sched.globrunqput_batch(batch);
    }

    /// Fills the queue, which is empty, from a batch that fits in it.
    pub fn refill(&mut self, batch: impl IntoIterator<Item = G>) {
        for g in batch {
            g.prefetch();
            self.ring.push(g);
        }
    }

    /// The next goroutine of this P's own: the one in `runnext`, or else the oldest in the queue.
    #[inline]
    pub fn runqget(&mut self) -> Option<Next> {
        if let Some(g) = self.runnext.take() {
            emit!(Event::Dequeue(g.id(), Queue::Runnext(self.id())));
            return Some(Next::Inherited(g));
        }
        let g = self.ring.pop()?;
        emit!(Event::Dequeue(g.id(), Queue::Local(self.id())));
        Some(Next::Fresh(g))
    }

    /// Counts the turn of a goroutine that is about to run, and returns the goroutine.
    #[inline]
    pub fn begin(&mut self, next: Next) -> G {
        match next {
            Next::Inherited(g) => {
                self.chain = self.chain.saturating_add(1);
                g
            }
            Next::Fresh(g) => {
                self.begin_time_slice();
                g
            }
        }
    }

    /// Advances `schedtick`.
    #[inline]
    pub fn begin_time_slice(&mut self) {
        self.chain = 0;
        self.status.schedtick.store(self.status.schedtick().wrapping_add(1), Relaxed);
    }

    /// Two goroutines that wake each other could keep `runnext` for ever. Go ends that with its
    /// time slice, but a stage that has no clock must count.
    #[inline]
    pub fn end_long_chain<S: WithPs>(&mut self, sched: &Sched<S>) {
        if self.chain >= sched.tuning().runnext_chain
            && let Some(g) = self.runnext.take()
        {
            emit!(Event::Displace(g.id(), self.id()));
            self.push(g, sched);
        }
    }

    /// Empties the P, in the order in which its goroutines would have run.
    pub(crate) fn drain(&mut self) -> Vec<G> {
        let next = self.runnext.take();
        next.into_iter().chain(std::iter::from_fn(|| self.ring.pop())).collect()
    }
}
