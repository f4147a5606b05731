//! Stage 4 beside Go, tokio, may and OS threads.
//!
//! Every runtime, ours included, is a child process that speaks the protocol in
//! `common/peers/README.md`. They take turns, and all but the one whose turn it is are stopped.

mod build;
mod child;
mod http;
mod results;
mod roster;
mod tables;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use gmp_suite::scenarios::{Findings, Scenario, Unit};
use gmp_suite::table::units;
use gmp_suite::warmed;
use gmp_suite::workloads::Workload;

use crate::catalog::Subject;
use crate::commands::progress_bar;
use crate::comparison::Conditions;
use build::Entrant;
pub use child::Timing;
#[cfg(target_os = "linux")]
pub use child::die_with_us;
use child::{Child, Figures};
pub use results::Results;
use results::{Row, Score};
use roster::Peer;

/// Scenarios are slow, so they have just enough runs for a median.
const SCENARIO_ROUNDS: usize = 3;

/// Measures `subjects`, with `scale` times the size for the workloads whose cost is linear in it.
pub fn compare(subjects: &[Subject], conditions: Conditions, scale: u64) -> Result<Results> {
    let mut notes = Vec::new();
    let entrants = build::entrants(subjects, &mut notes)?;
    let progress = progress_bar(subjects.len() * conditions.procs.len())?;
    let mut results = Results::new(conditions, scale, entrants, notes);
    for &subject in subjects {
        for procs in results.conditions.procs.clone() {
            let what = format!("{} at {}", subject.name(), units::procs(procs));
            progress.set_message(what.clone());
            results.measure(subject, procs).context(what)?;
            progress.inc(1);
        }
    }
    results.conclude(subjects);
    Ok(results)
}

impl Results {
    fn measure(&mut self, subject: Subject, procs: usize) -> Result<()> {
        let entrants = self.entrants.clone();
        let entrants: Vec<_> =
            entrants.iter().filter(|entrant| entrant.peer.has(subject)).collect();
        match subject {
            Subject::Workload(workload) => self.time(workload, procs, &entrants),
            Subject::Scenario(scenario) => self.stage(scenario, procs, &entrants),
            _ => self.load_http(procs, &entrants),
        }
    }

    fn time(&mut self, workload: &Workload, procs: usize, entrants: &[&Entrant]) -> Result<()> {
        let usual = if self.conditions.small_sizes { workload.small_size } else { workload.size };
        let size = if workload.linear { usual * self.scale } else { usual };
        let start = |entrant: &&Entrant| Child::start(entrant, workload.name, procs);
        let children = entrants.iter().map(start).collect::<Result<_>>()?;
        let mut operations = None;
        let lanes = take_turns(children, self.conditions.rounds, |child| {
            let own_size = self.fit(child.peer, workload.name, size);
            let elapsed = |timing: &Timing| Duration::from_nanos(timing.nanoseconds as u64);
            let timing = warmed(workload, own_size, |size| child.ask(size), elapsed)?;
            let ours = *operations.get_or_insert(timing.operations);
            let theirs = timing.operations;
            ensure!(own_size < size || theirs == ours, "it made {theirs} operations, not {ours}");
            Ok(timing.nanoseconds / timing.operations.max(1.0))
        })?;
        let scores = lanes.into_iter().map(|(peer, times)| Score::of(peer, times));
        let row = Row::new(workload.name, workload.operation, Unit::Nanoseconds, procs, scores);
        self.workloads.push(row);
        Ok(())
    }

    /// Each run has a new process, in which no earlier one has left memory or threads behind.
    fn stage(&mut self, scenario: &Scenario, procs: usize, entrants: &[&Entrant]) -> Result<()> {
        let (ours, peers) = entrants.split_first().expect("stage 4 has every scenario");
        let size = if self.conditions.small_sizes { scenario.small_size } else { scenario.size };
        let mut runs = Vec::new();
        let mut findings = None;
        for _ in 0..self.conditions.rounds.min(SCENARIO_ROUNDS) {
            scenario.warm_memory(size)?;
            let found: Findings = Child::start(ours, scenario.name, procs)?.ask(size)?;
            let by_name = found.figures.iter().map(|figure| (figure.name.clone(), figure.value));
            runs.push((ours.peer, by_name.collect::<Figures>()));
            for entrant in peers {
                let size = self.fit(entrant.peer, scenario.name, found.size);
                scenario.warm_memory(size)?;
                runs.push((entrant.peer, Child::start(entrant, scenario.name, procs)?.ask(size)?));
            }
            findings = Some(found);
        }
        let findings = findings.expect("there is at least one round");
        if let Some(remark) = &findings.shrunk {
            self.note(format!("{}: {remark}.", scenario.name));
        }
        for figure in findings.figures {
            let scores = entrants.iter().filter_map(|entrant| {
                let own = runs.iter().filter(|(peer, _)| *peer == entrant.peer);
                let values = own.map(|(_, figures)| figures.get(&figure.name).copied());
                Some(Score::of(entrant.peer, values.collect::<Option<_>>()?))
            });
            self.scenarios.push(Row::new(scenario.name, &figure.name, figure.unit, procs, scores));
        }
        Ok(())
    }

    /// As much of `size` as `peer` can take, with a note if that is not all.
    fn fit(&mut self, peer: Peer, name: &str, size: u64) -> u64 {
        let Some(limit) = peer.size_limit(name).filter(|&limit| limit < size) else { return size };
        self.note(format!("{peer}: {name} at size {limit} instead of {size}."));
        limit
    }
}

/// Gives each child one turn in every round, and returns what each one's turns came to.
fn take_turns<T>(
    children: Vec<Child>,
    rounds: usize,
    mut turn: impl FnMut(&mut Child) -> Result<T>,
) -> Result<Vec<(Peer, Vec<T>)>> {
    let mut lanes: Vec<_> = children.into_iter().map(|child| (child, Vec::new())).collect();
    lanes.iter().try_for_each(|(child, _)| child.pause())?;
    for _ in 0..rounds {
        for (child, outcomes) in &mut lanes {
            child.resume()?;
            outcomes.push(turn(child).with_context(|| format!("on {}", child.peer))?);
            child.pause()?;
        }
    }
    Ok(lanes.into_iter().map(|(child, outcomes)| (child.peer, outcomes)).collect())
}
