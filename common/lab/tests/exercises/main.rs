//! The exercises, done through the `gmp` command as a learner does them.
//!
//! The tests that compile a learner's crate take minutes, so they are left to `.ci/exercises`.

mod commands;
mod desk;
mod format;
mod migration;
mod moving;
mod released;

use serde::Deserialize;

use desk::Desk;

/// See `attempts.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Attempt {
    step: String,
    what: String,
    function: String,
    old: Option<String>,
    new: String,
    rejected: Option<String>,
}

impl Attempt {
    fn all() -> Vec<Self> {
        let mut file: toml::Table = include_str!("attempts.toml").parse().unwrap();
        file.remove("attempt").unwrap().try_into().unwrap()
    }

    fn apply(&self, solution: &str) -> String {
        let Self { what, function, new, .. } = self;
        let item = gmp_outline::find(solution, function).unwrap();
        let body = item.function.unwrap().body;
        let (before, ours) = (&solution[..body.start], &solution[body.clone()]);
        let theirs = self.old.as_ref().map_or(format!("{{\n{new}\n}}"), |old| {
            assert_eq!(ours.matches(old).count(), 1, "{what}: {function} should have one `{old}`");
            ours.replace(old, new)
        });
        format!("{before}{theirs}{}", &solution[body.end..])
    }
}

/// Each step is tried blank, then with each attempt, and is then given its reference.
fn work_through(stage: usize) {
    let (desk, attempts) = (Desk::new(), Attempt::all());
    desk.succeeds(&format!("start {stage}"));
    let mut faults = Vec::new();
    for number in 1..=gmp_exercises::STAGES[stage - 1].len() {
        let step = format!("{stage}.{number}");
        let (stops_here, said) = (format!("step {step} does not pass"), desk.fails("check"));
        assert!(said.contains(&stops_here) && said.contains("There is a todo!()"), "{said}");

        let solution = desk.succeeds("solution");
        for attempt in attempts.iter().filter(|attempt| attempt.step == step) {
            desk.write_step(stage, number, &attempt.apply(&solution));
            let (_, said) = desk.gmp("check");
            println!("== {step}, {}\n{said}", attempt.what);
            let as_due = match &attempt.rejected {
                Some(reason) => said.contains(&stops_here) && said.contains(reason),
                None => said.contains(&format!("ok  {step}")),
            };
            faults.extend((!as_due).then_some(&attempt.what));
        }
        desk.write_step(stage, number, &solution);
    }
    assert!(desk.succeeds("check").contains("steps pass"));
    assert!(faults.is_empty(), "these were misjudged: {faults:#?}");
}

macro_rules! stages {
    ($($name:ident: $stage:literal),+) => {$(
        #[test]
        #[ignore = "see .ci/exercises"]
        fn $name() {
            work_through($stage);
        }
    )+};
}

stages!(stage_1: 1, stage_2: 2, stage_3: 3, stage_4: 4);

/// This much needs no compiler, so a change to a stage that outdates an attempt is seen at once.
#[test]
fn every_step_has_a_wrong_attempt_that_fits_its_reference() {
    let (desk, attempts) = (Desk::new(), Attempt::all());
    for (stage, steps) in (1..).zip(gmp_exercises::STAGES) {
        desk.succeeds(&format!("start {stage}"));
        for step in (1..=steps.len()).map(|number| format!("{stage}.{number}")) {
            let solution = desk.succeeds(&format!("solution {step}"));
            let own = || attempts.iter().filter(|attempt| attempt.step == step);
            assert!(own().any(|attempt| attempt.rejected.is_some()), "{step} has none");
            own().for_each(|attempt| assert_ne!(attempt.apply(&solution), solution));
        }
    }
}
