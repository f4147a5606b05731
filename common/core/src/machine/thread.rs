//! A thread of the system's, which may be simulated: starting it, asking after it, and signalling it.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::Mutex;

use super::sim::{self, Player};
use super::sys::{Probe, Signaller};
use super::{Note, SpinLock, headroom, nanotime, signal};

/// How often a wait for a thread to exit checks whether it is still worth it.
const EXIT_POLL: Duration = Duration::from_micros(200);

type Job = Box<dyn FnOnce() + Send>;

/// A handle to one thread. Starting it, which may fail, comes before giving it its job.
#[derive(Clone, Default)]
pub(crate) struct OsThread(Arc<State>);

#[derive(Default)]
struct State {
    job: SpinLock<Option<Job>>,
    has_job: Note,
    is_idle: AtomicBool,
    probe: OnceLock<Probe>,
    signaller: OnceLock<Signaller>,
    /// Whether a signal of ours is on its way to the thread.
    signalled: AtomicBool,
    /// Who the thread is in the simulation, if there is one.
    player: OnceLock<Player>,
    handle: Mutex<Option<JoinHandle<()>>>,
    exited: Note,
}

impl OsThread {
    /// Starts the OS thread, which waits until it is [assigned](Self::assign) a job.
    pub(crate) fn start(&self, name: String) -> std::io::Result<()> {
        /// Goroutines have their own stacks, so this one holds only the scheduler.
        const G0_STACK: usize = 256 << 10;
        headroom::check(G0_STACK)?;
        let (builder, this) = (std::thread::Builder::new(), self.clone());
        *self.0.handle.lock() =
            Some(builder.name(name).stack_size(G0_STACK).spawn(move || this.live())?);
        Ok(())
    }

    /// Gives the thread its one job. If the caller is simulated, the thread joins the simulation.
    pub(crate) fn assign(&self, job: Job) {
        let player = sim::player().map(|sim| self.0.player.get_or_init(|| sim.spawn()).clone());
        *self.0.job.lock() = Some(match player {
            Some(player) => Box::new(move || player.play(job)),
            None => job,
        });
        self.0.has_job.wake();
    }

    /// Lets the thread end, if it is still waiting for a job.
    pub(crate) fn expect_no_job(&self) {
        self.0.has_job.wake();
    }

    fn live(&self) {
        self.0.probe.get_or_init(Probe::of_this_thread);
        let signaller = self.0.signaller.get_or_init(Signaller::of_this_thread);
        let _signal_stack = signal::SignalStack::install();
        self.0.is_idle.store(true, Relaxed);
        self.0.has_job.sleep(None);
        self.0.is_idle.store(false, Relaxed);
        let job = self.0.job.lock().take();
        job.into_iter().for_each(|job| job());
        self.0.is_idle.store(true, Relaxed);
        signaller.disconnect();
        self.0.exited.wake();
    }

    /// Whether the thread is waiting for its job, or has finished it.
    pub(crate) fn is_idle(&self) -> bool {
        self.0.is_idle.load(Relaxed)
    }

    /// Lets the system free the thread as soon as it has ended.
    pub(crate) fn detach(&self) {
        self.0.handle.lock().take();
    }

    /// Waits for the thread to exit, for as long as that is `worth_waiting` for.
    pub(crate) fn join_while(&self, worth_waiting: impl Fn() -> bool) {
        while worth_waiting() {
            if self.0.exited.sleep(Some(nanotime() + EXIT_POLL)) {
                let _ = self.0.handle.lock().take().map(JoinHandle::join);
                return;
            }
        }
    }

    /// The calling thread and this one, if both are simulated.
    fn players(&self) -> Option<(&Player, &Player)> {
        sim::player().zip(self.0.player.get())
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        match self.players() {
            Some((caller, this)) => caller.cpu_time_of(this),
            None => self.0.probe.get().map_or(Duration::ZERO, Probe::cpu_time),
        }
    }

    /// Whether the thread is waiting in the kernel. One that is still starting cannot be asked, and may be.
    pub(crate) fn is_blocked(&self) -> bool {
        match self.players() {
            Some((caller, this)) => caller.is_asleep(this),
            None => self.0.probe.get().is_none_or(Probe::is_blocked),
        }
    }

    pub(crate) fn lower_priority(&self, niceness: u32) {
        self.0.signaller.get().into_iter().for_each(|signaller| signaller.lower_priority(niceness));
    }

    /// Whether [`Self::signal_when_running`] has worked for it.
    pub(crate) fn has_cpu_timer(&self) -> bool {
        self.0.signaller.get().is_some_and(Signaller::has_cpu_timer)
    }

    /// Has the preemption signal sent once the thread has used a little more CPU time, and says
    /// whether the system can do that. Such a signal never finds the thread in a system call.
    pub(crate) fn signal_when_running(&self) -> bool {
        if let Some((caller, this)) = self.players() {
            caller.interrupt(this);
            return true;
        }
        self.0.signalled.store(true, SeqCst);
        self.0
            .signaller
            .get()
            .is_some_and(|signaller| signaller.send_when_running(signal::PREEMPT.signal))
    }

    /// Has the signal sent again, because it has come at a bad moment. The handler calls this.
    pub(crate) fn signal_again(&self) {
        if self.has_cpu_timer() {
            self.signal_when_running();
        }
    }

    pub(crate) fn signal_now(&self) {
        self.0.signalled.store(true, SeqCst);
        self.0
            .signaller
            .get()
            .into_iter()
            .for_each(|signaller| signaller.send(signal::PREEMPT.signal));
    }

    /// Tells the handler whether the signal that has arrived may be ours.
    pub(crate) fn take_signal(&self) -> bool {
        self.0.signalled.swap(false, SeqCst)
    }
}
