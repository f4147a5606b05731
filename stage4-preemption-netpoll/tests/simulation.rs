//! This stage on a simulated machine: snapshots of its mechanisms, and a search for bad schedules.

use std::time::Duration;

use gmp_suite::replay::{self, Promises};
use gmp_suite::{Stage, explore, snapshots};
use stage4_preemption_netpoll::sync::WaitGroup;
use stage4_preemption_netpoll::trace::{Event, Recorder, WaitReason};
use stage4_preemption_netpoll::{Config, Outcome, run_with, work};

const STAGE: Stage = Stage::of::<stage4_preemption_netpoll::parts::Stage4>();

gmp_suite::outcome_of!();

snapshots! {
    STAGE;
    runnext_displaced,
    overflow,
    rule_of_61,
    steal_half,
    steal_runnext,
    spin_then_sleep,
    retake,
    preemption,
    timer_wakeup,
}

#[test]
fn no_seed_breaks_a_conformance_case() {
    explore::conformance(STAGE, Promises { work_conserving: true });
}

/// Every goroutine is in one place at each step, although most are held back and released again.
#[test]
fn no_seed_loses_a_goroutine_at_the_thread_limit() {
    for seed in 0..8 {
        let recorder = Recorder::default();
        let config = Config::default().procs(3).max_threads(16).simulate(seed).record(&recorder);
        let main = || {
            let group = WaitGroup::new();
            (0..40).for_each(|_| group.go(|| work(Duration::from_millis(50))));
            group.wait();
        };
        let stats = outcome_of(config, main).stats;
        assert_eq!((stats.goroutines_ended, stats.threads <= 16), (41, true));
        let trace = recorder.take().unwrap();
        assert!(
            trace.steps.iter().any(|step| matches!(step.event, Event::Park(_, WaitReason::Thread)))
        );
        replay::check(&trace, Promises::default()).unwrap();
    }
}
