//! The `runnext` slot: its owner and its thieves never both get one goroutine, and none is lost.

use std::sync::Arc;

use slot::{GSlot, GSlotStealer};

use crate::g::{G, Record, beside};

#[path = "../../../core/src/engine/g/slot.rs"]
mod slot;

fn steal(slot: &GSlotStealer) -> Option<G> {
    slot.steal(slot.peek()?)
}

/// The owner puts in `puts` goroutines, the first before the thieves start, and then takes one.
fn race(puts: usize, thieves: usize) {
    let mut put: Vec<_> = (0..puts).map(|_| Record::new().into()).collect();
    let mut slot = GSlot::default();
    let mut got = vec![slot.replace(G(put[0]))];

    let stealer = Arc::new(slot.stealer());
    let thieves: Vec<_> = (0..thieves).map(|_| beside(&stealer, steal)).collect();
    got.extend(put[1..].iter().map(|&record| slot.replace(G(record))));
    got.push(slot.take());
    got.extend(thieves.into_iter().map(|thief| thief.join().unwrap()));

    let mut got: Vec<_> = got.into_iter().flatten().map(|g| g.0).collect();
    got.sort();
    put.sort();
    assert_eq!(got, put, "each goroutine must come out once");
}

fn replace_and_take_against_a_thief() {
    race(2, 1);
}

check!(
    replace_and_take_against_a_thief,
    fails_without_the_owners_fence: LightFence => "must come out once",
    fails_without_the_thiefs_fence: HeavyFence => "must come out once",
);

fn take_against_two_thieves() {
    race(1, 2);
}

check!(take_against_two_thieves, fails_without_the_owners_fence: LightFence => "must come out once");
