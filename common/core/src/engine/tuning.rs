//! The numbers and switches behind the scheduling policy.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::machine::godebug;

/// Go's constants, as fields. The defaults are Go's values; change one to see what it is for.
///
/// A stage ignores the fields of mechanisms that it does not have.
///
/// ```
/// use gmp_core::{Config, Tuning};
///
/// let tuning = Tuning { runnext: false, ..Tuning::default() };
/// let config = Config::default().tuning(tuning);
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Tuning {
    /// Slots in a P's local queue: 256. From stage 2.
    pub local_queue_size: usize,
    /// Whether a new or woken goroutine runs next on its waker's P. From stage 2.
    pub runnext: bool,
    /// How many goroutines in a row may come from `runnext` while others wait: 61. Stages 2 and 3
    /// have no clock to end such a chain, so they count.
    pub runnext_chain: u32,
    /// A P looks at the global queue first on every 61st tick. Go wanted a prime, so as not to fall
    /// into step with a program's own patterns. `None` means never. From stage 2.
    pub global_queue_interval: Option<u32>,
    /// Whether a goroutine in `blocking` gives up its P, or in stage 4 has it taken. From stage 2.
    pub handoff: bool,
    /// The most goroutines that one steal takes. It never takes more than half. From stage 3.
    pub steal_limit: usize,
    /// Passes that a thief makes over the other Ps: 4. From stage 3.
    pub steal_passes: u32,
    /// How long a thief leaves a `runnext` to its owner: 3 µs. From stage 3.
    pub runnext_backoff: Duration,
    /// The most spinning Ms for each busy P: one half. From stage 3.
    pub spinners_per_busy_p: f64,
    /// Whether the last spinner looks at every queue again before it sleeps. Without that a wake-up
    /// can be lost. From stage 3.
    pub recheck: bool,
    /// How long a goroutine, or a `runnext` chain, may keep a P: 10 ms. With `None`, a P is
    /// taken only from a goroutine that is in `blocking`. Stage 4.
    pub time_slice: Option<Duration>,
    /// Whether a goroutine from `runnext` shares its waker's time slice. Stage 4.
    pub inherit_time: bool,
    /// Whether a goroutine that ignores the request to yield is stopped by a signal. Stage 4.
    pub async_preempt: bool,
    /// For how long goroutines may wait for threads that endless loops keep, before that ends the
    /// runtime: 30 s. Go has no such wait. Stage 4.
    pub thread_patience: Duration,
    /// Whether a goroutine waits for a socket in the poller, and not on a thread. Stage 4.
    pub netpoll: bool,
    /// Stack memory that lies unused for this long goes back to the system: 1 s. Stage 4.
    pub scavenge_period: Duration,
}

impl Tuning {
    /// These constants, changed by `asyncpreemptoff=1` in `GODEBUG`.
    pub fn with_godebug(self) -> Self {
        Self { async_preempt: self.async_preempt && godebug("asyncpreemptoff").is_none(), ..self }
    }
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            local_queue_size: 256,
            runnext: true,
            runnext_chain: 61,
            global_queue_interval: Some(61),
            handoff: true,
            steal_limit: 128,
            steal_passes: 4,
            runnext_backoff: Duration::from_micros(3),
            spinners_per_busy_p: 0.5,
            recheck: true,
            time_slice: Some(Duration::from_millis(10)),
            inherit_time: true,
            async_preempt: true,
            thread_patience: Duration::from_secs(30),
            netpoll: true,
            scavenge_period: Duration::from_secs(1),
        }
    }
}
