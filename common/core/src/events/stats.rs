//! Counters. They are always on: each thread adds to its own, and a reader sums them.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

macro_rules! counters {
    ($($(#[$doc:meta])* $field:ident: $counter:ident,)*) => {
        #[derive(Clone, Copy)]
        pub(crate) enum Counter {
            $($counter,)*
        }

        const COUNTERS: usize = [$(Counter::$counter),*].len();

        /// What a runtime has done so far, and what it holds now.
        ///
        /// ```
        /// # use stage1_gm_global_lock::{run, spawn, stats};
        /// # unsafe { run(|| {
        /// let before = stats();
        /// spawn(|| ()).join().unwrap();
        /// assert_eq!(stats().since(&before).goroutines_started, 1);
        /// # }) }
        /// ```
        #[doc(alias = "metrics")]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        #[non_exhaustive]
        pub struct Stats {
            $($(#[$doc])* pub $field: u64,)*
            /// The runtime's threads. None ends before the runtime does, unless a goroutine ends while
            /// locked to it, so this is also the peak.
            pub threads: u64,
            /// Stacks that goroutines are on now.
            pub stacks_in_use: u64,
            /// Spare stacks in the caches of Ms or Ps, which nobody else can use.
            pub stacks_cached: u64,
            /// Spare stacks in the shared pool.
            pub stacks_pooled: u64,
        }

        impl Stats {
            /// What has happened since `earlier`. Threads and stacks keep their present values.
            pub fn since(&self, earlier: &Self) -> Self {
                Self {
                    $($field: self.$field.saturating_sub(earlier.$field),)*
                    ..*self
                }
            }

            pub(crate) fn add(&mut self, counters: &Counters) {
                $(self.$field += counters.get(Counter::$counter);)*
            }
        }
    };
}

counters! {
    /// Goroutines created.
    goroutines_started: GoroutinesStarted,
    /// Goroutines that have had their first run, and so were given a stack.
    goroutines_run: GoroutinesRun,
    /// Goroutines that have returned.
    goroutines_ended: GoroutinesEnded,
    /// Times that an M began or resumed a goroutine.
    switches: Switches,
    /// Times that the scheduler's global lock was taken.
    lock_acquisitions: LockAcquisitions,
    /// Times that it was held by another thread when wanted.
    lock_contended: LockContended,
    /// Nanoseconds that threads spent waiting for it.
    lock_wait_ns: LockWaitNs,
    /// Goroutines handed to another M through its `nextg`, in stage 1.
    nextg_handoffs: NextgHandoffs,
    /// Ps given up by an M that could not go on running goroutines.
    p_handoffs: PHandoffs,
    /// Times that a full local queue moved half of itself to the global queue.
    overflows: Overflows,
    /// Times that a thief looked at another P's queue.
    steal_attempts: StealAttempts,
    /// Times that it came away with something.
    steals: Steals,
    /// Goroutines that changed P that way.
    goroutines_stolen: GoroutinesStolen,
    /// Ms started.
    thread_starts: ThreadStarts,
    /// Times that an M went to sleep for lack of work.
    thread_sleeps: ThreadSleeps,
    /// Times that one was woken.
    thread_wakeups: ThreadWakeups,
    /// Goroutines stopped at the end of their time slice.
    preemptions: Preemptions,
    /// Ps that sysmon took from a blocked M.
    retakes: Retakes,
    /// Times that the network was polled.
    polls: Polls,
    /// Stacks whose memory went back to the system.
    stacks_released: StacksReleased,
}

#[derive(Default)]
pub(crate) struct Counters([AtomicU64; COUNTERS]);

impl Counters {
    pub(crate) fn get(&self, counter: Counter) -> u64 {
        self.0[counter as usize].load(Relaxed)
    }

    /// Adds to a counter that only the calling thread writes, and so needs no atomic addition.
    #[inline]
    pub(crate) fn add(&self, counter: Counter, amount: u64) {
        let cell = &self.0[counter as usize];
        cell.store(cell.load(Relaxed) + amount, Relaxed);
    }

    /// Adds to a counter that several threads write.
    pub(crate) fn add_shared(&self, counter: Counter, amount: u64) {
        self.0[counter as usize].fetch_add(amount, Relaxed);
    }
}
