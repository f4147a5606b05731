//! Everything that a scheduler needs from the operating system.
//!
//! Schedulers reach threads, sleep, the clock, randomness and locks only through this module, so
//! that a simulation can swap the operating system out from under them.

mod clock;
pub(crate) mod fence;
pub(crate) mod headroom;
mod mutex;
mod note;
pub(crate) mod signal;
pub(crate) mod sim;
mod spinlock;
pub(crate) mod sys;

use std::os::fd::BorrowedFd;
use std::time::Duration;

pub use clock::{Nanos, nanotime};
pub use fence::{heavy_fence, light_fence};
pub use mutex::{Mutex, MutexGuard};
pub use note::Note;
pub(crate) use note::futex;
pub(crate) use spinlock::{RawSpinLock, SpinGuard, SpinLock};

use crate::m::context;

/// Puts the calling thread, and not just its goroutine, to sleep.
#[doc(alias = "usleep")]
pub fn sleep(duration: Duration) {
    context::asleep(|| match sim::player() {
        Some(sim) => sim.sleep(None, Some(sim.now() + duration)),
        None => std::thread::sleep(duration),
    });
}

/// Whether the preemption signal may make a system call fail with `EINTR`, as Go's may.
pub const SIGNALS_INTERRUPT_CALLS: bool = cfg!(portable);

/// Takes any signal that has been sent to this thread now, so that it cuts no later call short.
pub(crate) fn receive_signals() {
    // Any system call will do, and this one has no effect.
    sys::futex_wake(&std::sync::atomic::AtomicU32::new(0));
}

/// Lets another thread run, because this one is waiting for it to do something brief.
pub(crate) fn yield_thread() {
    match sim::player() {
        Some(sim) => sim.spend(sim::costs::RETRY),
        None => std::thread::yield_now(),
    }
}

/// Tells a simulation that the code just run stands for `duration` of computing, since it cannot
/// see that for itself. In a real run this does nothing.
#[inline]
pub fn account(duration: Duration) {
    if sim::player().is_some() {
        crate::work(duration);
    }
}

/// Blocks the thread until `fd` is readable or `deadline` has come. It may return early.
pub fn wait_readable(fd: BorrowedFd<'_>, deadline: Option<Nanos>) {
    let timeout = deadline.map(Nanos::remaining);
    context::asleep(|| sys::wait_readable(fd, timeout));
}

/// A random number below `bound`.
#[doc(alias = "cheaprandn")]
pub fn random(bound: usize) -> usize {
    generator().usize(..bound)
}

/// A generator, seeded from the calling thread's.
///
/// Never inlined, so that the address of that one is not kept across a switch.
#[inline(never)]
pub(crate) fn generator() -> fastrand::Rng {
    sim::player().map_or_else(fastrand::Rng::new, |sim| sim.generator())
}

/// How many CPUs this process may use, given its affinity mask and cgroup quota.
#[doc(alias = "ncpu")]
pub fn cpu_count() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
