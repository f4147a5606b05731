//! Channels of every shape.

use std::hint::black_box;

use gmp_core::sync::WaitGroup;
use gmp_core::{chan, go, spawn};

use super::{WORDS, Workload, block, check_each, release_together, wide};
use crate::workloads::{fan_out, sum_below};

#[rustfmt::skip]
pub(super) static ALL: &[Workload] = &[
    wide("buffer_1", 50_000, "A word goes through a buffer of 1", |n| words(1, n)),
    wide("buffer_16", 200_000, "A word goes through a buffer of 16", |n| words(16, n)),
    wide("buffer_4096", 200_000, "A word goes through a buffer of 4,096", |n| words(4096, n)),
    wide("empty_value_0", 50_000, "A zero-sized value is handed over", |n| signals(0, n)),
    wide("empty_value_16", 200_000, "A zero-sized value goes through a buffer of 16", |n| signals(16, n)),
    wide("large_value_0", 50_000, "1 KiB is handed over", |n| blocks(0, n)),
    wide("large_value_16", 50_000, "1 KiB goes through a buffer of 16", |n| blocks(16, n)),
    wide("send_recv", 200_000, "A send and a receive, neither of which waits", send_recv),
    wide("try_hit", 200_000, "A `try_send` and a `try_recv` succeed", try_hit),
    wide("try_miss", 500_000, "A `try_send` and a `try_recv` find nobody there", try_miss),
    wide("chan_len", 500_000, "A channel tells its length and its capacity", chan_len),
    wide("chan_make_0", 100_000, "An unbuffered channel is made and dropped", |n| make(0, n)),
    wide("chan_make_4096", 2_000, "A buffer of 4,096 is made and dropped", |n| make(4096, n)),
    wide("chan_once", 100_000, "A channel is made for one value, and dropped", chan_once),
    wide("close_wakes", 10_000, "One of 10,000 goroutines waits, and is woken by `close`", close_wakes),
    wide("many_senders", 10_000, "One of 10,000 goroutines waits to send, and is received", many_senders),
];

/// Sends `count` values from one goroutine to another, and adds up their weights.
fn pipe<T: Send + 'static>(
    capacity: usize,
    count: u64,
    make: impl Fn(u64) -> T + Send + 'static,
    weigh: impl Fn(T) -> u64,
) -> u64 {
    let (sender, receiver) = chan(capacity);
    go(move || _ = check_each(count, |n| sender.send(make(n)).is_ok()));
    receiver.iter().map(weigh).sum()
}

fn words(capacity: usize, count: u64) -> u64 {
    assert_eq!(pipe(capacity, count, |n| n, |n| n), sum_below(count));
    count
}

fn signals(capacity: usize, count: u64) -> u64 {
    assert_eq!(pipe(capacity, count, |_| (), |()| 1), count);
    count
}

fn blocks(capacity: usize, count: u64) -> u64 {
    let sum = pipe(capacity, count, block, |block| block[WORDS - 1]);
    assert_eq!(sum, sum_below(count));
    count
}

fn send_recv(times: u64) -> u64 {
    let (sender, receiver) = chan(1);
    check_each(times, |n| sender.send(n).is_ok() && receiver.recv() == Some(n))
}

fn try_hit(times: u64) -> u64 {
    let (sender, receiver) = chan(1);
    check_each(times, |n| sender.try_send(n).is_ok() && receiver.try_recv() == Ok(n))
}

fn try_miss(times: u64) -> u64 {
    let (sender, receiver) = chan(0);
    check_each(times, |n| sender.try_send(n).is_err() && receiver.try_recv().is_err())
}

fn chan_len(times: u64) -> u64 {
    let (sender, receiver) = chan(2);
    sender.send(0).expect("there is room");
    check_each(times, |_| receiver.len() + receiver.capacity() == 3)
}

fn make(capacity: usize, times: u64) -> u64 {
    check_each(times, |_| black_box(chan::<u64>(capacity)).0.capacity() == capacity)
}

fn chan_once(times: u64) -> u64 {
    check_each(times, |n| {
        let (sender, receiver) = chan(1);
        sender.send(n).is_ok() && receiver.recv() == Some(n)
    })
}

fn close_wakes(waiters: u64) -> u64 {
    release_together(waiters, |gate| gate.recv().is_none())
}

fn many_senders(senders: u64) -> u64 {
    let (sender, receiver) = chan(0);
    let arrived = WaitGroup::new();
    arrived.add(senders as isize);
    let everybody = arrived.clone();
    let sum = spawn(move || {
        everybody.wait();
        receiver.iter().take(senders as usize).sum()
    });
    let sent = fan_out(senders, move |n| {
        arrived.done();
        u64::from(sender.send(n).is_ok())
    });
    assert_eq!(sum.join().ok(), Some(sum_below(senders)));
    sent
}
