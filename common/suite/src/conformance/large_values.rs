//! The largest element that Go allows goes everywhere that a small one does, on the default stack.
//!
//! An optimised build's stack has room for three, so these fail if the runtime keeps copies there.

use std::hint::black_box;

use gmp_core::{
    Receiver, Select, SendError, TryRecvError, TrySendError, chan, go, never, select, spawn,
};

use super::Case;
use super::case::Rig;
use super::kit::{Count, Token, assert_contains, start, yield_until};

pub const CASES: &[Case] = cases! {
    Main, AnyPs, RuntimeOnly {
        it_is_sent_and_received,
        it_is_passed_on_by_a_loop,
        it_is_sent_and_received_without_waiting,
        it_comes_back_from_a_closed_channel,
        a_select_has_many_cases_of_it,
        a_select_built_at_run_time_carries_it,
        a_goroutine_captures_it_and_returns_it,
    }
    Main, OneP, RuntimeOnly {
        it_is_dropped_once_wherever_it_ends_up,
    }
    Host, OneP, RuntimeOnly {
        a_dump_says_what_waits_with_it,
    }
};

const SIZE: usize = 64 << 10;
type Large = [u8; SIZE];

const CAPACITIES: [usize; 3] = [0, 1, 4];

/// No two neighbouring bytes are alike, so a copy that is short or shifted shows.
fn large(seed: u8) -> Large {
    let mut value = [0; SIZE];
    value.iter_mut().zip(bytes(seed)).for_each(|(place, byte)| *place = byte);
    value
}

fn bytes(seed: u8) -> impl Iterator<Item = u8> {
    (0..251).cycle().skip(seed.into()).take(SIZE)
}

fn is(value: &Large, seed: u8) -> bool {
    black_box(value).iter().copied().eq(bytes(seed))
}

#[track_caller]
fn assert_is(value: &Large, seed: u8) {
    assert!(is(value, seed), "it is not value {seed}");
}

/// Gives `f` a frame of its own. The compiler keeps a place in a function's frame for most of the
/// values that it names, so a case's own temporaries would otherwise add up.
#[inline(never)]
fn step<R>(f: impl FnOnce() -> R) -> R {
    f()
}

/// A channel on which values 0 to 2 arrive.
fn three_values(capacity: usize) -> Receiver<Large> {
    let (tx, rx) = chan(capacity);
    go(move || (0..3).for_each(|seed| tx.send(large(seed)).unwrap()));
    rx
}

fn it_is_sent_and_received() {
    for rx in CAPACITIES.map(three_values) {
        (0..3).for_each(|seed| assert_is(&rx.recv().unwrap(), seed));
        assert!(rx.recv().is_none());
    }
}

fn it_is_passed_on_by_a_loop() {
    for capacity in CAPACITIES {
        let (tx, rx) = chan(capacity);
        go(move || {
            for value in three_values(capacity) {
                tx.send(value).unwrap();
            }
        });
        let mut count = 0;
        for value in &rx {
            assert_is(&value, count);
            count += 1;
        }
        assert_eq!(count, 3);
    }
}

fn it_is_sent_and_received_without_waiting() {
    let (tx, rx) = chan(1);
    step(|| {
        tx.try_send(large(1)).unwrap();
        assert!(matches!(tx.try_send(large(2)), Err(TrySendError::Full(_))));
    });
    step(|| {
        assert_is(&rx.try_recv().unwrap(), 1);
        assert_eq!(rx.try_recv().err(), Some(TryRecvError::Empty));
        drop(tx);
        assert_eq!(rx.try_recv().err(), Some(TryRecvError::Closed));
    });

    let (tx, rx) = chan(0);
    let echo = spawn({
        let (tx, rx) = (tx.clone(), rx.clone());
        move || tx.send(rx.recv().unwrap()).unwrap()
    });
    yield_until(|| step(|| tx.try_send(large(3)).is_ok()));
    yield_until(|| step(|| rx.try_recv().as_ref().is_ok_and(|value| is(value, 3))));
    echo.join().unwrap();
}

fn it_comes_back_from_a_closed_channel() {
    let (tx, rx) = chan(0);
    go(move || drop(rx));
    match &tx.send(large(1)) {
        Err(SendError(value)) => assert_is(value, 1),
        Ok(()) => panic!("nobody received it"),
    }
    match &tx.try_send(large(2)) {
        Err(TrySendError::Closed(value)) => assert_is(value, 2),
        other => panic!("the channel is closed, but the result is {other:?}"),
    }
}

fn a_select_has_many_cases_of_it() {
    for capacity in CAPACITIES {
        let ((tx, rx), (unread, _reader), nil) = (chan(capacity), chan(0), never::<Large>());
        let sender = spawn(move || {
            select! {
                send(unread, large(1)) -> _ => unreachable!(),
                send(tx, large(2)) -> sent => sent.unwrap(),
                send(unread, large(3)) -> _ => unreachable!(),
            }
        });
        select! {
            recv(nil) -> value => assert!(black_box(&value).is_some()),
            recv(nil) -> _ => unreachable!(),
            recv(rx) -> value => assert_is(&value.unwrap(), 2),
            recv(nil) -> _ => unreachable!(),
        }
        sender.join().unwrap();
        select! {
            recv(rx) -> value => assert!(value.is_none()),
            default => panic!("a closed channel is ready"),
        }
    }
}

fn a_select_built_at_run_time_carries_it() {
    for capacity in CAPACITIES {
        let ((tx, rx), nil) = (chan(capacity), never::<Large>());
        go(move || Select::new().send(&tx, large(1), |sent| sent.unwrap()).wait());
        let select = || Select::new().recv(&nil, |value| value).recv(&rx, |value| value);
        step(|| assert_is(&select().wait().unwrap(), 1));
        yield_until(|| step(|| matches!(select().try_now(), Some(None))));
    }
}

fn a_goroutine_captures_it_and_returns_it() {
    assert_is(&spawn(|| large(1)).join().unwrap(), 1);

    let value = large(2);
    let handle = spawn(move || value);
    assert_is(&handle.join().unwrap(), 2);

    let ((tx, rx), value) = (chan(0), large(3));
    go(move || tx.send(value).unwrap());
    assert_is(&rx.recv().unwrap(), 3);
}

/// Its `Option` has no tag of its own, which the optimiser treats differently.
struct Counted(#[allow(dead_code)] Token, #[allow(dead_code)] [u8; SIZE - 8]);

fn it_is_dropped_once_wherever_it_ends_up() {
    let drops = Count::default();
    let counted = |drops: &Count| Counted(drops.token(), [1; _]);
    let (tx, rx) = chan(1);
    step(|| tx.send(counted(&drops)).unwrap());
    step(|| {
        select! {
            send(tx, counted(&drops)) -> _ => unreachable!(),
            default => assert_eq!(drops.get(), 1),
        }
    });
    step(|| drop(rx.recv()));
    assert_eq!(drops.get(), 2);
    step(|| tx.try_send(counted(&drops)).unwrap());
    drop(rx);
    assert_eq!(drops.get(), 3);

    let result = |drops: Count| move || counted(&drops);
    drop(start(result(drops.clone())));
    drop(spawn(result(drops.clone())));
    step(|| drop(spawn(result(drops.clone())).join()));
    yield_until(|| drops.get() >= 6);
    assert_eq!(drops.get(), 6);
}

fn a_dump_says_what_waits_with_it(rig: &Rig) {
    let dump = rig.dump_of(|| {
        let ((tx, _unread), (_silent, rx)) = (chan(0), chan::<Large>(0));
        go(move || tx.send(large(1)).unwrap());
        go(move || _ = rx.recv());
        never::<Large>().recv();
    });
    for reason in ["[chan send]", "[chan receive]", "[chan receive (nil chan)]"] {
        assert_contains(&dump, reason);
    }
}
