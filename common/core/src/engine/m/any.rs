//! The bridge from the API, which is the same code for every scheduler, to one scheduler's M.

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

impl<S: Scheduler> M<S> {
    /// The scheduler and this M, together.
    #[inline]
    fn split(&mut self) -> (&S, &mut Self) {
        // SAFETY: `M::main` holds its own reference to the scheduler for as long as the M lives.
        (unsafe { &*Arc::as_ptr(&self.scheduler) }, self)
    }
}

impl<S: Scheduler> AnyM for M<S> {
    fn start(&mut self, g: G) {
        let (scheduler, m) = self.split();
        m.thread.emitter.counters.add(Counter::GoroutinesStarted, 1);
        scheduler.ready(m, g.born());
    }

    fn wake(&mut self, g: G) {
        let (scheduler, m) = self.split();
        scheduler.ready(m, g.awoken());
    }

    fn blank_goroutine(&mut self) -> (G, GId) {
        let parent = self.thread.goroutine();
        self.with_cache(|cache| cache.blank_goroutine(parent))
    }

    fn timers(&self) -> Option<&Arc<Timers>> {
        self.scheduler.timers(self)
    }

    fn can_spin(&self) -> bool {
        self.scheduler.can_spin(self)
    }

    fn enter_syscall(&mut self) {
        let (scheduler, m) = self.split();
        scheduler.enter_syscall(m);
    }

    fn exit_syscall(&mut self) -> bool {
        let (scheduler, m) = self.split();
        scheduler.exit_syscall(m) == AfterSyscall::Continue
    }
}
