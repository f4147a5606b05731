//! `gmp run`, and through it every workload and scenario. They check their own results.

use assert_cmd::Command;
use gmp_suite::{scenarios, workloads};
use serde_json::Value;

use crate::{STAGES, gmp, isolate, json, stderr, stdout};

fn figures(name: &str, stage: &str, procs: usize, size: u64) -> Value {
    json(&mut gmp(&format!("run {name} --stage {stage} --procs {procs} --size {size}")))
}

fn figure(findings: &Value, name: &str) -> f64 {
    let mut figures = findings["figures"].as_array().unwrap().iter();
    let figure = figures.find(|figure| figure["name"] == name).unwrap();
    figure["value"].as_f64().unwrap()
}

#[test]
fn every_workload_does_the_same_work_on_every_stage() {
    for workload in workloads::ALL {
        let operations = |stage, procs| {
            figures(workload.name, stage, procs, workload.small_size)["operations"].as_u64()
        };
        let counts = STAGES.map(|stage| [operations(stage, 1), operations(stage, 3)]);
        assert!(counts[0][0] > Some(1), "{}", workload.name);
        assert_eq!(counts, [[counts[0][0]; 2]; 4], "{}", workload.name);
    }
}

#[test]
fn every_workload_takes_the_least_size() {
    for workload in workloads::ALL {
        assert_eq!(figures(workload.name, "4", 2, 1)["workload"], workload.name);
    }
}

#[test]
fn trees_count_their_goroutines() {
    assert_eq!(figures("skynet", "3", 2, 100)["operations"], 111);
    assert_eq!(figures("fork_join", "3", 2, 5)["operations"], 7);
}

#[test]
fn every_scenario_ends_on_every_stage() {
    std::thread::scope(|scope| {
        // `parked` spends seconds waiting for memory to be returned, so the stages wait together.
        for stage in STAGES {
            scope.spawn(move || {
                for scenario in scenarios::ALL.iter().chain([&scenarios::MANY_HOGS]) {
                    let findings = figures(scenario.name, stage, 2, scenario.small_size);
                    assert_eq!(findings["size"], scenario.small_size);
                    assert!(findings["figures"][0]["value"].as_f64() > Some(0.0), "{findings}");
                }
            });
        }
    });
}

#[test]
fn the_counters_tell_the_stages_apart() {
    let per_op =
        |name, stage, counter: &str| figures(name, stage, 1, 50)[counter].as_f64().unwrap();
    assert!(per_op("pairs", "1", "locks_per_op") >= 2.0);
    assert!(per_op("pairs", "2", "locks_per_op") < 0.5);

    let threads = |stage| figure(&figures("idle_connections", stage, 2, 100), "peak threads");
    assert!(threads("3") > 100.0);
    assert!(threads("4") < 50.0);
}

fn idle_connections_under(ulimit: &str) -> Value {
    let mut shell = Command::new("sh");
    let script = format!("ulimit {ulimit} && exec \"$0\" \"$@\"");
    shell.args(["-c", &script, env!("CARGO_BIN_EXE_gmp")]);
    json(&mut isolate(shell, "run idle_connections --size 100"))
}

#[test]
fn a_scenario_raises_a_soft_limit_and_shrinks_to_a_hard_one() {
    let raised = idle_connections_under("-S -n 64");
    assert_eq!((&raised["size"], &raised["shrunk"]), (&100.into(), &Value::Null));

    let shrunk = idle_connections_under("-n 64");
    assert!(shrunk["size"].as_u64() < Some(32));
    assert!(shrunk["shrunk"].as_str().unwrap().contains("open files"));
}

#[test]
fn gomaxprocs_counts_unless_procs_is_given() {
    let procs = |line| json(gmp(line).env("GOMAXPROCS", "5"))["procs"].clone();
    assert_eq!(procs("run ring --size 1"), 5);
    assert_eq!(procs("run ring --size 1 --procs 3"), 3);
}

#[test]
fn godebug_reaches_the_runtime() {
    let mut command = gmp("run trickle --size 200 --stage 3 --procs 2");
    let trace = stderr(command.env("GODEBUG", "schedtrace=10"), 0);
    assert!(trace.contains("SCHED ") && trace.contains("gomaxprocs=2"), "{trace}");
}

#[test]
fn a_program_runs_on_the_stage_that_is_named() {
    let order = |stage| stdout(&mut gmp(&format!("run start_order --procs 1 --stage {stage}")));
    assert_ne!(order("1"), order("2"));
    assert_eq!(order("2"), order("stage2-gmp-local-queues"));
}

#[test]
fn a_deadlock_ends_as_in_go() {
    let message = stderr(&mut gmp("run deadlock"), 2);
    assert!(message.starts_with("fatal error: all goroutines are asleep - deadlock!"));
}
