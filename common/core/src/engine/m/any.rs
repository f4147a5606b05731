//! The bridge from the API, which is the same code for every scheduler, to one scheduler's M.

use std::ptr::NonNull;
use std::sync::Arc;

use super::M;
use crate::engine::{AfterSyscall, G, Scheduler, Timers};
use crate::events::{Counter, GId};

/// An [`M`] with its scheduler's type erased. The methods are those of [`Scheduler`].
pub(crate) trait AnyM {
    /// Queues a new goroutine.
    fn start(&mut self, g: G);
    /// Queues one that was parked.
    fn wake(&mut self, g: G);
    fn blank_goroutine(&mut self) -> (G, GId);
    fn timers(&self) -> Option<&Arc<Timers>>;
    fn can_spin(&self) -> bool;
    fn enter_syscall(&mut self);
    /// Says whether the goroutine may go on running.
    fn exit_syscall(&mut self) -> bool;
}

/// An M on loan to the goroutine that it is executing. Calls reach it through a vtable anyway, so
/// the choice between one with events and one without is free.
#[repr(transparent)]
struct Lent<S: Scheduler, const EVENTS: bool>(M<S>);

impl<S: Scheduler> M<S> {
    #[inline]
    pub(super) fn lend<const EVENTS: bool>(&mut self) -> NonNull<dyn AnyM> {
        NonNull::from(self).cast::<Lent<S, EVENTS>>()
    }

    /// The scheduler and this M, together.
    #[inline]
    fn split(&mut self) -> (&S, &mut Self) {
        // SAFETY: `M::main` holds its own reference to the scheduler for as long as the M lives.
        (unsafe { &*Arc::as_ptr(&self.scheduler) }, self)
    }
}

impl<S: Scheduler, const EVENTS: bool> AnyM for Lent<S, EVENTS> {
    fn start(&mut self, g: G) {
        let (scheduler, m) = self.0.split();
        m.thread.emitter.counters.add(Counter::GoroutinesStarted, 1);
        scheduler.ready(m, if EVENTS { g.born() } else { g });
    }

    fn wake(&mut self, g: G) {
        let (scheduler, m) = self.0.split();
        scheduler.ready(m, if EVENTS { g.awoken() } else { g.runnable() });
    }

    fn blank_goroutine(&mut self) -> (G, GId) {
        let parent = self.0.thread.goroutine();
        self.0.with_cache(|cache| cache.blank_goroutine(parent))
    }

    fn timers(&self) -> Option<&Arc<Timers>> {
        self.0.scheduler.timers(&self.0)
    }

    fn can_spin(&self) -> bool {
        self.0.scheduler.can_spin(&self.0)
    }

    fn enter_syscall(&mut self) {
        let (scheduler, m) = self.0.split();
        scheduler.enter_syscall(m);
    }

    fn exit_syscall(&mut self) -> bool {
        let (scheduler, m) = self.0.split();
        scheduler.exit_syscall(m) == AfterSyscall::Continue
    }
}
