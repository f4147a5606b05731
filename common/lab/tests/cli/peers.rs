//! `gmp compare --peers`, as far as it goes without building a peer, and the wide workloads.

use std::fs;
use std::path::PathBuf;

use gmp_suite::workloads::wide;

use crate::{STAGES, gmp, json, read, stderr, stdout};

/// Enough of a checkout for a comparison in which only Go would take part.
fn bare_checkout() -> tempfile::TempDir {
    let checkout = tempfile::tempdir().unwrap();
    fs::create_dir_all(checkout.path().join("common/peers")).unwrap();
    fs::write(checkout.path().join("common/peers/Cargo.toml"), "").unwrap();
    checkout
}

#[test]
fn away_from_the_checkout_it_asks_for_one() {
    let message = stderr(&mut gmp("compare --peers ping_pong"), 1);
    assert!(message.contains("needs the project's checkout"), "{message}");
}

#[test]
fn a_missing_tool_costs_only_what_needs_it() {
    let checkout = bare_checkout();
    let mut command = gmp("compare --peers spawn_join http --small --procs 2");
    let text = stdout(command.current_dir(&checkout).env("PATH", checkout.path()));
    for expected in ["spawn_join", "`go` is not on PATH", "`wrk` is not on PATH"] {
        assert_eq!(text.matches(expected).count(), 1, "{expected} in\n{text}");
    }
}

#[test]
fn many_hogs_needs_no_peer_but_go() {
    let checkout = bare_checkout();
    let mut command = gmp("compare --peers many_hogs --small --procs 2 --rounds 1");
    let results = json(command.current_dir(&checkout).env("PATH", checkout.path()));
    let rows = results["scenarios"].as_array().unwrap();
    let figures: Vec<_> = rows.iter().map(|row| &row["figure"]).collect();
    assert_eq!(figures, ["median lateness", "worst lateness", "total time", "peak threads"]);
}

#[test]
fn wide_runs_the_second_table_in_every_round() {
    let checkout = bare_checkout();
    let mut command = gmp("compare --peers --wide --small --procs 1 --rounds 2");
    let results = json(command.current_dir(&checkout).env("PATH", checkout.path()));
    let rows = results["workloads"].as_array().unwrap();
    let names = rows.iter().map(|row| row["name"].as_str().unwrap());
    assert!(names.eq(wide::all().map(|workload| workload.name)));
    assert!(rows.iter().all(|row| row["scores"][0]["runs"] == 2));
}

#[test]
fn every_wide_workload_does_the_same_work_on_every_stage() {
    for workload in wide::all() {
        let operations = |stage| {
            let line = format!("run {} --stage {stage} --procs 2 --size 3", workload.name);
            json(&mut gmp(&line))["operations"].as_u64().unwrap()
        };
        let counts = STAGES.map(operations);
        assert!(counts[0] >= 3 && counts == [counts[0]; 4], "{}: {counts:?}", workload.name);
    }
}

#[test]
fn what_only_peers_are_compared_on_says_so() {
    for name in ["http", "select_64", "many_hogs"] {
        let message = stderr(gmp("compare").arg(name), 1);
        assert!(message.contains("only with --peers"), "{message}");
    }
}

#[test]
fn the_rust_peers_are_compiled_as_stage_4_is() {
    let lab = PathBuf::from(env!("CARGO_MANIFEST_DIR"));
    let [ours, theirs] = ["../../Cargo.toml", "../peers/Cargo.toml"].map(|path| {
        let manifest = read(&lab, path);
        let (_, profile) = manifest.split_once("[profile.release]\n").unwrap();
        let lines = profile.lines().take_while(|line| !line.starts_with('['));
        lines.filter(|line| line.contains(" = ")).map(str::to_owned).collect::<Vec<_>>()
    });
    assert_eq!(ours, theirs);
}
