//! Goroutines that never yield, for tests of preemption.

use std::sync::Arc;

use gmp_core::sync::WaitGroup;
use gmp_core::{stats, time};

use super::kit::{Count, ms};

/// Has `count` goroutines repeat `step` until each has begun and `meanwhile` has returned.
pub fn hogs(count: usize, step: impl Fn() + Send + Sync + 'static, meanwhile: impl FnOnce()) {
    loops(count, move |_| step(), meanwhile);
}

/// The same, where `step` is told the number of its goroutine.
pub fn loops(count: usize, step: impl Fn(usize) + Send + Sync + 'static, meanwhile: impl FnOnce()) {
    let shared = Arc::new((step, Count::default(), Count::default()));
    let (_, begun, stop) = &*shared;
    let group = WaitGroup::new();
    for number in 0..count {
        let shared = shared.clone();
        group.go(move || {
            let (step, begun, stop) = &*shared;
            begun.bump();
            while stop.get() == 0 {
                step(number);
            }
        });
    }
    while begun.get() < count {
        time::sleep(ms(1));
    }
    meanwhile();
    stop.bump();
    group.wait();
}

/// Sleeps until there have been `count` more preemptions.
pub fn await_preemptions(count: u64) {
    let goal = stats().preemptions + count;
    while stats().preemptions < goal {
        time::sleep(ms(1));
    }
}
