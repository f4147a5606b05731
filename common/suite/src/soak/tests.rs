//! The soak must notice each kind of fault. These tests commit them on purpose, on stage 1.

use std::{env, io, mem, process, thread};

use stage1_gm_global_lock::parts::Stage1;

use super::activities::Activity;
use super::crowd::{Crowd, LOOP_KINDS};
use super::*;
use crate::testing::WATCHDOG;

const STAGE: Stage = Stage::of::<Stage1>();
const IS_CHILD: &str = "GMP_SOAK_TEST_CHILD";
const IDLE: &[Activity] = &[("idle", |_| ())];
const SHORT_PATIENCE: Duration = Duration::from_secs(2);

fn plain_mix() -> Mix {
    Mix {
        seed: 77,
        procs: 1,
        time_slice: Duration::from_millis(1),
        max_threads: Some(16),
        busy_machine: false,
        crowd: None,
        patience: WATCHDOG,
    }
}

/// Starts the calling test again as a child process, in which this call plays `mix`.
fn outcome_of(mix: Mix, menu: &'static [Activity]) -> Result<Report, String> {
    if env::var_os(IS_CHILD).is_some() {
        rounds::play(STAGE, mix, menu).unwrap_or_else(|error| error.exit());
        process::exit(0);
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.arg(thread::current().name().unwrap()).args(["--exact", "--nocapture", "--quiet"]);
    command.env(IS_CHILD, "1");
    watchdog::watch(&mix, command).map_err(|failure| failure.to_string())
}

fn crowd(yields: bool) -> Option<Crowd> {
    let (kinds, duration) = (LOOP_KINDS.iter().collect(), Duration::from_millis(50));
    Some(Crowd { loops: 2 * LOOP_KINDS.len(), kinds, duration, yields })
}

#[test]
fn a_crowd_with_every_kind_of_loop_ends_on_a_busy_machine() {
    let mix = Mix { procs: 2, busy_machine: true, crowd: crowd(true), ..plain_mix() };
    let report = outcome_of(mix, &[("deliver", |turn| _ = turn.tracked().receive())]).unwrap();
    assert_eq!(report.values.received, report.rounds);
}

#[test]
fn a_lost_value_is_reported_with_the_seed() {
    let failure = outcome_of(plain_mix(), &[("leak", |turn| mem::forget(turn.tracked()))]);
    let failure = failure.unwrap_err();
    assert!(failure.starts_with("seed 77 (") && failure.contains("round 1 (leak)"), "{failure}");
    assert!(failure.contains("value 0 was received 0 times and dropped 0 times"), "{failure}");
}

#[test]
fn a_stall_is_reported_although_standard_output_is_locked_for_good() {
    let menu: &[Activity] = &[("lock", |_| {
        thread::spawn(|| mem::forget(io::stdout().lock())).join().unwrap();
    })];
    let failure = outcome_of(Mix { patience: SHORT_PATIENCE, ..plain_mix() }, menu).unwrap_err();
    assert!(failure.starts_with("seed 77 (") && failure.ends_with("stalled for 2s"), "{failure}");
}

#[test]
fn a_sleeper_that_never_wakes_among_the_loops_is_a_stall() {
    let mix = Mix { crowd: crowd(false), patience: SHORT_PATIENCE, ..plain_mix() };
    let failure = outcome_of(mix, IDLE).unwrap_err();
    assert!(failure.ends_with("stalled for 2s"), "{failure}");
}

#[test]
#[cfg(target_os = "linux")]
fn far_more_runnable_threads_than_ps_are_reported() {
    let menu: &[Activity] = &[("threads", |_| {
        fn stay_runnable() {
            loop {
                thread::yield_now();
            }
        }
        (0..30).for_each(|_| drop(thread::spawn(stay_runnable)));
        gmp_core::time::sleep(WATCHDOG);
    })];
    let failure = outcome_of(plain_mix(), menu).unwrap_err();
    assert!(failure.contains("threads were runnable, and over 22 in"), "{failure}");
}

#[test]
fn only_a_scheduler_that_preempts_is_given_endless_loops_and_a_thread_limit() {
    for preemptive in [false, true] {
        let soak =
            Soak { stage: STAGE, preemptive, procs: None, duration: Duration::ZERO, seed: 0 };
        let mixes: Vec<_> = (0..100).map(|seed| Mix::draw(&Soak { seed, ..soak })).collect();
        let mut crowds = mixes.iter().flat_map(|mix| &mix.crowd);
        assert_eq!(crowds.any(|crowd| !crowd.yields), preemptive);
        assert_eq!(mixes.iter().any(|mix| mix.max_threads.is_some()), preemptive);
        assert!(mixes.iter().any(|mix| mix.procs > crate::machine::cores()));
        assert!(mixes.iter().any(|mix| mix.busy_machine));
    }
}
