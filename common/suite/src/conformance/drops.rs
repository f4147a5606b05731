//! Ownership, which Go leaves to its collector: each value is dropped exactly once.

use gmp_core::{Select, chan, go, gosched, num_goroutine, select, set_gomaxprocs, spawn};

use super::Case;
use super::kit::{Count, join_all, start, start_each, yield_until};

pub const CASES: &[Case] = cases! {
    Main, AnyPs, RuntimeOnly {
        a_value_that_is_delivered_belongs_to_the_receiver,
        values_racing_with_a_close_are_each_dropped_once,
        the_value_of_a_losing_send_case_is_dropped_once,
        what_a_goroutine_captured_is_dropped_when_it_ends,
        a_result_that_nobody_joins_is_dropped,
    }
    Main, OneP, RuntimeOnly {
        the_last_receiver_takes_the_buffer_with_it,
        a_buffered_value_may_hold_an_end_of_its_own_channel,
    }
    Main, AnyPs, RealOs {
        a_sender_may_be_left_for_crossbeam_to_drop,
    }
};

fn a_value_that_is_delivered_belongs_to_the_receiver() {
    for capacity in [0, 1] {
        let drops = Count::default();
        let (tx, rx) = chan(capacity);
        let token = drops.token();
        let sender = start(move || tx.send(token).unwrap());
        let received = rx.recv();
        sender.join().unwrap();
        drop(rx);
        assert_eq!(drops.get(), 0);
        drop(received);
        assert_eq!(drops.get(), 1);
    }
}

fn values_racing_with_a_close_are_each_dropped_once() {
    for round in 0..60 {
        let (drops, tokens) = Count::pair();
        let (tx, rx) = chan(round % 3);
        let senders = start_each(4, move |_| {
            let delivered = (0..).take_while(|_| tx.send(tokens.token()).is_ok()).count();
            delivered + 1
        });
        rx.iter().take(round).for_each(drop);
        drop(rx);
        let made: usize = join_all(senders).into_iter().sum();
        assert_eq!(drops.get(), made);
    }
}

fn the_value_of_a_losing_send_case_is_dropped_once() {
    let drops = Count::default();
    let (unheard, _unheard_rx) = chan(0);
    let (tx, rx) = chan(0);
    spawn(move || (0..2).for_each(|_| tx.send(()).unwrap()));

    select! {
        send(unheard, drops.token()) -> _ => panic!("nobody received"),
        recv(rx) -> _ => {},
    }
    assert_eq!(drops.get(), 1);

    select! {
        send(unheard, drops.token()) -> _ => panic!("nobody received"),
        default => {},
    }
    assert_eq!(drops.get(), 2);

    Select::new()
        .send(&unheard, drops.token(), |_| panic!("nobody received"))
        .recv(&rx, drop)
        .wait();
    assert_eq!(drops.get(), 3);
}

fn what_a_goroutine_captured_is_dropped_when_it_ends() {
    let drops = Count::default();
    for _ in 0..100 {
        let (token, bulk) = (drops.token(), [7_u8; 1000]);
        go(move || {
            let _borrowed = &token;
            assert_eq!(bulk, [7; 1000]);
        });
    }
    yield_until(|| num_goroutine() == 1);
    assert_eq!(drops.get(), 100);
}

fn a_result_that_nobody_joins_is_dropped() {
    let (drops, tokens) = Count::pair();
    drop(start_each(20, move |_| tokens.token()));
    let token = drops.token();
    drop(spawn(move || token));
    yield_until(|| num_goroutine() == 1);
    assert_eq!(drops.get(), 21);
}

fn the_last_receiver_takes_the_buffer_with_it() {
    let drops = Count::default();
    let (tx, rx) = chan(3);
    (0..3).for_each(|_| tx.send(drops.token()).unwrap());
    drop(rx.clone());
    assert_eq!(drops.get(), 0);
    drop(rx);
    assert_eq!(drops.get(), 3);
    drop(tx);
    assert_eq!(drops.get(), 3);
}

/// Dropping it re-enters the channel, so the buffer must not be dropped under the channel's lock.
fn a_buffered_value_may_hold_an_end_of_its_own_channel() {
    let drops = Count::default();
    let (tx, rx) = chan::<Box<dyn Send>>(1);
    assert!(tx.send(Box::new((tx.clone(), drops.token()))).is_ok());
    drop(tx);
    drop(rx);
    assert_eq!(drops.get(), 1);
}

/// crossbeam-epoch runs a deferred destructor on whichever thread next uses it, and a run queue does
/// whenever it grows, shrinks or is robbed.
fn a_sender_may_be_left_for_crossbeam_to_drop() {
    /// More than a local queue holds, so that it is refilled from the global one.
    const RECEIVERS: usize = 1000;
    for procs in [1, 2, 1] {
        let (closed, is_closed) = Count::pair();
        for _ in 0..RECEIVERS {
            let closed = closed.clone();
            // Every goroutine leaves one, so some destructor is due whenever a queue is resized.
            go(move || {
                let (tx, rx) = chan::<()>(0);
                leave_to_crossbeam(tx);
                assert_eq!(rx.recv(), None);
                closed.bump();
            });
        }
        gosched();
        set_gomaxprocs(procs);
        while is_closed.get() < RECEIVERS {
            // The last few are dropped only if somebody goes on using crossbeam.
            leave_to_crossbeam(());
            gosched();
        }
    }
}

/// Never inlined, so that the address of a thread-local is not kept across a switch.
#[inline(never)]
fn leave_to_crossbeam(value: impl Send + 'static) {
    let guard = crossbeam_epoch::pin();
    guard.defer(move || drop(value));
    guard.flush();
}
