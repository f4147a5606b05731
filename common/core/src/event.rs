//! Events: every scheduling decision announces itself with one call to [`emit!`].
//!
//! That call feeds the counters, and tells the runtime's listener, if it has one, what happened and
//! which line decided it. With no listener anywhere it costs one predictable branch.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use serde::{Deserialize, Serialize};

use crate::g::{G, WaitReason};
use crate::m::context;
use crate::os::{self, Nanos, sim};
use crate::stats::{Counter, count};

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
    pub fn of<'a>(gs: impl IntoIterator<Item = &'a G, IntoIter: ExactSizeIterator>) -> Self {
        let gs = gs.into_iter();
        Self {
            len: gs.len(),
            ids: if Event::are_wanted() { gs.map(G::id).collect() } else { Vec::new() },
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
    /// A goroutine that would not is stopped where it is, on this M.
    Suspend(GId, MId),
    /// It goes on from there.
    Resume(GId, MId),
    /// A goroutine returns.
    Exit(GId),
    /// A goroutine begins a blocking call.
    EnterSyscall(GId),
    /// Its blocking call is over.
    ExitSyscall(GId),

    /// A goroutine joins a queue.
    Enqueue(GId, Queue),
    /// A goroutine is pushed out of `runnext`, to the tail of the same P's queue.
    Displace(GId, PId),
    /// A goroutine is taken from a queue, to be run.
    Dequeue(GId, Queue),
    /// The same from the global queue, ahead of local work, by the 61 rule.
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
    /// It stops looking.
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
    #[inline(always)]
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
    fn count(&self) {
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

/// An event with its circumstances.
#[derive(Clone, Debug)]
pub struct Entry {
    /// When it happened.
    pub time: Nanos,
    /// On which thread.
    pub actor: Actor,
    /// What happened.
    pub event: Event,
    /// The line that decided it.
    pub source: &'static Location<'static>,
}

/// Gets every event of a runtime, on the thread where it happens.
#[derive(Clone)]
pub(crate) struct Listener(pub(crate) Arc<dyn Fn(Entry) + Send + Sync>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

/// How many runtimes in this process are listened to, recorded or simulated.
static LISTENING: AtomicUsize = AtomicUsize::new(0);

/// Keeps events switched on.
pub(crate) struct Listening(());

impl Listening {
    pub(crate) fn begin() -> Self {
        LISTENING.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        LISTENING.fetch_sub(1, Relaxed);
    }
}

/// Announces a decision, given as an [`Event`].
///
/// So that events are in causal order, emit one that publishes a goroutine or a P before doing so,
/// and one that takes it afterwards. It is a macro so that no event is built unless it is wanted.
///
/// `emit!(if observed, event)` is for the few uncounted events that come with every switch. The
/// caller keeps a copy of `Event::are_wanted()` beside its own data, which is quicker to test.
#[doc(hidden)]
#[macro_export]
macro_rules! __emit {
    (if $observed:expr, Event::$kind:ident($g:expr, $detail:expr)) => {
        if $observed {
            Event::announce_parts(Event::$kind, $g, $detail, ::core::panic::Location::caller())
        }
    };
    ($event:expr) => {
        $crate::__emit!($event, at::core::panic::Location::caller())
    };
    ($event:expr, at $source:expr) => {
        if $crate::scheduler::Event::are_wanted() {
            $crate::scheduler::Event::announce($event, $source)
        } else {
            $crate::scheduler::Event::count_only($event)
        }
    };
}

#[doc(inline)]
pub use __emit as emit;

/// What [`emit!`] expands to.
#[doc(hidden)]
impl Event {
    #[inline(always)]
    pub fn are_wanted() -> bool {
        LISTENING.load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn count_only(self) {
        self.count();
        // Only a batch owns memory here, and saying so saves a call to the destructor.
        if self.batch().is_none() {
            std::mem::forget(self);
        }
    }

    #[cold]
    #[inline(never)]
    pub fn announce(self, source: &'static Location<'static>) {
        self.count();
        tell_listener(self, source);
    }

    /// The parts fit in registers, so the caller needs no stack frame for the event.
    #[cold]
    #[inline(never)]
    pub fn announce_parts<T>(
        kind: impl FnOnce(GId, T) -> Self,
        g: GId,
        detail: T,
        source: &'static Location<'static>,
    ) {
        kind(g, detail).announce(source);
    }
}

fn tell_listener(event: Event, source: &'static Location<'static>) {
    let Some(context) = context::current() else { return };
    let config = &context.shared.config;
    let tell = |event| {
        let entry = Entry { time: os::nanotime(), actor: context.thread.actor, event, source };
        if let Some(Listener(listener)) = &config.listener {
            listener(entry.clone());
        }
        if let Some(recorder) = &config.recorder {
            recorder.record(entry);
        }
    };
    match sim::player() {
        Some(sim) => sim.perform(event, tell),
        None => tell(event),
    }
}
