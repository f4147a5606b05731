//! A thread, and what the kernel would say of it.

use std::cell::Cell;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use gmp_models::Safeguard;
use loom::cell::UnsafeCell;

use crate::event::Actor;
use crate::gate::{Activity, Gate, Mode};
use crate::os::Note;
use crate::suspend::Suspension;

/// What the kernel would say of a thread.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum State {
    /// It is running, or waiting for a CPU.
    Runnable,
    Blocked,
    Spinning,
}

pub(crate) struct P;

/// Its cells are the kernel's, and so order nothing.
pub(crate) struct Thread {
    pub(crate) actor: Actor,
    pub(crate) gate: Gate,
    pub(crate) suspension: Suspension,
    pub(crate) last_seen: LastSeen,
    pub(crate) is_idle: AtomicBool,
    pub(crate) note: Note,
    pub(crate) state: Cell<State>,
    /// Whether a signal will come when it next runs.
    pub(crate) timer_is_set: Cell<bool>,
    cpu_time: Cell<Duration>,
    /// loom reports two uses that the gate has not ordered as a "causality violation".
    p: UnsafeCell<Option<P>>,
}

#[derive(Default)]
pub(crate) struct LastSeen {
    pub(crate) activity: Private<Activity>,
    pub(crate) cpu_time: Private<u64>,
}

/// A value that only the valve uses.
#[derive(Default)]
pub(crate) struct Private<T: Copy>(Cell<T>);

impl<T: Copy> Private<T> {
    pub(crate) fn load(&self) -> T {
        self.0.get()
    }

    pub(crate) fn store(&self, value: T) {
        self.0.set(value);
    }

    pub(crate) fn swap(&self, value: T) -> T {
        self.0.replace(value)
    }
}

impl Thread {
    pub(crate) fn new(actor: Actor, mode: Mode) -> Self {
        let gate = Gate::new(false);
        gate.set_mode(mode);
        Self {
            actor,
            gate,
            suspension: Suspension::default(),
            last_seen: LastSeen::default(),
            is_idle: AtomicBool::new(false),
            note: Note::default(),
            state: Cell::new(State::Runnable),
            timer_is_set: Cell::new(false),
            cpu_time: Cell::default(),
            p: UnsafeCell::new(Some(P)),
        }
    }

    pub(crate) fn replace_p(&self, p: Option<P>) -> Option<P> {
        // SAFETY: loom checks that nobody else is using it.
        self.p.with_mut(|held| unsafe { held.replace(p) })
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
        self.timer_is_set.set(Safeguard::EndLoan.is_kept());
        true
    }

    pub(crate) fn signal_again(&self) {
        self.timer_is_set.set(Safeguard::SignalAgain.is_kept());
    }

    pub(crate) fn signal_now(&self) {
        unreachable!("the model's kernel has CPU timers");
    }

    pub(crate) fn take_signal(&self) -> bool {
        self.timer_is_set.replace(false)
    }
}
