//! The frames of an abandoned goroutine stay as they were, since others may still point into them.

use std::hint::black_box;
use std::ptr;

use gmp_core::{Builder, chan, gosched};

use super::Case;
use super::case::Rig;
use super::kit::{park_for_ever, together};

pub const CASES: &[Case] = cases! {
    Host, AnyPs, RealOs {
        frames_outlast_their_runtime_and_later_ones,
    }
};

/// It spans several pages.
type Lent = [u8; 20_000];
const MARK: u8 = 0xAB;

/// Leaves a goroutine in `wait` with a value on its stack, and returns the address of that.
fn lend(builder: Builder, wait: fn()) -> usize {
    let (tx, rx) = chan(1);
    builder.go(move || {
        let lent: Lent = [MARK; _];
        tx.send(ptr::from_ref(&lent).expose_provenance()).unwrap();
        loop {
            wait();
        }
    });
    rx.recv().unwrap()
}

fn frames_outlast_their_runtime_and_later_ones(rig: &Rig) {
    let lend_three = || {
        together(40, |_| _ = black_box(&mut [0_u8; 40_000]));
        [
            lend(Builder::new(), park_for_ever),
            lend(Builder::new(), gosched),
            lend(Builder::new().stack_size(100_000), park_for_ever),
        ]
    };
    let addresses: Vec<_> = (0..10).flat_map(|_| rig.value_of(lend_three)).collect();
    for address in addresses {
        // SAFETY: the goroutine never left the frame, and does not write to the value.
        let lent = unsafe { &*ptr::with_exposed_provenance::<Lent>(address) };
        assert!(lent.iter().all(|&byte| byte == MARK));
    }
}
