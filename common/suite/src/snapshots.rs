//! The text of each stage's snapshot tests: simulated traces, cut down to what was decided.
//!
//! Times and source lines are left out, so that a snapshot changes only when a decision does.

use gmp_core::trace::{Actor, Event, GId, Queue, Step, Trace};
use gmp_core::{Config, Error};

use crate::replay::{self, Doing, PState, Promises, World};
use crate::testing::watched;
use crate::{Bench, Failure, Job, Stage, programs};

/// Defines an [insta](https://insta.rs) test for each of the named programs on a scheduler, and
/// one for the dump of a deadlock.
#[macro_export]
macro_rules! snapshots {
    ($stage:expr; $($program:ident),+ $(,)?) => {
        $(#[test]
        fn $program() {
            insta::assert_snapshot!($crate::snapshots::mechanism($stage, stringify!($program)));
        })+

        #[test]
        fn deadlock_dump() {
            insta::assert_snapshot!($crate::snapshots::deadlock_dump($stage));
        }
    };
}

/// The decisions that `stage` makes for the program `name`, with those that it is about marked.
///
/// # Panics
///
/// If there are none of those, so that a snapshot which has lost its point cannot be accepted.
pub fn mechanism(stage: Stage, name: &str) -> String {
    let (ending, trace) = simulate(stage, name);
    ending.unwrap_or_else(|failure| panic!("{failure}"));
    replay::check(&trace, Promises::default()).unwrap_or_else(|violation| panic!("{violation}"));

    let (mut world, mut text, mut shown) = (World::before(&trace), String::new(), false);
    for step in &trace.steps {
        let is_key = is_the_point(name, &world, step);
        text +=
            &format!("{} {:<6}  {}\n", if is_key { "=>" } else { "  " }, step.actor, step.event);
        shown |= is_key;
        world.apply(step);
    }
    assert!(shown, "{name} does not show its mechanism:\n{trace}");
    format!("{name}, GOMAXPROCS={}\n{text}", trace.header.procs)
}

/// What `stage` reports for the program `deadlock`.
pub fn deadlock_dump(stage: Stage) -> String {
    match simulate(stage, "deadlock").0 {
        Err(Failure::Fatal(error @ Error::Deadlock { .. })) => error.to_string(),
        other => panic!("expected a deadlock, not {other:?}"),
    }
}

fn simulate(stage: Stage, name: &str) -> (Result<(), Failure>, Trace) {
    let program = programs::ALL.iter().find(|program| program.name == name);
    let job = Job::Program(program.expect("the name of a program"));
    let (procs, base) = (job.procs().unwrap_or(1), Config::default().simulate(0));
    let bench = Bench { stage, procs, tuning: job.tuning(), base };
    let (ending, trace) = watched(move || job.record(&bench));
    (ending, trace.expect("the runtime started"))
}

/// Whether `step`, which is about to happen in `world`, is what the program `name` is there for.
fn is_the_point(name: &str, world: &World, step: &Step) -> bool {
    let queued = |queue| world.queues.get(&queue).map_or(0, |gs| gs.len());
    let any_m = |test: fn(Doing) -> bool| world.ms.values().any(|m| test(m.doing));
    match (name, &step.event) {
        ("nextg_handoff", &Event::Enqueue(_, Queue::Nextg(m))) => {
            world.ms.get(&m).is_some_and(|m| m.doing == Doing::Asleep)
        }
        ("overflow", Event::Overflow(..))
        | ("runnext_displaced", Event::Displace(..))
        | ("steal_runnext", Event::StealRunnext(..))
        | ("preemption", Event::Suspend(..) | Event::Resume(..)) => true,
        ("rule_of_61", Event::FairnessCheck(_)) => {
            world.queues.keys().any(|queue| matches!(queue, Queue::Local(_)))
        }
        ("p_handoff", Event::HandoffP(_)) | ("retake", Event::Retake(_)) => {
            any_m(|doing| matches!(doing, Doing::Syscall(_)))
        }
        ("steal_half", Event::Steal(p, stolen)) => {
            stolen.len > 1 && stolen.len == queued(Queue::Local(*p)).div_ceil(2)
        }
        ("spin_then_sleep", Event::StopSpinning) => {
            matches!(step.actor, Actor::M(m) if world.ms[&m].p.is_none())
        }
        // Stage 4's M takes a P in order to run the timer; the others' timer thread has none.
        ("timer_wakeup", Event::Ready(GId(1))) if step.actor == Actor::Timers => all_idle(world),
        ("timer_wakeup", Event::Poll(_)) => {
            all_idle(world) && any_m(|doing| doing == Doing::Polling)
        }
        _ => false,
    }
}

fn all_idle(world: &World) -> bool {
    world.ps.values().all(|&p| p == PState::Idle)
}
