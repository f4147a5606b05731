//! The fourth floor: preemption by force, and why it can neither hang the runtime nor swamp the
//! machine. It uses the engine and the floors below that.
//!
//! Go's signal handler switches goroutines and keeps the thread. Ours cannot, since the goroutine
//! may be inside `malloc` or using a thread-local. So it is *suspended*: its thread sleeps in the
//! handler, its P goes to another M, and a *stand-in* takes its place in the run queues. The M that
//! comes upon the stand-in gives that thread its own P.
//!
//! A suspended thread may hold any lock but the runtime's own, and it uses up a thread.
//!
//! # A suspended thread is always resumed
//!
//! 1. **Stopping needs nothing.** The thread puts itself on a list, wakes sysmon and sleeps, with
//!    atomics and futexes alone. Sysmon does the rest. (`suspend.rs`)
//! 2. **The stand-in reaches an M,** as any runnable goroutine does, so long as the scheduler runs.
//!    That takes a P, a thread and the runtime's locks. A goroutine that waits for the suspended
//!    one cannot keep a P: if it spins it is suspended too, and if it blocks, sysmon takes the P.
//!    (`seize.rs`)
//! 3. **There is a thread for the scheduler.** Sysmon takes the first such P only if a thread is
//!    spare, and from then on an M runs a goroutine only if another is. The last one just runs the
//!    loop. Spare threads are started ahead, since the system may refuse at any time. (`budget.rs`)
//! 4. **The runtime gets its locks.** It allocates, and so may wait for a suspended thread. The
//!    *valve*, a thread that neither allocates nor locks, sees that, and lets the suspended threads
//!    run for a moment, one by one, until the wait is over. (`valve.rs`)
//! 5. **The end of the runtime** resumes them all.
//!
//! # No more than about P threads run
//!
//! A P leaves a thread only after that thread has stopped, or while it is asleep in the kernel. A
//! thread that is waiting for a CPU is neither, so a busy machine makes nobody start more. Without
//! a P, the program's code runs only
//!
//! - on the one thread that the valve has let go;
//! - inside `blocking`, as in Go; and
//! - on a thread that blocked outside `blocking` and has woken, until its signal arrives. That is
//!   set to come within a tick of its CPU time.
//!
//! `common/models/tests/preemption` checks these files under loom, with each safeguard left out in turn.
//!
//! # Designs that fail
//!
//! | Design | What goes wrong |
//! |---|---|
//! | Take the P, and then signal | On a busy machine, threads start faster than they stop. |
//! | Let every suspended thread go at a stall | The load slows the runtime, which looks like a stall. |
//! | Never stop inside the C library | A loop that is always there is never stopped, and other allocators have locks too. |
//! | At the thread limit, pass Ps between suspended threads | The scheduler never runs, so no timer does. |

mod budget;
#[allow(unsafe_code, reason = "the state of an M that is seized")]
mod handle;
mod patience;
mod scavenge;
mod seize;
mod suspend;
mod valve;

pub use budget::Budget;
pub use handle::Seized;
pub use patience::Patience;
use suspend::Suspensions;
pub(crate) use suspend::{Suspension, on_signal};

use crate::engine::Thread;
use crate::engine::gate::{ENDED, SUSPENDED};

/// More suspended threads than this would crowd the rest of the process out, once they all run. So
/// their priority is lowered until together they weigh about as much as this many.
const CROWD: usize = 32;

/// What preemption keeps for one runtime.
#[derive(Default)]
pub(crate) struct Preemption {
    pub(crate) budget: Budget,
    suspensions: Suspensions,
}

impl Preemption {
    /// Tells `threads` that the runtime has ended. One that is suspended must go on, since the rest
    /// of the process may need a lock that it holds.
    pub(crate) fn dismiss<'a>(&self, threads: impl Iterator<Item = &'a Thread>) {
        // Three steps of niceness halve a thread's share.
        let niceness = 3 * (self.suspensions.count() / CROWD).checked_ilog2().unwrap_or(0);
        for thread in threads.filter(|thread| !thread.gate.has(ENDED)) {
            if niceness > 0 && thread.gate.has(SUSPENDED) {
                thread.os.lower_priority(niceness);
            }
            thread.go_on_for_good();
        }
    }
}
