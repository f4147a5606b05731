//! The throughput workloads.
//!
//! Each is a plain function, the same machine code on every stage, so a difference in time is a
//! difference in scheduling. It takes its size, panics if its result is wrong, returns only when
//! its goroutines have done their work, and gives back the number of operations that it made.

pub(crate) mod channels;
pub(crate) mod compute;
pub(crate) mod echo;
pub(crate) mod spawning;
pub(crate) mod waiting;
pub mod wide;

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use gmp_core::sync::WaitGroup;

use crate::Needs;

/// A job that is timed by the operation. A [`Runner`](crate::Runner) runs it.
#[derive(Debug)]
pub struct Workload {
    /// What it is called on the command line and in tables.
    pub name: &'static str,
    /// What happens at the usual size.
    pub about: &'static str,
    /// What counts as one operation.
    pub operation: &'static str,
    /// Whether the scheduler is its only real cost. These make up the geometric mean.
    pub scheduler_bound: bool,
    /// The size at which it is benchmarked.
    pub size: u64,
    /// A size at which it takes a moment, even in a debug build.
    pub small_size: u64,
    /// The size for scaling curves. Simulating an event takes far longer than the event does.
    pub simulated_size: u64,
    /// Whether size only sets the number of operations, and not the work in each.
    pub linear: bool,
    /// Whether a simulation can run it.
    pub needs: Needs,
    pub(crate) run: fn(u64) -> u64,
}

/// Every workload, in the order of the tables.
pub static ALL: &[Workload] = &[
    Workload {
        name: "spawn_burst",
        about: "One goroutine starts 100,000 empty ones and waits for them",
        operation: "goroutine",
        scheduler_bound: true,
        size: 100_000,
        small_size: 1_000,
        simulated_size: 10_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: spawning::spawn_burst,
    },
    Workload {
        name: "spawn_chain",
        about: "Each goroutine starts the next, 100,000 times",
        operation: "goroutine",
        scheduler_bound: true,
        size: 100_000,
        small_size: 1_000,
        simulated_size: 10_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: spawning::spawn_chain,
    },
    Workload {
        name: "spawn_parallel",
        about: "500 chains of 200 goroutines grow at once",
        operation: "goroutine",
        scheduler_bound: true,
        size: 200,
        small_size: 4,
        simulated_size: 100,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: spawning::spawn_parallel,
    },
    Workload {
        name: "gosched",
        about: "200 goroutines each yield to the global queue 1,000 times",
        operation: "yield",
        scheduler_bound: true,
        size: 1_000,
        small_size: 10,
        simulated_size: 50,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: waiting::yield_globally,
    },
    Workload {
        name: "yield_local",
        about: "200 goroutines each yield to the local queue 1,000 times",
        operation: "yield",
        scheduler_bound: false,
        size: 1_000,
        small_size: 10,
        simulated_size: 50,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: waiting::yield_locally,
    },
    Workload {
        name: "ping_pong",
        about: "One pair makes 100,000 round trips over two unbuffered channels",
        operation: "round trip",
        scheduler_bound: true,
        size: 100_000,
        small_size: 500,
        simulated_size: 5_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: channels::ping_pong,
    },
    Workload {
        name: "pairs",
        about: "500 ping-pong pairs make 250 round trips each",
        operation: "round trip",
        scheduler_bound: true,
        size: 250,
        small_size: 4,
        simulated_size: 50,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: channels::pairs,
    },
    Workload {
        name: "ring",
        about: "A token makes 200,000 hops round 503 goroutines",
        operation: "hop",
        scheduler_bound: true,
        size: 200_000,
        small_size: 1_200,
        simulated_size: 10_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: channels::ring,
    },
    Workload {
        name: "skynet",
        about: "A ten-way tree with 10,000 leaves sums over unbuffered channels",
        operation: "goroutine",
        scheduler_bound: true,
        size: 10_000,
        small_size: 100,
        simulated_size: 1_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: spawning::skynet,
    },
    Workload {
        name: "fork_join",
        about: "fib(20), with a goroutine for one branch of each call",
        operation: "goroutine",
        scheduler_bound: true,
        size: 20,
        small_size: 12,
        simulated_size: 17,
        linear: false,
        needs: Needs::RuntimeOnly,
        run: spawning::fork_join,
    },
    Workload {
        name: "mpmc",
        about: "4 senders pass 400,000 values to 4 receivers through a buffer of 128",
        operation: "value",
        scheduler_bound: true,
        size: 400_000,
        small_size: 2_000,
        simulated_size: 20_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: channels::mpmc,
    },
    Workload {
        name: "select",
        about: "One receiver selects 100,000 values from 4 unbuffered senders",
        operation: "value",
        scheduler_bound: true,
        size: 100_000,
        small_size: 500,
        simulated_size: 5_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: channels::select,
    },
    Workload {
        name: "mutex",
        about: "64 goroutines each add to one counter 10,000 times",
        operation: "lock",
        scheduler_bound: true,
        size: 10_000,
        small_size: 100,
        simulated_size: 500,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: waiting::mutex,
    },
    Workload {
        name: "sieve",
        about: "A growing chain of filters finds the first 500 primes",
        operation: "prime",
        scheduler_bound: true,
        size: 500,
        small_size: 30,
        simulated_size: 100,
        linear: false,
        needs: Needs::RuntimeOnly,
        run: channels::sieve,
    },
    Workload {
        name: "skewed",
        about: "One goroutine starts 200 jobs of about 50 µs, which fit one local queue",
        operation: "job",
        scheduler_bound: false,
        size: 200,
        small_size: 20,
        simulated_size: 200,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: compute::skewed,
    },
    Workload {
        name: "sleep",
        about: "10,000 goroutines each sleep 1 ms five times",
        operation: "sleep",
        scheduler_bound: false,
        size: 10_000,
        small_size: 100,
        simulated_size: 1_000,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: waiting::sleep,
    },
    Workload {
        name: "short_syscalls",
        about: "64 goroutines each make 1,000 trivial system calls in `blocking`",
        operation: "call",
        scheduler_bound: false,
        size: 1_000,
        small_size: 10,
        simulated_size: 100,
        linear: true,
        needs: Needs::RuntimeOnly,
        run: waiting::short_syscalls,
    },
    Workload {
        name: "echo",
        about: "64 loopback TCP connections make 200 round trips of 64 bytes each",
        operation: "round trip",
        scheduler_bound: false,
        size: 200,
        small_size: 4,
        simulated_size: 4,
        linear: true,
        needs: Needs::RealOs,
        run: echo::echo,
    },
];

/// Runs `job(0)` to `job(count - 1)`, each as a goroutine, and adds up what they return.
pub(crate) fn fan_out(count: u64, job: impl Fn(u64) -> u64 + Send + Sync + 'static) -> u64 {
    let shared = Arc::new((job, AtomicU64::new(0)));
    let group = WaitGroup::new();
    for index in 0..count {
        let shared = Arc::clone(&shared);
        group.go(move || {
            let (job, total) = &*shared;
            total.fetch_add(job(index), Relaxed);
        });
    }
    group.wait();
    shared.1.load(Relaxed)
}

/// The sum of `0..count`.
fn sum_below(count: u64) -> u64 {
    count * count.saturating_sub(1) / 2
}
