//! Scenarios in which some goroutines stand in the way of others.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use gmp_core::sync::WaitGroup;
use gmp_core::{blocking, gomaxprocs, os, spawn, stats, time, work};

use super::Figure;
use crate::machine::memory_in_use;
use crate::workloads::compute::{job, skewed};
use crate::workloads::echo::{Server, connect, round_trip};

pub(crate) const NAP: Duration = Duration::from_millis(1);
pub(crate) const BLOCKING_CALL: Duration = Duration::from_millis(50);
pub(crate) const JOBS: u64 = 200;
/// About 30 ms. Fixed arithmetic, unlike a length of time, is the same work on every runtime.
pub(crate) const JOBS_PER_HOG: u64 = 900;
pub(crate) const BUSY_CONNECTIONS: u64 = 4;
pub(crate) const ROUND_TRIPS: u64 = 1_000;

pub(super) fn hogs(loop_millis: u64) -> Vec<Figure> {
    sleep_among(gomaxprocs() as u64, move || work(Duration::from_millis(loop_millis)))
}

pub(super) fn many_hogs(hogs: u64) -> Vec<Figure> {
    let mut figures = sleep_among(hogs, || (0..JOBS_PER_HOG).for_each(|_| job()));
    figures.push(Figure::count("peak threads", stats().threads));
    figures
}

/// Starts `count` goroutines that each do `hog`, and takes naps for as long as they fill every P.
fn sleep_among(count: u64, hog: impl Fn() + Copy + Send + 'static) -> Vec<Figure> {
    let start = time::now();
    let procs = gomaxprocs() as u64;
    let (hogs, finished) = start_all(count, hog);
    // Once a P is free, being punctual proves nothing.
    let mut lateness = Vec::new();
    while lateness.is_empty() || count - finished.load(Relaxed) >= procs {
        let slept = timed(|| time::sleep(NAP));
        lateness.push(slept.checked_sub(NAP).expect("no sleep ends early"));
    }
    hogs.wait();
    let total = time::now() - start;
    assert_eq!(finished.load(Relaxed), count);
    vec![
        Figure::time("median lateness", percentile(&mut lateness, 50)),
        Figure::time("worst lateness", percentile(&mut lateness, 100)),
        Figure::time("total time", total),
    ]
}

pub(super) fn blocked_threads(callers: u64) -> Vec<Figure> {
    let before = stats();
    let (calls, returned) = start_all(callers, || blocking(|| os::sleep(BLOCKING_CALL)));
    let jobs = timed(|| assert_eq!(skewed(JOBS), JOBS));
    calls.wait();
    assert_eq!(returned.load(Relaxed), callers);
    let stats = stats().since(&before);
    vec![
        Figure::time("time of the jobs", jobs),
        Figure::count("peak threads", stats.threads),
        Figure::count("stacks stranded in caches", stats.stacks_cached),
    ]
}

pub(super) fn idle_connections(silent: u64) -> Vec<Figure> {
    let memory_before = memory_in_use();
    let server = Server::start(silent + BUSY_CONNECTIONS);
    let address = server.address;
    // One exchange proves that the connection has its goroutine, which then waits in `read`.
    let connections = (0..silent).map(|_| connect(address));
    let idle: Vec<_> = connections.inspect(|stream| round_trip(stream, 0)).collect();

    let busy: Vec<_> =
        (0..BUSY_CONNECTIONS).map(|_| spawn(move || time_round_trips(address))).collect();
    let mut times: Vec<_> =
        busy.into_iter().flat_map(|client| client.join().expect("every echo is right")).collect();
    let memory = memory_in_use().saturating_sub(memory_before);
    let threads = stats().threads;

    drop(idle);
    server.wait();
    assert_eq!(times.len() as u64, BUSY_CONNECTIONS * ROUND_TRIPS);
    vec![
        Figure::count("peak threads", threads),
        Figure::bytes("memory", memory),
        Figure::time("median round trip", percentile(&mut times, 50)),
        Figure::time("99th percentile", percentile(&mut times, 99)),
    ]
}

fn time_round_trips(server: SocketAddr) -> Vec<Duration> {
    let stream = connect(server);
    (0..ROUND_TRIPS).map(|trip| timed(|| round_trip(&stream, trip as u8))).collect()
}

/// Starts `count` goroutines that each do `job`, and counts them as they finish.
fn start_all(count: u64, job: impl Fn() + Copy + Send + 'static) -> (WaitGroup, Arc<AtomicU64>) {
    let group = WaitGroup::new();
    let finished = Arc::new(AtomicU64::new(0));
    for _ in 0..count {
        let finished = Arc::clone(&finished);
        group.go(move || {
            job();
            finished.fetch_add(1, Relaxed);
        });
    }
    (group, finished)
}

pub(super) fn timed(job: impl FnOnce()) -> Duration {
    let start = time::now();
    job();
    time::now() - start
}

/// The shortest time that more than `percent` of `times` do not exceed, or else the longest.
pub(super) fn percentile(times: &mut [Duration], percent: usize) -> Duration {
    let rank = (times.len() * percent / 100).min(times.len() - 1);
    *times.select_nth_unstable(rank).1
}
