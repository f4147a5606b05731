//! The valve: the way out when the runtime waits for a lock that a suspended thread holds.
//!
//! Nothing tells which thread that is. So while the wait lasts, the valve *lends* a CPU to one
//! suspended thread after another: each runs on, without a P, until its next signal or its next
//! call into the runtime. No lock that the runtime needs is held across such a call.
//!
//! The valve has a thread of its own, which neither allocates nor locks, and so is never stuck.

use std::convert::Infallible;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use crossbeam_utils::atomic::AtomicCell;

use crate::engine::gate::{LENT, SUSPENDED};
use crate::engine::{Ended, Shared, Thread};
use crate::machine::{Activity, Mode, futex, nanotime};

/// The time between two looks, and while the runtime may be stuck. Each thread adds a little, so
/// that looking stays cheap.
const PERIOD: Duration = Duration::from_millis(4);
const SHORT_PERIOD: Duration = Duration::from_millis(1);
const PERIOD_PER_THREAD: Duration = Duration::from_nanos(500);

/// A loan is measured in CPU time, or on a busy machine it could end before the thread had run.
const SHORTEST_LOAN: Duration = Duration::from_micros(100);

/// A thread that has computed for this long in one piece of runtime code is spinning on a lock.
const SPINNING: Duration = Duration::from_millis(2);

/// What a thread was doing when the valve first saw it doing that.
#[derive(Default)]
pub(super) struct LastSeen {
    activity: AtomicCell<Activity>,
    /// In nanoseconds.
    cpu_time: AtomicCell<u64>,
}

/// The life of the valve's thread.
pub(super) fn run(shared: &Shared) -> Result<Infallible, Ended> {
    let mut valve = Valve::default();
    loop {
        let period =
            if valve.loans > 0 || valve.borrower.is_some() { SHORT_PERIOD } else { PERIOD };
        let period = period + PERIOD_PER_THREAD * shared.threads.count() as u32;
        shared.sleep_helper(
            (shared.preemption.suspensions.count() > 0).then(|| nanotime() + period),
        )?;
        valve.look(shared);
    }
}

#[derive(Default)]
struct Valve<'a> {
    /// The one thread that may be running on loan.
    borrower: Option<&'a Thread>,
    /// The CPU time that it had used when the loan began.
    borrowers_cpu_time: Duration,
    /// How many loans have been made since the runtime was last seen to be moving.
    loans: u64,
    /// Threads that stopped, or were lent, after this reading of the clock wait for the next sweep.
    sweep: u64,
    saw_outsider: bool,
}

impl<'a> Valve<'a> {
    fn look(&mut self, shared: &'a Shared) {
        let is_stuck = self.runtime_is_stuck(shared);
        if let Some(borrower) = self.borrower.filter(|thread| thread.gate.has(LENT)) {
            // One that has blocked is using no CPU, and may be waiting for the same lock.
            let is_blocked = borrower.os.is_blocked();
            if is_blocked || borrower.os.cpu_time() >= self.borrowers_cpu_time + SHORTEST_LOAN {
                borrower.interrupt();
            }
            if !is_blocked {
                return;
            }
        }
        self.borrower = if is_stuck { self.lend(shared) } else { None };
        self.loans = if is_stuck { self.loans + 1 } else { 0 };
    }

    fn runtime_is_stuck(&mut self, shared: &Shared) -> bool {
        // A thread from outside may hold a P while it wakes a goroutine, and has no gate to watch.
        let sees_outsider = shared.is_being_injected();
        let outsider = std::mem::replace(&mut self.saw_outsider, sees_outsider) && sees_outsider;
        // Every thread's reading must be renewed, but one answer from the kernel is enough.
        let stayed = shared.threads.iter().filter(|thread| thread.has_stayed_in_runtime());
        stayed.fold(outsider, |stuck, thread| stuck || thread.waits_for_a_lock())
    }

    /// Lets the likeliest thread that this sweep has not tried run on. A lock is usually missed
    /// soon after its holder has stopped, so the latest come first.
    ///
    /// The holder may stop with the lock in hand again, so the sweep begins anew after 1, 2, 4 and
    /// so on loans. In the end one is long enough to reach every thread.
    fn lend(&mut self, shared: &'a Shared) -> Option<&'a Thread> {
        let clock = &shared.preemption.suspensions.clock;
        if (self.loans + 1).is_power_of_two() {
            self.sweep = clock.load(Relaxed);
        }
        let since = |thread: &Thread| thread.suspension.since.load(Relaxed);
        let untried = |thread: &&Thread| thread.sleeps_in_handler() && since(thread) < self.sweep;
        let likelihood = |it: &&Thread| (it.suspension.in_allocator.load(Relaxed), since(it));
        let Some(thread) = shared.threads.iter().filter(untried).max_by_key(likelihood) else {
            self.sweep = clock.load(Relaxed);
            return None;
        };
        thread.suspension.since.store(clock.fetch_add(1, Relaxed), Relaxed);
        self.borrowers_cpu_time = thread.os.cpu_time();
        let lend = |flags| (flags & SUSPENDED != 0).then_some(flags | LENT);
        thread.gate.flags.try_update(SeqCst, Relaxed, lend).ok()?;
        futex::wake(&thread.gate.flags);
        Some(thread)
    }
}

impl Thread {
    fn sleeps_in_handler(&self) -> bool {
        let gate = &self.gate;
        gate.has(SUSPENDED) && !gate.has(LENT) && gate.activity().mode() == Mode::User
    }

    /// Whether the thread is in the same piece of runtime code as at the last look.
    fn has_stayed_in_runtime(&self) -> bool {
        let activity = self.gate.activity();
        if activity.mode() != Mode::Runtime || self.gate.has(SUSPENDED) || self.os.is_idle() {
            return false;
        }
        let stayed = self.suspension.last_seen.activity.swap(activity) == activity;
        if !stayed {
            self.suspension.last_seen.cpu_time.store(self.os.cpu_time().as_nanos() as u64);
        }
        stayed
    }

    /// A thread that is only waiting for a CPU is not stuck, and letting more run would not help.
    fn waits_for_a_lock(&self) -> bool {
        let at_first_sight = Duration::from_nanos(self.suspension.last_seen.cpu_time.load());
        self.os.is_blocked() || self.os.cpu_time().saturating_sub(at_first_sight) >= SPINNING
    }
}
