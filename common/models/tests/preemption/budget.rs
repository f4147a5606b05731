//! While any goroutine keeps a thread, one is left for the scheduler.

use std::rc::Rc;

use gmp_models::Safeguard;
use loom::sync::Mutex;
use loom::thread::{self, JoinHandle};
use protocol::Budget;

use crate::engine::G;
use crate::events::GId;

#[allow(dead_code)]
#[path = "../../../core/src/preempt/budget.rs"]
mod protocol;

/// A scheduler that has started every thread that it may.
struct Scheduler {
    budget: Budget,
    idle_ms: Mutex<usize>,
}

impl Scheduler {
    fn with_idle_ms(count: usize) -> Rc<Self> {
        let budget = Budget::default();
        budget.set_room(0, 8);
        Rc::new(Self { budget, idle_ms: Mutex::new(count) })
    }

    fn idle_threads(&self) -> usize {
        *self.idle_ms.lock().unwrap()
    }

    /// Says whether sysmon may take the P of a goroutine that has stopped.
    fn suspend(&self) -> bool {
        let early = (!Safeguard::KeepBeforeLooking.is_kept()).then(|| self.idle_threads());
        self.budget.keep(|| (), || early.unwrap_or_else(|| self.idle_threads()))
    }

    /// Wakes an idle M for a goroutine, and says whether the M runs it.
    fn wake_m(self: &Rc<Self>) -> JoinHandle<bool> {
        let this = self.clone();
        thread::spawn(move || {
            *this.idle_ms.lock().unwrap() -= 1;
            !Safeguard::HoldBack.is_kept()
                || this.budget.admits(&mut G(GId(2)), || this.idle_threads())
        })
    }
}

fn the_first_suspension_against_the_last_idle_m() {
    let scheduler = Scheduler::with_idle_ms(1);
    let m = scheduler.wake_m();
    let suspended = scheduler.suspend();
    assert!(!(m.join().unwrap() && suspended), "no thread is left");
    assert_eq!(scheduler.budget.kept(), usize::from(suspended));
}

check!(
    the_first_suspension_against_the_last_idle_m,
    fails_if_sysmon_looks_before_it_counts: KeepBeforeLooking => "no thread is left",
    fails_unless_the_m_holds_back: HoldBack => "no thread is left",
);

fn the_last_two_idle_ms_against_each_other() {
    let scheduler = Scheduler::with_idle_ms(2);
    assert!(scheduler.suspend());
    let ms = [scheduler.wake_m(), scheduler.wake_m()];
    assert_ne!(ms.map(|m| m.join().unwrap()), [true; 2], "no thread is left");
}

check!(
    the_last_two_idle_ms_against_each_other,
    fails_unless_an_m_holds_back: HoldBack => "no thread is left",
);

/// Our limit leaves room, but the system will refuse the next thread.
fn the_system_has_no_more_threads() {
    let budget = Budget::default();
    budget.set_room(100, 104);
    let start_spares = || {
        if Safeguard::StartAhead.is_kept() {
            budget.set_room(0, 4);
        }
    };
    assert!(!budget.keep(start_spares, || 0), "no thread is left");
}

check!(the_system_has_no_more_threads, fails_unless_spares_start_ahead: StartAhead => "no thread is left");
