//! What others may know about one of the runtime's threads.

use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicPtr};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use crossbeam_utils::CachePadded;
use crossbeam_utils::atomic::AtomicCell;
use parking_lot::Mutex;

use super::gate::{Activity, Gate, Mode};
use crate::event::Actor;
use crate::g::Record;
use crate::os::sim::{self, Player};
use crate::os::sys::{Doorbell, Probe};
use crate::os::{Note, SpinLock, headroom, nanotime, signal};
use crate::preempt::Suspension;
use crate::stats::{Counter, Counters};

/// How often the end of a runtime checks whether a thread has gone back to a goroutine.
const EXIT_POLL: Duration = Duration::from_micros(200);

type Job = Box<dyn FnOnce() + Send>;

/// What a thread was doing when the valve first saw it doing that.
#[derive(Default)]
pub(crate) struct LastSeen {
    pub(crate) activity: AtomicCell<Activity>,
    /// In nanoseconds.
    pub(crate) cpu_time: AtomicCell<u64>,
}

/// Aligned, so that two busy threads never write to one cache line.
#[repr(align(128))]
pub(crate) struct Thread {
    pub(crate) actor: Actor,
    pub(crate) gate: Gate,
    /// The goroutine that it is executing: Go's `curg`.
    goroutine: AtomicPtr<Record>,
    pub(crate) counters: Counters,
    /// What it sleeps on when it has nothing to do.
    pub(crate) note: CachePadded<Note>,
    pub(crate) last_seen: LastSeen,
    pub(crate) suspension: Suspension,
    /// Whether a signal of ours is on its way to it.
    signalled: AtomicBool,
    job: SpinLock<Option<Job>>,
    has_job: Note,
    /// Whether it is waiting for its job, or has finished it.
    pub(crate) is_idle: AtomicBool,
    probe: OnceLock<Probe>,
    doorbell: OnceLock<Doorbell>,
    /// Who it is in the simulation, if there is one.
    player: OnceLock<Player>,
    handle: Mutex<Option<JoinHandle<()>>>,
    exited: Note,
}

impl Thread {
    pub(crate) fn new(actor: Actor, observed: bool) -> Self {
        Self {
            actor,
            gate: Gate::new(observed),
            goroutine: AtomicPtr::default(),
            counters: Counters::default(),
            note: CachePadded::default(),
            last_seen: LastSeen::default(),
            suspension: Suspension::default(),
            signalled: AtomicBool::new(false),
            job: SpinLock::new(None),
            has_job: Note::default(),
            is_idle: AtomicBool::new(false),
            probe: OnceLock::new(),
            doorbell: OnceLock::new(),
            player: OnceLock::new(),
            handle: Mutex::new(None),
            exited: Note::default(),
        }
    }

    /// Starts the OS thread, which waits until it is [assigned](Self::assign) a job.
    pub(crate) fn start(self: &Arc<Self>) -> std::io::Result<()> {
        /// Goroutines have their own stacks, so this one holds only the scheduler.
        const G0_STACK: usize = 256 << 10;
        let name = match self.actor {
            Actor::M(id) => id.to_string(),
            other => format!("{other:?}").to_lowercase(),
        };
        headroom::check(G0_STACK)?;
        let (builder, this) = (std::thread::Builder::new(), self.clone());
        *self.handle.lock() =
            Some(builder.name(name).stack_size(G0_STACK).spawn(move || this.live())?);
        Ok(())
    }

    /// Gives the thread its one job. If the caller is simulated, the thread joins the simulation.
    pub(crate) fn assign(&self, job: Job) {
        let player = sim::player().map(|sim| self.player.get_or_init(|| sim.spawn()).clone());
        *self.job.lock() = Some(match player {
            Some(player) => Box::new(move || player.play(job)),
            None => job,
        });
        self.has_job.wake();
    }

    /// Lets the thread end, if it is still waiting for a job.
    pub(crate) fn expect_no_job(&self) {
        self.has_job.wake();
    }

    fn live(&self) {
        self.probe.get_or_init(Probe::of_this_thread);
        let doorbell = self.doorbell.get_or_init(Doorbell::of_this_thread);
        let _signal_stack = signal::SignalStack::install();
        self.is_idle.store(true, Relaxed);
        self.has_job.sleep(None);
        self.is_idle.store(false, Relaxed);
        let job = self.job.lock().take();
        job.into_iter().for_each(|job| job());
        self.is_idle.store(true, Relaxed);
        doorbell.disconnect();
        self.exited.wake();
    }

    /// Lets the system free the thread as soon as it has ended.
    pub(crate) fn detach(&self) {
        self.handle.lock().take();
    }

    /// Waits for the thread to exit, unless it is running the program's code, which may take for
    /// ever.
    pub(crate) fn join_or_abandon(&self) {
        while !matches!(self.gate.activity().mode(), Mode::User | Mode::Syscall) {
            if self.exited.sleep(Some(nanotime() + EXIT_POLL)) {
                let _ = self.handle.lock().take().map(JoinHandle::join);
                return;
            }
        }
    }

    /// Whether this value stands for any number of threads.
    pub(crate) fn is_shared(&self) -> bool {
        self.actor == Actor::Outside
    }

    #[inline]
    pub(crate) fn count(&self, counter: Counter, amount: u64) {
        if self.is_shared() {
            self.counters.add_shared(counter, amount);
        } else {
            self.counters.add(counter, amount);
        }
    }

    /// For the thread itself, or for one that has seized it.
    #[inline]
    pub(crate) fn goroutine(&self) -> Option<&'static Record> {
        // SAFETY: it is null, or a goroutine that is running, whose record is therefore in use.
        unsafe { self.goroutine.load(Relaxed).as_ref() }
    }

    #[inline]
    pub(super) fn set_goroutine(&self, record: Option<&Record>) {
        let record = record.map_or(ptr::null(), ptr::from_ref);
        self.goroutine.store(record.cast_mut(), Relaxed);
    }

    /// The calling thread and this one, if both are simulated.
    fn players(&self) -> Option<(&Player, &Player)> {
        sim::player().zip(self.player.get())
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        match self.players() {
            Some((caller, this)) => caller.cpu_time_of(this),
            None => self.probe.get().map_or(Duration::ZERO, Probe::cpu_time),
        }
    }

    /// Whether it is waiting in the kernel. One that is still starting cannot be asked, and may be.
    pub(crate) fn is_blocked(&self) -> bool {
        match self.players() {
            Some((caller, this)) => caller.is_asleep(this),
            None => self.probe.get().is_none_or(Probe::is_blocked),
        }
    }

    pub(crate) fn lower_priority(&self, niceness: u32) {
        self.doorbell.get().into_iter().for_each(|bell| bell.lower_priority(niceness));
    }

    /// Whether [`Self::signal_when_running`] has worked for it.
    pub(crate) fn has_cpu_timer(&self) -> bool {
        self.doorbell.get().is_some_and(Doorbell::has_cpu_timer)
    }

    /// Has the preemption signal sent once the thread has used a little more CPU time, and says
    /// whether the system can do that. Such a signal never finds the thread in a system call.
    pub(crate) fn signal_when_running(&self) -> bool {
        if let Some((caller, this)) = self.players() {
            caller.interrupt(this);
            return true;
        }
        self.signalled.store(true, SeqCst);
        self.doorbell.get().is_some_and(|bell| bell.ring_when_running(signal::PREEMPT.signal))
    }

    /// The same for the handler, when the signal has come at a bad moment.
    pub(crate) fn signal_again(&self) {
        if self.has_cpu_timer() {
            self.signal_when_running();
        }
    }

    pub(crate) fn signal_now(&self) {
        self.signalled.store(true, SeqCst);
        self.doorbell.get().into_iter().for_each(|bell| bell.ring(signal::PREEMPT.signal));
    }

    /// For the handler: whether the signal that has arrived may be ours.
    pub(crate) fn take_signal(&self) -> bool {
        self.signalled.swap(false, SeqCst)
    }
}
