//! A second table of workloads, which times the API call by call, on small and large inputs.
//!
//! They guard against a runtime that is fast only on the [main table](super::ALL). Criterion and
//! the comparison of the stages leave them out; `cargo gmp compare --peers --wide` runs them beside
//! their twins in Go.

mod channels;
pub(crate) mod goroutines;
mod locks;
mod selects;
pub(crate) mod sockets;
mod timers;

use std::hint::black_box;

use gmp_core::sync::WaitGroup;
use gmp_core::{Receiver, chan, go};

use super::{Workload, fan_out};
use crate::Needs;

/// The words in a large value, which make 1 KiB.
const WORDS: usize = 128;
/// The goroutines in a workload that has many, unless its size is their number.
pub(crate) const CROWD: u64 = 64;

/// Every wide workload, in the order of the table.
pub fn all() -> impl Iterator<Item = &'static Workload> + Clone {
    let tables =
        [channels::ALL, selects::ALL, timers::ALL, locks::ALL, goroutines::ALL, sockets::ALL];
    tables.into_iter().flatten()
}

/// An entry of the table. `about` is to say what one operation is.
const fn wide(name: &'static str, size: u64, about: &'static str, run: fn(u64) -> u64) -> Workload {
    Workload {
        name,
        about,
        operation: "operation",
        scheduler_bound: false,
        size,
        small_size: size.div_ceil(100),
        simulated_size: size.div_ceil(100),
        linear: true,
        needs: Needs::RealOs,
        run,
    }
}

/// Takes steps `0..times`, each of which must come out true.
fn check_each(times: u64, mut step: impl FnMut(u64) -> bool) -> u64 {
    for index in 0..times {
        assert!(step(black_box(index)), "step {index} went wrong");
    }
    times
}

/// A large value that ends with `word`.
fn block(word: u64) -> [u64; WORDS] {
    let mut block = [0; WORDS];
    block[WORDS - 1] = word;
    block
}

/// Has so many goroutines `wait` at a gate, which is closed once all of them have started.
fn release_together(waiters: u64, wait: fn(&Receiver<u64>) -> bool) -> u64 {
    let (closer, gate) = chan(0);
    let arrived = WaitGroup::new();
    arrived.add(waiters as isize);
    let everybody = arrived.clone();
    go(move || {
        everybody.wait();
        closer.close();
    });
    let released = fan_out(waiters, move |_| {
        arrived.done();
        u64::from(wait(&gate))
    });
    assert_eq!(released, waiters);
    released
}
