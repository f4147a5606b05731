//! Who may run, and who sleeps. With no P to be the permit, an M needs one of `GOMAXPROCS` slots.
//!
//! The rule is that no goroutine waits beside a free slot unless some M is spinning. So whoever
//! queues or moves a goroutine then looks for a spinner, and a spinner that gives up first says so
//! and then looks at the queues again. With a fence between each pair, one sees the other.

use std::collections::{BTreeSet, VecDeque};
use std::mem;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use gmp_core::os::{self, Mutex, MutexGuard};
use gmp_core::scheduler::{Ended, Event, G, M, MId, Queue, Snapshot, emit};

use crate::queue::RunQueue;
use crate::schedule::{Local, QueuesOnM};

/// What all the Ms use.
#[derive(Default)]
pub(crate) struct Shared {
    state: Mutex<State>,
    /// The length of `running`, for a peek without the lock.
    nrunning: AtomicUsize,
    nspinning: AtomicUsize,
}

#[derive(Default)]
pub(crate) struct State {
    pub(crate) runq: VecDeque<G>,
    /// The Ms that hold slots.
    pub(crate) running: Vec<MId>,
    /// The Ms that have given their slots up with goroutines still in their queues.
    pub(crate) stranded: BTreeSet<MId>,
    idle: Vec<MId>,
    /// Ms that may yet run a goroutine without being told to. One in a blocking call is among them.
    awake: usize,
}

/// Why an M is woken. Either way, it has been given a slot.
pub enum Handoff {
    /// To look for work, beginning with this M's queue.
    Search(MId),
    /// To run the goroutine that is locked to it.
    Run(G),
}

impl Shared {
    pub(crate) fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }
}

impl State {
    #[track_caller]
    pub(crate) fn push(&mut self, g: G) {
        emit!(Event::Enqueue(g.id(), Queue::Global));
        self.runq.push_back(g);
    }
}

impl Local {
    pub(crate) fn accept(&mut self, handoff: Handoff) -> Option<G> {
        self.has_slot = true;
        match handoff {
            Handoff::Run(g) => Some(g),
            Handoff::Search(hint) => {
                emit!(Event::StartSpinning);
                (self.spinning, self.hint) = (true, hint);
                None
            }
        }
    }
}

/// Slots.
impl<const TIDY: bool> QueuesOnM<TIDY> {
    fn has_free_slot(&self) -> bool {
        self.shared.nrunning.load(SeqCst) < self.runtime.gomaxprocs()
    }

    /// Whether `m` has a slot, and `set_gomaxprocs` has not made that one too many.
    pub(crate) fn may_run(&self, m: &Local) -> bool {
        m.has_slot && self.shared.nrunning.load(SeqCst) <= self.runtime.gomaxprocs()
    }

    fn grant_slot(&self, state: &mut State, to: MId) {
        state.running.push(to);
        state.stranded.remove(&to);
        self.shared.nrunning.store(state.running.len(), SeqCst);
    }

    pub(crate) fn take_free_slot(&self, m: &mut M<Self>) -> bool {
        let mut state = self.shared.lock();
        m.has_slot = self.has_free_slot();
        if m.has_slot {
            self.grant_slot(&mut state, m.id());
        }
        m.has_slot
    }

    /// Gives up the slot of `m`. Only a tidy M gives up its queue and cache too, as handing on a P does.
    fn release_slot(&self, state: &mut MutexGuard<'_, State>, m: &mut M<Self>) {
        if !mem::take(&mut m.has_slot) {
            return;
        }
        if TIDY {
            // A queue that shrinks may run destructors that the program has left with crossbeam.
            // The events come afterwards, since a simulation cannot switch threads in `unlocked`.
            for g in state.unlocked(|| m.queue.drain()) {
                emit!(Event::Dequeue(g.id(), Queue::Local(m.queue.name)));
                state.push(g);
            }
            m.cache.flush_stacks();
        } else if m.queue.has_work() {
            state.stranded.insert(m.id());
        }
        let index = state.running.iter().position(|&id| id == m.id());
        state.running.swap_remove(index.expect("it held a slot"));
        self.shared.nrunning.store(state.running.len(), SeqCst);
    }

    /// Gives up the slot of an M that cannot go on, and wakes a thief if there may be work.
    pub(crate) fn hand_off_slot(&self, m: &mut M<Self>) {
        let mut state = self.shared.lock();
        // While every slot was taken, nobody was woken for new work.
        let thief_wanted = m.queue.has_work() || !self.has_free_slot();
        self.release_slot(&mut state, m);
        drop(state);
        if thief_wanted {
            self.wake_thief(m.id());
        }
    }
}

/// Waking and sleeping.
impl<const TIDY: bool> QueuesOnM<TIDY> {
    /// Sees to it that some M will come looking for work, if there is a slot for one.
    #[track_caller]
    pub(crate) fn wake_thief(&self, hint: MId) {
        let is_wanted = || self.shared.nspinning.load(SeqCst) == 0 && self.has_free_slot();
        os::light_fence();
        if !is_wanted() {
            return;
        }
        let mut state = self.shared.lock();
        if !is_wanted() {
            return;
        }
        self.shared.nspinning.fetch_add(1, SeqCst);
        state.awake += 1;
        let Some(thief) = state.idle.pop() else { return self.start_thief(&mut state, hint) };
        self.grant_slot(&mut state, thief);
        drop(state);
        self.hand(thief, Handoff::Search(hint));
    }

    fn start_thief(&self, state: &mut State, hint: MId) {
        let (queue, victim) = RunQueue::new(MId(self.queues.count()));
        self.runtime.newm(Local::new(queue, self.runtime.new_cache()), |thief| {
            self.queues.push(victim);
            self.grant_slot(state, thief);
            Handoff::Search(hint)
        });
    }

    #[track_caller]
    fn hand(&self, to: MId, handoff: Handoff) {
        let m = self.runtime.m(to);
        m.post(handoff);
        m.wake();
    }

    pub(crate) fn start_spinning(&self, m: &mut Local) {
        if !mem::replace(&mut m.spinning, true) {
            emit!(Event::StartSpinning);
            self.shared.nspinning.fetch_add(1, SeqCst);
        }
    }

    /// Takes `m` off the count of spinners, and says whether it was on it.
    pub(crate) fn stop_spinning(&self, m: &mut Local) -> bool {
        if m.spinning {
            emit!(Event::StopSpinning);
            self.shared.nspinning.fetch_sub(1, SeqCst);
        }
        mem::take(&mut m.spinning)
    }

    /// Sleeps until `m` is wanted as a thief. Its last look may well make it wake itself.
    pub(crate) fn go_idle(&self, m: &mut M<Self>) -> Result<(), Ended> {
        let mut state = self.shared.lock();
        self.release_slot(&mut state, m);
        state.idle.push(m.id());
        drop(state);

        self.stop_spinning(m);
        os::heavy_fence();
        if self.has_free_slot()
            && let Some(hint) = self.look_again(m.id())
        {
            self.wake_thief(hint);
        }
        self.sleep(m).map(drop)
    }

    /// Where a thief should begin, if there is work anywhere.
    fn look_again(&self, first: MId) -> Option<MId> {
        let victim = self.victims(first).find(|id| self.queues[id.0].len() > 0);
        victim.or_else(|| (!self.shared.lock().runq.is_empty()).then_some(first))
    }

    fn sleep(&self, m: &mut M<Self>) -> Result<Option<G>, Ended> {
        let mut state = self.shared.lock();
        state.awake -= 1;
        if state.awake == 0 {
            self.runtime.checkdead();
        }
        drop(state);
        let handoff = m.sleep()?;
        Ok(m.accept(handoff))
    }

    pub(crate) fn take_snapshot(&self) -> Snapshot {
        let (state, gomaxprocs) = (self.shared.lock(), self.runtime.gomaxprocs());
        Snapshot {
            gomaxprocs,
            idle_procs: gomaxprocs.saturating_sub(state.running.len()),
            spinning_threads: self.shared.nspinning.load(SeqCst),
            idle_threads: state.idle.len(),
            global_queue: state.runq.len(),
            asleep: state.awake == 0 && state.runq.is_empty(),
            ..Snapshot::default()
        }
    }
}

/// Goroutines that are locked to their threads.
impl<const TIDY: bool> QueuesOnM<TIDY> {
    /// `m` may run only its own goroutine, so it sleeps until someone brings that.
    pub(crate) fn stoplockedm(&self, m: &mut M<Self>) -> Result<G, Ended> {
        self.hand_off_slot(m);
        Ok(self.sleep(m)?.expect("a locked M is woken only for its goroutine"))
    }

    /// `m` has come upon a goroutine that only `owner` may run, so it gives that M its own slot.
    pub(crate) fn startlockedm(&self, m: &mut M<Self>, owner: MId, g: G) {
        let mut state = self.shared.lock();
        self.release_slot(&mut state, m);
        self.grant_slot(&mut state, owner);
        state.awake += 1;
        drop(state);
        self.hand(owner, Handoff::Run(g));
    }
}
