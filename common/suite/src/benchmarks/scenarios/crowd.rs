//! What a crowd of blocked threads costs the few that are running.

use std::io::{self, Read};
use std::sync::Arc;
use std::time::Duration;

use gmp_core::sync::WaitGroup;
use gmp_core::{blocking, set_gomaxprocs, spawn, stats, time, work, yield_now};

use super::latency::{percentile, timed};
use super::limits::Needs;
use super::{Figure, Scenario, Unit};
use crate::machine::memory_in_use;

/// It is no part of `gmp compare`, since it tells apart only schedulers that steal.
pub static CROWD: Scenario = Scenario {
    name: "crowd",
    about: "1,000 threads are blocked in `read`, while goroutines are stolen and stranded",
    size: 1_000,
    small_size: 10,
    needs: Needs::Thread { descriptors: 0 },
    run: crowd,
};

const REPEATS: usize = 50;
/// The goroutines in a burst, and those that a blocking call leaves behind.
const GOROUTINES: usize = 32;
/// What one of those computes at a time.
const JOB: Duration = Duration::from_micros(10);
/// Long enough for a thief to give up, and go to sleep.
const IDLE_GAP: Duration = Duration::from_micros(200);
/// How often a stranded goroutine computes and yields.
const TURNS: usize = 5;

fn crowd(threads: u64) -> Vec<Figure> {
    let memory_before = memory_in_use();
    let (reader, writer) = io::pipe().expect("make a pipe");
    let (blocked, returned) = (WaitGroup::new(), WaitGroup::new());
    let reader = Arc::new(reader);
    blocked.add(threads as isize);
    for _ in 0..threads {
        let (blocked, reader) = (blocked.clone(), reader.clone());
        returned.go(move || {
            blocking(|| {
                blocked.done();
                assert_eq!((&*reader).read(&mut [0]).expect("read the pipe"), 0);
            });
        });
    }
    blocked.wait();

    let stealing = steal();
    let holding = [
        Figure::count("stacks in caches", stats().stacks_cached),
        Figure::bytes("memory", memory_in_use().saturating_sub(memory_before)),
    ];
    let stranding = strand();
    assert!(stats().threads > threads);
    drop(writer);
    returned.wait();
    [stealing, stranding, holding].concat()
}

/// Starts goroutines in bursts on one thread, for the others to steal.
fn steal() -> [Figure; 2] {
    let before = stats();
    let burst = || {
        let group = WaitGroup::new();
        (0..GOROUTINES).for_each(|_| group.go(|| work(JOB)));
        group.wait();
    };
    let mut times = repeat(|| timed(burst));
    let stats = stats().since(&before);
    let probes = stats.steal_attempts as f64 / stats.steals.max(1) as f64;
    [
        Figure::new("queues probed per steal", probes, Unit::Ratio),
        Figure::time("time of a burst", percentile(&mut times, 50)),
    ]
}

/// With one P, nobody can take a goroutine before its thread has blocked.
fn strand() -> [Figure; 2] {
    set_gomaxprocs(1);
    let (mut firsts, mut lasts): (Vec<_>, Vec<_>) = repeat(block_on_a_backlog).into_iter().unzip();
    [
        Figure::time("delay of the first stranded", percentile(&mut firsts, 50)),
        Figure::time("delay of the last stranded", percentile(&mut lasts, 50)),
    ]
}

/// Queues goroutines and blocks. Returns how soon after that the first began, and the last.
fn block_on_a_backlog() -> (Duration, Duration) {
    let take_turns = || {
        let began = time::now();
        for _ in 0..TURNS {
            work(JOB);
            yield_now();
        }
        began
    };
    let backlog: Vec<_> = (0..GOROUTINES).map(|_| spawn(take_turns)).collect();
    let start = time::now();
    let mut delays: Vec<_> = blocking(|| {
        backlog.into_iter().map(|g| g.join().expect("it cannot fail") - start).collect()
    });
    delays.sort_unstable();
    (delays[0], delays[GOROUTINES - 1])
}

fn repeat<T>(trial: impl Fn() -> T) -> Vec<T> {
    let after_a_gap = |_| {
        time::sleep(IDLE_GAP);
        trial()
    };
    (0..REPEATS).map(after_a_gap).collect()
}
