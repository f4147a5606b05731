//! Running one goroutine for as long as it will run.

use std::ptr::NonNull;
use std::sync::Arc;

use super::M;
use crate::engine::{Cache, Ended, G, Request, Scheduler, Status, TimerSet};
use crate::events::{Counter, Event, GId, emit};
use crate::machine::{Nanos, RawSpinLock};

/// Why a goroutine gave its M back.
#[derive(Debug)]
#[must_use = "a goroutine that is still runnable must be queued again"]
pub enum Switch {
    /// The goroutine is waiting. Whoever wakes it will bring it to the scheduler.
    Parked,
    /// The goroutine has returned.
    Exited,
    /// The goroutine called `gosched`.
    Gosched(G),
    /// The goroutine called `yield_now`.
    Yield(G),
    /// The goroutine was asked to yield, and has.
    Preempted(G),
    /// The goroutine's blocking call is over, and [`Scheduler::exit_syscall`] found no room for it.
    ExitSyscall(G),
    /// The goroutine called `set_gomaxprocs`. No other such call is in progress.
    SetProcs(G, usize),
}

impl<S: Scheduler> M<S> {
    /// Runs `g` on this thread until it stops.
    ///
    /// # Panics
    ///
    /// If `g` is locked to another M, or this M to another goroutine. Also if the caller is not
    /// [`Scheduler::schedule`], but a method that a goroutine has called, such as
    /// [`Scheduler::ready`].
    #[inline(always)]
    #[track_caller]
    pub fn execute(&mut self, mut g: G) -> Result<Switch, Ended> {
        let (thread, record) = (self.thread, g.record());
        assert!(Arc::ptr_eq(&record.home, &thread.shared().home), "a goroutine of another runtime");
        assert!(thread.goroutine().is_none(), "an M executes one goroutine at a time");
        if self.locked || g.locked_m().is_some() {
            self.admit_locked(&g);
        }
        if !g.has_stack() {
            self.give_stack(&mut g)?;
        }
        self.check_ended()?;
        emit!(Event::Run(g.id()));
        thread.emitter.counters.add(Counter::Switches, 1);
        record.status.store(Status::Running);

        thread.set_goroutine(Some(record));
        thread.m.set(Some(NonNull::from(&mut *self)));
        let request = g.resume();
        thread.set_goroutine(None);

        let Some(request) = request else {
            self.goexit(g);
            return Ok(Switch::Exited);
        };
        // The standard library counts panics by thread, so one that is unwinding cannot move.
        if std::thread::panicking() {
            record.set_locked_m(Some(self.id()));
        }
        self.locked = record.locked_m().is_some();

        let switch = match *request {
            Request::Park(ref park) => {
                emit!(Event::Park(record.id(), park.reason));
                self.finish_parking(park.locks, park.timer);
                return Ok(Switch::Parked);
            }
            Request::Preempted => {
                self.check_ended()?;
                emit!(Event::Preempt(g.id()));
                return Ok(Switch::Preempted(g));
            }
            Request::Gosched => Switch::Gosched(g),
            Request::Yield => Switch::Yield(g),
            Request::ExitSyscall => Switch::ExitSyscall(g),
            Request::SetProcs(procs) => {
                emit!(Event::SetProcs(procs));
                Switch::SetProcs(g, procs)
            }
        };
        emit!(Event::Yield(record.id()));
        Ok(switch)
    }

    #[cold]
    fn admit_locked(&mut self, g: &G) {
        assert!(
            self.locked && g.locked_m() == Some(self.id()),
            "{} may not run on {}: one of them is locked to another",
            g.id(),
            self.id()
        );
        self.locked = false;
        g.record().drop_implicit_lock();
    }

    #[inline]
    pub(super) fn with_cache<R>(&mut self, f: impl FnOnce(&mut Cache) -> R) -> R {
        let thread = self.thread;
        let mut spare;
        f(match S::cache(self) {
            Some(cache) => cache.checked(&thread.shared().pool),
            None => {
                spare = thread.shared().spare_cache.lock();
                &mut spare
            }
        })
    }

    #[inline]
    fn give_stack(&mut self, g: &mut G) -> Result<(), Ended> {
        let size = g.record().custom_stack_size();
        let stack = self.with_cache(|cache| cache.take_stack(size));
        let stack = stack.map_err(|error| self.thread.shared().end(Err(*error)))?;
        // SAFETY: `execute` resumes the goroutine next, and only this thread uses the staging place.
        unsafe { g.bind(stack, &self.thread.staging) };
        self.thread.emitter.counters.add(Counter::GoroutinesRun, 1);
        Ok(())
    }

    /// Go's `goexit0`.
    #[inline]
    #[track_caller]
    fn goexit(&mut self, mut g: G) {
        let (id, size) = (g.id(), g.record().custom_stack_size());
        emit!(Event::Exit(id));
        if g.locked_m().is_some() {
            self.retire();
        }
        self.thread.emitter.counters.add(Counter::GoroutinesEnded, 1);
        self.with_cache(|cache| {
            cache.put_stack(g.unbind(), size);
            cache.put_record(g);
        });
        if id == GId(1) {
            self.thread.shared().end(Ok(()));
        }
    }

    /// The M stays locked, so its scheduler passes its work on and puts it to sleep, where it ends.
    #[cold]
    fn retire(&mut self) {
        (self.locked, self.retiring) = (true, true);
    }

    /// Releases the locks of the queues in which the goroutine waits.
    ///
    /// After the first, it may be woken and run elsewhere. But `locks` stays in place until the last
    /// has been read, since a goroutine takes each of the other locks before it goes on.
    #[inline]
    fn finish_parking(&mut self, locks: *const [*const RawSpinLock], timer: Option<TimerSet>) {
        for index in 0..locks.len() {
            // SAFETY: it is in bounds, and still in place, as explained above.
            let lock = unsafe { locks.cast::<*const RawSpinLock>().wrapping_add(index).read() };
            // SAFETY: the goroutine left it locked for us.
            unsafe { RawSpinLock::unlock(lock) };
        }
        if let Some(timer) = timer {
            // SAFETY: the goroutine left the timers locked for us.
            unsafe { RawSpinLock::unlock(timer.lock.as_ptr()) };
            if timer.first_due != Nanos::NEVER {
                self.note_first_timer(timer.first_due);
            }
        }
    }

    fn note_first_timer(&mut self, due: Nanos) {
        let shared = self.thread.shared();
        match self.scheduler.timers(self) {
            Some(_) => self.new_timer = true,
            None => shared.timer_thread.wake_by(shared, due),
        }
    }
}
