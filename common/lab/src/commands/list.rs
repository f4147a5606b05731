//! `gmp list`: everything that the other subcommands can be given by name.

use gmp_suite::{programs, scenarios, workloads};

use super::definitions;
use crate::catalog::{STAGES, WITHOUT_PS};

pub fn execute() -> String {
    let row = |name: &str, about: &str| [name.to_owned(), about.to_owned()];
    let stages = (1..).zip(STAGES).map(|(n, stage)| row(&n.to_string(), stage.name()));
    let stages =
        stages.chain(WITHOUT_PS.map(|it| row(it.name(), "without Ps, for `experiment why-p`")));
    let programs = programs::ALL.iter().map(|p| row(p.name, p.about));
    let workloads = workloads::ALL.iter().map(|w| {
        let star = if w.scheduler_bound { " ★" } else { "" };
        row(&format!("{}{star}", w.name), w.about)
    });
    let wide = workloads::wide::all().map(|w| row(w.name, w.about));
    let scenarios = scenarios::ALL.iter().map(|s| row(s.name, s.about));
    let many_hogs = [row(scenarios::MANY_HOGS.name, scenarios::MANY_HOGS.about)];
    let crowd = [row(scenarios::CROWD.name, scenarios::CROWD.about)];
    let trials = scenarios::trials::ALL.iter().map(|t| row(t.name, t.about));
    [
        definitions("Stages, for --stage", stages),
        definitions("Programs, for run, view and explore", programs),
        definitions("Workloads, for run and compare (★ bound by the scheduler)", workloads),
        definitions("Wide workloads, for run and compare --peers (one operation of each)", wide),
        definitions("Scenarios, for run and compare", scenarios),
        definitions("A long scenario, for run and compare --peers (only if named)", many_hogs),
        definitions("The scenario of `experiment why-p`, for run", crowd),
        definitions("Trials, for run, view and explore (each leans on one mechanism)", trials),
    ]
    .join("\n")
}
