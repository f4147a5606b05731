//! What an M does without a P: one waits in the poller, for sockets and timers, and the rest sleep.

use gmp_core::os::Nanos;
use gmp_core::scheduler::{Ended, G, M, Scheduler};
use stage2_gmp_local_queues::parts::P;

use crate::schedule::Stage4;

impl Stage4 {
    /// Waits until `m` has a P again. It may also return a goroutine to run.
    #[cold]
    pub(crate) fn wait_for_work(&self, m: &mut M<Self>) -> Result<Option<G>, Ended> {
        m.clear_preempt();
        if self.expects_wakeup() && !self.sched.is_stopping() && !self.sched.is_short_of_threads() {
            if let Some(turn) = self.netpoller.take_turn() {
                // Both are read after taking the turn, so that any later change interrupts us.
                m.check_ended()?;
                let deadline = self.timers.next_deadline();
                self.sched.lock().mark_inactive();
                let ready = turn.block(deadline);
                m.check_ended()?;

                let mut sched = self.sched.lock();
                sched.mark_active();
                sched.acquire_idle_p(m);
                drop(sched);
                if m.p.is_some() {
                    return Ok(self.leave_poller(m, ready));
                }
                self.injectglist(ready.into_iter(), None);
            } else if let Some(when) = self.timers.next_deadline() {
                self.wake_net_poller(when);
            }
        }
        self.sched.stopm(m)?;
        Ok(None)
    }

    fn leave_poller(&self, m: &mut M<Self>, ready: Vec<G>) -> Option<G> {
        let Some(g) = self.run_first(ready, m.p()) else {
            // A timer is due, perhaps on another P, whose timers only a spinner may run.
            self.spinners.become_spinning(m);
            return None;
        };
        if let Some(when) = self.timers.next_deadline() {
            self.watch_timer(when);
        }
        Some(g)
    }

    /// Sees to it that, if any P is idle, some M is awake at `when`. The M in the poller is
    /// interrupted only if it would sleep past that. If none is there, a spinner will end up there.
    pub(crate) fn wake_net_poller(&self, when: Nanos) {
        match self.netpoller.blocked_until() {
            Some(until) if until > when => self.netpoller.interrupt(),
            Some(_) => {}
            None => self.spinners.wakep(&self.sched),
        }
    }

    /// Returns the first of a poll's goroutines, to be run on `p`, and queues the rest.
    #[inline]
    pub(crate) fn run_first(&self, ready: Vec<G>, p: &mut P) -> Option<G> {
        let mut ready = ready.into_iter();
        let first = ready.next()?;
        self.injectglist(ready, Some(p));
        Some(first)
    }

    /// Queues goroutines that have become ready together. Each idle P is started with one of them.
    /// The rest stay on `p`, if the caller has one.
    pub(crate) fn injectglist(&self, mut gs: impl ExactSizeIterator<Item = G>, p: Option<&mut P>) {
        if gs.len() == 0 {
            return;
        }
        let global = if p.is_some() { self.sched.npidle().min(gs.len()) } else { gs.len() };
        if global > 0 {
            let mut sched = self.sched.lock();
            gs.by_ref().take(global).for_each(|g| sched.globrunqput(g));
        }
        for _ in 0..global {
            let mut sched = self.sched.lock();
            let Some(idle) = sched.pidleget() else { break };
            sched.startm(idle, false);
        }
        if let Some(p) = p {
            gs.for_each(|g| p.runqput(g, &self.sched));
        }
        self.spinners.wakep(&self.sched);
    }
}
