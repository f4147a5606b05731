//! Preemption: ending a goroutine's turn for it.
//!
//! Sysmon first asks, by raising a flag. A goroutine that soon makes a call that may switch yields
//! there, at the price of any other switch. One that does not is told to stop, by a signal, and is
//! *suspended*: its thread sleeps wherever it was, and its P goes to another M.
//!
//! This is where we depart from Go, whose signal handler switches goroutines and keeps the thread.
//! Rust code has no points at which that is known to be safe. So a suspended goroutine keeps its
//! thread, a stand-in waits for it in the global queue, and whoever takes the stand-in gives that
//! thread a P. Core's `preempt` module shows why that cannot hang.

use gmp_core::scheduler::{Event, G, M, Scheduler, Seized, emit};
use stage2_gmp_local_queues::parts::Next;

use crate::schedule::Stage4;
use crate::shortage::Shortage;

/// A goroutine that a timer has put in `runnext` had no part in the time slice that is over. So it
/// begins its own, and is not sent to the back of the global queue.
#[inline]
pub(crate) fn fresh_if_woken_by_timer(m: &M<Stage4>, next: Next) -> Next {
    match next {
        Next::Inherited(g) if m.preempt_requested() && g.is_due() => Next::Fresh(g),
        next => next,
    }
}

impl Stage4 {
    /// Returns the goroutine, unless it was to inherit a time slice that is over. Then it is
    /// preempted before it has run. A fresh slice cancels any request to end the last.
    #[inline]
    pub(crate) fn within_time_slice(&self, m: &mut M<Self>, next: Next) -> Option<G> {
        match next {
            Next::Inherited(g) if m.preempt_requested() => {
                emit!(Event::Preempt(g.id()));
                self.requeue_preempted(m, g);
                return None;
            }
            Next::Inherited(_) => {}
            Next::Fresh(_) => m.clear_preempt(),
        }
        Some(m.p().begin(next))
    }

    /// Queues a preempted goroutine, and clears the request, or it would cost the next one its turn.
    pub(crate) fn requeue_preempted(&self, m: &mut M<Self>, g: G) {
        m.clear_preempt();
        self.inject(g);
    }

    /// The goroutine on `m` has stopped. Queues its stand-in, and finds its P other work.
    pub(crate) fn suspend(&self, mut m: Seized<'_, Self>, shortage: &mut Shortage) {
        if !m.keep_thread(|| self.idle_threads()) {
            return shortage.extend_time_slice(m);
        }
        let Some(mut p) = m.p.take() else {
            // The M lost its P while it was blocked, so there is none to pass on.
            return self.inject(m.suspend());
        };
        if shortage.has_priority(m.id()) {
            shortage.queue_early(m.suspend(), &mut p);
        } else {
            let stand_in = m.suspend();
            self.sched.lock().globrunqput(stand_in);
        }
        self.handoffp(p);
    }

    /// Returns `g`, unless it is a stand-in. Then the goroutine that it stands for is resumed.
    #[inline]
    pub(crate) fn unless_stand_in(&self, m: &mut M<Self>, g: G) -> Option<G> {
        if g.is_suspended() {
            self.resume(m, g);
            return None;
        }
        Some(g)
    }

    /// Gives the P of `m` to the thread of the suspended goroutine that `stand_in` stands for.
    #[cold]
    fn resume(&self, m: &mut M<Self>, stand_in: G) {
        if let Some(mut suspended) = self.sched.runtime.redeem(stand_in) {
            let p = m.release_p();
            p.bind(suspended.id());
            emit!(Event::Resume(suspended.goroutine(), suspended.id()));
            suspended.p = Some(p);
            suspended.resume();
        }
    }
}
