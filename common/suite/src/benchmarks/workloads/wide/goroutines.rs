//! Starting goroutines of every size, tying them to threads, and asking about the runtime.

use std::hint::black_box;

use gmp_core::{
    chan, go, gomaxprocs, gosched, lock_os_thread, num_goroutine, set_gomaxprocs, spawn,
};

use super::{WORDS, Workload, block, check_each, wide};
use crate::workloads::channels::ping_pong;
use crate::workloads::sum_below;

/// So many frames of 1 KiB each take a good part of a stack.
pub(crate) const DEPTH: u64 = 64;

#[rustfmt::skip]
pub(super) static ALL: &[Workload] = &[
    wide("spawn_join", 20_000, "A goroutine is started and joined", spawn_join),
    wide("spawn_join_all", 10_000, "One of 10,000 goroutines is started, and later joined", spawn_join_all),
    wide("large_closure", 10_000, "One of 10,000 goroutines starts with 1 KiB of captures", large_closure),
    wide("deep_stack", 500, "A goroutine is started, uses 64 KiB of stack and is joined", deep_stack),
    wide("gosched_alone", 50_000, "The only goroutine yields", gosched_alone),
    wide("lock_thread", 500_000, "A goroutine is locked to its thread and unlocked", lock_thread),
    wide("locked_ping_pong", 1_000, "A locked goroutine makes a round trip to a free one", locked_ping_pong),
    wide("census", 200_000, "`num_goroutine` and `gomaxprocs` are called", census),
    wide("set_procs", 200, "A P is added and taken away again", resize),
];

fn spawn_join(times: u64) -> u64 {
    check_each(times, |n| spawn(move || n).join().ok() == Some(n))
}

fn spawn_join_all(count: u64) -> u64 {
    let mut handles = (0..count).map(|n| spawn(move || n)).collect::<Vec<_>>().into_iter();
    check_each(count, |n| handles.next().and_then(|handle| handle.join().ok()) == Some(n))
}

fn large_closure(count: u64) -> u64 {
    let (sender, results) = chan(count as usize);
    for n in 0..count {
        let (captured, sender) = (block(n), sender.clone());
        go(move || sender.send(black_box(&captured)[WORDS - 1]).expect("there is room"));
    }
    assert_eq!(results.iter().take(count as usize).sum::<u64>(), sum_below(count));
    count
}

fn deep_stack(times: u64) -> u64 {
    check_each(times, |_| spawn(|| descend(DEPTH)).join().ok() == Some(sum_below(DEPTH + 1)))
}

fn descend(depth: u64) -> u64 {
    let frame = block(depth);
    let frame = black_box(&frame);
    if depth == 0 { 0 } else { descend(depth - 1) + frame[WORDS - 1] }
}

fn gosched_alone(times: u64) -> u64 {
    (0..times).for_each(|_| gosched());
    times
}

fn lock_thread(times: u64) -> u64 {
    (0..times).for_each(|_| drop(lock_os_thread()));
    times
}

fn locked_ping_pong(round_trips: u64) -> u64 {
    let _locked = lock_os_thread();
    ping_pong(round_trips)
}

fn census(times: u64) -> u64 {
    let procs = gomaxprocs();
    check_each(times, |_| num_goroutine() > 0 && gomaxprocs() == procs)
}

fn resize(times: u64) -> u64 {
    let procs = gomaxprocs();
    let other = procs % gmp_core::MAX_PROCS + 1;
    check_each(times, |_| set_gomaxprocs(other) == procs && set_gomaxprocs(procs) == other)
}
