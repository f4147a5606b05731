//! The mutex has one holder at a time, who sees what the last one did, and it leaves nobody parked.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use crate::g::{Record, beside};
use crate::kit::{Count, Setting, begin, goroutine, together};
use crate::locks::Mutex;
use crate::os::yield_thread;

fn bump(mutex: &Mutex<Count>) {
    mutex.lock().bump();
}

/// Unlocks and comes straight back, so that a woken waiter may lose.
fn bump_twice(mutex: &Mutex<Count>) {
    bump(mutex);
    bump(mutex);
}

fn contend(setting: Setting, others: &[fn(&Mutex<Count>)]) {
    begin(setting);
    let mutex = Arc::default();
    together(&mutex, bump_twice, others);
    assert_eq!(mutex.try_lock().expect("it was left locked").get() as usize, 2 + others.len());
}

fn three_in_normal_mode() {
    contend(Setting::Normal, &[bump, bump]);
}

check!(
    three_in_normal_mode,
    fails_without_acquiring: Acquire => "Causality violation",
    fails_without_releasing: Release => "Causality violation",
    fails_without_atomic_updates: AtomicUpdate => "deadlock",
    fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked",
);

fn three_that_may_starve() {
    contend(Setting::Starving, &[bump, bump]);
}

check!(three_that_may_starve, fails_without_atomic_updates: AtomicUpdate => "deadlock");

fn two_that_spin() {
    contend(Setting::Spinning, &[bump]);
}

check!(two_that_spin, fails_without_acquiring: Acquire => "Causality violation");

/// The thread belongs to no runtime, so an unlock wakes both waiters at once.
fn a_goroutine_and_a_thread_wait_together() {
    begin(Setting::Starving);
    let mutex = Arc::<Mutex<Count>>::default();
    let guard = mutex.lock();
    let thread = beside(&mutex, bump);
    let unlock_and_come_back = |mutex: &_| {
        drop(guard);
        bump(mutex);
    };
    together(&mutex, unlock_and_come_back, &[bump]);
    thread.join().unwrap();
    assert_eq!(mutex.try_lock().expect("it was left locked").get(), 3);
}

check!(a_goroutine_and_a_thread_wait_together, fails_without_atomic_updates: AtomicUpdate => "deadlock");

fn a_starving_waiter_is_overtaken_only_once() {
    begin(Setting::Starving);
    let (mutex, record) = (Arc::<Mutex<Count>>::default(), Rc::new(OnceCell::new()));
    let mut guard = mutex.lock();
    let waiter = goroutine({
        let (mutex, record) = (mutex.clone(), record.clone());
        move || {
            record.get_or_init(|| Record::current().expect("it is a goroutine"));
            bump(&mutex);
        }
    });
    for _ in 0..2 {
        while guard.get() == 0 && !record.get().is_some_and(|record| record.is_parked()) {
            yield_thread();
        }
        drop(guard);
        guard = mutex.lock();
    }
    assert_eq!(guard.get(), 1, "overtaken twice");
    drop(guard);
    waiter.join().unwrap();
}

check!(
    a_starving_waiter_is_overtaken_only_once,
    fails_without_the_clock: StarvationClock => "overtaken twice",
);
