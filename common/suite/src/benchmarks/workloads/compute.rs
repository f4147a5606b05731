//! A workload that only computes, and is as fast as the scheduler is good at spreading it.

use std::hint::black_box;
use std::time::Duration;

use gmp_core::os;

use super::fan_out;

/// About 50 µs. A job is a fixed amount of arithmetic and not a length of time, so that it makes
/// no progress while its thread is off the CPU.
pub(crate) const STEPS: u32 = 25_000;
/// What a job takes in a simulation, which cannot see arithmetic.
const SIMULATED_TIME: Duration = Duration::from_micros(50);
const SEED: u64 = 1;
const ANSWER: u64 = xorshift(SEED);

pub(crate) fn skewed(jobs: u64) -> u64 {
    let done = fan_out(jobs, |_| {
        job();
        1
    });
    assert_eq!(done, jobs);
    jobs
}

pub(crate) fn job() {
    assert_eq!(xorshift(black_box(SEED)), ANSWER);
    os::account(SIMULATED_TIME);
}

/// Each step needs the one before, so neither compiler nor CPU can take a short cut.
const fn xorshift(mut state: u64) -> u64 {
    let mut step = 0;
    while step < STEPS {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        step += 1;
    }
    state
}
