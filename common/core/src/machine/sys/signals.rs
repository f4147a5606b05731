//! Signalling a thread, and seeing where the signal found it, on Linux.

use std::ops::Range;
use std::sync::OnceLock;
use std::time::Duration;
use std::{mem, ptr, slice};

use libc::{c_int, c_void};

use super::timespec;

/// Sends signals to one thread of this process.
pub(crate) struct Signaller {
    thread: libc::pid_t,
    cpu_clock: libc::clockid_t,
    /// The kernel's number for a timer on that clock, or `None` if it has refused one.
    timer: OnceLock<Option<c_int>>,
}

impl Signaller {
    pub(crate) fn of_this_thread() -> Self {
        let (thread, cpu_clock) = super::kernel::this_thread();
        Self { thread, cpu_clock, timer: OnceLock::new() }
    }

    /// Sends `signal` now. A system call that cannot be restarted then fails with `EINTR`.
    pub(crate) fn send(&self, signal: c_int) {
        // SAFETY: the call takes no pointer. If the thread has ended it fails, or at worst reaches
        // a later thread of this process, for which the signal is a spurious one.
        unsafe { libc::syscall(libc::SYS_tgkill, std::process::id(), self.thread, signal) };
    }

    /// Has `signal` sent at the next tick that finds the thread on a CPU, and says whether it could.
    ///
    /// The kernel sends it as the thread returns to user code, so no system call is cut short.
    pub(crate) fn send_when_running(&self, signal: c_int) -> bool {
        let Some(timer) = *self.timer.get_or_init(|| self.create_timer(signal)) else {
            return false;
        };
        let zero = timespec(Duration::ZERO);
        let mut setting = libc::itimerspec { it_value: zero, it_interval: zero };
        // SAFETY: the setting is valid for writing, and the timer is ours until `drop`.
        unsafe { libc::syscall(libc::SYS_timer_gettime, timer, &mut setting) };
        // Setting it again would put off a signal that is due, for ever on a busy machine.
        if setting.it_value.tv_nsec != 0 {
            return true;
        }
        setting.it_value = timespec(Duration::from_micros(1));
        let none = ptr::null_mut::<libc::itimerspec>();
        // SAFETY: the setting is valid for reading, and the timer is ours until `drop`.
        unsafe { libc::syscall(libc::SYS_timer_settime, timer, 0, &setting, none) == 0 }
    }

    /// This is the bare system call, since some versions of the C library's allocate.
    fn create_timer(&self, signal: c_int) -> Option<c_int> {
        // SAFETY: it consists of integers and a pointer.
        let mut event: libc::sigevent = unsafe { mem::zeroed() };
        event.sigev_notify = libc::SIGEV_THREAD_ID;
        (event.sigev_signo, event.sigev_notify_thread_id) = (signal, self.thread);
        let mut timer: c_int = 0;
        // SAFETY: the event is valid for reading, and the timer's number for writing.
        let result =
            unsafe { libc::syscall(libc::SYS_timer_create, self.cpu_clock, &event, &mut timer) };
        (result == 0).then_some(timer)
    }

    pub(crate) fn has_cpu_timer(&self) -> bool {
        matches!(self.timer.get(), Some(Some(_)))
    }

    /// Adds to the thread's niceness, which on Linux is its own.
    pub(crate) fn lower_priority(&self, niceness: u32) {
        let thread = self.thread.cast_unsigned();
        // SAFETY: the call takes no pointer.
        let before = unsafe { libc::getpriority(libc::PRIO_PROCESS, thread) };
        // SAFETY: the call takes no pointer.
        unsafe { libc::setpriority(libc::PRIO_PROCESS, thread, before + niceness.cast_signed()) };
    }

    /// Does nothing, since on Linux it is harmless to signal a thread that has ended.
    pub(crate) fn disconnect(&self) {}
}

impl Drop for Signaller {
    fn drop(&mut self) {
        if let Some(&Some(timer)) = self.timer.get() {
            // SAFETY: the call takes no pointer, and the timer is ours.
            unsafe { libc::syscall(libc::SYS_timer_delete, timer) };
        }
    }
}

/// The addresses of the code that has `malloc` in it, which is usually the C library's.
static ALLOCATOR: OnceLock<Range<usize>> = OnceLock::new();

/// Prepares for [`was_in_allocator`].
pub(crate) fn find_allocator() {
    extern "C" fn search(object: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid description of one loaded object.
        let object = unsafe { &*object };
        // SAFETY: the object has that many headers there.
        let headers = unsafe { slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into()) };
        for header in headers.iter().filter(|header| header.p_type == libc::PT_LOAD) {
            let start = object.dlpi_addr.wrapping_add(header.p_vaddr) as usize;
            let segment = start..start + header.p_memsz as usize;
            if segment.contains(&(libc::malloc as *const ()).addr()) {
                ALLOCATOR.get_or_init(|| segment);
            }
        }
        ALLOCATOR.get().is_some().into()
    }
    // SAFETY: `search` only reads what it is given, and ignores the last argument.
    unsafe { libc::dl_iterate_phdr(Some(search), ptr::null_mut()) };
}

/// Whether a signal has interrupted that code.
///
/// # Safety
///
/// `context` is null, or the third argument of a signal handler that is running.
pub(crate) unsafe fn was_in_allocator(context: *mut c_void) -> bool {
    // SAFETY: by the caller's promise.
    let Some(context) = (unsafe { context.cast::<libc::ucontext_t>().as_ref() }) else {
        return false;
    };
    let instruction = cfg_select! {
        target_arch = "x86_64" => context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize,
        target_arch = "aarch64" => context.uc_mcontext.pc as usize,
        _ => 0,
    };
    ALLOCATOR.get().is_some_and(|code| code.contains(&instruction))
}
