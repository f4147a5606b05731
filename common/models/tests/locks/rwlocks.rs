//! A writer excludes everyone, and whoever gives the lock up passes it on. That includes a reader
//! who only counted itself in for a moment, before it found that it must wait.

use std::sync::Arc;

use crate::kit::{Count, Setting, begin, together};
use crate::locks::RwLock;

type Lock = RwLock<Count>;

fn read(lock: &Lock) {
    lock.read().get();
}

fn write(lock: &Lock) {
    lock.write().bump();
}

fn try_read(lock: &Lock) {
    lock.try_read().map(|count| count.get());
}

/// Runs all three, and returns how many writes there were.
fn contend([own, others @ ..]: [fn(&Lock); 3]) -> u32 {
    begin(Setting::Normal);
    let lock = Arc::default();
    together(&lock, own, &others);
    lock.try_write().expect("it was left locked").get()
}

fn two_readers_and_a_writer() {
    assert_eq!(contend([read, write, read]), 1);
}

check!(
    two_readers_and_a_writer,
    fails_without_acquiring: Acquire => "Causality violation",
    fails_without_releasing: Release => "Causality violation",
    fails_without_atomic_updates: AtomicUpdate => "deadlock",
    fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked",
);

/// Both writers may have to wait, one of them at the writers' mutex.
fn a_reader_and_two_writers() {
    assert_eq!(contend([read, write, write]), 2);
}

check!(a_reader_and_two_writers, fails_without_atomic_updates: AtomicUpdate => "deadlock");

/// The reader that gives up may be the last to be counted, and must then admit the writer.
fn a_reader_that_gives_up() {
    assert_eq!(contend([read, write, try_read]), 1);
}

check!(a_reader_that_gives_up, fails_without_atomic_updates: AtomicUpdate => "left locked");
