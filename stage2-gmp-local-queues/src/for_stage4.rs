//! What this stage holds only for stage 4, where preempted goroutines keep threads and so may use
//! them all up. Until then, running out of threads ends the runtime. Skip it on a first reading.

use std::sync::atomic::Ordering::SeqCst;

use gmp_core::scheduler::{Event, G, Queue, emit};

use crate::p::P;
use crate::sched::{Locked, Sched, WithPs};

impl<S: WithPs> Sched<S> {
    /// Whether any P is waiting for a thread.
    pub fn is_short_of_threads(&self) -> bool {
        self.short_of_threads.load(SeqCst)
    }

    /// Tries again to start an M on each such P.
    pub fn start_threadless_ps(&self) {
        let mut sched = self.lock();
        let ps = std::mem::take(&mut sched.state.threadless_ps);
        drop(sched);
        ps.into_iter().for_each(|(p, spinning)| self.lock().startm(p, spinning));
        let sched = self.lock();
        self.short_of_threads.store(!sched.state.threadless_ps.is_empty(), SeqCst);
    }
}

impl<S: WithPs> Locked<'_, S> {
    /// Undoes the start of an M for which there is no thread, and keeps its P for the next try.
    #[cold]
    pub(crate) fn wait_for_thread(mut self, p: P, spinning: bool) {
        p.unbind();
        self.state.threadless_ps.push((p, spinning));
        self.state.active_ms -= 1;
        let was_short = self.sched.short_of_threads.swap(true, SeqCst);
        if !was_short {
            self.sched.runtime.wake_sysmon();
        }
    }

    /// How many goroutines are in the global queue.
    pub fn global_len(&self) -> usize {
        self.state.runq.len()
    }

    /// Takes the first goroutine of the global queue.
    #[track_caller]
    pub fn pop_global(&mut self) -> Option<G> {
        let g = self.state.runq.pop_front()?;
        self.publish_runq_len();
        emit!(Event::Dequeue(g.id(), Queue::Global));
        Some(g)
    }
}
