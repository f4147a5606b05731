//! What each event means.

use gmp_core::MAX_PROCS;
use gmp_core::trace::{Actor, Event, GId, MId, PId, Queue, Step, Trace, WaitReason};

use super::{Change, Doing, Effect, MState, PState, Place, World};

impl World {
    /// The state before the first step of `trace`.
    pub fn before(trace: &Trace) -> Self {
        let mut world = Self { procs: trace.header.procs, ..Self::default() };
        if trace.steps.iter().any(|step| matches!(step.event, Event::AcquireP(..))) {
            world.ps = (0..world.procs).map(|p| (PId(p), PState::Idle)).collect();
        }
        world
    }

    /// Moves on by one step.
    pub fn apply(&mut self, step: &Step) -> Effect {
        if let Actor::M(m) = step.actor
            && matches!(self.m(m).doing, Doing::Waking | Doing::Asleep | Doing::Polling)
        {
            self.set_doing(m, Doing::Scheduling);
        }
        self.apply_to_goroutines(step.actor, &step.event);
        self.apply_to_ms(step.actor, &step.event);
        self.apply_to_ps(&step.event);
        Effect { changes: std::mem::take(&mut self.changes), surprise: self.surprise.take() }
    }

    fn apply_to_goroutines(&mut self, actor: Actor, event: &Event) {
        let held = Place::Held(actor);
        let is_held = |place| matches!(place, Place::Held(_));
        let is_in = |queue| move |place| place == Place::Queued(queue);
        let is_here = |place| matches!(place, Place::Running(m) if Actor::M(m) == actor);
        let here = match actor {
            Actor::M(m) => m,
            _ => MId(usize::MAX),
        };

        match *event {
            Event::Go(g, _) => {
                if self.gs.contains_key(&g) {
                    self.surprise = Some(format!("{g} exists already"));
                }
                self.put(g, held);
            }
            Event::Run(g) => self.shift(g, is_held, Place::Running(here)),
            Event::Park(g, WaitReason::Thread) => {
                self.shift(g, is_held, Place::Parked(WaitReason::Thread))
            }
            Event::Park(g, reason) => self.shift(g, is_here, Place::Parked(reason)),
            Event::Ready(g) => self.shift(g, |place| matches!(place, Place::Parked(_)), held),
            Event::Yield(g) => self.shift(g, is_here, held),
            Event::Preempt(g) => self.shift(g, |place| is_here(place) || is_held(place), held),
            Event::Suspend(g, m) => self.shift(g, |place| place == Place::Running(m), held),
            Event::Resume(g, m) => self.shift(g, is_held, Place::Running(m)),
            Event::Exit(g) => self.shift(g, is_here, Place::Ended),
            Event::EnterSyscall(g) => self.shift(g, is_here, Place::Syscall(here)),
            Event::ExitSyscall(g) => {
                self.shift(g, |place| place == Place::Syscall(here), Place::Running(here));
            }

            Event::Enqueue(g, queue) => {
                if let Queue::Runnext(_) = queue
                    && let Some(&displaced) = self.queues.get(&queue).and_then(|slot| slot.front())
                {
                    self.put(displaced, held);
                }
                self.shift(g, is_held, Place::Queued(queue));
            }
            Event::Displace(g, p) => {
                let was_next = |place| is_held(place) || is_in(Queue::Runnext(p))(place);
                self.shift(g, was_next, Place::Queued(Queue::Local(p)));
            }
            Event::Dequeue(g, queue) => self.shift(g, is_in(queue), held),
            Event::FairnessCheck(g) => self.shift(g, is_in(Queue::Global), held),
            Event::StealRunnext(p, g) => self.shift(g, is_in(Queue::Runnext(p)), held),
            Event::Overflow(p, ref batch) => {
                for &g in &batch.ids {
                    self.shift(g, is_in(Queue::Local(p)), Place::Queued(Queue::Global));
                }
            }
            Event::Refill(p, ref batch) => {
                for (index, &g) in batch.ids.iter().enumerate() {
                    let to = if index == 0 { held } else { Place::Queued(Queue::Local(p)) };
                    self.shift(g, is_in(Queue::Global), to);
                }
            }
            Event::Steal(victim, ref batch) => {
                let own = self.m(here).p.map_or(held, |p| Place::Queued(Queue::Local(p)));
                for (index, &g) in batch.ids.iter().enumerate() {
                    let to = if index + 1 == batch.ids.len() { held } else { own };
                    self.shift(g, is_in(Queue::Local(victim)), to);
                }
            }
            Event::RemoveP(_, ref batch) => batch.ids.iter().rev().for_each(|&g| self.put_first(g)),
            _ => {}
        }
    }

    fn apply_to_ms(&mut self, actor: Actor, event: &Event) {
        match *event {
            Event::NewM(m) => self.set_doing(m, Doing::Waking),
            Event::Wake(m) if self.m(m).doing == Doing::Asleep => self.set_doing(m, Doing::Waking),
            Event::Wake(m) => self.woken_early.push(m),
            Event::Suspend(g, m) => {
                self.release_p_of(m);
                self.set_doing(m, Doing::Suspended(g));
            }
            Event::Resume(g, m) => self.set_doing(m, Doing::Running(g)),
            _ => {}
        }
        let Actor::M(m) = actor else { return };
        match *event {
            Event::Run(g) | Event::ExitSyscall(g) => {
                self.woken_early.retain(|&other| other != m);
                self.set_doing(m, Doing::Running(g));
            }
            Event::EnterSyscall(g) => self.set_doing(m, Doing::Syscall(g)),
            Event::Park(..) | Event::Yield(_) | Event::Preempt(_) | Event::Exit(_) => {
                self.set_doing(m, Doing::Scheduling);
            }
            Event::Sleep => {
                let woken = self.woken_early.extract_if(.., |&mut other| other == m).count() > 0;
                self.set_doing(m, if woken { Doing::Waking } else { Doing::Asleep });
            }
            Event::WaitInPoller => self.set_doing(m, Doing::Polling),
            Event::StartSpinning => self.change_m(m, |state| state.spinning = true),
            Event::StopSpinning => self.change_m(m, |state| state.spinning = false),
            _ => {}
        }
    }

    fn apply_to_ps(&mut self, event: &Event) {
        match *event {
            Event::AcquireP(p, m) => self.set_p(p, PState::Held(m)),
            Event::IdleP(p) => self.set_p(p, PState::Idle),
            Event::HandoffP(p) | Event::Retake(p) => self.set_p(p, PState::Loose),
            Event::RemoveP(p, _) => self.set_p(p, PState::Removed),
            Event::SetProcs(procs) if self.ps.is_empty() => self.procs = procs,
            Event::StopTheWorld => self.stopping = true,
            Event::StartTheWorld(procs) => {
                (self.procs..procs.min(MAX_PROCS)).for_each(|p| self.set_p(PId(p), PState::Idle));
                (self.procs, self.stopping) = (procs, false);
            }
            _ => {}
        }
    }

    /// Moves `g`, which should be somewhere that `expected` accepts.
    fn shift(&mut self, g: GId, expected: impl Fn(Place) -> bool, to: Place) {
        match self.gs.get(&g) {
            Some(&place) if expected(place) => {}
            Some(place) => self.surprise = Some(format!("{g} is somewhere else: {place}")),
            None => self.surprise = Some(format!("{g} does not exist")),
        }
        self.put(g, to);
    }

    fn put(&mut self, g: GId, to: Place) {
        self.remove_from_queue(g);
        if let Place::Queued(queue) = to {
            self.queues.entry(queue).or_default().push_back(g);
        }
        if to != Place::Ended {
            self.gs.insert(g, to);
        }
        self.changes.push(Change::G(g, to));
    }

    fn put_first(&mut self, g: GId) {
        self.remove_from_queue(g);
        self.queues.entry(Queue::Global).or_default().push_front(g);
        self.gs.insert(g, Place::Queued(Queue::Global));
        self.changes.push(Change::GToFront(g));
    }

    fn remove_from_queue(&mut self, g: GId) {
        if let Some(Place::Queued(name)) = self.gs.remove(&g)
            && let Some(queue) = self.queues.get_mut(&name)
        {
            // The goroutine is nearly always at the head.
            queue.iter().position(|&other| other == g).map(|index| queue.remove(index));
            if queue.is_empty() {
                self.queues.remove(&name);
            }
        }
    }

    fn m(&self, m: MId) -> MState {
        let unknown = MState { doing: Doing::Scheduling, p: None, spinning: false };
        self.ms.get(&m).copied().unwrap_or(unknown)
    }

    fn change_m(&mut self, m: MId, change: impl FnOnce(&mut MState)) {
        let mut state = self.m(m);
        change(&mut state);
        if self.ms.insert(m, state) != Some(state) {
            self.changes.push(Change::M(m, state));
        }
    }

    fn set_doing(&mut self, m: MId, doing: Doing) {
        self.change_m(m, |state| state.doing = doing);
    }

    fn release_p_of(&mut self, m: MId) {
        if let Some(p) = self.m(m).p {
            self.set_p(p, PState::Loose);
        }
    }

    fn set_p(&mut self, p: PId, state: PState) {
        let before = self.ps.insert(p, state);
        if let Some(PState::Held(m)) = before
            && self.m(m).p == Some(p)
        {
            self.change_m(m, |state| state.p = None);
        }
        if let PState::Held(m) = state {
            self.change_m(m, |state| state.p = Some(p));
        }
        if before != Some(state) {
            self.changes.push(Change::P(p, state));
        }
    }
}
