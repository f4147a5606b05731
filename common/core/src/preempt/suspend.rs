//! How a thread stops, and how it goes on.
//!
//! The thread's half runs in a signal handler, in the middle of whatever the goroutine was doing.
//! So nothing in this file allocates or takes a lock.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, AtomicUsize};

use super::valve::LastSeen;
use crate::engine::Thread;
use crate::engine::gate::{ENDED, HELD, LENT, REQUESTS, SIGNALLED, STOP, SUSPENDED};
use crate::events::{Actor, MId};
use crate::machine::{Mode, futex};

/// How many signals in a row a thread may decline because it is in the allocator's library. Go's
/// handler declines for as long as it must, but a loop of ours may never be anywhere else.
const MOST_DECLINED: u32 = 3;

/// What one runtime knows of its suspended threads.
#[derive(Default)]
pub(crate) struct Suspensions {
    count: AtomicUsize,
    /// The head of the list of Ms that sysmon has yet to see to. A link is one more than an M's
    /// number, or 0 at the end.
    stopped: AtomicUsize,
    /// Counts the times that a thread has stopped, so that the valve can tell their order.
    pub(super) clock: AtomicU64,
}

/// What is known of one thread's suspension.
#[derive(Default)]
pub(crate) struct Suspension {
    next_stopped: AtomicUsize,
    declined: AtomicU32,
    /// The reading of [`Suspensions::clock`] when it last stopped, or was lent.
    pub(super) since: AtomicU64,
    /// Whether the thread stopped in the library that has `malloc`, and so may well hold its lock.
    pub(super) in_allocator: AtomicBool,
    pub(super) last_seen: LastSeen,
}

impl Suspensions {
    /// How many threads are suspended.
    pub(crate) fn count(&self) -> usize {
        self.count.load(SeqCst)
    }

    /// Takes the Ms that have stopped since the last call. `thread_of` finds an M's thread.
    pub(super) fn take_stopped<'a>(
        &self,
        thread_of: impl Fn(MId) -> &'a Thread,
    ) -> impl Iterator<Item = MId> {
        let mut link = self.stopped.swap(0, Acquire);
        std::iter::from_fn(move || {
            let m = MId(link.checked_sub(1)?);
            link = thread_of(m).suspension.next_stopped.load(Relaxed);
            Some(m)
        })
    }

    /// Ends the suspension of a thread that the caller has seized, and the seizure with it.
    pub(super) fn resume(&self, thread: &Thread) {
        self.count.fetch_sub(1, SeqCst);
        thread.gate.flags.fetch_and(!(HELD | SUSPENDED | LENT | REQUESTS), Release);
        futex::wake(&thread.gate.flags);
    }
}

/// The handler of the preemption signal. It says whether the signal was meant for it.
pub(crate) fn on_signal(in_allocator: bool) -> bool {
    let Some(thread) = Thread::current() else {
        return false;
    };
    let gate = &thread.gate;
    let expected = thread.os.take_signal();
    if !gate.has(SIGNALLED) || gate.has(ENDED) {
        return expected;
    }
    if gate.activity().mode() != Mode::User || thread.declines(in_allocator) {
        thread.os.signal_again();
        return expected;
    }
    thread.suspension.in_allocator.store(in_allocator, Relaxed);
    thread.stop();
    loop {
        let flags = gate.flags.load(Acquire);
        if flags & (SUSPENDED | LENT | ENDED) != SUSPENDED {
            return expected;
        }
        futex::wait(&gate.flags, flags, None);
    }
}

impl Thread {
    /// Suspends the calling thread as it leaves a call that may not switch. That needs no signal.
    #[cold]
    pub(crate) fn stop_on_leaving_call(&self) {
        self.stop();
        self.gate.wait_until_open();
    }

    /// Marks the calling thread as suspended, and tells those who must know. If it was running on
    /// loan, they know already, and the loan is over.
    pub(super) fn stop(&self) {
        let shared = self.shared();
        let suspend = |flags| (flags & (STOP | ENDED) == STOP).then_some(flags & !LENT | SUSPENDED);
        let before = self.gate.flags.try_update(AcqRel, Relaxed, suspend);
        let (Ok(0), Actor::M(m)) = (before.map(|flags| flags & SUSPENDED), self.actor()) else {
            return;
        };
        let (all, own) = (&shared.preemption.suspensions, &self.suspension);
        own.since.store(all.clock.fetch_add(1, Relaxed), Relaxed);
        if all.count.fetch_add(1, SeqCst) == 0 {
            shared.wake_helper(Actor::Valve);
        }
        all.stopped.update(Release, Relaxed, |head| {
            own.next_stopped.store(head, Relaxed);
            m.0 + 1
        });
        shared.wake_helper(Actor::Sysmon);
    }

    /// Whether to run on until the next signal, in the hope of stopping with no lock held.
    fn declines(&self, in_allocator: bool) -> bool {
        let declined = self.suspension.declined.load(Relaxed);
        let declines = in_allocator && declined < MOST_DECLINED && !self.gate.has(LENT);
        self.suspension.declined.store(if declines { declined + 1 } else { 0 }, Relaxed);
        declines
    }

    /// Has the thread look at its gate once it is running the program's code, without cutting a
    /// system call short.
    pub(super) fn interrupt(&self) {
        if self.os.signal_when_running() || self.os.is_blocked() {
            return;
        }
        // This system can only signal at once. The seizure keeps the thread out of `blocking`.
        if let Some(activity) = self.gate.seize() {
            if activity.mode() == Mode::User {
                self.os.signal_now();
            }
            self.gate.release();
        } else if self.gate.has(LENT) {
            // Its seizer may be the very thread that is stuck, and keeps it out as well.
            self.os.signal_now();
        }
    }

    /// Tells the thread that the runtime has ended. That ends any suspension, and prevents another.
    pub(super) fn go_on_for_good(&self) {
        self.gate.raise(ENDED);
        if self.gate.has(SUSPENDED) {
            futex::wake(&self.gate.flags);
        }
    }

    /// Whether the thread has been told to stop, and may be running the program's code all the same.
    pub(super) fn is_due_to_stop(&self) -> bool {
        let gate = &self.gate;
        gate.has(SIGNALLED) && (gate.has(LENT) || !gate.has(SUSPENDED))
    }
}
