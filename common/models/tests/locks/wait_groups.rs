//! A wait ends when the count is zero, and not before, and the waiter then sees all the work.

use std::sync::Arc;

use crate::kit::{Count, Setting, begin, together};
use crate::locks::WaitGroup;

#[derive(Default)]
struct Job {
    group: WaitGroup,
    parts: [Count; 2],
}

impl Job {
    fn new(parts: isize) -> Arc<Self> {
        begin(Setting::Normal);
        let job = Arc::new(Self::default());
        job.group.add(parts);
        job
    }

    fn finish<const PART: usize>(&self) {
        self.parts[PART].bump();
        self.group.done();
    }

    fn wait_for<const PARTS: usize>(&self) {
        self.group.wait();
        assert!(self.parts[..PARTS].iter().all(|part| part.get() == 1), "the wait ended early");
    }
}

fn two_workers_and_a_waiter() {
    together(&Job::new(2), Job::wait_for::<2>, &[Job::finish::<0>, Job::finish::<1>]);
}

check!(
    two_workers_and_a_waiter,
    fails_without_acquiring: Acquire => "Causality violation",
    fails_without_releasing: Release => "Causality violation",
    fails_without_atomic_updates: AtomicUpdate => "deadlock",
    fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked",
);

fn a_worker_and_two_waiters() {
    together(&Job::new(1), Job::finish::<0>, &[Job::wait_for::<1>, Job::wait_for::<1>]);
}

check!(a_worker_and_two_waiters, fails_without_atomic_updates: AtomicUpdate => "deadlock");

/// `go` and `add` count in different halves of one word. The first round's worker may still be
/// about to release the waiters when the second round's wait begins.
fn a_group_is_used_again() {
    let job = Job::new(1);
    let two_rounds = |_: &Job| {
        job.wait_for::<1>();
        let theirs = job.clone();
        job.group.go(move || theirs.parts[1].bump());
        job.wait_for::<2>();
    };
    together(&job, two_rounds, &[Job::finish::<0>]);
}

check!(a_group_is_used_again, fails_without_atomic_updates: AtomicUpdate => "deadlock");
