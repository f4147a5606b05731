//! What a scheduler must supply.

use std::convert::Infallible;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

use crate::engine::{Cache, G, M, Registration, Runtime, Snapshot, Timers};
use crate::events::trace::Source;

/// The runtime has ended. Pass this up with `?`, and the thread will exit.
#[derive(Debug)]
pub struct Ended;

/// Whether a goroutine that is back from a blocking call may go on.
#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub enum AfterSyscall {
    /// The goroutine's M is entitled to run it.
    Continue,
    /// The goroutine must wait its turn, and reaches the scheduler as
    /// [`Switch::ExitSyscall`](super::Switch::ExitSyscall).
    Reschedule,
}

/// A scheduling policy. The value is the state that all Ms share, which Go calls `sched`.
///
/// The methods that have defaults add what stage 4 adds. Without them one thread runs all timers,
/// and a goroutine that waits for a socket does so in `blocking`.
pub trait Scheduler: Send + Sync + Sized + 'static {
    /// What benchmarks and reports call it.
    const NAME: &'static str;

    /// What one M has to itself, such as its P.
    type Local: Send;

    /// What a new or sleeping M is given to do.
    type Handoff: Send;

    /// Sets the scheduler up. It starts no M until the main goroutine is injected.
    fn new(runtime: Runtime<Self>) -> Self;

    /// The loop that every M runs, from `first` to the end of the runtime.
    fn schedule(&self, m: &mut M<Self>, first: Self::Handoff) -> Result<Infallible, Ended>;

    /// Queues `g`, which the goroutine running on `m` has just created or woken.
    fn ready(&self, m: &mut M<Self>, g: G);

    /// Queues `g` for a caller that has no M at its disposal.
    fn inject(&self, g: G);

    /// The goroutine on `m` is about to block its thread.
    #[doc(alias = "entersyscall")]
    fn enter_syscall(&self, m: &mut M<Self>);

    /// The blocking call of the goroutine on `m` has returned.
    #[doc(alias = "exitsyscall")]
    fn exit_syscall(&self, m: &mut M<Self>) -> AfterSyscall;

    /// The cache that an M should use. Without one, it shares a locked one. It must come from
    /// this runtime's [`Runtime::new_cache`].
    fn cache(local: &mut Self::Local) -> Option<&mut Cache>;

    /// The state of the scheduler, for `schedtrace` and for finding deadlocks.
    fn snapshot(&self) -> Snapshot;

    /// Its source files, from [`sources!`](crate::sources), so that traces can show them.
    fn sources() -> Vec<Source> {
        Vec::new()
    }

    /// Starts any helper threads, before the main goroutine is injected.
    fn start(&self) {}

    /// Wakes any thread that sleeps by other means than core's, because the runtime has ended.
    fn stop(&self) {}

    /// Whether a goroutine on this M should spin for a moment on a contended mutex.
    #[doc(alias = "sync_runtime_canSpin")]
    fn can_spin(&self, _local: &Self::Local) -> bool {
        false
    }

    /// The queue for timers that are set on an M, if the scheduler runs timers itself.
    fn timers(&self, _local: &Self::Local) -> Option<&Arc<Timers>> {
        None
    }

    /// Whether one of the scheduler's own timers, or its poller, has a goroutine waiting.
    fn expects_wakeup(&self) -> bool {
        false
    }

    /// Adds a socket to the scheduler's poller, if it has one.
    #[doc(alias = "netpollopen")]
    fn register(&self, _socket: BorrowedFd<'_>) -> Option<io::Result<Box<dyn Registration>>> {
        None
    }
}
