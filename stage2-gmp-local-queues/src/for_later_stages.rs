//! What this stage holds only because later stages build on it. Skip it on a first reading.
//!
//! | For | What | Where the rest of this stage meets it |
//! |---|---|---|
//! | Stage 3 | An M can be started *spinning*: looking for work on other Ps | `Local::spinning` and the flag of `startm`, both always false here |
//! | Stage 3 | A thief asks which M holds a P | `P::bind` records that |
//! | Stage 4 | Preempted goroutines keep threads, so a P may have to wait for one | `Locked::start`; until then, running out ends the runtime |
//! | Stage 4 | An M can be asked to end a time slice | `stoplockedm` cancels the request |

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;

use gmp_core::scheduler::{Event, G, M, MId, Queue, emit};

use crate::global::{Locked, Sched, WithPs};
use crate::m::Local;
use crate::p::{Next, P, PStatus};

// For stage 3.

impl Local {
    /// An M that is started as a spinner has been counted as one already, by whoever started it.
    #[track_caller]
    pub(crate) fn inherit_spinning(&mut self, spinning: bool) {
        self.spinning = spinning;
        if spinning {
            emit!(Event::StartSpinning);
        }
    }
}

impl PStatus {
    /// The M that holds this P, or last did. It is `None` while the P is idle.
    pub fn m(&self) -> Option<MId> {
        (self.m.load(SeqCst) as usize).checked_sub(1).map(MId)
    }
}

// For stage 4.

/// The Ps for which no thread could be had, each with whether its M was to spin.
pub(crate) type ThreadlessPs = Vec<(P, bool)>;

/// Whether there are any [`ThreadlessPs`], for a look without the lock.
pub(crate) type ShortOfThreads = AtomicBool;

/// Drops any request to preempt `m`, which was meant for a time slice that has ended.
pub(crate) fn cancel_preemption<S: WithPs>(m: &mut M<S>) {
    m.clear_preempt();
}

impl Next {
    /// The goroutine, whoever's time it runs on.
    #[inline]
    pub fn g(&mut self) -> &mut G {
        let (Self::Fresh(g) | Self::Inherited(g)) = self;
        g
    }
}

impl<S: WithPs> Sched<S> {
    /// Whether any P is waiting for a thread.
    pub fn is_short_of_threads(&self) -> bool {
        self.short_of_threads.load(SeqCst)
    }

    /// Tries again to start an M on each P that is waiting for a thread.
    pub fn start_threadless_ps(&self) {
        let mut sched = self.lock();
        let ps = std::mem::take(&mut sched.state.threadless_ps);
        drop(sched);
        ps.into_iter().for_each(|(p, spinning)| self.lock().startm(p, spinning));
        let sched = self.lock();
        self.short_of_threads.store(!sched.state.threadless_ps.is_empty(), SeqCst);
    }
}

impl<S: WithPs> Locked<'_, S> {
    /// Undoes the start of an M for which there is no thread, and keeps its P for the next try.
    #[cold]
    pub(crate) fn wait_for_thread(mut self, p: P, spinning: bool) {
        p.unbind();
        self.state.threadless_ps.push((p, spinning));
        self.state.active_ms -= 1;
        let was_short = self.sched.short_of_threads.swap(true, SeqCst);
        if !was_short {
            self.sched.runtime.wake_sysmon();
        }
    }

    /// The Ps on the idle list.
    pub fn idle_ps(&mut self) -> impl Iterator<Item = &mut P> {
        self.state.idle_ps.iter_mut()
    }

    /// How many goroutines are in the global queue.
    pub fn global_len(&self) -> usize {
        self.state.runq.len()
    }

    /// Takes the first goroutine of the global queue.
    #[track_caller]
    pub fn pop_global(&mut self) -> Option<G> {
        let g = self.state.runq.pop_front()?;
        self.publish_runq_len();
        emit!(Event::Dequeue(g.id(), Queue::Global));
        Some(g)
    }
}
