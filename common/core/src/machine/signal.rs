//! Signal handlers that pass what is not theirs to the handler that was there before.

use std::mem::{self, MaybeUninit};
use std::ptr;
use std::sync::{Once, OnceLock};

use libc::{c_int, c_void, siginfo_t};

use super::sys;

type RawHandler = extern "C" fn(c_int, *mut siginfo_t, *mut c_void);

/// Where a signal has found its thread.
pub(crate) struct Arrival {
    /// The address that could not be used, if the signal is a fault.
    pub(crate) address: usize,
    /// Whether the thread was running the code of the library that has `malloc`.
    pub(crate) in_allocator: bool,
}

/// Says whether the signal was the runtime's. It runs inside a signal handler, so it may neither
/// allocate nor take a lock.
type Handler = fn(Arrival) -> bool;

/// One signal that the runtime handles.
pub(crate) struct Hook {
    pub(crate) signal: c_int,
    handler: OnceLock<Handler>,
    installed: Once,
    previous: OnceLock<libc::sigaction>,
}

/// Stops a goroutine that will not yield. Go chose SIGURG because it is ignored by default, and
/// programs that do use it must already cope with spurious ones.
pub(crate) static PREEMPT: Hook = Hook::new(libc::SIGURG);

/// Reports a goroutine that has run into the guard below its stack. That raises SIGSEGV on Linux,
/// and SIGBUS on macOS.
pub(crate) static OVERFLOW: [Hook; 2] = [Hook::new(libc::SIGSEGV), Hook::new(libc::SIGBUS)];

fn hooks() -> impl Iterator<Item = &'static Hook> {
    OVERFLOW.iter().chain([&PREEMPT])
}

impl Hook {
    const fn new(signal: c_int) -> Self {
        Self { signal, handler: OnceLock::new(), installed: Once::new(), previous: OnceLock::new() }
    }

    /// Only the first call has any effect.
    pub(crate) fn install(&self, handler: Handler) {
        self.installed.call_once(|| {
            self.handler.get_or_init(|| handler);
            sys::find_allocator();
            let mut action = empty_action();
            // SAFETY: with no new action, this only writes the old one to `action`.
            unsafe { libc::sigaction(self.signal, ptr::null(), &mut action) };
            self.previous.get_or_init(|| action);

            let mut action = empty_action();
            action.sa_sigaction = dispatch as RawHandler as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_RESTART;
            // SAFETY: `dispatch` has the signature that `SA_SIGINFO` calls for.
            unsafe { libc::sigaction(self.signal, &action, ptr::null_mut()) };
        });
    }

    fn pass_on(&self, info: *mut siginfo_t, context: *mut c_void) {
        let Some(previous) = self.previous.get() else {
            return;
        };
        let is_last = matches!(previous.sa_sigaction, libc::SIG_DFL | libc::SIG_IGN)
            || previous.sa_flags & libc::SA_RESETHAND != 0;
        if is_last && self.signal != PREEMPT.signal {
            // The instruction faults again on return, and this time ends the process.
            // SAFETY: the default action is always valid.
            unsafe { libc::sigaction(self.signal, &empty_action(), ptr::null_mut()) };
        }
        match previous.sa_sigaction {
            libc::SIG_DFL | libc::SIG_IGN => {}
            handler if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                // SAFETY: `SA_SIGINFO` says that the handler has this signature.
                let handler = unsafe { mem::transmute::<usize, RawHandler>(handler) };
                handler(self.signal, info, context);
            }
            handler => {
                // SAFETY: without `SA_SIGINFO`, a handler takes only the signal's number.
                let handler = unsafe { mem::transmute::<usize, extern "C" fn(c_int)>(handler) };
                handler(self.signal);
            }
        }
    }
}

fn empty_action() -> libc::sigaction {
    // SAFETY: all zeroes is the default action, with an empty mask and no flags.
    unsafe { mem::zeroed() }
}

extern "C" fn dispatch(signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    let interrupted_errno = errno::errno();
    // SAFETY: the kernel passes a valid `siginfo_t`, and a handler that chains to us that or null.
    let details = unsafe { info.as_ref() };
    // SAFETY: any bits make an address; it means something only for a fault.
    let address = details.map_or(0, |details| unsafe { details.si_addr() }.addr());
    // SAFETY: the context is this handler's third argument, or null.
    let in_allocator = unsafe { sys::was_in_allocator(context) };
    if let Some(hook) = hooks().find(|hook| hook.signal == signal)
        && !hook.handler.get().is_some_and(|handle| handle(Arrival { address, in_allocator }))
    {
        hook.pass_on(info, context);
    }
    errno::set_errno(interrupted_errno);
}

/// Writes `message` to standard error and ends the process with status 2, from a signal handler.
pub(crate) fn die(message: &[u8]) -> ! {
    // SAFETY: `message` is valid for reading.
    unsafe { libc::write(libc::STDERR_FILENO, message.as_ptr().cast(), message.len()) };
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(2) }
}

/// The stack on which this thread handles signals, since a goroutine's own may be full.
#[doc(alias = "gsignal")]
pub(crate) struct SignalStack {
    previous: libc::stack_t,
    memory: Vec<MaybeUninit<u8>>,
}

impl SignalStack {
    /// Room for the largest register state, and for a chained handler.
    const SIZE: usize = 64 << 10;

    /// Readies the calling thread for the runtime's signals, whatever mask it inherited.
    pub(crate) fn install() -> Self {
        let mut memory = vec![MaybeUninit::uninit(); Self::SIZE];
        let stack =
            libc::stack_t { ss_sp: memory.as_mut_ptr().cast(), ss_flags: 0, ss_size: Self::SIZE };
        let mut previous = libc::stack_t { ss_flags: libc::SS_DISABLE, ..stack };
        // SAFETY: `memory` is not freed until the thread has stopped using it; see `drop`.
        unsafe { libc::sigaltstack(&stack, &mut previous) };
        if previous.ss_flags & libc::SS_DISABLE != 0 {
            // macOS checks the size even of a stack that is disabled.
            previous.ss_size = Self::SIZE;
        }

        let mut signals = empty_action().sa_mask;
        for hook in hooks() {
            // SAFETY: `signals` is an initialised set.
            unsafe { libc::sigaddset(&mut signals, hook.signal) };
        }
        // SAFETY: `signals` is an initialised set.
        unsafe { libc::pthread_sigmask(libc::SIG_UNBLOCK, &signals, ptr::null_mut()) };
        Self { previous, memory }
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: this is the setting that the thread had before, and `Self` is not `Send`.
        if unsafe { libc::sigaltstack(&self.previous, ptr::null_mut()) } != 0 {
            // The kernel may still put a handler there.
            mem::take(&mut self.memory).leak();
        }
    }
}
