//! Goroutines that have called `lock_os_thread`. Such a goroutine runs only on its own M, and that M
//! runs no other. It waits in the run queues like the rest, so whoever finds it must pass it on.

use gmp_core::scheduler::{Ended, Event, G, M, MId, emit};

use crate::for_later_stages;
use crate::global::{Sched, WithPs};
use crate::p::P;

impl<S: WithPs> Sched<S> {
    /// Returns the first goroutine from `find` that `m` may run. If `m` is locked, it gives its P to
    /// `handoffp` instead, and waits for its own goroutine.
    #[inline]
    pub fn respect_locked_threads(
        &self,
        m: &mut M<S>,
        mut find: impl FnMut(&mut M<S>) -> Result<G, Ended>,
        handoffp: impl FnOnce(P),
    ) -> Result<G, Ended> {
        if m.is_locked() {
            return self.stoplockedm(m, handoffp);
        }
        loop {
            let g = find(m)?;
            match g.locked_m() {
                None => return Ok(g),
                Some(owner) => self.startlockedm(m, owner, g),
            }
        }
    }

    /// Gives the P of a locked M to `handoffp`, and sleeps until another M brings its goroutine.
    #[cold]
    fn stoplockedm(&self, m: &mut M<S>, handoffp: impl FnOnce(P)) -> Result<G, Ended> {
        for_later_stages::cancel_preemption(m);
        m.p.take().map(handoffp);
        let g = self.lock().sleep(m)?.expect("a locked M is woken only for its goroutine");
        for_later_stages::cancel_preemption(m);
        Ok(g)
    }

    /// Wakes `owner` with `g`, which only it may run, and with the P of `m`.
    #[cold]
    fn startlockedm(&self, m: &mut M<S>, owner: MId, g: G) {
        let p = m.release_p();
        emit!(Event::HandoffP(p.id()));
        self.lock().start(Some(owner), p, false, Some(g));
    }
}
