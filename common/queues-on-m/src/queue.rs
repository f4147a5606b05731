//! An M's run queue, as its owner and as thieves see it.
//!
//! Events know local queues only by their Ps, so in a trace the queue of M3 is that of P3.

use std::iter;

use crossbeam_deque::{Stealer, Worker};
use gmp_core::scheduler::{Batch, Event, G, MId, PId, Queue, emit};

/// The owner's end. Only it can add goroutines.
pub(crate) struct RunQueue {
    pub(crate) name: PId,
    ring: Worker<G>,
}

/// The end that any M may take from, without a lock.
pub(crate) struct Victim {
    name: PId,
    ring: Stealer<G>,
}

impl RunQueue {
    pub(crate) fn new(owner: MId) -> (RunQueue, Victim) {
        let (name, ring) = (PId(owner.0), Worker::new_fifo());
        let victim = Victim { name, ring: ring.stealer() };
        (RunQueue { name, ring }, victim)
    }

    pub(crate) fn has_work(&self) -> bool {
        !self.ring.is_empty()
    }

    #[track_caller]
    pub(crate) fn push(&mut self, g: G) {
        emit!(Event::Enqueue(g.id(), Queue::Local(self.name)));
        self.ring.push(g);
    }

    #[track_caller]
    pub(crate) fn pop(&mut self) -> Option<G> {
        let g = self.ring.pop()?;
        emit!(Event::Dequeue(g.id(), Queue::Local(self.name)));
        Some(g)
    }

    /// Takes every goroutine out, and leaves it to the caller to announce that.
    pub(crate) fn drain(&mut self) -> Vec<G> {
        iter::from_fn(|| self.ring.pop()).collect()
    }

    /// Adds goroutines whose move has been announced.
    pub(crate) fn extend(&mut self, batch: impl IntoIterator<Item = G>) {
        batch.into_iter().for_each(|g| self.ring.push(g));
    }

    /// Takes the oldest `count` of the goroutines of `victim`. It returns one, and queues the rest.
    #[track_caller]
    pub(crate) fn steal(&mut self, victim: &Victim, count: usize) -> Option<G> {
        let mut stolen: Vec<G> = iter::from_fn(|| victim.take()).take(count).collect();
        if stolen.is_empty() {
            emit!(Event::StealMiss(victim.name));
            return None;
        }
        emit!(Event::Steal(victim.name, Batch::of(&stolen)));
        let last = stolen.pop();
        self.extend(stolen);
        last
    }
}

impl Victim {
    pub(crate) fn len(&self) -> usize {
        self.ring.len()
    }

    fn take(&self) -> Option<G> {
        // "Retry" means that we lost a race, and not that the queue is empty.
        iter::repeat_with(|| self.ring.steal()).find(|attempt| !attempt.is_retry())?.success()
    }
}
