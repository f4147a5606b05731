//! Scenarios about what goroutines cost while they do nothing.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use gmp_core::sync::WaitGroup;
use gmp_core::{Tuning, chan, time};

use super::{Figure, Unit};
use crate::machine::{cpu_time, memory_in_use};

pub(crate) const TICK: Duration = Duration::from_millis(1);
/// How long memory must have stopped falling to count as settled.
pub(crate) const SETTLING_TIME: Duration = Duration::from_millis(100);

pub(super) fn parked(goroutines: u64) -> Vec<Figure> {
    let memory_before = memory_in_use();
    let start = time::now();
    let (gate, waiting_room) = chan::<()>(0);
    let (arrived, left) = (WaitGroup::new(), WaitGroup::new());
    arrived.add(goroutines as isize);
    for _ in 0..goroutines {
        let (arrived, waiting_room) = (arrived.clone(), waiting_room.clone());
        left.go(move || {
            arrived.done();
            assert_eq!(waiting_room.recv(), None);
        });
    }
    arrived.wait();
    let time_to_park = time::now() - start;
    let memory = memory_in_use().saturating_sub(memory_before);
    assert!(gmp_core::num_goroutine() as u64 > goroutines);

    let start = time::now();
    gate.close();
    left.wait();
    let time_to_end = time::now() - start;
    let memory_afterwards = settled_memory().saturating_sub(memory_before);
    vec![
        Figure::time("time to start and park", time_to_park),
        Figure::time("time to wake and end", time_to_end),
        Figure::bytes("memory each", memory / goroutines.max(1)),
        Figure::bytes("memory afterwards", memory_afterwards),
    ]
}

/// How long a runtime gets to begin giving memory back.
pub(crate) fn scavenging_time() -> Duration {
    2 * Tuning::default().scavenge_period
}

/// The memory in use once a runtime that gives memory back has had the time to do so.
fn settled_memory() -> u64 {
    time::sleep(scavenging_time());
    let mut memory = memory_in_use();
    loop {
        time::sleep(SETTLING_TIME);
        match memory_in_use() {
            less if less < memory => memory = less,
            settled => return settled,
        }
    }
}

pub(super) fn trickle(goroutines: u64) -> Vec<Figure> {
    let ran = Arc::new(AtomicU64::new(0));
    let trickling = cpu_use("CPU while trickling", || {
        let group = WaitGroup::new();
        for _ in 0..goroutines {
            let ran = Arc::clone(&ran);
            group.go(move || {
                ran.fetch_add(1, Relaxed);
            });
            time::sleep(TICK);
        }
        group.wait();
    });
    assert_eq!(ran.load(Relaxed), goroutines);
    let idle = cpu_use("CPU while idle", || {
        time::sleep(TICK.mul_f64(goroutines as f64));
    });
    vec![trickling, idle]
}

fn cpu_use(name: &str, phase: impl FnOnce()) -> Figure {
    let (start, cpu_before) = (time::now(), cpu_time());
    phase();
    let cores = (cpu_time() - cpu_before).div_duration_f64(time::now() - start);
    Figure::new(name, cores, Unit::Cores)
}
