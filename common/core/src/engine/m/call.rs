//! A call from the program into the runtime.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::any::AnyM;
use super::gate::{ENDED, PREEMPT, SIMULATED, STOP};
use super::thread::Thread;
use crate::engine::{G, Record, Request, Status, switch};
use crate::events::{Event, emit};
use crate::machine::Mode;

/// While this lives, the thread is inside the runtime: it keeps its P, and no signal stops it.
///
/// A caller that is no goroutine, or is inside `blocking`, has no M at its disposal. It wakes
/// goroutines by injecting them, and waits by blocking its thread.
///
/// `MAY_SWITCH` says whether the call is one of those that may move to another thread.
pub(crate) struct Call<const MAY_SWITCH: bool = false>(Option<&'static Thread>);

pub(crate) type SwitchingCall = Call<true>;

/// The calling thread, if it is running a goroutine's own code.
#[inline]
fn goroutine_thread() -> Option<&'static Thread> {
    Thread::current().filter(|thread| thread.gate.activity().mode() == Mode::User)
}

impl Call {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter() -> Self {
        let thread = goroutine_thread();
        if let Some(thread) = thread {
            thread.gate.enter();
        }
        Self(thread)
    }

    /// Ends a call that has found its answer without entering the runtime. A loop that polls must
    /// still stop when it is told to, and take time in a simulation.
    #[inline]
    pub(crate) fn pass_through() {
        if Thread::current().is_some_and(|thread| thread.gate.has(STOP | SIMULATED)) {
            std::hint::cold_path();
            drop(Self::enter());
        }
    }

    /// Leaves the runtime for a goroutine's first instruction.
    #[inline]
    pub(crate) fn start_goroutine() {
        drop(Call::<true>(Thread::current()));
    }

    /// Enters the runtime after a goroutine's last instruction.
    #[inline]
    pub(crate) fn end_goroutine() -> &'static Thread {
        ManuallyDrop::new(Self::enter()).0.expect("a goroutine ends in its own code")
    }
}

impl SwitchingCall {
    /// Enters the runtime, and yields first if sysmon has asked for that. Afterwards the M is
    /// entitled to run goroutines.
    #[inline]
    pub(crate) fn enter_or_yield() -> Self {
        match goroutine_thread() {
            Some(thread) if thread.gate.enter() => Self::yield_if_asked(thread),
            thread => Self(thread),
        }
    }

    #[cold]
    fn yield_if_asked(thread: &'static Thread) -> Self {
        let mut call = Self(Some(thread));
        // Once the runtime has ended, this switch is the goroutine's last.
        if thread.gate.has(PREEMPT | ENDED) {
            call.reschedule(Request::Preempted);
        }
        call
    }

    /// Hands the goroutine, still runnable, back to the scheduler. Other callers just return.
    #[inline(always)]
    pub(crate) fn reschedule(&mut self, request: Request) {
        assert!(!matches!(request, Request::Park(_)));
        if self.0.is_some() {
            // SAFETY: only a request to park makes promises.
            unsafe { self.switch(Status::Runnable, &request) };
        }
    }

    /// # Safety
    ///
    /// If `request` is to park, it is true of the calling goroutine.
    #[inline(always)]
    #[track_caller]
    pub(crate) unsafe fn switch(&mut self, status: Status, request: &Request) {
        let record = self.goroutine().expect("only a goroutine can switch");
        // SAFETY: `record` is the calling goroutine, and the caller vouches for the request.
        unsafe { switch::suspend(record, status, request) };
        self.0 = Thread::current();
    }

    /// Runs `f` outside the runtime, as a blocking call. Go's `entersyscall` and `exitsyscall`.
    pub(crate) fn syscall<R>(mut self, f: impl FnOnce() -> R) -> R {
        /// Comes back into the runtime, even if `f` panics.
        struct Exit<'a>(&'a mut SwitchingCall, &'static Thread, &'static Record);

        impl Drop for Exit<'_> {
            fn drop(&mut self) {
                let Self(call, thread, record) = self;
                let ended = thread.gate.enter() && thread.gate.has(ENDED);
                record.status.store(Status::Running);
                emit!(Event::ExitSyscall(record.id()));
                if ended || call.with_m(|m| m.exit_syscall()) == Some(false) {
                    call.reschedule(Request::ExitSyscall);
                }
            }
        }

        let (Some(thread), Some(record)) = (self.0, self.goroutine()) else {
            return f();
        };
        record.status.store(Status::Syscall);
        emit!(Event::EnterSyscall(record.id()));
        self.with_m(|m| m.enter_syscall());
        thread.gate.set_mode(Mode::Syscall);
        let _exit = Exit(&mut self, thread, record);
        f()
    }
}

impl<const MAY_SWITCH: bool> Call<MAY_SWITCH> {
    #[inline]
    pub(crate) fn thread(&self) -> Option<&'static Thread> {
        self.0
    }

    #[inline]
    pub(crate) fn goroutine(&self) -> Option<&'static Record> {
        self.0?.goroutine()
    }

    #[inline]
    pub(crate) fn with_m<R>(&mut self, f: impl FnOnce(&mut dyn AnyM) -> R) -> Option<R> {
        let mut m = self.0?.m.get()?;
        // SAFETY: the M lent itself for as long as it executes this goroutine. Only the outermost
        // call on a thread has the thread, and that call is borrowed exclusively.
        Some(f(unsafe { m.as_mut() }))
    }

    /// Makes a parked goroutine runnable. Go's `goready`.
    #[inline]
    pub(crate) fn ready(&mut self, g: G) {
        match self.0 {
            Some(thread) if Arc::ptr_eq(&thread.shared().home, &g.record().home) => {
                self.with_m(|m| m.wake(g));
            }
            _ => g.record().home.wake(g),
        }
    }
}

impl<const MAY_SWITCH: bool> Drop for Call<MAY_SWITCH> {
    #[inline]
    fn drop(&mut self) {
        if let Some(thread) = self.0 {
            if !MAY_SWITCH && thread.gate.has(STOP) {
                thread.stop_on_leaving_call();
            }
            thread.gate.set_mode(Mode::User);
        }
    }
}
