//! Preemption, as a scheduler sees it.

use std::convert::Infallible;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use super::{Budget, on_signal, valve};
use crate::engine::gate::{KEPT, PREEMPT, SIGNALLED, STOP, SUSPENDED};
use crate::engine::{Ended, G, MHandle, Runtime, Scheduler};
use crate::events::{Actor, Event, GId, MId, emit};
use crate::machine::{Activity, Nanos, Note, signal};

impl<S: Scheduler> Runtime<S> {
    /// Starts a thread that needs no P, and the valve that makes it safe to suspend goroutines.
    pub fn start_sysmon(&self, sysmon: fn(&S) -> Result<Infallible, Ended>) {
        let (shared, Some(scheduler)) = (&self.shared, self.scheduler.upgrade()) else {
            return;
        };
        // A simulated goroutine stops only where it calls the runtime, and so holds no lock that
        // the runtime needs.
        if shared.simulation.is_some() {
            return shared.spawn_helper(Actor::Sysmon, move |_| sysmon(&scheduler));
        }
        // A thread allocates as it starts, so nobody may be suspended until the valve is running.
        let valve_runs = Arc::new(Note::default());
        let valve_started = valve_runs.clone();
        shared.spawn_helper(Actor::Valve, move |shared| {
            valve_started.wake();
            valve::run(shared)
        });
        shared.spawn_helper(Actor::Sysmon, move |_| {
            valve_runs.sleep(None);
            sysmon(&scheduler)
        });
    }

    /// Puts sysmon, which must be the caller, to sleep until `deadline`, until a thread stops, or
    /// until [`Self::wake_sysmon`].
    pub fn sleep_sysmon(&self, deadline: Nanos) -> Result<(), Ended> {
        self.shared.sleep_helper(Some(deadline))
    }

    /// Cuts sysmon's sleep short.
    pub fn wake_sysmon(&self) {
        self.shared.wake_helper(Actor::Sysmon);
    }

    /// The account of the runtime's threads.
    #[inline]
    pub fn budget(&self) -> &Budget {
        &self.shared.preemption.budget
    }

    /// Signals every thread that should have stopped by now, on a system that cannot wait for a
    /// blocked thread to wake. Call it every few milliseconds.
    pub fn repeat_signals(&self) {
        if self.budget().kept() > 0 && self.shared.simulation.is_none() {
            let due = self.shared.threads.iter().filter(|thread| thread.is_due_to_stop());
            due.filter(|thread| !thread.os.has_cpu_timer()).for_each(|thread| thread.interrupt());
        }
    }

    /// Seizes each M that has stopped since the last call. The caller must
    /// [suspend](Seized::suspend) or [resume](Seized::resume) every one.
    pub fn take_stopped(&self) -> impl Iterator<Item = Seized<'_, S>> {
        let stopped = self.shared.preemption.suspensions.take_stopped(|m| self.m(m).thread());
        stopped.filter_map(|m| self.m(m).seize_suspended())
    }

    /// Exchanges a [stand-in](G::is_suspended) for its M, which the caller must give a P and
    /// [resume](Seized::resume). It is `None` once the runtime has ended.
    pub fn redeem(&self, stand_in: G) -> Option<Seized<'_, S>> {
        let m = stand_in.locked_m().expect("a suspended goroutine stays on its M");
        self.shared.pool.retire_stand_in(stand_in);
        self.m(m).seize_suspended()
    }

    /// Says that goroutines have waited too long for a thread. If loops keep the threads, that ends
    /// the runtime. Blocked goroutines may yet wake, so then it is only reported.
    pub fn report_thread_exhaustion(&self) {
        let shared = &self.shared;
        if 2 * shared.preemption.suspensions.count() >= self.budget().kept() {
            shared.end(Err(shared.threads.exhaustion()));
        } else {
            shared.report_blocked_threads();
        }
    }
}

impl<S: Scheduler> MHandle<S> {
    /// Asks the running goroutine to yield at its next call that may switch.
    #[doc(alias = "preemptone")]
    #[track_caller]
    pub fn request_preempt(&self) {
        emit!(Event::RequestPreempt(self.id()));
        self.thread().gate.raise(PREEMPT);
    }

    /// Whether that request still stands.
    pub fn preempt_requested(&self) -> bool {
        self.thread().gate.has(PREEMPT)
    }

    /// Has a goroutine that does not yield stop on its thread: as it leaves any other call, or,
    /// unless [`async_preempt`](crate::Tuning::async_preempt) is off, wherever SIGURG finds it.
    /// Sysmon is then woken, to [take it](Runtime::take_stopped).
    #[doc(alias = "preemptM")]
    pub fn stop(&self) {
        let thread = self.thread();
        thread.gate.raise(PREEMPT | STOP);
        if self.shared().config.tuning.async_preempt {
            signal::PREEMPT.install(|arrival| on_signal(arrival.in_allocator));
            thread.gate.raise(SIGNALLED);
            thread.interrupt();
        }
    }

    /// Takes control of the M's scheduler state, if the M is outside the runtime and has not
    /// stopped. It stays outside until the result is dropped, so be quick.
    pub fn seize(&self) -> Option<Seized<'_, S>> {
        let gate = &self.thread().gate;
        Some(self.seized(gate.seize()?)).filter(|_| !gate.has(SUSPENDED))
    }

    fn seize_suspended(&self) -> Option<Seized<'_, S>> {
        self.thread().gate.seize_suspended().then(|| self.seized(self.activity()))
    }

    fn seized(&self, activity: Activity) -> Seized<'_, S> {
        Seized { m: self, activity, local: PhantomData }
    }
}

/// An M that is being kept out of the runtime. It dereferences to the scheduler's state for it.
///
/// That state need not be `Sync`, so threads cannot share this:
///
/// ```compile_fail,E0277
/// # use gmp_core::scheduler::{Scheduler, Seized};
/// fn share<S: Scheduler>(m: &Seized<'_, S>) -> impl Send {
///     m
/// }
/// ```
pub struct Seized<'a, S: Scheduler> {
    m: &'a MHandle<S>,
    activity: Activity,
    local: PhantomData<&'a mut S::Local>,
}

impl<S: Scheduler> Seized<'_, S> {
    /// The M's number.
    pub fn id(&self) -> MId {
        self.m.id()
    }

    /// What it was doing when it was seized.
    pub fn activity(&self) -> Activity {
        self.activity
    }

    /// The goroutine that it is running.
    pub fn goroutine(&self) -> GId {
        self.m.thread().goroutine().expect("a seized M has a goroutine").id()
    }

    /// Lets the goroutine keep this thread without a P, unless no other could then run the
    /// scheduler. Ask before taking the P of one that is not in `blocking`. See [`Budget`] for `idle`.
    #[must_use]
    pub fn keep_thread(&self, idle: impl FnOnce() -> usize) -> bool {
        let (shared, gate) = (self.m.shared(), &self.m.thread().gate);
        if !gate.has(KEPT) && !shared.preemption.budget.keep(|| shared.start_spare_threads(), idle)
        {
            return false;
        }
        if !gate.has(SUSPENDED) && shared.preemption.suspensions.count() > 0 {
            shared.preemption.budget.note_blocking();
        }
        // Without a P it must not go on past a call that may switch.
        gate.raise(KEPT | PREEMPT);
        true
    }

    /// Leaves a stopped goroutine asleep on its thread, and returns its stand-in for the run queues.
    #[track_caller]
    pub fn suspend(self) -> G {
        assert!(self.m.thread().gate.has(SUSPENDED), "only a goroutine that has stopped can wait");
        emit!(Event::Suspend(self.goroutine(), self.id()));
        self.m.shared().pool.stand_in(self.goroutine(), self.id())
    }

    /// Lets a stopped goroutine go on.
    pub fn resume(self) {
        let (shared, thread) = (self.m.shared(), self.m.thread());
        assert!(thread.gate.has(SUSPENDED), "only a goroutine that has stopped can go on");
        if thread.gate.has(KEPT) {
            shared.preemption.budget.give_back();
        }
        // Resuming also ends the seizure.
        let _ = ManuallyDrop::new(self);
        shared.preemption.suspensions.resume(thread);
        shared.preemption.budget.note_resumption();
    }
}

impl<S: Scheduler> Deref for Seized<'_, S> {
    type Target = S::Local;

    fn deref(&self) -> &S::Local {
        // SAFETY: the gate is held, so neither the M nor another seizer is using the state.
        unsafe { &*self.m.local() }
    }
}

impl<S: Scheduler> DerefMut for Seized<'_, S> {
    fn deref_mut(&mut self) -> &mut S::Local {
        // SAFETY: the gate is held, and this seizure is borrowed exclusively.
        unsafe { &mut *self.m.local() }
    }
}

impl<S: Scheduler> Drop for Seized<'_, S> {
    fn drop(&mut self) {
        self.m.thread().gate.release();
    }
}
