//! Sysmon's look at each P. Go's `retake`.
//!
//! Nobody tells sysmon when a time slice or a blocking call begins, since that would slow every
//! switch. It notes a P's counters, and sees whether they have moved by its next round. So a time
//! slice lasts from 10 ms to 10 ms plus a round, which is commonly 20.

use std::time::Duration;

use gmp_core::os::{self, Nanos};
use gmp_core::scheduler::{Activity, Event, MHandle, MId, Mode, PId, emit};
use stage2_gmp_local_queues::parts::PStatus;

use crate::schedule::Stage4;

/// How long a blocking call may keep a P that nobody has a use for. As in Go.
const UNWANTED_P_GRACE: Duration = Duration::from_millis(10);

/// How long a goroutine must have stayed out of the runtime before sysmon asks the kernel whether
/// it is blocked. Brief waits, as in the allocator, should not cost it its P.
const UNDECLARED_GRACE: Duration = Duration::from_millis(1);

/// How long a goroutine that makes calls into the runtime has to yield, once asked.
const YIELD_GRACE: Duration = Duration::from_micros(50);

/// A value, and when sysmon first saw it.
#[derive(Default)]
struct Seen<T> {
    value: Option<T>,
    since: Nanos,
}

impl<T: PartialEq> Seen<T> {
    /// For how long the value has stayed the same, or `None` if it has just changed.
    fn unchanged_for(&mut self, value: T, now: Nanos) -> Option<Duration> {
        if self.value.as_ref() == Some(&value) {
            return Some(now - self.since);
        }
        (self.value, self.since) = (Some(value), now);
        None
    }
}

/// What sysmon last saw of one P. Go's `sysmontick`.
#[derive(Default)]
struct Notes {
    slice: Seen<(MId, u32, Option<u64>)>,
    activity: Seen<(MId, Activity)>,
}

pub(crate) struct Retaker<'a> {
    stage: &'a Stage4,
    notes: Vec<Notes>,
}

/// What sysmon makes of one P.
enum Verdict {
    Leave,
    /// The P's M has been in one blocking call since this reading.
    Retake(Activity),
    /// The P's time slice is over. If the goroutine makes no calls, it cannot be expected to yield.
    Preempt {
        makes_calls: bool,
    },
}

impl<'a> Retaker<'a> {
    pub(crate) fn new(stage: &'a Stage4) -> Self {
        Self { stage, notes: Vec::new() }
    }

    /// Looks at every P, and says whether it took any from a blocked M.
    pub(crate) fn retake(&mut self, now: Nanos) -> bool {
        let sched = &self.stage.sched;
        let mut retook = false;
        let mut asked = Vec::new();
        for p in sched.allp() {
            if self.notes.len() <= p.id.0 {
                self.notes.push(Notes::default());
            }
            let Some(m) = p.m().map(|m| sched.runtime.m(m)) else {
                self.notes[p.id.0] = Notes::default();
                continue;
            };
            match self.judge(p, m, now) {
                Verdict::Leave => {}
                Verdict::Retake(activity) => retook |= self.take_p(p.id, m, activity),
                Verdict::Preempt { makes_calls } => {
                    m.request_preempt();
                    if makes_calls {
                        asked.push((p, p.schedtick(), m));
                    } else {
                        force(p, p.schedtick(), m);
                    }
                }
            }
        }
        if !asked.is_empty() {
            os::sleep(YIELD_GRACE);
            asked.into_iter().for_each(|(p, tick, m)| force(p, tick, m));
        }
        retook
    }

    /// A goroutine must stop when its time slice is over, or the world is stopping. If its M is
    /// blocked, it loses its P instead:
    ///
    /// - In `blocking`, as soon as it must stop, or once two rounds have seen the same call. But a P
    ///   that nobody needs is left for [`UNWANTED_P_GRACE`].
    /// - In its own code, once it has been there for [`UNDECLARED_GRACE`] and is in the kernel.
    fn judge(&mut self, p: &PStatus, m: &MHandle<Stage4>, now: Nanos) -> Verdict {
        let Stage4 { sched, spinners, .. } = self.stage;
        let (notes, activity) = (&mut self.notes[p.id.0], m.activity());
        // If slices are not inherited, every switch begins one.
        let switches = (!sched.tuning().inherit_time).then(|| m.switches());
        let in_slice = notes.slice.unchanged_for((m.id(), p.schedtick(), switches), now);
        let in_call = notes.activity.unchanged_for((m.id(), activity), now);
        let time_slice = sched.tuning().time_slice;
        let slice_over = in_slice.zip(time_slice).is_some_and(|(used, slice)| used >= slice);
        let must_stop = slice_over || sched.is_stopping() && time_slice.is_some();

        let blocked = match (activity.mode(), in_call) {
            (Mode::Syscall, _) if !sched.tuning().handoff => false,
            (Mode::Syscall, _) if must_stop => true,
            (Mode::Syscall, Some(elapsed)) => {
                // With nothing queued here, and others free to take new work, nobody needs this P.
                let others_are_free = spinners.any() || sched.npidle() > 0 && !sched.is_stopping();
                p.has_work() || !others_are_free || elapsed >= UNWANTED_P_GRACE
            }
            (Mode::User, Some(elapsed)) => {
                time_slice.is_some() && elapsed >= UNDECLARED_GRACE && m.is_blocked()
            }
            _ => false,
        };
        if blocked {
            Verdict::Retake(activity)
        } else if must_stop && activity.mode() != Mode::Asleep {
            Verdict::Preempt { makes_calls: in_call.is_none() }
        } else {
            Verdict::Leave
        }
    }

    /// Takes P from an M that is blocked, unless that has come back meanwhile.
    fn take_p(&self, id: PId, m: &MHandle<Stage4>, activity: Activity) -> bool {
        let Some(mut seized) = m.seize().filter(|seized| seized.activity() == activity) else {
            return false;
        };
        let undeclared = activity.mode() == Mode::User;
        if seized.p.as_ref().is_none_or(|p| p.id() != id)
            || undeclared && !seized.keep_thread(|| self.stage.idle_threads())
        {
            return false;
        }
        let p = seized.release_p();
        emit!(Event::Retake(id));
        drop(seized);
        if undeclared {
            // The goroutine will not notice that its P has gone, so it is to stop if it wakes and computes.
            m.stop();
        }
        self.stage.handoffp(p);
        true
    }
}

/// Has the goroutine on `m` stop, if it is still in the time slice that it was asked to end.
fn force(p: &PStatus, tick: u32, m: &MHandle<Stage4>) {
    if m.preempt_requested() && p.schedtick() == tick && p.m() == Some(m.id()) {
        m.stop();
    }
}
