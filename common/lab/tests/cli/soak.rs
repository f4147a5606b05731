//! `gmp soak`.

use std::thread;

use super::{STAGES, gmp, stdout};

/// The seed draws a small, brief crowd, and a first round in which values are unwound.
#[test]
fn a_short_soak_balances_on_every_stage() {
    let soak = |stage, procs| {
        let report = stdout(&mut gmp(&format!(
            "soak --stage {stage} --procs {procs} --seconds 1 --seed 63"
        )));
        assert!(report.starts_with(&format!("stage{stage}-")), "{report}");
        assert!(report.contains(&format!("GOMAXPROCS={procs}, seed 63: ")), "{report}");
        assert!(!report.contains("\n0 received") && !report.contains(" 0 dropped"), "{report}");
    };
    thread::scope(|scope| {
        for stage in STAGES {
            scope.spawn(move || [1, 8].map(|procs| soak(stage, procs)));
        }
    });
}

#[test]
fn runtimes_follow_one_another_until_the_time_is_up() {
    let report = stdout(&mut gmp("soak --stage 3 --seconds 2 --seed 2"));
    assert!(report.starts_with("stage3-work-stealing, seed 2: "), "{report}");
    let (_, rest) = report.split_once(" runtimes in ").unwrap();
    let seconds: u64 = rest.split(' ').next().unwrap().parse().unwrap();
    assert!(seconds >= 2, "{report}");
}
