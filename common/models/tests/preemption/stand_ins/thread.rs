//! A thread, and what the kernel would say of it.

use std::cell::Cell;
use std::rc::Weak;
use std::time::Duration;

use gmp_models::Safeguard;
use loom::cell::UnsafeCell;

use super::runtime::Shared;
use crate::events::Actor;
use crate::gate::Gate;
use crate::machine::{Mode, Note};
use crate::suspend::Suspension;

/// What the kernel would say of a thread.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum State {
    /// It is running, or waiting for a CPU.
    #[default]
    Runnable,
    Blocked,
    Spinning,
}

pub(crate) struct P;

pub(crate) struct Thread {
    shared: Weak<Shared>,
    actor: Actor,
    pub(crate) gate: Gate,
    pub(crate) suspension: Suspension,
    pub(crate) note: Note,
    pub(crate) os: OsThread,
    /// loom reports two uses that the gate has not ordered as a "causality violation".
    p: UnsafeCell<Option<P>>,
}

loom::thread_local! {
    static CURRENT: Cell<*const Thread> = Cell::new(std::ptr::null());
}

impl Thread {
    pub(crate) fn new(shared: Weak<Shared>, actor: Actor, mode: Mode) -> Self {
        let (gate, p) = (Gate::new(false), UnsafeCell::new(Some(P)));
        gate.set_mode(mode);
        let (suspension, note, os) = Default::default();
        Self { shared, actor, gate, suspension, note, os, p }
    }

    /// Makes this the calling thread, for the signal handler.
    pub(crate) fn adopt(&self) {
        CURRENT.with(|current| current.set(self));
    }

    pub(crate) fn current() -> Option<&'static Self> {
        // SAFETY: a model keeps its runtime until it is over.
        unsafe { CURRENT.with(Cell::get).as_ref() }
    }

    pub(crate) fn shared(&self) -> &Shared {
        // SAFETY: the runtime owns its threads.
        unsafe { &*self.shared.as_ptr() }
    }

    pub(crate) fn actor(&self) -> Actor {
        self.actor
    }

    pub(crate) fn replace_p(&self, p: Option<P>) -> Option<P> {
        // SAFETY: loom checks that nobody else is using it.
        self.p.with_mut(|held| unsafe { held.replace(p) })
    }
}

/// Its cells are the kernel's, and so order nothing.
#[derive(Default)]
pub(crate) struct OsThread {
    pub(crate) state: Cell<State>,
    /// Whether a signal will come when it next runs.
    pub(crate) timer_is_set: Cell<bool>,
    /// Whether it can be signalled only at once, as on macOS.
    pub(crate) lacks_timer: Cell<bool>,
    cpu_time: Cell<Duration>,
}

impl OsThread {
    pub(crate) fn is_idle(&self) -> bool {
        false
    }

    pub(crate) fn is_blocked(&self) -> bool {
        match self.state.get() {
            State::Blocked => Safeguard::SeeBlocking.is_kept(),
            // Judged by the clock on the wall, any thread that has not moved is stuck.
            _ => !Safeguard::AskTheKernel.is_kept(),
        }
    }

    pub(crate) fn cpu_time(&self) -> Duration {
        if self.state.get() == State::Spinning && Safeguard::SeeSpinning.is_kept() {
            self.cpu_time.update(|time| time + Duration::from_secs(1));
        }
        self.cpu_time.get()
    }

    pub(crate) fn signal_when_running(&self) -> bool {
        if !self.lacks_timer.get() {
            self.signal_now();
        }
        !self.lacks_timer.get()
    }

    pub(crate) fn signal_again(&self) {
        self.timer_is_set.set(Safeguard::SignalAgain.is_kept());
    }

    pub(crate) fn signal_now(&self) {
        self.timer_is_set.set(Safeguard::EndLoan.is_kept());
    }

    pub(crate) fn take_signal(&self) -> bool {
        self.timer_is_set.replace(false)
    }
}
