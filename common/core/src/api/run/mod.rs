//! Running a program, from the start of its runtime to the end.

mod macros;
mod observe;

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::ApiState;
use crate::engine::{
    Config, Error, Runtime, Scheduler, Shared, prepare_to_find_deadlocks, report_overflows,
};
use crate::events::{GId, Stats};
use crate::machine::fence;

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
        super::blocking(|| observe::observed::<S, _>(config, |config| host::<S>(config, main)))?;
    let value = value.lock().take().expect("main has returned");
    Ok(Outcome { value, stats })
}

/// Starts the runtime, watches over it, and clears it away.
fn host<S: Scheduler>(config: Config, main: Box<dyn FnOnce() + Send>) -> Result<Stats, Error> {
    report_overflows();
    prepare_to_find_deadlocks();
    fence::prepare();
    let mut shared = None;
    let scheduler = Arc::new_cyclic(|scheduler: &Weak<S>| {
        let shared =
            shared.insert(Shared::new(config, scheduler.clone(), Box::new(ApiState::default())));
        S::new(Runtime::new(shared.clone(), scheduler.clone()))
    });
    let shared = shared.expect("it was made with the scheduler");

    shared.as_outsider(|| {
        scheduler.start();
        let mut g = shared.spare_cache.lock().take_record();
        g.init::<(), _>(GId(1), main);
        shared.home.start(g);

        let ending = shared.supervise(&*scheduler);
        // Once a simulation is over its threads run at real speed, so it is counted first.
        let simulated = shared.simulation.as_ref().map(|simulation| {
            let stats = shared.stats();
            simulation.finish();
            stats
        });
        scheduler.stop();
        super::net::release_sockets(&shared.home);
        shared.wait_for_threads();
        ending.map(|()| simulated.unwrap_or_else(|| shared.stats()))
    })
}
