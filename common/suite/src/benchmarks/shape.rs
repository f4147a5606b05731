//! The numbers that, with its size, define each workload and scenario.

use std::time::Duration;

use crate::scenarios::{latency, resources};
use crate::workloads::{channels, compute, echo, spawning, waiting, wide};

/// Each constant by name, with times in nanoseconds. The twins that `common/peers` holds for other
/// runtimes are given these, so they cannot drift from the suite.
pub fn shape() -> Vec<(&'static str, u64)> {
    let nanoseconds = |time: Duration| time.as_nanos() as u64;
    vec![
        ("CHAINS", spawning::CHAINS),
        ("BRANCHES", spawning::BRANCHES),
        ("PAIRS", channels::PAIRS),
        ("RING_LENGTH", channels::RING_LENGTH),
        ("SENDERS", channels::SENDERS as u64),
        ("RECEIVERS", channels::RECEIVERS),
        ("BUFFER", channels::BUFFER as u64),
        ("YIELDERS", waiting::YIELDERS),
        ("LOCKERS", waiting::LOCKERS),
        ("CALLERS", waiting::CALLERS),
        ("NAPS", waiting::NAPS.into()),
        ("NAP", nanoseconds(waiting::NAP)),
        ("STEPS", compute::STEPS.into()),
        ("CONNECTIONS", echo::CONNECTIONS),
        ("MESSAGE_BYTES", echo::MESSAGE_BYTES as u64),
        ("WATCHER_NAP", nanoseconds(latency::NAP)),
        ("BLOCKING_CALL", nanoseconds(latency::BLOCKING_CALL)),
        ("JOBS", latency::JOBS),
        ("JOBS_PER_HOG", latency::JOBS_PER_HOG),
        ("BUSY_CONNECTIONS", latency::BUSY_CONNECTIONS),
        ("ROUND_TRIPS", latency::ROUND_TRIPS),
        ("TICK", nanoseconds(resources::TICK)),
        ("SCAVENGING_TIME", nanoseconds(resources::scavenging_time())),
        ("SETTLING_TIME", nanoseconds(resources::SETTLING_TIME)),
        ("CROWD", wide::CROWD),
        ("DEPTH", wide::goroutines::DEPTH),
        ("CHUNK_BYTES", wide::sockets::CHUNK_BYTES as u64),
    ]
}
