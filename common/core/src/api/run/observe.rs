//! Setting a run up to be recorded, simulated, or both.

use std::fs::File;
use std::path::Path;

use crate::engine::{Config, Error, Scheduler};
use crate::events::trace::Header;
use crate::machine::sim::Simulation;
use crate::machine::{nanotime, sim};

/// Calls `run` in the surroundings that `config` asks for.
pub(super) fn observed<S: Scheduler, R>(
    mut config: Config,
    run: impl FnOnce(Config) -> Result<R, Error>,
) -> Result<R, Error> {
    if sim::player().is_some() {
        return Err(Error::Config("a simulation cannot start another runtime".to_owned()));
    }
    let Some(path) = config.trace_file.clone() else {
        return simulated::<S, R>(config, run);
    };
    // Opened first, so that a bad path is reported before a long run and not after it.
    let file = File::create(&path).map_err(cannot_write(&path))?;
    let recorder = config.recorder.get_or_insert_default().clone();
    let result = simulated::<S, R>(config, run);
    let saved = recorder.with_trace(|trace| trace.write(file)).transpose();
    // If both went wrong, the run's own error matters more.
    result.and_then(|value| saved.map(|_| value).map_err(cannot_write(&path)))
}

fn simulated<S: Scheduler, R>(
    config: Config,
    run: impl FnOnce(Config) -> Result<R, Error>,
) -> Result<R, Error> {
    let seed = config.seed;
    let recorded = || {
        if let Some(recorder) = &config.recorder {
            let header = Header {
                scheduler: S::NAME.to_owned(),
                procs: config.procs,
                local_queue_size: config.tuning.local_queue_size,
                seed,
                files: Vec::new(),
            };
            recorder.begin(header, [crate::SOURCES, &S::sources()].concat(), nanotime());
        }
        run(config)
    };
    match seed {
        Some(seed) => Simulation::begin(seed).play(recorded),
        None => recorded(),
    }
}

fn cannot_write(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |source| Error::Trace { path: path.to_owned(), source }
}
