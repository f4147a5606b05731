//! Preemption, retaking, the netpoller and the scavenger.

use std::io::{Read, Write};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use gmp_suite::conformance::{await_preemptions, hogs};
use stage4_preemption_netpoll::net::{TcpListener, TcpStream};
use stage4_preemption_netpoll::sync::WaitGroup;
use stage4_preemption_netpoll::*;

gmp_suite::outcome_of!();

const MS: Duration = Duration::from_millis(1);

fn procs(procs: usize) -> Config {
    Config::default().procs(procs)
}

fn short_slices(procs: usize) -> Config {
    self::procs(procs).tuning(Tuning { time_slice: Some(MS), ..Tuning::default() })
}

/// No try succeeds, and nothing is made or dropped in the loop, so only a failing try can stop it.
#[test]
fn without_signals_a_loop_that_polls_still_stops() {
    let config = procs(1).tuning(Tuning { async_preempt: false, ..Tuning::default() });
    let counted = outcome_of(config, || {
        let (tx, rx) = chan::<()>(0);
        let (theirs, lock) = (rx.clone(), Arc::new(sync::Mutex::new(())));
        let (_held, taken) = (lock.lock(), lock.clone());
        hogs(1, move || assert!(theirs.try_recv().is_err()), || ());
        hogs(1, move || assert!(tx.try_send(()).is_err()), || ());
        hogs(1, move || assert!(taken.try_lock().is_none()), || ());
    });
    assert!(counted.stats.preemptions >= 3);
}

#[test]
fn a_simulation_advances_while_a_goroutine_polls() {
    let received = outcome_of(short_slices(1).simulate(0), || {
        let (tx, rx) = chan(1);
        go(move || tx.send(7).unwrap());
        std::iter::repeat_with(|| rx.try_recv()).find_map(Result::ok)
    });
    assert_eq!(received.value, Some(7));
}

/// Each job is far shorter than the runtime's patience, but all of them together are far longer.
#[test]
fn priority_ends_long_jobs_that_would_outlast_patience_by_turns() {
    let config = procs(1).max_threads(60).simulate(0);
    let counted = outcome_of(config, || {
        let group = WaitGroup::new();
        (0..80).for_each(|_| group.go(|| work(3000 * MS)));
        group.wait();
    });
    assert_eq!((counted.stats.goroutines_ended, counted.stats.threads <= 60), (81, true));
}

#[test]
fn without_signals_a_bare_loop_runs_to_its_end() {
    let tuning = Tuning { async_preempt: false, time_slice: Some(MS), ..Tuning::default() };
    let interrupted = outcome_of(procs(1).tuning(tuning), || {
        let (in_loop, saw_loop) = (Arc::new(AtomicBool::new(false)), chan(1));
        let seen = in_loop.clone();
        let hog = spawn(move || {
            go(move || saw_loop.0.send(seen.load(SeqCst)).unwrap());
            in_loop.store(true, SeqCst);
            work(50 * MS);
            in_loop.store(false, SeqCst);
        });
        hog.join().unwrap();
        saw_loop.1.recv().unwrap()
    });
    assert!(!interrupted.value);
}

#[test]
fn a_runnext_chain_shares_one_time_slice() {
    fn chain(stop: Arc<AtomicBool>) {
        if !stop.load(SeqCst) {
            go(|| chain(stop));
        }
    }
    let counted = outcome_of(procs(1), || {
        let stop = Arc::new(AtomicBool::new(false));
        chain(stop.clone());
        yield_now();
        stop.store(true, SeqCst);
    });
    assert!(counted.stats.preemptions >= 1);
}

#[test]
fn a_sleeper_runs_as_soon_as_a_hog_yields_to_the_request() {
    let lateness = outcome_of(procs(1).simulate(0), || {
        let (tx, rx) = chan(1);
        go(move || {
            loop {
                work(Duration::from_micros(10));
                tx.send(()).unwrap();
                rx.recv();
            }
        });
        let nap = |_| {
            let start = time::now();
            time::sleep(MS);
            time::now() - start
        };
        (0..4).map(nap).max().unwrap()
    });
    // In virtual time. Waiting out a second slice would take 30 ms or more.
    assert!(lateness.value < 25 * MS, "{:?}", lateness.value);
}

#[test]
fn a_sleeper_does_not_pay_for_a_job_that_ends_just_after_it_was_asked_to_yield() {
    let tuning = Tuning { async_preempt: false, time_slice: Some(MS), ..Tuning::default() };
    let ended_first = outcome_of(procs(1).tuning(tuning).simulate(0), || {
        (0..10).for_each(|_| go(|| work(5 * MS)));
        time::sleep(MS);
        stats().goroutines_ended
    });
    assert_eq!(ended_first.value, 1);
}

#[test]
fn preemption_goes_on_when_threads_run_short() {
    let counted = outcome_of(short_slices(1).max_threads(12), || {
        let group = WaitGroup::new();
        (0..30).for_each(|_| group.go(|| work(5 * MS)));
        group.wait();
    });
    assert!(counted.stats.preemptions > 0 && counted.stats.threads <= 12);
}

#[test]
fn a_resize_does_not_wait_for_loops() {
    outcome_of(procs(2), || {
        hogs(2, || (), || assert_eq!([1, 3, 2].map(set_gomaxprocs), [2, 1, 3]));
    });
}

#[test]
fn a_blocking_call_keeps_its_p_until_sysmon_takes_it() {
    let config = procs(1).tuning(Tuning { time_slice: None, ..Tuning::default() });
    let counted = outcome_of(config, || (0..1000).for_each(|_| blocking(|| ())));
    assert_eq!(counted.stats.p_handoffs, counted.stats.retakes);
}

#[test]
fn sysmon_retakes_the_p_of_a_blocking_call() {
    let counted = outcome_of(procs(1), || {
        let (tx, rx) = mpsc::channel();
        blocking(|| {
            go(move || tx.send(()).unwrap());
            rx.recv().unwrap();
        });
    });
    assert!(counted.stats.retakes >= 1);
}

#[test]
fn sysmon_retakes_the_p_of_a_goroutine_that_blocks_without_saying_so() {
    // With signals off, only a retake can free the P.
    let config = procs(1).tuning(Tuning { async_preempt: false, ..Tuning::default() });
    let counted = outcome_of(config, || {
        let (tx, rx) = mpsc::channel();
        go(move || {
            while stats().retakes == 0 {
                gosched();
            }
            tx.send(()).unwrap();
        });
        rx.recv().unwrap();
    });
    assert!(counted.stats.retakes >= 1);
}

#[test]
fn a_goroutine_that_computes_after_losing_its_p_is_stopped() {
    outcome_of(procs(1), || {
        let stop = Arc::new(AtomicBool::new(false));
        let (wake, woken) = mpsc::channel();
        let stopped = stop.clone();
        let computer = spawn(move || {
            woken.recv().unwrap();
            while !stopped.load(SeqCst) {}
        });
        while stats().retakes == 0 {
            time::sleep(MS);
        }
        wake.send(()).unwrap();
        await_preemptions(3);
        stop.store(true, SeqCst);
        computer.join().unwrap();
    });
}

#[test]
fn goroutines_that_wait_for_sockets_or_timers_hold_no_threads() {
    const CONNECTIONS: usize = 100;
    let counted = outcome_of(procs(2), || {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let group = WaitGroup::new();
        let connect = |_| {
            let client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
            let (mut server, _) = listener.accept().unwrap();
            group.go(move || assert_eq!(server.read(&mut [0]).unwrap(), 0));
            group.go(|| time::sleep(20 * MS));
            client
        };
        let clients: Vec<_> = (0..CONNECTIONS).map(connect).collect();
        time::sleep(10 * MS);
        drop(clients);
        group.wait();
    });
    assert!(counted.stats.polls > 0);
    assert!(counted.stats.threads < CONNECTIONS as u64 / 4, "{:?}", counted.stats);
}

#[test]
fn sysmon_polls_the_network_when_every_p_is_busy() {
    outcome_of(procs(1), || {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let (mut server, _) = listener.accept().unwrap();
        // The local queue is never empty, so the M never gets as far as polling.
        hogs(1, yield_now, || {
            let reader = spawn(move || server.read(&mut [0]).unwrap());
            yield_now();
            client.write_all(b"!").unwrap();
            assert_eq!(reader.join().unwrap(), 1);
        });
    });
}

#[test]
fn unused_stacks_go_back_to_the_system_and_can_be_used_again() {
    fn burst() {
        let (gate, group) = (WaitGroup::new(), WaitGroup::new());
        gate.add(1000);
        for _ in 0..1000 {
            let gate = gate.clone();
            group.go(move || {
                gate.done();
                gate.wait();
            });
        }
        group.wait();
    }
    let config = procs(2).tuning(Tuning { scavenge_period: 5 * MS, ..Tuning::default() });
    let counted = outcome_of(config, || {
        for round in 1..=2 {
            burst();
            while stats().stacks_released < round * 800 {
                time::sleep(5 * MS);
            }
        }
    });
    assert!(counted.stats.stacks_released >= 1600);
}
