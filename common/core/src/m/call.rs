//! A call from the program into the runtime.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::context::{self, Context};
use super::gate::{ENDED, Mode, OBSERVED, PREEMPT, STOP};
use super::machine::Machine;
use crate::event::{Event, emit};
use crate::g::switch::{self, Request};
use crate::g::{G, Record, Status};
use crate::preempt;

/// While this lives, the thread is inside the runtime: it keeps its P, and no signal stops it.
///
/// A caller that is no goroutine, or is inside `blocking`, has no M at its disposal. It wakes
/// goroutines by injecting them, and waits by blocking its thread.
///
/// `MAY_SWITCH` says whether the call is one of those that may move to another thread.
pub(crate) struct Call<const MAY_SWITCH: bool = false>(Option<&'static Context>);

pub(crate) type SwitchingCall = Call<true>;

/// The context, if this thread is running a goroutine's own code.
#[inline(always)]
fn goroutine_context() -> Option<&'static Context> {
    context::current().filter(|context| context.thread.gate.activity().mode() == Mode::User)
}

impl Call {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter() -> Self {
        let context = goroutine_context();
        if let Some(context) = context {
            context.thread.gate.enter();
        }
        Self(context)
    }

    /// For a call that has its answer without entering the runtime. A loop that polls must still
    /// stop when it is told to, and take time in a simulation.
    #[inline]
    pub(crate) fn pass_through() {
        if context::current().is_some_and(|context| context.thread.gate.has(STOP | OBSERVED)) {
            std::hint::cold_path();
            drop(Self::enter());
        }
    }

    /// Leaves the runtime for a goroutine's first instruction.
    #[inline]
    pub(crate) fn start_goroutine() {
        drop(Call::<true>(context::current()));
    }

    /// Enters it after the last.
    #[inline]
    pub(crate) fn end_goroutine() -> &'static Context {
        ManuallyDrop::new(Self::enter()).0.expect("a goroutine ends in its own code")
    }
}

impl SwitchingCall {
    /// Enters the runtime, and yields first if sysmon has asked for that. Afterwards the M is
    /// entitled to run goroutines.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn enter_or_yield() -> Self {
        match goroutine_context() {
            Some(context) if context.thread.gate.enter() => Self::yield_if_asked(context),
            context => Self(context),
        }
    }

    #[cold]
    fn yield_if_asked(context: &'static Context) -> Self {
        let mut call = Self(Some(context));
        // Once the runtime has ended, this switch is the goroutine's last.
        if context.thread.gate.has(PREEMPT | ENDED) {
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
        self.0 = context::current();
    }

    /// Runs `f` outside the runtime, as a blocking call. Go's `entersyscall` and `exitsyscall`.
    pub(crate) fn syscall<R>(mut self, f: impl FnOnce() -> R) -> R {
        /// Comes back into the runtime, even if `f` panics.
        struct Exit<'a>(&'a mut SwitchingCall, &'static Context, &'static Record);

        impl Drop for Exit<'_> {
            fn drop(&mut self) {
                let Self(call, context, record) = self;
                let ended = context.thread.gate.enter() && context.thread.gate.has(ENDED);
                record.status.store(Status::Running);
                emit!(Event::ExitSyscall(record.id()));
                if ended || call.with_machine(|m| m.exit_syscall()) == Some(false) {
                    call.reschedule(Request::ExitSyscall);
                }
            }
        }

        let (Some(context), Some(record)) = (self.0, self.goroutine()) else {
            return f();
        };
        record.status.store(Status::Syscall);
        emit!(Event::EnterSyscall(record.id()));
        self.with_machine(|m| m.enter_syscall());
        context.thread.gate.set_mode(Mode::Syscall);
        let _exit = Exit(&mut self, context, record);
        f()
    }
}

impl<const MAY_SWITCH: bool> Call<MAY_SWITCH> {
    #[inline(always)]
    pub(crate) fn context(&self) -> Option<&'static Context> {
        self.0
    }

    #[inline(always)]
    pub(crate) fn goroutine(&self) -> Option<&'static Record> {
        self.0?.thread.goroutine()
    }

    #[inline(always)]
    pub(crate) fn with_machine<R>(&mut self, f: impl FnOnce(&mut dyn Machine) -> R) -> Option<R> {
        let mut machine = self.0?.machine.get()?;
        // SAFETY: the M lent itself for as long as it executes this goroutine. Only the outermost
        // call on a thread has a context, and that call is borrowed exclusively.
        Some(f(unsafe { machine.as_mut() }))
    }

    /// Makes a parked goroutine runnable. Go's `goready`.
    #[inline(always)]
    pub(crate) fn ready(&mut self, g: G) {
        match self.0 {
            Some(context) if Arc::ptr_eq(&context.shared.home, &g.record().home) => {
                self.with_machine(|m| m.wake(g));
            }
            _ => g.record().home.wake(g),
        }
    }
}

impl<const MAY_SWITCH: bool> Drop for Call<MAY_SWITCH> {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn drop(&mut self) {
        if let Some(context) = self.0 {
            if !MAY_SWITCH && context.thread.gate.has(STOP) {
                preempt::stop_on_leaving_call(&context.shared, &context.thread);
            }
            context.thread.gate.set_mode(Mode::User);
        }
    }
}
