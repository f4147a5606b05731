//! What can be named on the command line. Each parser's error lists the valid choices.

use gmp_core::MAX_PROCS;
use gmp_suite::conformance::Case;
use gmp_suite::programs::{self, Program};
use gmp_suite::replay::Promises;
use gmp_suite::scenarios::{self, Scenario};
use gmp_suite::table::units::short_name;
use gmp_suite::workloads::{self, Workload};
use gmp_suite::{Stage, explore};

/// The stages, from first to last.
pub const STAGES: [Stage; 4] = [
    Stage::of::<stage1_gm_global_lock::parts::Stage1>(),
    Stage::of::<stage2_gmp_local_queues::parts::Stage2>(),
    Stage::of::<stage3_work_stealing::parts::Stage3>(),
    Stage::of::<stage4_preemption_netpoll::parts::Stage4>(),
];

/// The two forms of the scheduler that has no Ps. They can be named wherever a stage can.
pub const WITHOUT_PS: [Stage; 2] =
    [Stage::of::<queues_on_m::parts::Plain>(), Stage::of::<queues_on_m::parts::Tidy>()];

/// The program that wrk puts under load. `compare` also takes it as `http`.
pub const HTTP_SERVER: &str = "http_hello";

/// Stages 1 and 2 do not claim to keep every P busy.
pub fn promises(stage: Stage) -> Promises {
    Promises { work_conserving: STAGES[2..].iter().any(|later| later.name() == stage.name()) }
}

/// Something that a stage can run.
#[derive(Clone, Copy)]
pub enum Subject {
    Program(&'static Program),
    Workload(&'static Workload),
    Scenario(&'static Scenario),
    Case(&'static Case),
}

impl Subject {
    pub fn all() -> impl Iterator<Item = Subject> + Clone {
        let programs = programs::ALL.iter().map(Subject::Program);
        programs
            .chain(Subject::measurable())
            .chain(scenarios::trials::ALL.iter().map(Subject::Scenario))
            .chain(Subject::wide())
            .chain([&scenarios::MANY_HOGS, &scenarios::CROWD].map(Subject::Scenario))
    }

    /// Those that have figures to compare.
    pub fn measurable() -> impl Iterator<Item = Subject> + Clone {
        let workloads = workloads::ALL.iter().map(Subject::Workload);
        workloads.chain(scenarios::ALL.iter().map(Subject::Scenario))
    }

    /// The second table of workloads.
    pub fn wide() -> impl Iterator<Item = Subject> + Clone {
        workloads::wide::all().map(Subject::Workload)
    }

    /// Those that another runtime has a twin of.
    pub fn with_twins() -> impl Iterator<Item = Subject> + Clone {
        let many_hogs = Subject::Scenario(&scenarios::MANY_HOGS);
        Subject::usual_twins().chain([many_hogs]).chain(Subject::wide())
    }

    /// Those of them that are compared if none is named.
    pub fn usual_twins() -> impl Iterator<Item = Subject> + Clone {
        let server = programs::ALL.iter().filter(|program| program.name == HTTP_SERVER);
        Subject::measurable().chain(server.map(Subject::Program))
    }

    pub fn is_among(self, mut others: impl Iterator<Item = Subject>) -> bool {
        others.any(|other| other.name() == self.name())
    }

    pub fn name(self) -> &'static str {
        match self {
            Subject::Program(program) => program.name,
            Subject::Workload(workload) => workload.name,
            Subject::Scenario(scenario) => scenario.name,
            Subject::Case(case) => case.name(),
        }
    }
}

pub fn parse_subject(name: &str) -> Result<Subject, String> {
    let Some((file, _)) = name.split_once("::") else { return choose(name, Subject::all()) };
    // There are too many cases for one line, so the choices are those of one file.
    let file_of = |case: &Case| case.name().split("::").next().unwrap_or_default();
    let mut files: Vec<_> = explore::cases().map(file_of).collect();
    files.dedup();
    if !files.contains(&file) {
        return Err(format!("the name of a case begins with one of {}", files.join(", ")));
    }
    let cases: Vec<_> = explore::cases().filter(|case| file_of(case) == file).collect();
    choose(name, cases.into_iter().map(Subject::Case))
}

pub fn parse_measurable(name: &str) -> Result<Subject, String> {
    choose(if name == "http" { HTTP_SERVER } else { name }, Subject::with_twins())
}

fn choose(name: &str, choices: impl Iterator<Item = Subject> + Clone) -> Result<Subject, String> {
    let found = choices.clone().find(|choice| choice.name() == name);
    found.ok_or_else(|| {
        let names: Vec<_> = choices.map(Subject::name).collect();
        format!("choose from {}", names.join(", "))
    })
}

/// Takes `3`, `stage3` or `stage3-work-stealing`.
pub fn parse_stage(text: &str) -> Result<Stage, String> {
    let is_named = |stage: &Stage| {
        let short = short_name(stage.name());
        [short.trim_start_matches("stage"), short, stage.name()].contains(&text)
    };
    let found = STAGES.into_iter().chain(WITHOUT_PS).find(is_named);
    found.ok_or_else(|| "choose from 1, 2, 3, 4, queues-on-m, queues-on-m-tidy".to_owned())
}

/// Takes a number of Ps.
pub fn parse_procs(text: &str) -> Result<usize, String> {
    parse_count::<MAX_PROCS>(text)
}

/// Takes a whole number from 1 to `MAX`.
pub fn parse_count<const MAX: usize>(text: &str) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (1..=MAX).contains(count));
    count.ok_or_else(|| format!("choose a whole number from 1 to {MAX}"))
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_name_hides_another() {
        let mut seen = HashSet::new();
        for name in Subject::all().map(Subject::name) {
            assert!(seen.insert(name), "two subjects are called {name}");
        }
    }
}
