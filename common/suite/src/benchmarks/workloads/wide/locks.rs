//! Everything in `sync`, with and without competition.

use std::hint::black_box;
use std::sync::Arc;

use gmp_core::gosched;
use gmp_core::sync::{Condvar, Mutex, Once, RwLock, WaitGroup};

use super::{CROWD, Workload, check_each, wide};
use crate::workloads::fan_out;

#[rustfmt::skip]
pub(super) static ALL: &[Workload] = &[
    wide("mutex_alone", 500_000, "A free mutex is locked and unlocked", mutex_alone),
    wide("mutex_try", 500_000, "A `try_lock` succeeds, and a second one fails", mutex_try),
    wide("mutex_held", 300, "One of 64 goroutines yields while it holds the mutex", mutex_held),
    wide("rwlock_alone", 200_000, "A free RwLock is written and then read", rwlock_alone),
    wide("rwlock_reads", 5_000, "One of 64 goroutines reads, or one time in 100 writes", |n| rwlock(100, n)),
    wide("rwlock_writes", 2_000, "One of 64 goroutines reads or writes, by turns", |n| rwlock(2, n)),
    wide("condvar_one", 20_000, "One of 2 goroutines takes its turn", condvar_one),
    wide("condvar_all", 200, "One of 64 goroutines is last to a barrier, or waits", condvar_all),
    wide("once_done", 1_000_000, "A `Once` that has run is called", once_done),
    wide("once_new", 200_000, "A new `Once` is called", once_new),
    wide("waitgroup_count", 200_000, "`add`, `done`, and a `wait` that returns at once", waitgroup_count),
    wide("waitgroup_go", 20_000, "A new WaitGroup starts a goroutine and waits for it", waitgroup_go),
];

/// Adds one, and gives the number that was there.
fn bump(counter: &mut u64) -> u64 {
    std::mem::replace(counter, *counter + 1)
}

fn mutex_alone(times: u64) -> u64 {
    let counter = Mutex::new(0);
    check_each(times, |n| bump(&mut counter.lock()) == n)
}

fn mutex_try(times: u64) -> u64 {
    let mutex = Mutex::new(());
    check_each(times, |_| mutex.try_lock().is_some_and(|_held| mutex.try_lock().is_none()))
}

fn mutex_held(times: u64) -> u64 {
    let counter = Mutex::new(0);
    fan_out(CROWD, move |_| {
        check_each(times, |_| {
            let mut count = counter.lock();
            let before = *count;
            gosched();
            bump(&mut count) == before
        })
    })
}

fn rwlock_alone(times: u64) -> u64 {
    let counter = RwLock::new(0);
    check_each(times, |n| bump(&mut counter.write()) == n && *counter.read() == n + 1)
}

fn rwlock(period: u64, times: u64) -> u64 {
    let counter = Arc::new(RwLock::new(0));
    let shared = Arc::clone(&counter);
    let operations = fan_out(CROWD, move |_| {
        check_each(times, |n| match n % period {
            0 => bump(&mut shared.write()) >= n / period,
            _ => *shared.read() > n / period,
        })
    });
    assert_eq!(*counter.read(), CROWD * times.div_ceil(period));
    operations
}

fn condvar_one(rounds: u64) -> u64 {
    let (turn, changed) = (Mutex::new(0), Condvar::new());
    fan_out(2, move |player| {
        check_each(rounds, |round| {
            let mut turn = turn.lock();
            while *turn % 2 != player {
                turn = changed.wait(turn);
            }
            changed.notify_one();
            bump(&mut turn) == 2 * round + player
        })
    })
}

fn condvar_all(rounds: u64) -> u64 {
    let (arrivals, complete) = (Mutex::new(0), Condvar::new());
    fan_out(CROWD, move |_| {
        check_each(rounds, |round| {
            let (mut arrivals, everybody) = (arrivals.lock(), CROWD * (round + 1));
            let earlier = bump(&mut arrivals);
            if *arrivals == everybody {
                complete.notify_all();
            }
            while *arrivals < everybody {
                arrivals = complete.wait(arrivals);
            }
            earlier / CROWD == round
        })
    })
}

fn once_done(times: u64) -> u64 {
    let (once, mut calls) = (Once::new(), 0);
    check_each(times, |_| {
        once.call_once(|| calls += 1);
        calls == 1
    })
}

fn once_new(times: u64) -> u64 {
    let mut calls = 0;
    check_each(times, |n| {
        black_box(&Once::new()).call_once(|| calls += 1);
        calls == n + 1
    })
}

fn waitgroup_count(times: u64) -> u64 {
    let group = WaitGroup::new();
    for _ in 0..times {
        group.add(1);
        group.done();
        group.wait();
    }
    times
}

fn waitgroup_go(times: u64) -> u64 {
    check_each(times, |n| fan_out(1, move |_| n) == n)
}
