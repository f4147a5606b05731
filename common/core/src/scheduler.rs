//! For writing a scheduler.
//!
//! Core can create, run, park and wake a goroutine, but has no run queue and decides nothing. A
//! [`Scheduler`] supplies the policy, in safe Rust; [`run_with`] makes a runtime of it.

use std::convert::Infallible;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

pub use crate::event::{Actor, Batch, Entry, Event, GId, MId, PId, Queue, emit};
pub use crate::g::{Cache, G, GSlot, GSlotStealer, Sighting, WaitReason};
pub use crate::m::gate::{Activity, Mode};
pub use crate::m::{M, MHandle, Switch};
pub use crate::net::polldesc::{Interest, PollDesc, Registration};
pub use crate::preempt::{Budget, Patience, Seized};
pub use crate::runtime::{NewM, Runtime, Snapshot, run_with};
pub use crate::time::queue::Timers;
pub use crate::trace::Source;

/// The runtime has ended. Pass this up with `?`, and the thread will exit.
#[derive(Debug)]
pub struct Ended;

/// Whether a goroutine that is back from a blocking call may go on.
#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub enum AfterSyscall {
    /// Its M is entitled to run it.
    Continue,
    /// It must wait its turn, and reaches the scheduler as [`Switch::ExitSyscall`].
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

    /// It is back.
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

/// Makes a crate a runtime: re-exports the API, and adds `run` and `run_with` for a [`Scheduler`].
#[macro_export]
macro_rules! runtime_api {
    ($scheduler:ty) => {
        pub use $crate::api::*;

        /// Runs `main` as goroutine 1, and returns its result as soon as it has one.
        ///
        /// `GOMAXPROCS` and `GODEBUG` configure the runtime. A fatal error is printed as Go prints
        /// it, and ends the process with status 2.
        ///
        #[doc = $crate::safety_contract!()]
        #[allow(unsafe_code)]
        pub unsafe fn run<T: Send + 'static>(main: impl FnOnce() -> T + Send + 'static) -> T {
            // SAFETY: the caller makes the same promise.
            match unsafe { run_with(Config::from_env(), main) } {
                Ok(outcome) => outcome.value,
                Err(error) => error.exit(),
            }
        }

        /// As [`run`], but with explicit settings, and returning counters and fatal errors.
        ///
        /// # Safety
        ///
        /// As for [`run`].
        #[allow(unsafe_code)]
        pub unsafe fn run_with<T: Send + 'static>(
            config: Config,
            main: impl FnOnce() -> T + Send + 'static,
        ) -> Result<Outcome<T>, Error> {
            // SAFETY: the caller makes the same promise.
            unsafe { $crate::scheduler::run_with::<$scheduler, T>(config, main) }
        }
    };
}

/// The one text of the contract, for the documentation of every `run`.
#[doc(hidden)]
#[macro_export]
macro_rules! safety_contract {
    () => {
        "# Safety

A goroutine may continue on another thread after any call that is documented as *may switch*: those
that wait, the yields, `blocking` and `set_gomaxprocs`. Unless it holds `lock_os_thread()`, no
goroutine may

- keep thread-bound state across such a call: a borrow of a thread-local, an `Rc` that a
  thread-local shares, or a guard such as `StdoutLock` or std's `MutexGuard`; or
- use a thread-local on both sides of one, except through a function that is not inlined, because
  the optimiser may keep its address.

Library code counts. In std, thread-locals are behind `HashMap::new` and `RandomState::new`,
`thread::current`, the blocking calls of `sync::mpsc`, `io::Error::last_os_error`, and the lock that
`println!` holds while it formats. So do not wait inside a `Display` or `Debug` that is being
printed, and where one function would use any of the others both before and after a switch, move
the use into an `#[inline(never)]` function."
    };
}
