//! When threads run short. Go has no counterpart, since there a preempted goroutine keeps no thread.
//!
//! The scheduler runs as ever, but an M holds a goroutine back if running it might take a thread
//! that others need more. Sysmon queues those again when threads come free. Core's `Budget` says who
//! may run.

use gmp_core::os::Nanos;
use gmp_core::scheduler::{G, MId, Patience, Seized};
use stage2_gmp_local_queues::parts::{Locked, Next, P};

use crate::schedule::Stage4;

/// How many goroutines that were held back are queued at a time. Most may be held back again.
const RELEASE_BATCH: usize = 1024;

impl Stage4 {
    /// Returns the goroutine, unless there are too few threads to run it. Then it is held back.
    #[inline]
    pub(crate) fn within_thread_limit(&self, mut next: Next) -> Option<Next> {
        let budget = self.sched.runtime.budget();
        if budget.admits(next.g(), || self.idle_threads()) {
            return Some(next);
        }
        let (Next::Fresh(g) | Next::Inherited(g)) = next;
        budget.hold_back(g);
        self.sysmon_wait.wake(&self.sched);
        None
    }

    /// How many Ms are asleep with nothing to do, on the idle list or in the poller.
    pub(crate) fn idle_threads(&self) -> usize {
        self.idle_threads_in(&self.sched.lock())
    }

    fn idle_threads_in(&self, sched: &Locked<'_, Self>) -> usize {
        sched.nmidle() + usize::from(self.netpoller.blocked_until().is_some())
    }
}

/// What sysmon does about a shortage of threads.
pub(crate) struct Shortage<'a> {
    stage: &'a Stage4,
    patience: Patience,
    /// An M that keeps goroutines waiting, and could not be preempted since no thread could take its
    /// P. With it is its count of switches at that time.
    unpreempted: Option<(MId, u64)>,
}

impl<'a> Shortage<'a> {
    pub(crate) fn new(stage: &'a Stage4) -> Self {
        let patience = Patience::new(stage.sched.tuning().thread_patience);
        Self { stage, patience, unpreempted: None }
    }

    /// Gives threads that have come free to whoever is waiting, and says whether to look again soon.
    pub(crate) fn share_free_threads(&mut self, now: Nanos) -> bool {
        let Stage4 { sched, netpoller, .. } = self.stage;
        let runtime = &sched.runtime;
        self.unpreempted.take_if(|(m, switches)| runtime.m(*m).switches() != *switches);
        let starving = self.unpreempted.is_some()
            || runtime.budget().holds_back()
                && runtime.budget().is_starving(self.stage.idle_threads());
        if !starving {
            self.patience.renew();
        } else if self.patience.wait(now) {
            runtime.report_thread_exhaustion();
        }

        if sched.is_short_of_threads() {
            // The one spare thread may be in the poller.
            netpoller.interrupt();
            sched.start_threadless_ps();
        }
        (runtime.budget().holds_back() && self.release()) || sched.is_short_of_threads()
    }

    /// Queues goroutines that were held back and may now run, and says whether there were any.
    fn release(&self) -> bool {
        let Stage4 { sched, spinners, .. } = self.stage;
        let budget = sched.runtime.budget();
        // Between the budget and the queue they are nowhere, which would look like a deadlock. So
        // both steps are taken under the lock.
        let mut locked = sched.lock();
        let room = (budget.kept() + RELEASE_BATCH).saturating_sub(locked.global_len());
        let released = budget.release(self.stage.idle_threads_in(&locked), room);
        if released.is_empty() {
            return false;
        }
        released.into_iter().for_each(|g| locked.globrunqput(g));
        drop(locked);
        spinners.wakep(sched);
        true
    }

    /// Gives the goroutine on `m` another time slice, because no thread could take its P.
    pub(crate) fn extend_time_slice(&mut self, mut m: Seized<'_, Stage4>) {
        let Stage4 { sched, timers, .. } = self.stage;
        let timer_is_due = timers.next_deadline().is_some_and(|due| due.remaining().is_zero());
        if m.p().status.has_work() || sched.has_global_work() || timer_is_due {
            self.unpreempted.get_or_insert((m.id(), sched.runtime.m(m.id()).switches()));
        } else {
            self.unpreempted = None;
        }
        m.p().begin_time_slice();
        m.resume();
    }

    /// Whether the goroutine on `m` is to be helped to its end, so that its thread comes free.
    pub(crate) fn has_priority(&mut self, m: MId) -> bool {
        self.patience.favours(m)
    }

    /// Queues the stand-in of a goroutine that has priority, so that it has every other turn on `p`.
    pub(crate) fn queue_early(&self, stand_in: G, p: &mut P) {
        let sched = &self.stage.sched;
        let other = sched.lock().pop_global();
        other.into_iter().chain([stand_in]).for_each(|g| p.runqput(g, sched));
    }
}
