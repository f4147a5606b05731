//! Races between sysmon and the Ms, each forced to happen.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::mpsc;
use std::time::Duration;

use stage4_preemption_netpoll::trace::{Actor, Event};
use stage4_preemption_netpoll::*;

gmp_suite::outcome_of!();

const MS: Duration = Duration::from_millis(1);

#[test]
fn a_sleeper_in_sysmons_hands_is_no_deadlock() {
    // Sysmon dawdles over each goroutine that it wakes, until the last M has gone idle.
    let config = Config::default().procs(2).listener(|entry| {
        if entry.actor == Actor::Sysmon {
            std::thread::sleep(50 * MS);
        }
    });
    let tuning = Tuning { time_slice: None, ..Tuning::default() };
    let outcome = outcome_of(config.tuning(tuning), || {
        for _ in 0..3 {
            let (begin, begun) = mpsc::channel();
            let sleeper = spawn(move || {
                begin.send(()).unwrap();
                time::sleep(30 * MS);
            });
            // This holds one P, so the sleeper's timer is on the other.
            begun.recv().unwrap();
            set_gomaxprocs(1);
            sleeper.join().unwrap();
            set_gomaxprocs(2);
        }
    });
    assert_eq!(outcome.stats.goroutines_started, 4);
}

#[test]
fn a_deadlock_is_found_although_sysmon_held_a_p_when_the_last_m_slept() {
    let (tell, retaken) = mpsc::channel();
    let config = Config::default().procs(2).isolated(true).listener(move |entry| {
        if entry.actor == Actor::Sysmon && matches!(entry.event, Event::HandoffP(_)) {
            let _ = tell.send(());
            std::thread::sleep(50 * MS);
        }
    });
    let main = move || {
        // It comes back to the other P, while sysmon dawdles over this one.
        blocking(|| retaken.recv().unwrap());
        never::<()>().recv();
    };
    // SAFETY: no goroutine uses thread-bound state across a call that may switch.
    let ending = gmp_suite::testing::watched(|| unsafe { run_with(config, main) });
    assert!(matches!(ending, Err(Error::Deadlock { .. })), "{ending:?}");
}

#[test]
fn a_goroutine_that_has_no_p_can_be_suspended_when_threads_are_short() {
    static STARTED: AtomicUsize = AtomicUsize::new(0);
    static STOP: AtomicBool = AtomicBool::new(false);
    let hog = || {
        STARTED.fetch_add(1, SeqCst);
        while !STOP.load(SeqCst) {
            std::hint::spin_loop();
        }
        // This needs a P.
        yield_now();
    };
    let config = Config::default().procs(1).max_threads(10);
    let tuning = Tuning { time_slice: Some(MS), ..Tuning::default() };
    let outcome = outcome_of(config.tuning(tuning), move || {
        let hogs = [spawn(hog), spawn(hog)];
        while STARTED.load(SeqCst) < hogs.len() {
            time::sleep(MS);
        }
        // Main loses its P and then computes, while one hog or the other is suspended.
        let retakes = stats().retakes;
        while stats().retakes == retakes {
            std::thread::sleep(10 * MS);
        }
        work(20 * MS);
        STOP.store(true, SeqCst);
        hogs.map(|hog| hog.join().is_ok())
    });
    assert_eq!(outcome.value, [true; 2]);
}
