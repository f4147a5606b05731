//! What a scheduler can announce, and the names by which it calls goroutines, Ms and Ps.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Counter, WaitReason, count};

/// The most Ps that a runtime may have.
pub const MAX_PROCS: usize = 1024;

macro_rules! id {
    ($(#[$doc:meta])* $name:ident($number:ty), $prefix:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Serialize, Deserialize)]
        pub struct $name(pub $number);

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{}{}", $prefix, self.0)
            }
        }
    };
}

id!(/** A goroutine's number. Main is 1. */ GId(u64), "G");
id!(/** An M's number, from 0. */ MId(usize), "M");
id!(/** A P's number, from 0. */ PId(usize), "P");

/// The thread on which something happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Actor {
    /// A thread that runs goroutines.
    M(MId),
    /// The monitor of stage 4.
    Sysmon,
    /// The thread that runs timers for a scheduler that has none of its own.
    Timers,
    /// The thread that keeps preemption by signal from causing a deadlock.
    Valve,
    /// The thread that starts others, once a goroutine has been locked to its own.
    Template,
    /// The caller of `run`, or any other thread that is no part of the scheduler.
    Outside,
}

/// Somewhere that a runnable goroutine waits for its turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Queue {
    /// The queue that everyone shares.
    Global,
    /// A P's own queue.
    Local(PId),
    /// The slot in front of a P's queue.
    Runnext(PId),
    /// The mailbox of an M.
    Nextg(MId),
}

/// Goroutines that move together.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<GId>", into = "Vec<GId>")]
pub struct Batch {
    /// How many.
    pub len: usize,
    /// Which, in order. Empty when nobody listens, to spare the allocation.
    pub ids: Vec<GId>,
}

impl Batch {
    /// Describes `gs`.
    #[inline]
    pub fn of(gs: impl IntoIterator<Item: Into<GId>, IntoIter: ExactSizeIterator>) -> Self {
        let gs = gs.into_iter();
        Self {
            len: gs.len(),
            ids: if Event::are_wanted() { gs.map(Into::into).collect() } else { Vec::new() },
        }
    }
}

impl From<Vec<GId>> for Batch {
    fn from(ids: Vec<GId>) -> Self {
        Self { len: ids.len(), ids }
    }
}

impl From<Batch> for Vec<GId> {
    fn from(batch: Batch) -> Self {
        batch.ids
    }
}

/// Something that the runtime did. Unless it names another, the M is the one that emits it.
///
/// Saved traces hold these names, so a variant may be added but never changed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    /// A goroutine is created, perhaps with a name.
    Go(GId, Option<String>),
    /// A goroutine begins or resumes.
    Run(GId),
    /// A goroutine waits for something.
    Park(GId, WaitReason),
    /// A waiting goroutine becomes runnable.
    Ready(GId),
    /// A goroutine steps aside of its own accord.
    Yield(GId),
    /// A goroutine steps aside because the time slice is over.
    Preempt(GId),
    /// A goroutine that would not step aside is stopped where it is, on this M.
    Suspend(GId, MId),
    /// A suspended goroutine goes on from where it was stopped.
    Resume(GId, MId),
    /// A goroutine returns.
    Exit(GId),
    /// A goroutine begins a blocking call.
    EnterSyscall(GId),
    /// A goroutine's blocking call is over.
    ExitSyscall(GId),

    /// A goroutine joins a queue.
    Enqueue(GId, Queue),
    /// A goroutine is pushed out of `runnext`, to the tail of the same P's queue.
    Displace(GId, PId),
    /// A goroutine is taken from a queue, to be run.
    Dequeue(GId, Queue),
    /// A goroutine is taken from the global queue, ahead of local work, by the 61 rule.
    FairnessCheck(GId),
    /// A full local queue moves its older half, and the newcomer, to the global queue.
    Overflow(PId, Batch),
    /// A P takes its share of the global queue: the first to run, the rest to queue.
    Refill(PId, Batch),
    /// A thief finds nothing to take from this P.
    StealMiss(PId),
    /// A thief takes from another P's queue: the last to run, the rest to queue.
    Steal(PId, Batch),
    /// A thief takes another P's `runnext`.
    StealRunnext(PId, GId),

    /// An M is started.
    NewM(MId),
    /// An M sleeps until it is handed something.
    Sleep,
    /// A sleeping M is woken.
    Wake(MId),
    /// An M begins to look for work on other Ps.
    StartSpinning,
    /// An M stops looking for work.
    StopSpinning,

    /// A P is bound to an M.
    AcquireP(PId, MId),
    /// A P joins the idle list.
    IdleP(PId),
    /// A P leaves an M that cannot use it.
    HandoffP(PId),
    /// Sysmon takes a P from a blocked M.
    Retake(PId),
    /// Sysmon asks the goroutine on this M to yield.
    RequestPreempt(MId),
    /// `set_gomaxprocs` is called.
    SetProcs(usize),
    /// Every P is asked to stop.
    StopTheWorld,
    /// A P is removed, and its goroutines go to the head of the global queue.
    RemoveP(PId, Batch),
    /// The resize is done, and this many Ps go on.
    StartTheWorld(usize),

    /// An M blocks in the poller, to wait for sockets and for the next timer.
    WaitInPoller,
    /// A poll ends, having found this many goroutines.
    Poll(usize),
    /// The memory of this many stacks goes back to the system.
    Scavenge(usize),
}

impl Event {
    /// The goroutines that move together in it, if any do.
    #[inline]
    pub fn batch(&self) -> Option<&Batch> {
        match self {
            Self::Overflow(_, batch)
            | Self::Refill(_, batch)
            | Self::Steal(_, batch)
            | Self::RemoveP(_, batch) => Some(batch),
            _ => None,
        }
    }

    /// Inlined, so that at each call only the arm for that event is left.
    #[inline(always)]
    pub(super) fn count(&self) {
        let steal = |gs: usize| {
            count(Counter::StealAttempts, 1);
            count(Counter::Steals, 1);
            count(Counter::GoroutinesStolen, gs as u64);
        };
        match self {
            Self::Preempt(_) | Self::Suspend(..) => count(Counter::Preemptions, 1),
            Self::Enqueue(_, Queue::Nextg(_)) => count(Counter::NextgHandoffs, 1),
            Self::Overflow(..) => count(Counter::Overflows, 1),
            Self::StealMiss(_) => count(Counter::StealAttempts, 1),
            Self::Steal(_, batch) => steal(batch.len),
            Self::StealRunnext(..) => steal(1),
            Self::NewM(_) => count(Counter::ThreadStarts, 1),
            Self::Sleep => count(Counter::ThreadSleeps, 1),
            Self::Wake(_) => count(Counter::ThreadWakeups, 1),
            Self::HandoffP(_) => count(Counter::PHandoffs, 1),
            Self::Retake(_) => count(Counter::Retakes, 1),
            Self::Poll(_) => count(Counter::Polls, 1),
            Self::Scavenge(stacks) => count(Counter::StacksReleased, *stacks as u64),
            _ => {}
        }
    }
}
