//! The lowest floor: the machine, real or simulated. It uses nothing else in this crate.
//!
//! The floors above reach threads, sleep, the clock, randomness and locks only through this one, so
//! that a simulation can swap the operating system out from under them.

mod activity;
mod clock;
pub(crate) mod fence;
pub(crate) mod headroom;
mod mutex;
mod note;
mod settings;
pub(crate) mod signal;
pub(crate) mod sim;
mod slot;
mod spinlock;
pub(crate) mod sys;
mod thread;

use std::os::fd::BorrowedFd;
use std::time::Duration;

pub(crate) use activity::ActivityCell;
pub use activity::{Activity, Mode};
pub use clock::{Nanos, nanotime};
pub use fence::{heavy_fence, light_fence};
pub(crate) use mutex::Lock;
pub use mutex::MutexGuard;
pub use note::Note;
pub(crate) use note::futex;
pub(crate) use settings::{godebug, in_range, positive};
pub(crate) use slot::thread_slot;
pub(crate) use spinlock::{RawSpinLock, SpinGuard, SpinLock};
pub(crate) use thread::OsThread;

thread_slot!(Watched: ActivityCell);

/// Runs `f` so that each time that it puts this thread to sleep, `activity` says so.
pub(crate) fn watch_sleep<R>(activity: &ActivityCell, f: impl FnOnce() -> R) -> R {
    Watched::with(activity, f)
}

/// Runs `sleep`, with the thread marked as asleep on purpose so that it is not taken for stuck.
pub(crate) fn asleep<R>(sleep: impl FnOnce() -> R) -> R {
    let watched = Watched::get().filter(|activity| activity.get().mode() == Mode::Runtime);
    watched.inspect(|activity| activity.set_mode(Mode::Asleep));
    let result = sleep();
    watched.inspect(|activity| activity.set_mode(Mode::Runtime));
    result
}

/// Puts the calling thread, and not just its goroutine, to sleep.
#[doc(alias = "usleep")]
pub fn sleep(duration: Duration) {
    asleep(|| match sim::player() {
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

/// Blocks the thread until `fd` is readable or `deadline` has come. It may return early.
pub fn wait_readable(fd: BorrowedFd<'_>, deadline: Option<Nanos>) {
    let timeout = deadline.map(Nanos::remaining);
    asleep(|| sys::wait_readable(fd, timeout));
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
