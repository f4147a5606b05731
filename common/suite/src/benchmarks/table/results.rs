//! Lays measurements and findings out as tables.

use std::collections::BTreeSet;

use super::units::{self, amount, percent, short_name, time};
use super::{Column, Section, Table};
use crate::scenarios::Findings;
use crate::{Measurement, workloads};

const STALE: &str = "†";
const STEP_COLUMNS: [&str; 5] = ["time", "gain", "locks", "cont.", "waited"];
const STEP_NOTES: [&str; 2] = [
    "time: per operation, median run. gain: speed against the stage above; under 1× is a loss.",
    "The global lock: acquisitions per operation, the share contended, and the time waited per operation.",
];
const MEAN_NOTE: &str =
    "The mean is over the scheduler-bound workloads, which `cargo gmp list` stars.";

/// What each design step gains and loses at each of `procs`, and what it does to the global lock.
pub fn steps(measurements: &[Measurement], procs: &[usize]) -> Table {
    let mut stages: Vec<&str> = measurements.iter().map(|m| &*m.stage).collect();
    // Any other scheduler comes after the four, so that their gains stay as they are.
    stages.sort_unstable_by_key(|&name| (!units::is_stage(name), name));
    stages.dedup();
    let mut sections: Vec<_> = measured_workloads(measurements)
        .map(|workload| {
            let find =
                |stage: &str, procs| find(measurements, workload.name, stage, procs).cloned();
            step_section(workload.name, &stages, procs, find, step_cells)
        })
        .collect();
    let mut notes = STEP_NOTES.map(str::to_owned).to_vec();
    let mean = |stage: &str, procs| mean(measurements, stage, procs);
    if stages.iter().any(|stage| procs.iter().any(|&p| mean(stage, p).is_some())) {
        sections.push(step_section("geometric mean", &stages, procs, mean, mean_cells));
        notes.push(MEAN_NOTE.to_owned());
    }
    if measurements.iter().any(|m| m.stale) {
        notes.push(format!("{STALE} left from an earlier run, or worked out from such a figure."));
    }
    Table {
        title: "What each step gains and loses".to_owned(),
        columns: procs
            .iter()
            .flat_map(|&procs| Column::group(&units::procs(procs), &STEP_COLUMNS))
            .collect(),
        sections,
        notes,
    }
}

/// A row for each stage. `cells` is given the stage's measurement and that of the stage above.
fn step_section(
    heading: &str,
    stages: &[&str],
    procs: &[usize],
    find: impl Fn(&str, usize) -> Option<Measurement>,
    cells: fn(&Measurement, Option<&Measurement>) -> [String; 5],
) -> Section {
    let above = std::iter::once(None).chain(stages.iter().map(Some));
    let rows = stages.iter().zip(above).map(|(stage, above)| {
        let groups = procs.iter().flat_map(|&procs| {
            let above = above.and_then(|above| find(above, procs));
            find(stage, procs).map_or_else(missing, |m| cells(&m, above.as_ref()))
        });
        labelled(short_name(stage), groups)
    });
    Section { heading: heading.to_owned(), rows: rows.collect() }
}

fn step_cells(m: &Measurement, above: Option<&Measurement>) -> [String; 5] {
    let mark = |stale| if stale { STALE } else { "" };
    let gain = above.map_or_else(String::new, |above| {
        let gain = amount(above.ns_per_op / m.ns_per_op);
        format!("{}{gain}×", mark(m.stale || above.stale))
    });
    [
        format!("{}{}", mark(m.stale), time(m.ns_per_op)),
        gain,
        amount(m.locks_per_op),
        percent(m.contended_share),
        time(m.lock_wait_ns_per_op),
    ]
}

fn mean_cells(mean: &Measurement, above: Option<&Measurement>) -> [String; 5] {
    let mut cells = step_cells(mean, above);
    cells[2..].fill(String::new());
    cells
}

fn missing() -> [String; 5] {
    ["-", "", "", "", ""].map(str::to_owned)
}

/// The geometric mean of the scheduler-bound workloads' times, if none of them is missing.
fn mean(measurements: &[Measurement], stage: &str, procs: usize) -> Option<Measurement> {
    let parts: Vec<_> = workloads::ALL
        .iter()
        .filter(|workload| workload.scheduler_bound)
        .map(|workload| find(measurements, workload.name, stage, procs))
        .collect::<Option<_>>()?;
    let logarithms: f64 = parts.iter().map(|m| m.ns_per_op.ln()).sum();
    Some(Measurement {
        ns_per_op: (logarithms / parts.len() as f64).exp(),
        stale: parts.iter().any(|m| m.stale),
        ..Measurement::default()
    })
}

/// Time beside the scheduler's counters at `procs` Ps, grouped by the four faults of Go 1.0.
pub fn counters(measurements: &[Measurement], procs: usize) -> Table {
    let sections = measured_workloads(measurements).map(|workload| Section {
        heading: workload.name.to_owned(),
        rows: measurements
            .iter()
            .filter(|m| m.workload == workload.name && m.procs == procs)
            .map(|m| labelled(short_name(&m.stage), counter_cells(m)))
            .collect(),
    });
    let groups = [
        Column::group("", &["time"]),
        Column::group("lock", &["taken", "cont.", "waited"]),
        Column::group("moved", &["nextg", "stolen"]),
        Column::group("stacks", &["cached"]),
        Column::group("threads", &["peak", "sleeps", "wake-ups", "P hand-offs"]),
    ];
    let notes = [
        "Per operation, except the contended share, cached stacks and peak threads. The groups are Go 1.0's four faults:",
        "one lock, goroutines handed from M to M, a cache for every M, and threads that sleep and wake round system calls.",
    ];
    Table {
        title: format!("Time and counters at {}", units::procs(procs)),
        columns: groups.into_iter().flatten().collect(),
        sections: sections.collect(),
        notes: notes.map(str::to_owned).to_vec(),
    }
}

fn counter_cells(m: &Measurement) -> [String; 11] {
    [
        time(m.ns_per_op),
        amount(m.locks_per_op),
        percent(m.contended_share),
        time(m.lock_wait_ns_per_op),
        amount(m.nextg_handoffs_per_op),
        amount(m.stolen_per_op),
        m.stacks_cached.to_string(),
        m.threads.to_string(),
        amount(m.thread_sleeps_per_op),
        amount(m.thread_wakeups_per_op),
        amount(m.p_handoffs_per_op),
    ]
}

/// The scenarios' figures, with a column for each stage.
///
/// `findings` must share one number of Ps, and list the same stages for one scenario after another.
pub fn scenarios(findings: &[Findings]) -> Option<Table> {
    let by_scenario = || findings.chunk_by(|a, b| a.scenario == b.scenario);
    let stages = by_scenario().next()?;
    let sections = by_scenario().map(|runs| {
        let rows = runs[0].figures.iter().enumerate().map(|(index, figure)| {
            let cells = runs.iter().map(|run| units::figure(&run.figures[index]));
            labelled(&figure.name, cells)
        });
        Section { heading: runs[0].scenario.clone(), rows: rows.collect() }
    });
    let notes: BTreeSet<_> = findings.iter().filter_map(scenario_note).collect();
    let columns = stages.iter().flat_map(|run| {
        let (short, rest) = units::split_name(&run.stage);
        Column::group(short, &[rest])
    });
    Some(Table {
        title: format!("Scenarios at {}", units::procs(stages[0].procs)),
        columns: columns.collect(),
        sections: sections.collect(),
        notes: notes.into_iter().collect(),
    })
}

fn scenario_note(run: &Findings) -> Option<String> {
    Some(format!("{}: {}.", run.scenario, run.shrunk.as_ref()?))
}

fn measured_workloads(
    measurements: &[Measurement],
) -> impl Iterator<Item = &'static workloads::Workload> {
    let measured = |name| measurements.iter().any(|m| m.workload == name);
    workloads::ALL.iter().filter(move |w| measured(w.name))
}

fn find<'a>(
    measurements: &'a [Measurement],
    workload: &str,
    stage: &str,
    procs: usize,
) -> Option<&'a Measurement> {
    measurements.iter().find(|m| m.workload == workload && m.stage == stage && m.procs == procs)
}

fn labelled(label: &str, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    std::iter::once(label.to_owned()).chain(cells).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn measured(workload: &str, stage: &str, ns_per_op: f64, stale: bool) -> Measurement {
        Measurement {
            workload: workload.to_owned(),
            stage: stage.to_owned(),
            procs: 2,
            ns_per_op,
            stale,
            ..Measurement::default()
        }
    }

    fn times_and_gains(section: &Section) -> Vec<String> {
        section.rows.iter().map(|row| row[..3].join(" ")).collect()
    }

    #[test]
    fn a_gain_is_against_the_stage_above_and_inherits_its_age() {
        let measurements = [
            measured("pairs", "stage3-c", 200.0, false),
            measured("pairs", "my-own", 50.0, false),
            measured("pairs", "stage1-a", 800.0, true),
            measured("pairs", "stage2-b", 100.0, false),
        ];
        let table = steps(&measurements, &[2]);
        assert_eq!(table.sections.len(), 1, "one workload makes no mean");
        assert_eq!(
            times_and_gains(&table.sections[0]),
            ["stage1 †800ns ", "stage2 100ns †8.00×", "stage3 200ns 0.50×", "my-own 50.0ns 4.00×"]
        );
        assert!(table.to_string().contains("† left from an earlier run"));
    }

    #[test]
    fn the_mean_is_geometric_and_leaves_out_what_is_not_scheduler_bound() {
        let time = |workload: &workloads::Workload| match workload.name {
            "pairs" => 1000.0,
            "ring" => 10.0,
            _ if workload.scheduler_bound => 100.0,
            _ => 1e6,
        };
        let all = workloads::ALL.iter();
        let measurements: Vec<_> = all.map(|w| measured(w.name, "s", time(w), false)).collect();
        let table = steps(&measurements, &[2]);
        assert_eq!(times_and_gains(table.sections.last().unwrap()), ["s 100ns "]);
    }
}
