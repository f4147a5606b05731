//! The valve's choices among several suspended threads. It is the only thread here, and the
//! others take their steps between its looks.

use std::sync::atomic::Ordering::Relaxed;

use crate::engine::{Shared, State, Thread};
use crate::events::{Actor, MId};
use crate::gate::{LENT, SIGNALLED, STOP};
use crate::machine::Mode;
use crate::valve;

const SUSPENDED_MS: usize = 3;

/// Runs the valve while sysmon is in the runtime in `state`, and several Ms are suspended.
fn watch(state: State, between_looks: fn(&Shared)) {
    let shared = Shared::new(&[Mode::User; SUSPENDED_MS]);
    shared.sysmon().gate.set_mode(Mode::Runtime);
    shared.sysmon().os.state.set(state);
    shared.between_looks.set(Some(between_looks));
    for m in shared.threads.iter().skip(1) {
        m.gate.raise(STOP | SIGNALLED);
        m.stop();
        m.os.state.set(State::Spinning);
    }
    drop(valve::run(&shared));
}

fn borrowers(shared: &Shared) -> Vec<&Thread> {
    shared.threads.iter().filter(|thread| thread.gate.has(LENT)).collect()
}

/// The holder is the least likely, and every loan lasts two looks.
fn one_thread_after_another_is_lent_until_the_holder_is() {
    watch(State::Blocked, |shared| {
        assert!(shared.looks.get() < 30, "the holder is never let go");
        let borrowers = borrowers(shared);
        assert!(borrowers.len() <= 1, "two run on loan");
        for borrower in borrowers {
            shared.has_ended.set(borrower.actor() == Actor::M(MId(0)));
            if borrower.os.take_signal() {
                borrower.stop();
            }
        }
    });
}

check!(
    one_thread_after_another_is_lent_until_the_holder_is,
    fails_unless_a_signal_ends_the_loan: EndLoan => "never let go",
    fails_if_a_borrower_that_waits_for_a_cpu_counts_as_blocked: AskTheKernel => "two run on loan",
);

/// This system can only signal at once, and sysmon is stuck with the first borrower seized.
fn a_loan_ends_although_the_borrower_is_seized() {
    watch(State::Blocked, |shared| {
        assert!(shared.looks.get() < 10, "the loan never ends");
        let latest = shared.m(SUSPENDED_MS - 1);
        if shared.looks.get() == 1 {
            latest.os.lacks_timer.set(true);
            assert!(latest.gate.seize_suspended());
        }
        shared.has_ended.set(latest.os.take_signal());
    });
}

check!(a_loan_ends_although_the_borrower_is_seized, fails_without_the_signal: EndLoan => "never ends");

fn expect_a_loan(shared: &Shared) {
    assert!(shared.looks.get() < 5, "the holder is never let go");
    shared.has_ended.set(!borrowers(shared).is_empty());
}

fn one_is_lent_while_the_runtime_spins() {
    watch(State::Spinning, expect_a_loan);
}

check!(one_is_lent_while_the_runtime_spins, fails_unless_that_is_seen: SeeSpinning => "never let go");

fn one_is_lent_while_an_outsider_stays_in_the_scheduler() {
    watch(State::Runnable, |shared| {
        shared.outsider_is_inside.set(true);
        expect_a_loan(shared);
    });
}

check!(
    one_is_lent_while_an_outsider_stays_in_the_scheduler,
    fails_unless_that_is_seen: SeeOutsiders => "never let go",
);

fn one_that_stopped_in_the_allocator_is_lent_first() {
    watch(State::Blocked, |shared| {
        shared.m(0).suspension.in_allocator.store(true, Relaxed);
        if let [first] = borrowers(shared)[..] {
            assert_eq!(first.actor(), Actor::M(MId(0)));
            shared.has_ended.set(true);
        }
    });
}

check!(one_that_stopped_in_the_allocator_is_lent_first);

fn nobody_is_lent_while_the_runtime_only_waits_for_a_cpu() {
    watch(State::Runnable, |shared| {
        assert!(borrowers(shared).is_empty(), "a thread runs without a P");
        shared.has_ended.set(shared.looks.get() > 5);
    });
}

check!(
    nobody_is_lent_while_the_runtime_only_waits_for_a_cpu,
    fails_if_judged_by_the_wall_clock: AskTheKernel => "runs without a P",
);
