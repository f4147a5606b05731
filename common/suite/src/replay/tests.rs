//! Each invariant can fail: a trace that keeps it, and the same with one thing wrong.

use gmp_core::trace::Event::{self, *};
use gmp_core::trace::{Actor, Footer, GId, Header, MId, PId, Queue, Step, Trace, WaitReason};

use super::{Promises, check};

const G1: GId = GId(1);
const G2: GId = GId(2);
const P0: PId = PId(0);
const P1: PId = PId(1);
const SECOND: u64 = 1_000_000_000;

/// Checks events of the numbered Ms, which all happen at once, in a run that lasts for `time`.
/// A violation comes back as the number of steps after the one at fault, and the problem.
fn verdict(procs: usize, time: u64, events: &[(usize, Event)]) -> Result<(), (usize, String)> {
    let step = |(m, event)| Step { time: 0, actor: Actor::M(MId(m)), event, file: 0, line: 1 };
    let trace = Trace {
        header: Header { procs, ..Header::default() },
        steps: events.iter().cloned().map(step).collect(),
        footer: Footer { time, ..Footer::default() },
    };
    check(&trace, Promises { work_conserving: true })
        .map_err(|violation| (events.len() - 1 - violation.step, violation.problem))
}

fn at_the_last_step(problem: &str) -> Result<(), (usize, String)> {
    Err((0, problem.to_owned()))
}

/// G1 runs on M0, which has P0, and has put G2 in that P's queue. Then `rest` happens.
fn after_go(rest: &[(usize, Event)]) -> Vec<(usize, Event)> {
    let go =
        [AcquireP(P0, MId(0)), Go(G1, None), Run(G1), Go(G2, None), Enqueue(G2, Queue::Local(P0))];
    go.into_iter().map(|event| (0, event)).chain(rest.iter().cloned()).collect()
}

#[test]
fn a_goroutine_is_in_one_place() {
    let after = |rest: &[_]| verdict(2, 0, &after_go(rest));
    let take = || Dequeue(G2, Queue::Local(P0));
    assert_eq!(after(&[(0, Park(G1, WaitReason::Sleep)), (0, take()), (0, Run(G2))]), Ok(()));

    let wrongs = [
        (vec![(0, Enqueue(G2, Queue::Global))], "G2 is somewhere else: in P0's queue"),
        (vec![(0, take()), (1, take())], "G2 is somewhere else: in the hands of"),
        (vec![(0, Ready(G1))], "G1 is somewhere else: running on M0"),
        (vec![(1, Exit(G1))], "G1 is somewhere else: running on M0"),
        (vec![(0, Exit(G1)), (0, Run(G1))], "G1 does not exist"),
        (vec![(0, Go(G2, None))], "G2 exists already"),
    ];
    for (rest, expected) in wrongs {
        let (from_the_end, problem) = after(&rest).unwrap_err();
        assert!(from_the_end == 0 && problem.contains(expected), "{problem}");
    }
}

#[test]
fn only_an_m_with_a_p_runs_a_goroutine() {
    let run_on_m1 = |first| {
        verdict(2, 0, &after_go(&[(1, first), (1, Dequeue(G2, Queue::Local(P0))), (1, Run(G2))]))
    };
    assert_eq!(run_on_m1(AcquireP(P1, MId(1))), Ok(()));
    assert_eq!(run_on_m1(StartSpinning), at_the_last_step("G2 runs on M1, which has no P"));
}

#[test]
fn without_ps_no_more_than_gomaxprocs_run() {
    let events = [(0, Go(G1, None)), (0, Run(G1)), (0, Go(G2, None)), (1, Run(G2))];
    assert_eq!(verdict(2, 0, &events), Ok(()));
    assert_eq!(verdict(1, 0, &events), at_the_last_step("2 goroutines run with GOMAXPROCS=1"));
}

#[test]
fn no_goroutine_is_left_beside_an_idle_p() {
    let complaint = "G2 is left waiting while P1 sleeps and no M is spinning";
    assert_eq!(verdict(2, SECOND, &after_go(&[])), at_the_last_step(complaint));

    assert_eq!(verdict(2, 1_000, &after_go(&[])), Ok(()), "a wake-up may take a moment");
    assert_eq!(verdict(1, SECOND, &after_go(&[])), Ok(()), "no P is idle");
    assert_eq!(verdict(2, SECOND, &after_go(&[(1, StartSpinning)])), Ok(()));
    assert_eq!(verdict(2, SECOND, &after_go(&[(0, NewM(MId(1)))])), Ok(()));
}
