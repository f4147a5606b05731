//! Switching between a goroutine's stack and its M's own, which Go calls g0.
//!
//! corosensei's coroutines are not `Send`, because safe code may keep thread-bound state on its
//! stack. Moving them between threads is this crate's claim, and rests on the contract of `run`.
//!
//! The processor predicts returns with a small stack of its own, which a switch from inside a call
//! puts out of step. So [`suspend`], and every function on the way to it, is always inlined. With
//! only a hint, `ping_pong` takes 70% longer. Debug builds leave the outermost ones out, to compile
//! faster, and so do sockets, whose system calls cost far more.

use std::any::Any;
use std::cell::Cell;
use std::iter;
use std::mem::{self, ManuallyDrop};
use std::panic::{self, AssertUnwindSafe, Location};
use std::ptr::NonNull;

use corosensei::CoroutineResult;

use super::{G, Record, Status, Task};
use crate::engine::{Call, Error, Stack, StackPool, Thread};
use crate::events::WaitReason;
use crate::machine::{Nanos, RawSpinLock};

type Coroutine = corosensei::Coroutine<(), NonNull<Request>, (), Stack>;
type Yielder = corosensei::Yielder<(), NonNull<Request>>;

/// What a goroutine keeps on its own stack, since its record is full.
pub(super) struct FirstFrame {
    /// The way back to the scheduler's stack.
    yielder: NonNull<Yielder>,
    /// Where it was at the last switch.
    stack_pointer: Cell<usize>,
}

pub(super) enum Body {
    None,
    /// The goroutine has not run yet, and so needs no stack.
    Fresh(Task),
    /// Never dropped, as that would unwind an abandoned goroutine.
    Started(ManuallyDrop<Coroutine>),
}

/// What a goroutine wants of its M when it switches to g0.
#[derive(Clone, Copy)]
pub(crate) enum Request {
    Park(Park),
    Gosched,
    Yield,
    Preempted,
    ExitSyscall,
    SetProcs(usize),
}

/// The goroutine is in some wait queues, and holds their locks. Its M releases them after the
/// switch, so that no waker can resume a goroutine that is still on its stack. Go's `park_m`.
#[derive(Clone, Copy)]
pub(crate) struct Park {
    pub(crate) reason: WaitReason,
    pub(crate) locks: *const [*const RawSpinLock],
    pub(crate) timer: Option<TimerSet>,
}

/// The timer queue in which a goroutine that is parking also stands.
#[derive(Clone, Copy)]
pub(crate) struct TimerSet {
    pub(crate) lock: NonNull<RawSpinLock>,
    /// Its deadline if that is now the first in the queue, and otherwise never.
    pub(crate) first_due: Nanos,
}

impl G {
    #[inline]
    fn body(&mut self) -> &mut Body {
        // SAFETY: the body belongs to the holder of the `G`, which is borrowed exclusively.
        unsafe { &mut *self.record().body.get() }
    }

    #[inline]
    pub(crate) fn has_stack(&mut self) -> bool {
        matches!(self.body(), Body::Started(_))
    }

    #[inline]
    pub(super) fn empty_task(&mut self) -> &mut Task {
        *self.body() = Body::Fresh(Task::EMPTY);
        let Body::Fresh(task) = self.body() else { unreachable!() };
        task
    }

    /// Sets the goroutine up to begin on `stack`.
    ///
    /// The coroutine takes the closure's place in the record, so that waits in `staging`.
    ///
    /// # Safety
    ///
    /// `staging` stays in place, and unchanged, until the goroutine has been resumed.
    #[inline]
    pub(crate) unsafe fn bind(&mut self, stack: Stack, staging: &Cell<Task>) {
        let record = self.record();
        let Body::Fresh(task) = self.body() else {
            panic!("only a goroutine that has not run can be given a stack");
        };
        staging.set(*task);
        let task = staging.as_ptr();
        let coroutine = Coroutine::with_stack(stack, move |yielder, ()| {
            let frame = FirstFrame { yielder: yielder.into(), stack_pointer: Cell::new(0) };
            record.first_frame.set(&frame);
            // SAFETY: `init` set the task and the function together, and this is its only run.
            unsafe { record.function.load().run(task) };
        });
        *self.body() = Body::Started(ManuallyDrop::new(coroutine));
    }

    /// Runs the goroutine until it makes a request, or returns. Go's `gogo`.
    #[inline(always)]
    pub(crate) fn resume(&mut self) -> Option<&Request> {
        let Body::Started(coroutine) = self.body() else {
            panic!("a goroutine needs a stack to run");
        };
        match coroutine.resume(()) {
            // SAFETY: the request is in the frame of `suspend`, which lasts until the goroutine is
            // resumed, and that takes the `G` that the result borrows.
            CoroutineResult::Yield(request) => Some(unsafe { request.as_ref() }),
            CoroutineResult::Return(()) => None,
        }
    }

    /// Takes the stack from a goroutine that has returned.
    #[inline]
    pub(crate) fn unbind(&mut self) -> Stack {
        let Body::Started(coroutine) = mem::replace(self.body(), Body::None) else {
            panic!("the goroutine has no stack");
        };
        ManuallyDrop::into_inner(coroutine).into_stack()
    }
}

impl Record {
    /// Gives back what a goroutine no longer needs once its runtime is gone. It says whether the
    /// goroutine has frames, which must stay.
    ///
    /// # Safety
    ///
    /// The goroutine is not running, and never will be.
    pub(super) unsafe fn abandon(&self, stacks: &StackPool) -> bool {
        let has_custom_stack = self.options.take().is_some_and(|it| it.stack_size.is_some());
        // SAFETY: only a thread that runs the goroutine uses its body.
        let Body::Started(coroutine) = (unsafe { self.body.get().replace(Body::None) }) else {
            return false;
        };
        let mut coroutine = ManuallyDrop::into_inner(coroutine);
        // The runtime may have ended just as the goroutine was given its stack.
        let has_frames = coroutine.started() && !coroutine.done();
        // SAFETY: any frames are not unwound, but neither is their memory ever used again.
        unsafe { coroutine.force_reset() };
        let stack = coroutine.into_stack();
        if has_frames {
            // SAFETY: the goroutine stored the pointer, to a frame that it has not left.
            let stack_pointer = unsafe { &*self.first_frame.get() }.stack_pointer.get();
            // SAFETY: by the caller's promise.
            unsafe { stack.abandon(stack_pointer) };
        } else if has_custom_stack {
            stacks.unmap_custom(stack);
        } else {
            stacks.put(iter::once(stack));
        }
        has_frames
    }
}

/// The life of a goroutine, on its own stack.
#[inline]
pub(super) fn run(f: impl FnOnce()) {
    Call::start_goroutine();
    let result = panic::catch_unwind(AssertUnwindSafe(f));
    let thread = Call::end_goroutine();
    if let Err(payload) = result {
        fatal_panic(thread, payload);
    }
}

#[cold]
fn fatal_panic(thread: &Thread, payload: Box<dyn Any + Send>) {
    let goroutine = thread.goroutine().map(Record::to_string).unwrap_or_default();
    thread.shared().end(Err(Error::panic(&*payload, goroutine)));
    // Its destructor is the program's code, which must not run inside the runtime.
    mem::forget(payload);
}

/// Switches to g0, and returns when the goroutine is resumed, perhaps on another thread. Go's
/// `mcall`.
///
/// # Safety
///
/// `record` is the goroutine that is calling, and `request` is true of it.
#[inline(always)]
#[track_caller]
pub(crate) unsafe fn suspend(record: &Record, status: Status, request: &Request) {
    record.status.store(status);
    record.stopped_at.store(Some(Location::caller()));
    // SAFETY: the running goroutine stored the pointer, to a frame below this one.
    let frame = unsafe { &*record.first_frame.get() };
    frame.stack_pointer.set(stack_pointer());
    // SAFETY: the yielder lasts as long as the first frame.
    unsafe { frame.yielder.as_ref() }.suspend(NonNull::from(request));
}

/// An address at or below all of the caller's variables, or 0 if that cannot be told.
#[inline]
fn stack_pointer() -> usize {
    let address;
    // Without the option `nostack`, the compiler keeps nothing below the stack pointer.
    std::cfg_select! {
        // SAFETY: it only reads a register.
        target_arch = "x86_64" => { unsafe { std::arch::asm!("mov {}, rsp", out(reg) address) } }
        // SAFETY: it only reads a register.
        target_arch = "aarch64" => { unsafe { std::arch::asm!("mov {}, sp", out(reg) address) } }
        _ => { address = 0 }
    };
    address
}
