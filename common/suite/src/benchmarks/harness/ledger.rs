//! The file in which the stages' benchmarks leave their figures for each other.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Measurement;

/// The newest figures for every benchmark, and which invocation took them.
pub(super) struct Ledger {
    path: PathBuf,
    invocation: String,
    contents: Contents,
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    /// The last invocation in which any benchmark ran, timed or not.
    last_invocation: String,
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    invocation: String,
    measurement: Measurement,
}

impl Ledger {
    /// A ledger that is missing, damaged or of another version starts empty: it is only a cache.
    pub(super) fn open(directory: &Path, invocation: &str) -> Ledger {
        let path = directory.join("gmp-benchmarks.json");
        let text = fs::read(&path).unwrap_or_default();
        Ledger {
            path,
            invocation: invocation.to_owned(),
            contents: serde_json::from_slice(&text).unwrap_or_default(),
        }
    }

    /// Notes that a benchmark ran, and saves its figures, if it was timed, in place of older ones.
    pub(super) fn record(&mut self, measurement: Option<Measurement>) {
        self.contents.last_invocation.clone_from(&self.invocation);
        if let Some(new) = measurement {
            let key = |m: &Measurement| (m.workload.clone(), m.stage.clone(), m.procs);
            let entries = &mut self.contents.entries;
            entries.retain(|old| key(&old.measurement) != key(&new));
            entries.push(Entry { invocation: self.invocation.clone(), measurement: new });
        }
        let text = serde_json::to_vec(&self.contents).expect("figures are plain data");
        if let Err(error) = fs::write(&self.path, text) {
            eprintln!("error: cannot write {}: {error}", self.path.display());
            std::process::exit(1);
        }
    }

    pub(super) fn anything_ran(&self) -> bool {
        self.contents.last_invocation == self.invocation
    }

    /// All that is known of the workloads that this invocation timed, older figures marked stale.
    pub(super) fn measurements(&self) -> Vec<Measurement> {
        let entries = &self.contents.entries;
        let is_fresh = |entry: &Entry| entry.invocation == self.invocation;
        let was_timed = |workload: &str| {
            let mut fresh = entries.iter().filter(|entry| is_fresh(entry));
            fresh.any(|entry| entry.measurement.workload == workload)
        };
        entries
            .iter()
            .filter(|entry| was_timed(&entry.measurement.workload))
            .map(|entry| Measurement { stale: !is_fresh(entry), ..entry.measurement.clone() })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn processes_merge_their_figures_and_older_ones_are_stale() {
        let directory = tempfile::tempdir().unwrap();
        let process = |invocation, workload: &str, stage: &str| {
            let mut ledger = Ledger::open(directory.path(), invocation);
            ledger.record(Some(Measurement {
                workload: workload.to_owned(),
                stage: stage.to_owned(),
                ..Measurement::default()
            }));
            ledger.measurements()
        };
        process("old", "ring", "one");
        process("old", "pairs", "one");
        process("old", "pairs", "two");
        process("new", "pairs", "two");
        let merged = process("new", "pairs", "three");

        let ages: Vec<_> = merged.iter().map(|m| (&*m.stage, m.stale)).collect();
        assert_eq!(ages, [("one", true), ("two", false), ("three", false)]);
        assert!(!Ledger::open(directory.path(), "next").anything_ran());
    }
}
