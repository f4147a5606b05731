//! Timers without a timer thread.
//!
//! Each P has a queue, which its M checks on every turn of the loop. So a sleeper wakes on the P
//! where it fell asleep, and no other thread is involved. When Ps are idle, the M that waits in the
//! poller sets its timeout by the earliest timer of them all.

use std::sync::{Arc, OnceLock};

use gmp_core::MAX_PROCS;
use gmp_core::os::{Nanos, nanotime};
use gmp_core::scheduler::{G, M, PId, Timers};
use stage2_gmp_local_queues::parts::P;

use crate::schedule::Stage4;
use crate::sysmon;

/// The timers of every P that there has ever been.
pub(crate) struct AllTimers(Box<[OnceLock<Arc<Timers>>; MAX_PROCS]>);

impl AllTimers {
    pub(crate) fn new(procs: usize) -> Self {
        let timers = Self(Box::new([const { OnceLock::new() }; MAX_PROCS]));
        timers.grow_to(procs);
        timers
    }

    pub(crate) fn grow_to(&self, procs: usize) {
        self.0[..procs].iter().for_each(|timers| _ = timers.get_or_init(Arc::default));
    }

    #[inline]
    pub(crate) fn of(&self, p: PId) -> &Arc<Timers> {
        self.0[p.0].get().expect("every P has timers")
    }

    fn iter(&self) -> impl Iterator<Item = &Arc<Timers>> {
        self.0.iter().map_while(OnceLock::get)
    }

    /// The earliest timer of any P. Go's `timeSleepUntil`.
    pub(crate) fn next_deadline(&self) -> Option<Nanos> {
        self.iter().filter_map(|timers| timers.next_deadline()).min()
    }

    pub(crate) fn any_on_removed_ps(&self, procs: usize) -> bool {
        self.iter().skip(procs).any(|timers| timers.next_deadline().is_some())
    }

    fn take_from_removed_ps(&self, procs: usize) -> Vec<G> {
        let removed = self.iter().skip(procs);
        removed.flat_map(|queue| std::iter::from_fn(|| queue.pop_due(Nanos::NEVER))).collect()
    }
}

impl Stage4 {
    /// Wakes, early, everyone whose timer is on a P that has been removed. They set it again on a P
    /// that still exists.
    pub(crate) fn move_timers_off_removed_ps(&self) {
        let procs = self.sched.gomaxprocs();
        if self.timers.any_on_removed_ps(procs) {
            // A goroutine that is in neither a timer nor a run queue would look like a deadlock.
            // So both steps are taken under the lock.
            let mut sched = self.sched.lock();
            self.timers.take_from_removed_ps(procs).into_iter().for_each(|g| sched.globrunqput(g));
            drop(sched);
            self.spinners.wakep(&self.sched);
        }
    }

    /// Wakes, onto `p`, the goroutines whose timers on `owner` are due. Says whether there were any.
    #[inline]
    pub(crate) fn run_timers(&self, owner: PId, p: &mut P) -> bool {
        let timers = self.timers.of(owner);
        // Reading the clock costs as much as a switch, so a P without timers does not.
        timers.next_deadline().is_some() && self.run_due(timers, p)
    }

    /// Each due sleeper goes to `runnext`, as any woken goroutine does, and an idle P is woken.
    fn run_due(&self, timers: &Timers, p: &mut P) -> bool {
        let now = nanotime();
        let mut any = false;
        while let Some(g) = timers.pop_due(now) {
            p.runqput_next(g, &self.sched);
            any = true;
        }
        if any {
            self.spinners.wakep(&self.sched);
        }
        any
    }

    /// `m` is about to run a goroutine, for who knows how long. If it has set a new first timer, an
    /// idle M should watch that.
    ///
    /// Go sees to this as soon as the timer is set. But the M that sets one often has nothing else
    /// to do, and is about to go and watch it anyway.
    #[inline]
    pub(crate) fn leave_timers_watched(&self, m: &mut M<Self>) {
        if m.take_new_timer()
            && let Some(when) = self.timers.of(m.p().id()).next_deadline()
        {
            self.watch_timer(when);
        }
    }

    /// Sees to it that a timer is not missed while its own P is busy.
    ///
    /// Most that are far off are timeouts, which will be cancelled. So no thread is woken for them
    /// now: sysmon calls this again in each of its rounds.
    pub(crate) fn watch_timer(&self, when: Nanos) {
        if when.remaining() < 3 * sysmon::LONGEST_SLEEP {
            self.wake_net_poller(when);
        }
    }
}
