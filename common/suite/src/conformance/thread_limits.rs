//! When preempted and blocked goroutines have used the threads up: back-pressure, with sleepers and
//! sockets still served, and a named error only for a program that can never have enough.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Barrier, OnceLock};
use std::thread;

use gmp_core::sync::WaitGroup;
use gmp_core::{Error, blocking, go, spawn, stats, time, work};

use super::Case;
use super::case::Rig;
use super::harness::Launcher;
use super::hogs::{await_preemptions, hogs};
use super::kit::{Count, assert_contains, ms};
use super::sockets::{connect, listen};

pub const CASES: &[Case] = cases! {
    Host, AnyPs, RealOs {
        sleepers_and_sockets_are_served_among_more_loops_than_threads,
        so_they_are_if_the_loops_had_waited_first,
        a_sleeper_wakes_although_blocking_calls_hold_most_threads,
        more_jobs_than_threads_all_end,
        more_waiters_than_threads_for_a_slow_once_lock_all_end,
    }
    Host, OneP, RealOs {
        more_endless_loops_than_threads_end_the_runtime,
        so_does_one_loop_that_leaves_no_thread_for_a_sleeper,
    }
    Parent, AnyPs, RealOs {
        more_printers_than_threads_wait_for_a_slow_pipe,
    }
};

#[cfg(target_os = "linux")]
pub const LINUX_CASES: &[Case] = cases! {
    Parent, AnyPs, RealOs {
        the_systems_limit_counts_like_our_own,
    }
};

/// The rig with short time slices, and its limit.
fn limited(rig: &Rig) -> (Rig, usize) {
    let limit = 32 + 2 * rig.procs;
    (rig.with_time_slice(ms(1)).with(|config| config.max_threads(limit)), limit)
}

/// Starts `count` endless loops, each after `first`. Once they have taken all the threads that they
/// can, it sleeps, and has a goroutine served by the poller.
fn serve_among_loops(count: usize, first: impl Fn() + Clone + Send + 'static) {
    let (mut client, server) = connect(&listen());
    let (group, stop) = (WaitGroup::new(), Arc::new(AtomicBool::new(false)));
    let (waiting, about_to_wait) = Count::pair();
    let echo = spawn(move || {
        about_to_wait.bump();
        io::copy(&mut &server, &mut &server).unwrap();
    });
    while waiting.get() == 0 {
        time::sleep(ms(1));
    }
    for _ in 0..count {
        let (stop, first) = (stop.clone(), first.clone());
        group.go(move || {
            first();
            while !stop.load(SeqCst) {}
        });
    }
    await_preemptions(2 * count as u64);
    client.write_all(b"!").unwrap();
    assert_eq!(client.read(&mut [0]).unwrap(), 1);
    stop.store(true, SeqCst);
    drop(client);
    group.wait();
    echo.join().unwrap();
}

fn sleepers_and_sockets_are_served_among_more_loops_than_threads(rig: &Rig) {
    let (rig, limit) = limited(rig);
    let outcome = rig.run(move || serve_among_loops(limit + 10, || ())).unwrap();
    assert!((limit / 2..=limit).contains(&(outcome.stats.threads as usize)), "{outcome:?}");
}

fn so_they_are_if_the_loops_had_waited_first(rig: &Rig) {
    let (rig, limit) = limited(rig);
    rig.value_of(move || {
        let (count, gate) = (limit + 10, WaitGroup::new());
        gate.add(count as isize);
        let arrive = move || {
            gate.done();
            gate.wait();
        };
        serve_among_loops(count, arrive);
    });
}

fn a_sleeper_wakes_although_blocking_calls_hold_most_threads(rig: &Rig) {
    let ((rig, limit), procs) = (limited(rig), rig.procs);
    rig.value_of(move || {
        let calls = limit / 2 + 1;
        let (barrier, inside) = (Arc::new(Barrier::new(calls + 1)), Count::default());
        for _ in 0..calls {
            let (barrier, inside) = (barrier.clone(), inside.clone());
            go(move || _ = blocking(|| (inside.bump(), barrier.wait())));
        }
        while inside.get() < calls {
            time::sleep(ms(1));
        }
        hogs(procs, || (), || await_preemptions(10));
        blocking(|| barrier.wait());
    });
}

fn more_jobs_than_threads_all_end(rig: &Rig) {
    let (rig, limit) = limited(rig);
    let ended = rig.value_of(move || {
        let (group, ended) = (WaitGroup::new(), Count::default());
        for _ in 0..2 * limit {
            let ended = ended.clone();
            group.go(move || {
                work(ms(6));
                ended.bump();
            });
        }
        group.wait();
        ended.get()
    });
    assert_eq!(ended, 2 * limit);
}

fn more_waiters_than_threads_for_a_slow_once_lock_all_end(rig: &Rig) {
    let (rig, limit) = limited(rig);
    rig.value_of(move || {
        let (group, value) = (WaitGroup::new(), Arc::new(OnceLock::new()));
        for _ in 0..10 * limit {
            let value = value.clone();
            group.go(move || assert_eq!(*value.wait(), 7));
        }
        while (stats().threads as usize) < limit {
            time::sleep(ms(1));
        }
        time::sleep(ms(20));
        value.set(7).unwrap();
        group.wait();
    });
}

fn assert_thread_limit(rig: &Rig, limit: usize, loops: usize) {
    let rig = rig.with(|config| config.max_threads(limit));
    let rig =
        rig.tuned(|tuning| (tuning.time_slice, tuning.thread_patience) = (Some(ms(1)), ms(200)));
    // The loops outlive the runtime, so they must be told to end.
    let (over, is_over) = Count::pair();
    let error = rig.error_of(move || {
        let group = WaitGroup::new();
        for _ in 0..loops {
            let is_over = is_over.clone();
            group.go(move || while is_over.get() == 0 {});
        }
        time::sleep(ms(1));
        group.wait();
    });
    over.bump();
    assert!(matches!(error, Error::ThreadLimit { limit: named } if named == limit), "{error}");
}

fn more_endless_loops_than_threads_end_the_runtime(rig: &Rig) {
    assert_thread_limit(rig, 16, 20);
}

/// Sysmon and the valve take the other two.
fn so_does_one_loop_that_leaves_no_thread_for_a_sleeper(rig: &Rig) {
    assert_thread_limit(rig, 3, 1);
}

/// The pipe is not read until the runtime's patience has run out.
fn more_printers_than_threads_wait_for_a_slow_pipe(launcher: Launcher) {
    const PRINTERS: usize = 2000;
    let child = launcher.host(|rig| {
        let rig = limited(rig).0.tuned(|tuning| tuning.thread_patience = ms(100));
        rig.value_of(|| {
            let group = WaitGroup::new();
            (0..PRINTERS).for_each(|number| group.go(move || println!("{number:99}")));
            group.wait();
        });
    });
    let mut child = child.command(&[("GOMAXPROCS", "8")]);
    let mut child = child.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap());
    let mut notice = String::new();
    stderr.read_line(&mut notice).unwrap();
    assert_contains(&notice, "are blocked outside `blocking`");

    let rest = thread::spawn(move || io::read_to_string(stderr).unwrap());
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success(), "{}\n{}", output.status, rest.join().unwrap());
    assert_eq!(output.stdout.len(), PRINTERS * 100);
}

#[cfg(target_os = "linux")]
fn the_systems_limit_counts_like_our_own(launcher: Launcher) {
    let child = launcher.host(|rig| {
        super::limits::allow_more_threads(30);
        let rig = rig.with_time_slice(ms(1));
        let outcome = rig.run(|| serve_among_loops(60, || ())).unwrap();
        println!("{} threads", outcome.stats.threads);
        let rig = rig.tuned(|tuning| tuning.thread_patience = ms(200));
        rig.error_of(|| hogs(1000, || (), || ())).exit()
    });
    let exit = child.run(&[("GOMAXPROCS", "2")]);
    assert_contains(&exit.stdout, " threads");
    super::process::assert_fatal(&exit, &["failed to create new OS thread", "ulimit -u"]);
}
