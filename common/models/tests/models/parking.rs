//! Parking against waking, on the real channels, select and timer queue: a goroutine is woken once,
//! only after it has parked, and each value is delivered once. loom reports a lost wake-up as a
//! deadlock.

use std::ptr;
use std::sync::Arc;

use loom::thread;

use crate::chan::{Receiver, Sender, chan};
use crate::g::{WaitReason, become_goroutine, beside};
use crate::m::call::{Call, RUNTIME};
use crate::os::{Nanos, SpinLock};
use crate::select::{self, Case};
use crate::wait::{Wait, WaitQueue};

fn receive_against_send_and_close() {
    let (tx, rx) = chan(0);
    let sender = thread::spawn(move || {
        become_goroutine();
        tx.send(7).unwrap();
    });
    become_goroutine();
    assert_eq!([rx.recv(), rx.recv()], [Some(7), None]);
    sender.join().unwrap();
}

check!(
    receive_against_send_and_close,
    fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked",
);

/// In the order in which a select locks them, so that an execution can be repeated.
fn two_channels() -> [(Sender<usize>, Receiver<usize>); 2] {
    let mut channels = [chan(0), chan(0)];
    channels.sort_by_key(|(_, rx)| ptr::from_ref(rx.channel().state.raw()));
    channels
}

fn select_against_two_senders() {
    let channels = Arc::new(two_channels());
    let senders = [
        beside(&channels, |[(tx, _), _]| tx.send(0).unwrap()),
        beside(&channels, |[_, (tx, _)]| tx.send(1).unwrap()),
    ];
    become_goroutine();
    let mut cases = channels.each_ref().map(|(_, rx)| Case::recv(rx));
    let chosen = select::wait(cases.each_mut().map(Case::erase));
    let mut values = cases.map(|case| case.result());
    assert_eq!(values[1 - chosen], None, "two cases were performed");

    values[1 - chosen] = channels[1 - chosen].1.recv();
    assert_eq!(values, [Some(0), Some(1)]);
    senders.into_iter().for_each(|sender| sender.join().unwrap());
}

check!(
    select_against_two_senders,
    fails_without_an_atomic_claim: AtomicClaim => "not parked",
    fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked",
);

type Queue = SpinLock<WaitQueue<bool>>;

const DEADLINE: Nanos = Nanos(1);

/// Starts the wakers with the queue locked, waits, and says whether it was served.
fn wait_with_deadline<T>(queue: &Queue, start_wakers: impl FnOnce() -> T) -> (bool, T) {
    let locked = queue.lock();
    let wakers = start_wakers();
    let wait = Wait { deadline: Some(DEADLINE), ..Wait::new(WaitReason::Io, false) };
    (wait.join(&mut Call::enter_or_yield(), locked, |queue| queue), wakers)
}

fn serve(queue: &Queue) -> bool {
    let first = queue.lock().pop(|served| *served = true);
    first.map(|first| first.wake(&mut Call::enter())).is_some()
}

fn a_timer_against_a_waker() {
    let queue = Arc::new(Queue::default());
    let timers = &RUNTIME.shared().timer_thread.timers;
    become_goroutine();
    let (served, (waker, timer)) = wait_with_deadline(&queue, || {
        let timer = beside(timers, |timers| timers.pop_due(DEADLINE).map(|g| g.resume()));
        (beside(&queue, serve), timer)
    });
    assert_eq!(waker.join().unwrap(), served);
    assert_ne!(timer.join().unwrap().is_some(), served, "one of the two must end the wait");
    assert!(queue.lock().is_empty() && timers.next_deadline().is_none(), "an entry was left");
}

check!(a_timer_against_a_waker, fails_without_an_atomic_claim: AtomicClaim => "not parked");

/// An ordinary thread has no timer, and claims its own parker when its time is up.
fn a_threads_timeout_against_a_waker() {
    let queue = Arc::new(Queue::default());
    let (served, waker) = wait_with_deadline(&queue, || beside(&queue, serve));
    assert_eq!(waker.join().unwrap(), served);
    assert!(queue.lock().is_empty(), "an entry was left");
}

check!(a_threads_timeout_against_a_waker);
