//! One runtime, from its start to its end.

mod deadlock;
mod ending;
mod handle;
mod observe;
mod schedtrace;
mod shared;
mod template;
mod threads;

use std::io::Write;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

pub use handle::{NewM, Runtime};
pub use schedtrace::Snapshot;
pub(crate) use shared::{Home, Shared};

use crate::event::GId;
use crate::os::{fence, signal};
use crate::scheduler::Scheduler;
use crate::{Config, Error, Stats};
use deadlock::Detector;

/// What a runtime leaves when its main goroutine returns.
#[derive(Debug)]
pub struct Outcome<T> {
    /// What main returned.
    pub value: T,
    /// What the runtime did.
    pub stats: Stats,
}

/// Runs `main` as goroutine 1 of a new runtime that `S` schedules.
///
/// As in Go, the end of `main` is the end of the runtime. Other goroutines are abandoned: their
/// destructors do not run, and their frames are never freed. One that is computing, or is in a
/// blocking call, goes on until its next call that may switch.
///
#[doc = crate::safety_contract!()]
#[allow(unsafe_code, reason = "it states the contract, and has no unsafe block")]
pub unsafe fn run_with<S: Scheduler, T: Send + 'static>(
    config: Config,
    main: impl FnOnce() -> T + Send + 'static,
) -> Result<Outcome<T>, Error> {
    config.check()?;
    let value = Arc::new(Mutex::new(None));
    let main = Box::new({
        let value = value.clone();
        move || {
            let result = main();
            *value.lock() = Some(result);
        }
    });
    // If the caller is itself a goroutine, its own runtime must not wait for this one.
    let stats =
        crate::blocking(|| observe::observed::<S, _>(config, |config| host::<S>(config, main)))?;
    let value = value.lock().take().expect("main has returned");
    Ok(Outcome { value, stats })
}

/// Starts the runtime, watches over it, and clears it away.
fn host<S: Scheduler>(config: Config, main: Box<dyn FnOnce() + Send>) -> Result<Stats, Error> {
    signal::OVERFLOW.iter().for_each(signal::Hook::install);
    deadlock::prepare();
    fence::prepare();
    let mut shared = None;
    let scheduler = Arc::new_cyclic(|scheduler: &Weak<S>| {
        let shared = shared.insert(Shared::new(config, scheduler.clone()));
        S::new(Runtime::new(shared.clone(), scheduler.clone()))
    });
    let shared = shared.expect("it was made with the scheduler");

    shared.as_outsider(|| {
        scheduler.start();
        let mut g = shared.spare_cache.lock().take_record();
        g.revive::<(), _>(GId(1), main);
        shared.home.start(g);

        let ending = supervise(&shared, &*scheduler);
        // Once a simulation is over its threads run at real speed, so it is counted first.
        let simulated = shared.simulation.as_ref().map(|simulation| {
            let stats = shared.stats();
            simulation.finish();
            stats
        });
        scheduler.stop();
        crate::net::release_sockets(&shared.home);
        shared.wait_for_threads();
        ending.map(|()| simulated.unwrap_or_else(|| shared.stats()))
    })
}

/// What the caller's thread does until the runtime ends.
fn supervise(shared: &Shared, scheduler: &impl Scheduler) -> Result<(), Error> {
    let mut schedtrace = schedtrace::Printer::new();
    let mut deadlock = Detector::default();
    loop {
        if let Some(reason) = shared.simulation.as_ref().and_then(|simulation| simulation.failure())
        {
            shared.end(Err(Error::Simulation {
                reason: reason.to_owned(),
                dump: shared.pool.dump(),
            }));
        }
        if let Some(ending) = shared.take_ending() {
            return ending;
        }
        if shared.has_blocked_threads_to_report.swap(false, SeqCst) {
            let _ = writeln!(
                std::io::stderr(),
                "runtime: goroutines are waiting for a thread: {} of the {} that can be had are \
                 blocked outside `blocking`; see Config::max_threads and ulimit -u",
                shared.budget.kept(),
                shared.threads.count(),
            );
        }
        let due = [schedtrace.print(shared, scheduler), deadlock.look(shared, scheduler)];
        shared.supervisor.sleep(due.into_iter().flatten().min());
    }
}
