//! A suspended thread is always resumed, whatever it holds, and enters the runtime only with a P.
//! loom reports one that is not as a deadlock.

use std::rc::Rc;

use loom::sync::Mutex;
use loom::thread::{self, JoinHandle};

use crate::engine::{Shared, State, Thread};
use crate::events::MId;
use crate::gate::{PREEMPT, SIGNALLED, STOP, SUSPENDED};
use crate::machine::Mode;
use crate::{suspend, valve};

/// A runtime with sysmon and one M, which the calling thread is. That has been told to stop.
fn told_to_stop(mode: Mode) -> Rc<Shared> {
    let shared = Shared::new(&[mode]);
    shared.m(0).adopt();
    shared.m(0).gate.raise(PREEMPT | STOP | SIGNALLED);
    shared.m(0).os.timer_is_set.set(true);
    shared
}

/// Takes the P of the M once that has stopped, does `meanwhile`, and gives it back.
fn start_sysmon(shared: &Rc<Shared>, meanwhile: impl FnOnce(&Shared) + 'static) -> JoinHandle<()> {
    let shared = shared.clone();
    thread::spawn(move || {
        let (sysmon, m) = (shared.sysmon(), shared.m(0));
        sysmon.note.sleep(None);
        assert_eq!(Vec::from_iter(shared.preemption.suspensions.take_stopped(|_| m)), [MId(0)]);
        assert!(m.gate.seize_suspended());
        let p = m.replace_p(None);
        m.gate.release();
        meanwhile(&shared);
        assert!(m.gate.seize_suspended());
        m.replace_p(p);
        shared.preemption.suspensions.resume(m);
    })
}

fn enter_the_runtime(m: &Thread) {
    m.gate.enter();
    assert!(m.replace_p(None).is_some(), "it entered the runtime without a P");
}

/// The signal finds the goroutine holding the allocator's lock, which the scheduler then needs.
fn sysmon_blocks_on_a_lock_that_is_suspended() {
    let (shared, allocator) = (told_to_stop(Mode::User), Rc::new(Mutex::new(())));
    let m = shared.m(0);
    let held = allocator.lock().unwrap();
    let needed = allocator.clone();
    let sysmon = start_sysmon(&shared, move |shared| {
        shared.sysmon().gate.set_mode(Mode::Runtime);
        shared.sysmon().os.state.set(State::Blocked);
        shared.is_stalled.set(true);
        shared.time_passes.wake();
        drop(needed.lock());
        shared.is_stalled.set(false);
    });
    let theirs = shared.clone();
    let valve = thread::spawn(move || drop(valve::run(&theirs)));

    suspend::on_signal(false);
    drop(held);
    // Nothing is left for the valve to do, and more looks would only slow loom down.
    shared.has_ended.set(true);
    enter_the_runtime(m);
    sysmon.join().unwrap();
    shared.valve.wake();
    shared.time_passes.wake();
    valve.join().unwrap();
}

check!(
    sysmon_blocks_on_a_lock_that_is_suspended,
    fails_unless_stopping_wakes_sysmon: WakeSysmon => "deadlock",
    fails_unless_stopping_wakes_the_valve: WakeValve => "deadlock",
    fails_unless_the_valve_sees_blocking: SeeBlocking => "never let go",
    fails_unless_the_borrower_is_woken: WakeSuspended => "never let go",
);

/// The first signal finds it in the runtime, and all the others in the allocator.
fn a_loop_stops_although_signals_come_at_bad_moments() {
    let shared = told_to_stop(Mode::Runtime);
    let m = shared.m(0);
    let sysmon = start_sysmon(&shared, |_| ());
    while m.os.timer_is_set.get() {
        suspend::on_signal(true);
        m.gate.set_mode(Mode::User);
    }
    sysmon.join().unwrap();
    enter_the_runtime(m);
}

check!(
    a_loop_stops_although_signals_come_at_bad_moments,
    fails_unless_the_signal_comes_again: SignalAgain => "deadlock",
);

fn a_goroutine_stops_as_it_leaves_a_call() {
    let shared = told_to_stop(Mode::Runtime);
    let m = shared.m(0);
    let sysmon = start_sysmon(&shared, |_| ());
    m.stop_on_leaving_call();
    assert!(!m.gate.has(SUSPENDED) && m.replace_p(None).is_some());
    sysmon.join().unwrap();
}

check!(a_goroutine_stops_as_it_leaves_a_call, fails_unless_it_is_woken: WakeSuspended => "deadlock");

fn the_end_of_the_runtime_against_a_signal() {
    let shared = told_to_stop(Mode::User);
    let (m, theirs) = (shared.m(0), shared.clone());
    let ending = thread::spawn(move || theirs.m(0).go_on_for_good());
    suspend::on_signal(false);
    m.gate.enter();
    ending.join().unwrap();
}

check!(the_end_of_the_runtime_against_a_signal, fails_unless_it_is_woken: WakeSuspended => "deadlock");
