//! How code finds out which thread of which runtime it is on. Go's `getg().m`.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::Arc;

use super::gate::Mode;
use super::machine::Machine;
use super::thread::Thread;
use crate::g::Task;
use crate::runtime::Shared;

pub(crate) struct Context {
    pub(crate) shared: Arc<Shared>,
    pub(crate) thread: Arc<Thread>,
    /// The M, which lends itself to the goroutine that it is executing.
    pub(super) machine: Cell<Option<NonNull<dyn Machine>>>,
    /// The closure of a goroutine that is about to have its first run.
    pub(super) staging: Cell<Task>,
}

thread_local! {
    static CURRENT: Cell<*const Context> = const { Cell::new(ptr::null()) };
}

/// The context of this thread, if it is working for a runtime.
///
/// The lifetime is a convenience: the result is good only until the next switch.
///
/// The optimiser assumes that a function stays on one thread, and so keeps a thread-local's
/// address across calls. It takes both `inline(never)` and the opaque `asm!` to make it ask again.
#[inline(never)]
pub(crate) fn current() -> Option<&'static Context> {
    // SAFETY: the assembly is empty.
    unsafe { std::arch::asm!("", options(nostack, preserves_flags)) };
    // SAFETY: the pointer is null, or to a context in a frame of `Context::scope` on this thread.
    unsafe { CURRENT.get().as_ref() }
}

impl Context {
    /// Runs `f`, which must not switch, as `thread` of the runtime `shared`.
    pub(crate) fn scope<R>(shared: Arc<Shared>, thread: Arc<Thread>, f: impl FnOnce() -> R) -> R {
        struct Restore(*const Context);

        impl Drop for Restore {
            fn drop(&mut self) {
                replace_current(self.0);
            }
        }

        let context =
            Self { shared, thread, machine: Cell::new(None), staging: Cell::new(Task::EMPTY) };
        let _restore = Restore(replace_current(&context));
        f()
    }
}

/// Never inlined, for the same reason as [`current`].
#[inline(never)]
fn replace_current(context: *const Context) -> *const Context {
    CURRENT.replace(context)
}

/// Runs `sleep`, with the thread marked as asleep on purpose so that it is not taken for stuck.
pub(crate) fn asleep<R>(sleep: impl FnOnce() -> R) -> R {
    let gate = current().map(|context| &context.thread).filter(|thread| !thread.is_shared());
    match gate.map(|thread| &thread.gate) {
        Some(gate) if gate.activity().mode() == Mode::Runtime => {
            gate.set_mode(Mode::Asleep);
            let result = sleep();
            gate.set_mode(Mode::Runtime);
            result
        }
        _ => sleep(),
    }
}

/// The context of the calling goroutine, which may be inside `blocking`.
///
/// # Panics
///
/// If the caller is no goroutine, and so cannot do `action`.
#[inline]
#[track_caller]
pub(crate) fn of_goroutine(action: &str) -> &'static Context {
    match current() {
        Some(context) if context.thread.goroutine().is_some() => context,
        _ => panic!("cannot {action} outside a runtime: call this from a goroutine, under `run`"),
    }
}
