//! A suspended thread is always resumed, whatever it holds, and enters the runtime only with a P.
//! loom reports one that is not as a deadlock.

use std::rc::Rc;

use loom::sync::Mutex;
use loom::thread::{self, JoinHandle};

use crate::event::{Actor, MId};
use crate::gate::{Mode, PREEMPT, SIGNALLED, STOP, SUSPENDED};
use crate::m::context;
use crate::m::thread::{State, Thread};
use crate::runtime::{Shared, Threads};
use crate::{suspend, valve};

/// A runtime with sysmon and one M, which the calling thread is. That has been told to stop.
fn told_to_stop(mode: Mode) -> (Rc<Shared>, Rc<Thread>) {
    let m = Rc::new(Thread::new(Actor::M(MId(0)), mode));
    let sysmon = Rc::new(Thread::new(Actor::Sysmon, Mode::Asleep));
    let shared = Rc::new(Shared { threads: Threads(vec![sysmon, m.clone()]), ..Shared::default() });
    context::adopt(&shared, &m);
    m.gate.raise(PREEMPT | STOP | SIGNALLED);
    m.timer_is_set.set(true);
    (shared, m)
}

/// Takes the P of the M once that has stopped, does `meanwhile`, and gives it back.
fn start_sysmon(shared: &Rc<Shared>, meanwhile: impl FnOnce(&Shared) + 'static) -> JoinHandle<()> {
    let shared = shared.clone();
    thread::spawn(move || {
        let [sysmon, m] = &shared.threads.0[..] else { unreachable!() };
        sysmon.note.sleep(None);
        assert_eq!(Vec::from_iter(shared.suspensions.take_stopped(|_| m)), [MId(0)]);
        assert!(m.gate.seize_suspended());
        let p = m.replace_p(None);
        m.gate.release();
        meanwhile(&shared);
        assert!(m.gate.seize_suspended());
        m.replace_p(p);
        shared.suspensions.resume(m);
    })
}

fn enter_the_runtime(m: &Thread) {
    m.gate.enter();
    assert!(m.replace_p(None).is_some(), "it entered the runtime without a P");
}

/// The signal finds the goroutine holding the allocator's lock, which the scheduler then needs.
fn sysmon_blocks_on_a_lock_that_is_suspended() {
    let ((shared, m), allocator) = (told_to_stop(Mode::User), Rc::new(Mutex::new(())));
    let held = allocator.lock().unwrap();
    let needed = allocator.clone();
    let sysmon = start_sysmon(&shared, move |shared| {
        shared.threads.0[0].gate.set_mode(Mode::Runtime);
        shared.threads.0[0].state.set(State::Blocked);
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
    enter_the_runtime(&m);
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
    let (shared, m) = told_to_stop(Mode::Runtime);
    let sysmon = start_sysmon(&shared, |_| ());
    while m.timer_is_set.get() {
        suspend::on_signal(true);
        m.gate.set_mode(Mode::User);
    }
    sysmon.join().unwrap();
    enter_the_runtime(&m);
}

check!(
    a_loop_stops_although_signals_come_at_bad_moments,
    fails_unless_the_signal_comes_again: SignalAgain => "deadlock",
);

fn a_goroutine_stops_as_it_leaves_a_call() {
    let (shared, m) = told_to_stop(Mode::Runtime);
    let sysmon = start_sysmon(&shared, |_| ());
    suspend::stop_on_leaving_call(&shared, &m);
    assert!(!m.gate.has(SUSPENDED) && m.replace_p(None).is_some());
    sysmon.join().unwrap();
}

check!(a_goroutine_stops_as_it_leaves_a_call, fails_unless_it_is_woken: WakeSuspended => "deadlock");

fn the_end_of_the_runtime_against_a_signal() {
    let (_shared, m) = told_to_stop(Mode::User);
    let theirs = m.clone();
    let ending = thread::spawn(move || theirs.go_on_for_good());
    suspend::on_signal(false);
    m.gate.enter();
    ending.join().unwrap();
}

check!(the_end_of_the_runtime_against_a_signal, fails_unless_it_is_woken: WakeSuspended => "deadlock");
