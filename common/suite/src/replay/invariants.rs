//! What must be true at every step of a simulated trace.

use std::collections::BTreeSet;
use std::fmt;

use gmp_core::trace::{Actor, Event, GId, PId, Step, Trace};

use super::{Doing, PState, World};

/// Waking a P takes some microseconds, during which a goroutine does wait beside an idle one. No
/// wake-up that is on its way takes this many nanoseconds.
const WAKE_UP_ALLOWANCE: u64 = 1_000_000;

/// What a scheduler claims beyond what all must do.
#[derive(Clone, Copy, Debug, Default)]
pub struct Promises {
    /// No goroutine waits while a P sleeps. True from stage 3 on.
    pub work_conserving: bool,
}

/// An invariant that does not hold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The index of the step after which it failed.
    pub step: usize,
    /// What is wrong.
    pub problem: String,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at step {}, {}", self.step + 1, self.problem)
    }
}

impl std::error::Error for Violation {}

/// Checks that
///
/// - every goroutine is in exactly one place, and each event finds it where the last left it;
/// - a goroutine begins to run only on an M that has a P, so that at most `GOMAXPROCS` do;
/// - if promised, no goroutine is left waiting while a P sleeps and nobody spins.
pub fn check(trace: &Trace, promises: Promises) -> Result<(), Violation> {
    let mut world = World::before(trace);
    let mut slots = Slots::default();
    let mut waiting_since: Option<(usize, (GId, PId))> = None;
    let end = if trace.footer.dropped == 0 { trace.footer.time } else { 0 };
    let next_times = trace.steps.iter().skip(1).map(|step| step.time).chain([end]);

    for (index, (step, next_time)) in trace.steps.iter().zip(next_times).enumerate() {
        let fail = |problem| Violation { step: index, problem };
        if let Some(surprise) = world.apply(step).surprise {
            return Err(fail(format!("\"{}\", but {surprise}", step.event)));
        }
        slots.admit(&world, step).map_err(fail)?;

        if promises.work_conserving {
            waiting_since =
                world.work_beside_idle_p().map(|waiting| waiting_since.unwrap_or((index, waiting)));
            if let Some((since, (g, p))) = waiting_since
                && next_time > trace.steps[since].time + WAKE_UP_ALLOWANCE
            {
                let problem = format!("{g} is left waiting while {p} sleeps and no M is spinning");
                return Err(Violation { step: since, problem });
            }
        }
    }
    Ok(())
}

/// For a scheduler without Ps: the goroutines that it has set running.
#[derive(Default)]
struct Slots {
    running: BTreeSet<GId>,
    /// Go 1.0 lets those that it has already admitted run on after the limit is lowered.
    most_procs: usize,
}

impl Slots {
    fn admit(&mut self, world: &World, step: &Step) -> Result<(), String> {
        self.most_procs = self.most_procs.max(world.procs);
        let (g, m) = match (&step.event, step.actor) {
            (&Event::Run(g), Actor::M(m)) | (&Event::Resume(g, m), _) => (g, m),
            (Event::Park(g, _) | Event::Yield(g) | Event::Exit(g) | Event::EnterSyscall(g), _) => {
                self.running.remove(g);
                return Ok(());
            }
            _ => return Ok(()),
        };
        if !world.ps.is_empty() {
            return world.ms[&m].p.map(drop).ok_or(format!("{g} runs on {m}, which has no P"));
        }
        self.running.insert(g);
        if self.running.len() > self.most_procs {
            return Err(format!(
                "{} goroutines run with GOMAXPROCS={}",
                self.running.len(),
                world.procs
            ));
        }
        Ok(())
    }
}

impl World {
    /// A runnable goroutine and an idle P, if nobody is about to bring the two together.
    fn work_beside_idle_p(&self) -> Option<(GId, PId)> {
        let &g = self.queues.values().next()?.front()?;
        let (&p, _) = self.ps.iter().find(|(_, state)| **state == PState::Idle)?;
        let looking = self.ms.values().any(|m| m.spinning || m.doing == Doing::Waking);
        (!looking && !self.stopping).then_some((g, p))
    }
}
