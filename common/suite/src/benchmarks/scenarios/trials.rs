//! Trials: small scenarios, each of which leans on one mechanism, so that it suffers without it.
//!
//! They ask nothing of the process, so they can also be simulated and traced. The comparison of
//! the stages leaves them out; `cargo gmp experiment` runs them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use gmp_core::sync::WaitGroup;
use gmp_core::{Stats, chan, go, gosched, spawn, stats, time, work, yield_now};

use super::latency::timed;
use super::limits::Needs;
use super::{Figure, Scenario};
use crate::workloads::channels::ping_pong;
use crate::workloads::fan_out;
use crate::workloads::spawning::spawn_burst;

/// Every trial, in the order of the book.
pub static ALL: &[Scenario] = &[
    Scenario {
        name: "crowded_pair",
        about: "A pair makes 10,000 round trips while 100 others keep the local queue full",
        size: 10_000,
        small_size: 3,
        run: crowded_pair,
        ..TRIAL
    },
    Scenario {
        name: "selfish_pair",
        about: "A pair plays until a bystander has had a turn, or gives up after 200 ms",
        size: 200,
        small_size: 30,
        run: selfish_pair,
        ..TRIAL
    },
    Scenario {
        name: "selfish_queue",
        about: "The local queue stays busy until the global one has had a turn, or for 200 ms",
        size: 200,
        small_size: 10,
        run: selfish_queue,
        ..TRIAL
    },
    Scenario {
        name: "flood",
        about: "One goroutine starts 100,000 empty ones, far more than its queue holds",
        size: 100_000,
        small_size: 20,
        run: flood,
        ..TRIAL
    },
    Scenario {
        name: "backlog",
        about: "One goroutine queues 200 jobs of 2 µs and waits for them, 100 times",
        size: 100,
        small_size: 1,
        run: backlog,
        ..TRIAL
    },
    Scenario {
        name: "latecomers",
        about: "Main starts a goroutine about when a spinner gives up, and computes on, 200 times",
        size: 200,
        small_size: 40,
        run: latecomers,
        ..TRIAL
    },
];

const TRIAL: Scenario = Scenario {
    name: "",
    about: "",
    size: 0,
    small_size: 0,
    needs: Needs::Nothing,
    run: |_| Vec::new(),
};

const CROWD: u64 = 100;
/// The work in one turn of a selfish goroutine.
const TURN: Duration = Duration::from_micros(100);
const BACKLOG: u64 = 200;
const SMALL_JOB: Duration = Duration::from_micros(2);
/// Far longer than a thread takes to wake.
const LONG_JOB: Duration = Duration::from_millis(2);

fn crowded_pair(round_trips: u64) -> Vec<Figure> {
    let (crowd, over) = (WaitGroup::new(), Arc::new(AtomicBool::new(false)));
    for _ in 0..CROWD {
        let over = Arc::clone(&over);
        crowd.go(move || {
            while !over.load(Relaxed) {
                yield_now();
            }
        });
    }
    let (time, stats) = observed(|| _ = ping_pong(round_trips));
    over.store(true, Relaxed);
    crowd.wait();
    vec![
        Figure::time("time for a round trip", time.div_f64(round_trips as f64)),
        Figure::count("switches in a round trip", stats.switches / round_trips),
    ]
}

fn selfish_pair(patience_millis: u64) -> Vec<Figure> {
    let (ping, pings) = chan(0);
    let (pong, pongs) = chan(0);
    go(move || pings.iter().for_each(|()| pong.send(()).expect("main waits for the ball")));
    let rally = || {
        ping.send(()).expect("the partner plays until the end");
        pongs.recv().expect("the partner returns every ball");
    };
    // The partner goes as far as its first receive. From then on it is only ever in `runnext`.
    yield_now();
    starve(patience_millis, || (), rally)
}

fn selfish_queue(patience_millis: u64) -> Vec<Figure> {
    starve(patience_millis, gosched, yield_now)
}

/// Starts a bystander, which does `step_aside`, and takes turns until that is back. Each turn ends
/// with `pass`. The bystander has starved if the patience runs out first.
fn starve(patience_millis: u64, step_aside: fn(), pass: impl Fn()) -> Vec<Figure> {
    let served = Arc::new(AtomicBool::new(false));
    let (start, flag) = (time::now(), Arc::clone(&served));
    let bystander = spawn(move || {
        step_aside();
        flag.store(true, Relaxed);
        time::now() - start
    });
    // Patience is counted in work done, so that a busy machine does not use it up.
    let mut turns = 0;
    while !served.load(Relaxed) && TURN * turns < Duration::from_millis(patience_millis) {
        work(TURN);
        pass();
        turns += 1;
    }
    let starved = !served.load(Relaxed);
    vec![
        Figure::count("bystanders starved", starved.into()),
        Figure::time("wait for a turn", bystander.join().expect("the bystander does not panic")),
        Figure::count("turns of others meanwhile", turns.into()),
    ]
}

fn flood(goroutines: u64) -> Vec<Figure> {
    let (time, stats) = observed(|| _ = spawn_burst(goroutines));
    vec![
        Figure::time("total time", time),
        Figure::count("uses of the global lock", stats.lock_acquisitions),
        Figure::count("overflows", stats.overflows),
    ]
}

fn backlog(rounds: u64) -> Vec<Figure> {
    let job = |_| {
        work(SMALL_JOB);
        1
    };
    let round = |_| assert_eq!(fan_out(BACKLOG, job), BACKLOG);
    let (time, stats) = observed(|| (0..rounds).for_each(round));
    vec![
        Figure::time("total time", time),
        Figure::count("steals", stats.steals),
        Figure::count("queues searched", stats.steal_attempts),
        Figure::count("threads woken", stats.thread_wakeups),
    ]
}

/// The program `lost_wakeup`, many times over.
fn latecomers(rounds: u64) -> Vec<Figure> {
    let round = |round: u64| {
        spawn(|| ()).join().expect("it does nothing");
        // Some of these are about as long as a thread takes to wake and look round.
        work(Duration::from_micros(1 + round % 40));
        let start = time::now();
        let latecomer = spawn(move || time::now() - start);
        work(LONG_JOB);
        latecomer.join().expect("it only reads the clock")
    };
    let waits: Vec<_> = (0..rounds).map(round).collect();
    // Such a goroutine ran only when main had finished, although a P was idle.
    let lost = waits.iter().filter(|&&wait| wait >= LONG_JOB).count();
    vec![
        Figure::count("wake-ups lost", lost as u64),
        Figure::time("longest wait", waits.into_iter().max().unwrap_or_default()),
    ]
}

/// How long `job` takes, and what the scheduler does meanwhile.
fn observed(job: impl FnOnce()) -> (Duration, Stats) {
    let before = stats();
    (timed(job), stats().since(&before))
}
