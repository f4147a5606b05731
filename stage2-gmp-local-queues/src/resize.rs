//! Changing the number of Ps, which stops the world.
//!
//! Nobody may take a P while it is stopping, and every M gives its own up at its next turn of the
//! loop. So the idle list fills; whoever adds the last P does the resize and starts the world again.
//! In Go the goroutine that asked waits to do that itself.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use gmp_core::scheduler::{Batch, Ended, Event, G, M, PId, Queue, emit};

use crate::global::{Locked, Sched, WithPs};
use crate::p::P;

/// A call of `set_gomaxprocs` that is waiting for the world to stop.
pub(crate) struct Resize {
    g: G,
    procs: usize,
}

impl<S: WithPs> Sched<S> {
    /// Whether every M should give up its P.
    #[inline]
    pub fn is_stopping(&self) -> bool {
        self.stopping.load(Relaxed)
    }

    /// Begins a resize for `g`, which goes on when it is done. The caller holds a P.
    #[cold]
    pub fn stop_the_world(&self, g: G, procs: usize) {
        let mut sched = self.lock();
        emit!(Event::StopTheWorld);
        sched.state.resize = Some(Resize { g, procs });
        self.stopping.store(true, Relaxed);
    }

    /// Gives up the P of `m`, and sleeps until it is handed another. Go's `gcstopm`.
    #[cold]
    pub fn stop_for_resize(&self, m: &mut M<S>) -> Result<(), Ended> {
        let mut sched = self.lock();
        // The M goes on the idle list first, so that it can start itself if it starts the world.
        sched.state.idle_ms.push(m.id());
        sched.pidleput(m.release_p());
        self.lock().sleep(m)?;
        Ok(())
    }
}

impl<S: WithPs> Locked<'_, S> {
    pub(crate) fn resize_if_all_stopped(mut self) {
        let sched = self.sched;
        let all_stopped = self.state.idle_ps.len() == sched.gomaxprocs();
        let Some(Resize { g, procs }) = self.state.resize.take_if(|_| all_stopped) else {
            return;
        };
        self.procresize(procs);
        emit!(Event::Enqueue(g.id(), Queue::Global));
        self.state.runq.push_back(g);
        self.publish_runq_len();

        emit!(Event::StartTheWorld(procs));
        sched.stopping.store(false, Relaxed);
        // Start every P that has work, and one more for each goroutine that is waiting.
        let idle_ps = &mut self.state.idle_ps;
        let mut busy: Vec<_> = idle_ps.extract_if(.., |p| p.status.has_work()).collect();
        let queued: usize = busy.iter().map(|p| p.status.ring.len()).sum();
        let waiting = queued + self.state.runq.len();
        busy.extend(std::iter::from_fn(|| self.state.idle_ps.pop()).take(waiting));
        self.publish_npidle();
        drop(self);
        busy.into_iter().for_each(|p| sched.lock().startm(p, false));
    }

    /// Adds or removes Ps, while all of them are idle.
    pub(crate) fn procresize(&mut self, procs: usize) {
        let sched = self.sched;
        let state = &mut self.state;
        let mut ps = std::mem::take(&mut state.idle_ps);
        ps.sort_unstable_by_key(|p| p.id());

        // The goroutines of a removed P have waited longest, so they go to the head of the queue.
        for mut p in ps.split_off(procs.min(ps.len())).into_iter().rev() {
            // A queue that shrinks may run the program's destructors, as one that grows may.
            let queued = state.unlocked(|| p.drain());
            emit!(Event::RemoveP(p.id(), Batch::of(&queued)));
            queued.into_iter().rev().for_each(|g| state.runq.push_front(g));
            p.cache.flush_stacks();
            state.removed_ps.push(p);
        }
        for id in ps.len()..procs {
            ps.push(state.removed_ps.pop().unwrap_or_else(|| {
                let p = P::new(PId(id), sched.runtime.new_cache());
                sched.allp.push(p.status.clone());
                p
            }));
        }

        // The list is a stack, and P0 is to be taken first.
        ps.reverse();
        state.idle_ps = ps;
        sched.gomaxprocs.store(procs, SeqCst);
        self.publish_npidle();
        self.publish_runq_len();
    }
}
