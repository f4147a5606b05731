//! What a goroutine can ask of the scheduler. Go's `runtime` package.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::ApiState;
use crate::engine::{Call, Request, Thread};
use crate::events::{Actor, MAX_PROCS, Stats};
use crate::machine::{in_range, sim, sys};
use crate::preempt;

/// Lets others run. The goroutine goes to the tail of the global queue. *May switch.*
///
/// ```
/// # use stage1_gm_global_lock::{chan, go, gosched, run};
/// # unsafe { run(|| {
/// let (tx, rx) = chan(1);
/// go(move || tx.send("done").unwrap());
/// while rx.is_empty() {
///     gosched();
/// }
/// # }) }
/// ```
#[doc(alias = "Gosched")]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn gosched() {
    Call::enter_or_yield().reschedule(Request::Gosched);
}

/// Lets others run. The goroutine goes to the tail of its P's own queue, which takes no lock.
/// *May switch.*
///
/// ```
/// # use stage1_gm_global_lock::{chan, go, run, yield_now};
/// # unsafe { run(|| {
/// let (tx, rx) = chan(1);
/// go(move || tx.send("done").unwrap());
/// while rx.is_empty() {
///     yield_now();
/// }
/// # }) }
/// ```
#[doc(alias = "goyield")]
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn yield_now() {
    Call::enter_or_yield().reschedule(Request::Yield);
}

/// Runs `f`, which may block its thread, while other goroutines go on. *May switch*, but not during
/// `f`.
///
/// Use it for files, foreign code and name look-ups. Inside `f`, a wait on a channel or a lock
/// blocks the thread, and a nested `blocking` just calls its closure.
///
/// ```
/// # use stage1_gm_global_lock::{blocking, run};
/// # unsafe { run(|| {
/// let exists = blocking(|| std::fs::exists("/"));
/// assert!(exists.unwrap());
/// # }) }
/// ```
#[doc(alias = "entersyscall", alias = "Syscall")]
#[inline]
pub fn blocking<T>(f: impl FnOnce() -> T) -> T {
    Call::enter_or_yield().syscall(f)
}

/// Burns `duration` of CPU time without calling the runtime, as a long computation would. In a
/// simulation, it advances the virtual clock instead.
///
/// ```
/// # use stage1_gm_global_lock::{run, time, work};
/// # use std::time::Duration;
/// # unsafe { run(|| {
/// let start = time::now();
/// work(Duration::from_millis(2));
/// assert!(time::now() - start >= Duration::from_millis(1));
/// # }) }
/// ```
pub fn work(duration: Duration) {
    if Thread::current().is_some_and(|thread| thread.shared().simulation.is_some()) {
        return simulate_work(duration);
    }
    /// The CPU clock is a system call, so it is read only every few microseconds.
    const STEPS: u32 = 2000;
    let used = || Duration::from_nanos(sys::clock(libc::CLOCK_THREAD_CPUTIME_ID));
    let end = used().saturating_add(duration);
    while used() < end {
        (0..STEPS).for_each(|step| _ = std::hint::black_box(step));
    }
}

/// Tells a simulation that the code just run stands for `duration` of computing, since it cannot
/// see that for itself. In a real run this does nothing.
#[inline]
pub fn account(duration: Duration) {
    if sim::player().is_some() {
        work(duration);
    }
}

fn simulate_work(mut left: Duration) {
    // A simulated signal arrives where the thread computes, and one may be waiting already.
    preempt::on_signal(false);
    while let Some(sim) = sim::player().filter(|_| !left.is_zero()) {
        left = sim.compute(left);
        preempt::on_signal(false);
    }
    if sim::player().is_none() {
        // The simulation is over. A real run would leave this goroutine computing, perhaps for
        // ever, but a search through a thousand seeds cannot afford that.
        gosched();
    }
}

/// How many goroutines may run at once.
///
/// ```
/// # use stage1_gm_global_lock::{gomaxprocs, run, spawn};
/// # unsafe { run(|| {
/// let workers = Vec::from_iter((0..gomaxprocs()).map(|n| spawn(move || n * n)));
/// assert!(workers.into_iter().all(|worker| worker.join().is_ok()));
/// # }) }
/// ```
///
/// # Panics
///
/// If the caller is not a goroutine.
#[doc(alias = "GOMAXPROCS")]
#[inline]
#[track_caller]
pub fn gomaxprocs() -> usize {
    Thread::of_goroutine("read GOMAXPROCS").shared().gomaxprocs.load(Relaxed)
}

/// Changes how many goroutines may run at once, and returns the old number. As in Go, 0 changes
/// nothing. From stage 2 on it stops the world. *May switch.*
///
/// ```
/// # use stage1_gm_global_lock::{gomaxprocs, run, set_gomaxprocs};
/// # unsafe { run(|| {
/// set_gomaxprocs(3);
/// assert_eq!(set_gomaxprocs(1), 3);
/// assert_eq!(gomaxprocs(), 1);
/// # }) }
/// ```
///
/// # Panics
///
/// If `procs` is over [`MAX_PROCS`], or the caller is not a goroutine or is inside `blocking`.
#[doc(alias = "GOMAXPROCS")]
#[track_caller]
pub fn set_gomaxprocs(procs: usize) -> usize {
    if procs == 0 {
        return gomaxprocs();
    }
    if let Err(problem) = in_range("GOMAXPROCS", procs, 1..=MAX_PROCS) {
        panic!("{problem}");
    }
    let shared = Thread::of_goroutine("set GOMAXPROCS").shared();
    let _resizing = ApiState::of(&shared.home).resizing.lock();
    let mut call = Call::enter_or_yield();
    assert!(call.thread().is_some(), "cannot set GOMAXPROCS inside `blocking`");
    let old = shared.gomaxprocs.swap(procs, Relaxed);
    if procs != old {
        call.reschedule(Request::SetProcs(procs));
    }
    old
}

/// How many goroutines exist. While others start and end it is approximate, as in Go.
///
/// ```
/// # use stage1_gm_global_lock::{go, never, num_goroutine, run};
/// # unsafe { run(|| {
/// go(|| _ = never::<()>().recv());
/// assert_eq!(num_goroutine(), 2); // Main, and a leak.
/// # }) }
/// ```
///
/// # Panics
///
/// If the caller is not a goroutine.
#[doc(alias = "NumGoroutine")]
#[track_caller]
pub fn num_goroutine() -> usize {
    Thread::of_goroutine("count goroutines").shared().live_goroutines().max(1) as usize
}

/// The counters of the caller's runtime.
///
/// ```
/// # use stage1_gm_global_lock::{run, spawn, stats};
/// # unsafe { run(|| {
/// spawn(|| ()).join().unwrap();
/// assert_eq!(stats().goroutines_started, 2); // Main counts.
/// # }) }
/// ```
///
/// # Panics
///
/// If the caller is not a goroutine.
#[doc(alias = "metrics.Read")]
#[track_caller]
pub fn stats() -> Stats {
    let shared = Thread::of_goroutine("read the counters").shared();
    let _call = Call::enter();
    shared.stats()
}

/// Ties the goroutine to its thread until the guard is dropped: it runs on no other, and no other
/// goroutine runs there. Calls nest.
///
/// Each switch then costs two thread wake-ups, but thread-bound state is safe to keep. No other
/// thread inherits a change that it makes to this one. If it ends with the guard still alive, as
/// after `mem::forget`, the thread ends too.
///
/// ```
/// # use stage1_gm_global_lock::{lock_os_thread, run, time};
/// # use std::time::Duration;
/// # unsafe { run(|| {
/// let _locked = lock_os_thread();
/// let thread = std::thread::current().id();
/// time::sleep(Duration::from_millis(1));
/// assert_eq!(std::thread::current().id(), thread);
/// # }) }
/// ```
///
/// # Panics
///
/// If the caller is not a goroutine.
#[doc(alias = "LockOSThread")]
#[inline]
#[track_caller]
pub fn lock_os_thread() -> OsThreadGuard {
    let thread = Thread::of_goroutine("lock a goroutine to its thread");
    thread.shared().ensure_template();
    if let (Some(g), Actor::M(m)) = (thread.goroutine(), thread.actor()) {
        g.lock_to(m);
    }
    OsThreadGuard(PhantomData)
}

/// Keeps a goroutine on its thread. See [`lock_os_thread`].
///
/// It cannot go to another goroutine:
///
/// ```compile_fail,E0277
/// let guard = gmp_core::lock_os_thread();
/// gmp_core::go(move || drop(guard));
/// ```
#[doc(alias = "UnlockOSThread")]
#[derive(Debug)]
#[must_use = "the goroutine is unlocked at once if the guard is not kept"]
pub struct OsThreadGuard(PhantomData<*const ()>);

impl Drop for OsThreadGuard {
    /// No other goroutine ever runs on this thread while the guard lives, so the one that is running
    /// is the one that took it.
    #[inline]
    fn drop(&mut self) {
        if let Some(g) = Thread::current().and_then(Thread::goroutine) {
            g.unlock_from_thread();
        }
    }
}
