//! Each step in one sentence: what happened, and why.

use gmp_core::trace::{Actor, Event, GId, MId, Queue, Step, WaitReason};
use gmp_suite::replay::{Doing, MState, Place, World};

use super::board::Piece;

/// The sentence is `what`, a comma, and `why`.
pub struct Caption {
    /// What the list of events to jump to calls it.
    pub kind: &'static str,
    pub what: String,
    pub why: &'static str,
    /// A few words for the step's arrow.
    pub label: Option<String>,
    /// What the actor reaches for, in a step that moves nothing there.
    pub target: Option<Piece>,
}

impl Caption {
    /// Describes `step`, given the `world` just before it.
    pub fn of(step: &Step, world: &World) -> Self {
        let scene = Scene { step, world };
        let (kind, why) = scene.kind_and_why();
        let (label, target) = scene.arrow().unzip();
        Self { kind, what: scene.what(), why, label, target: target.flatten() }
    }
}

struct Scene<'a> {
    step: &'a Step,
    world: &'a World,
}

impl Scene<'_> {
    /// The text trace's words, except where a reader who is new to it needs more.
    fn what(&self) -> String {
        let thread = match self.step.actor {
            Actor::M(m) => m.to_string(),
            Actor::Sysmon => "Sysmon".to_owned(),
            Actor::Timers => "The timer thread".to_owned(),
            Actor::Valve => "The valve thread".to_owned(),
            Actor::Template => "The template thread".to_owned(),
            Actor::Outside => "The calling thread".to_owned(),
        };
        let agent = self.running().map_or(thread.clone(), |g| g.to_string());
        match &self.step.event {
            Event::Go(g, None) => format!("{agent} creates {g}"),
            Event::Go(g, Some(name)) => format!("{agent} creates {g} (“{name}”)"),
            Event::Run(g) => format!("{thread} runs {g}"),
            Event::Park(g, WaitReason::Thread) => format!("{thread} holds {g} back"),
            Event::Park(g, _) => format!("{g} parks and frees {thread}"),
            Event::Ready(g) => format!("{agent} wakes {g}"),
            Event::Preempt(g) => format!("{g} is preempted"),
            Event::Suspend(g, m) => format!(
                "A signal has put {m} to sleep in the middle of {g}, so {} takes its P and makes a stand-in for {g}",
                self.step.actor
            ),
            Event::Enqueue(g, queue) if self.is_suspended(*g) => {
                format!("The stand-in for {g} goes to {queue}")
            }
            Event::Dequeue(g, queue) if self.is_suspended(*g) => {
                format!("{thread} takes the stand-in for {g} from {queue}")
            }
            Event::FairnessCheck(g) if self.is_suspended(*g) => {
                format!("{thread} takes the stand-in for {g} from the global queue, by the 61 rule")
            }
            Event::Refill(p, gs) if matches!(gs.ids[..], [g] if self.is_suspended(g)) => format!(
                "{thread} takes the stand-in for {} from the global queue for {p}",
                gs.ids[0]
            ),
            Event::Overflow(p, gs) => {
                format!("{} goroutines go from {p}'s queue to the global queue", gs.len)
            }
            Event::Refill(p, gs) => {
                let share = share(gs.len, self.len(Queue::Global));
                format!("{thread} takes {share} in the global queue for {p}")
            }
            Event::Steal(p, gs) => {
                let share = share(gs.len, self.len(Queue::Local(*p)));
                format!("{thread} steals {share} in {p}'s queue")
            }
            event => match event.to_string() {
                text if text.starts_with(char::is_lowercase) => format!("{thread} {text}"),
                text => text,
            },
        }
    }

    fn kind_and_why(&self) -> (&'static str, &'static str) {
        match self.step.event {
            Event::Go(..) => ("go", self.why_go()),
            Event::Run(_) => ("run", "switching to its stack with no help from the kernel"),
            Event::Park(_, reason) => ("park", why_park(reason)),
            Event::Ready(g) => ("wake goroutine", self.why_ready(g)),
            Event::Yield(_) => ("yield", self.why_yield()),
            Event::Preempt(_) => ("preempt", self.why_preempt()),
            Event::Suspend(..) => {
                ("suspend", "because that goroutine makes no call at which it could yield")
            }
            Event::Resume(..) => {
                ("resume", "because its stand-in has had its turn, and its thread has a P again")
            }
            Event::Exit(_) => ("return", "so its thread is free to look for another goroutine"),
            Event::EnterSyscall(_) => ("enter syscall", "so its whole thread waits in the kernel"),
            Event::ExitSyscall(_) => ("exit syscall", self.why_exit_syscall()),

            Event::Enqueue(_, queue) => self.enqueue(queue),
            Event::Displace(g, _) => ("displace runnext", self.why_displace(g)),
            Event::Dequeue(_, queue) => ("dequeue", why_dequeue(queue)),
            Event::FairnessCheck(_) => {
                ("61 rule", "which keeps local work from starving that queue")
            }
            Event::Overflow(..) => {
                ("overflow", "because a full queue gives up its older half along with the newcomer")
            }
            Event::Refill(..) => (
                "refill",
                "because that P has nothing of its own, and a fair share spares it trips to the lock",
            ),
            Event::StealMiss(_) => ("failed steal", "so it must look elsewhere, or give up"),
            Event::Steal(p, ref gs) if gs.len == self.len(Queue::Local(p)).div_ceil(2) => (
                "steal",
                "because its own P has run out, and taking the older half evens the load in one visit",
            ),
            Event::Steal(..) => ("steal", "because its own P has run out"),
            Event::StealRunnext(..) => {
                ("steal runnext", "as a last resort, since it has found no queue to take from")
            }

            Event::NewM(_) => ("new thread", "because there is a job for one and none is idle"),
            Event::Sleep => {
                ("sleep", "since it has nothing to run, and uses no CPU until it is woken")
            }
            Event::Wake(_) => (
                "wake thread",
                "which takes the kernel far longer than a switch between goroutines",
            ),
            Event::StartSpinning => (
                "start spinning",
                "which means searching the other Ps for work instead of sleeping",
            ),
            Event::StopSpinning => ("stop spinning", self.why_stop_spinning()),

            Event::AcquireP(..) => {
                ("acquire P", "because a thread needs a P in order to run goroutines")
            }
            Event::IdleP(_) if self.world.stopping => ("idle P", "because the world is stopping"),
            Event::IdleP(_) => ("idle P", "because no work was found for it"),
            Event::HandoffP(_) => (
                "hand off P",
                "so that its goroutines need not wait for a thread that cannot run them",
            ),
            Event::Retake(_) => {
                ("retake P", "because the call is taking too long to keep a P waiting")
            }
            Event::RequestPreempt(_) => ("request preemption", self.why_preempt()),
            Event::SetProcs(_) => ("resize", "because the program called set_gomaxprocs"),
            Event::StopTheWorld => {
                ("resize", "because Ps can be added or removed only while none is in use")
            }
            Event::RemoveP(..) => ("resize", "because there are to be fewer Ps"),
            Event::StartTheWorld(_) => ("resize", "so goroutines may run again"),

            Event::WaitInPoller => {
                ("wait in poller", "so that one thread does the waiting for every goroutine")
            }
            Event::Poll(0) => ("poll", "as no socket has anything for a waiting goroutine"),
            Event::Poll(_) => ("poll", "because the kernel says that their sockets can be used"),
            Event::Scavenge(_) => ("scavenge", "because no goroutine has needed them for a while"),
        }
    }

    /// The words on the arrow, and where it points if no piece travels along it.
    fn arrow(&self) -> Option<(String, Option<Piece>)> {
        let thread = |m: &MId| Some(Piece::Thread(Actor::M(*m)));
        let actor = self.step.actor;
        Some(match &self.step.event {
            Event::Steal(_, gs) => (format!("{actor} steals {}", gs.len), None),
            Event::StealRunnext(..) => (format!("{actor} steals"), None),
            Event::Overflow(_, gs) => (format!("{} overflow", gs.len), None),
            Event::Refill(_, gs) => (format!("{actor} takes {}", gs.len), None),
            Event::FairnessCheck(_) => ("61 rule".into(), None),
            Event::StealMiss(p) => ("nothing to steal".into(), Some(Piece::P(*p))),
            Event::Retake(p) => ("retakes".into(), Some(Piece::P(*p))),
            Event::NewM(m) => ("starts".into(), thread(m)),
            Event::Wake(m) => ("wakes".into(), thread(m)),
            Event::RequestPreempt(m) => ("asks to yield".into(), thread(m)),
            _ => return None,
        })
    }

    fn enqueue(&self, queue: Queue) -> (&'static str, &'static str) {
        match queue {
            Queue::Global if self.has_ps() => ("to global queue", "where any P can find it"),
            Queue::Global => ("to global queue", "which every thread shares, under one lock"),
            Queue::Local(_) => ("to local queue", "at the back, which takes no lock"),
            Queue::Runnext(_) => (
                "to runnext",
                "ahead of the queue, so that it runs while its data is still in the cache",
            ),
            Queue::Nextg(_) => {
                ("to nextg", "so that the thread starts with a goroutine and need not look for one")
            }
        }
    }

    fn why_go(&self) -> &'static str {
        match self.step.event {
            Event::Go(GId(1), _) => "which will run the program's main function",
            _ => "which is runnable at once and needs somewhere to wait for its turn",
        }
    }

    fn why_ready(&self, g: GId) -> &'static str {
        match self.world.gs.get(&g) {
            Some(Place::Parked(WaitReason::Sleep)) => "because its timer is due",
            Some(Place::Parked(WaitReason::Io)) => "because its wait on a socket is over",
            Some(Place::Parked(WaitReason::Thread)) => "because a thread has come free",
            _ => "because what it was waiting for has happened",
        }
    }

    fn why_yield(&self) -> &'static str {
        if self.has_ps() && !self.holds_p() {
            "because its thread has no P to go on with"
        } else {
            "so it leaves its thread and must queue for another turn"
        }
    }

    fn why_preempt(&self) -> &'static str {
        if self.world.stopping {
            "because the world is stopping"
        } else {
            "because the time slice on that P is over"
        }
    }

    fn why_exit_syscall(&self) -> &'static str {
        match (self.has_ps(), self.holds_p()) {
            (true, true) => "and goes straight on, because its thread still has its P",
            (true, false) => "but its thread must find a P before it may go on",
            (false, _) => "and may go on only if that keeps within GOMAXPROCS",
        }
    }

    fn why_displace(&self, g: GId) -> &'static str {
        match self.world.gs.get(&g) {
            Some(Place::Queued(_)) => "because runnext has had too many turns in a row",
            _ => "because runnext holds only one goroutine, the newest",
        }
    }

    fn why_stop_spinning(&self) -> &'static str {
        // A spinner that finds nothing gives up its P first.
        match (self.world.stopping, self.holds_p()) {
            (true, _) => "because the world is stopping",
            (false, true) => "because it has found work",
            (false, false) => "because its search has found nothing",
        }
    }

    /// The goroutine that the acting thread is running.
    fn running(&self) -> Option<GId> {
        match self.m()?.doing {
            Doing::Running(g) | Doing::Syscall(g) => Some(g),
            _ => None,
        }
    }

    /// Whether `g` is asleep on its thread, so that what moves in its name is its stand-in.
    fn is_suspended(&self, g: GId) -> bool {
        self.world.ms.values().any(|m| m.doing == Doing::Suspended(g))
    }

    fn m(&self) -> Option<&MState> {
        let Actor::M(m) = self.step.actor else { return None };
        self.world.ms.get(&m)
    }

    fn holds_p(&self) -> bool {
        self.m().is_some_and(|m| m.p.is_some())
    }

    fn has_ps(&self) -> bool {
        !self.world.ps.is_empty()
    }

    fn len(&self, queue: Queue) -> usize {
        self.world.queues.get(&queue).map_or(0, |gs| gs.len())
    }
}

fn share(taken: usize, all: usize) -> String {
    match taken {
        _ if taken < all => format!("{taken} of the {all} goroutines"),
        1 => "the only goroutine".to_owned(),
        2 => "both goroutines".to_owned(),
        _ => format!("all {taken} goroutines"),
    }
}

fn why_dequeue(queue: Queue) -> &'static str {
    match queue {
        Queue::Global => "because it is at the front",
        Queue::Local(_) => "because runnext is empty and this one has waited longest",
        Queue::Runnext(_) => "because runnext comes before the queue",
        Queue::Nextg(_) => "where it was left for this thread alone",
    }
}

fn why_park(reason: WaitReason) -> &'static str {
    match reason {
        WaitReason::ChanReceive => "because its channel has no value to receive",
        WaitReason::ChanReceiveNil => "because a nil channel never delivers",
        WaitReason::ChanSend => "because its channel has no receiver waiting and no room",
        WaitReason::Select => "because no case of its select is ready",
        WaitReason::SelectNoCases => "because a select without cases waits for ever",
        WaitReason::Sleep => "because it is sleeping until a timer is due",
        WaitReason::Io => "because its socket is not ready",
        WaitReason::MutexLock | WaitReason::RwLockWrite => "because someone else holds the lock",
        WaitReason::RwLockRead => "because a writer holds the lock or is waiting for it",
        WaitReason::WaitGroupWait => "because its WaitGroup has not reached zero",
        WaitReason::CondWait => "because it is waiting to be notified",
        WaitReason::Join => "because the goroutine that it joins has not returned",
        WaitReason::Thread => "because running it might take one of the last threads",
    }
}
