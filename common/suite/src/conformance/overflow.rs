//! Running off the end of a stack: the process stops, and nothing next door has been touched.

use std::hint::black_box;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering::SeqCst};
use std::{mem, ptr};

use gmp_core::{Builder, chan, go};

use super::Case;
use super::harness::Launcher;
use super::kit::{park_for_ever, sized};
use super::process::assert_fatal;

pub const CASES: &[Case] = cases! {
    Parent, AnyPs, RealOs {
        endless_recursion_names_the_goroutine_and_the_setting,
        a_frame_larger_than_the_stack_cannot_jump_the_guard,
    }
};

/// A quarter of a stack, near its top, which is where an overflow from above would land.
type Canary = [AtomicU64; 8192];
const MARK: u64 = 0xCA7A_CA7A_CA7A;
/// A guard page raises the first on Linux, and the second on macOS.
const FAULT: libc::c_int = if cfg!(target_os = "linux") { libc::SIGSEGV } else { libc::SIGBUS };

static CANARIES: [AtomicPtr<Canary>; 10] = [const { AtomicPtr::new(ptr::null_mut()) }; 10];
static RUNTIMES_HANDLER: OnceLock<libc::sigaction> = OnceLock::new();

/// Parks a goroutine for each slot, with a canary on its stack.
fn post(slots: &'static [AtomicPtr<Canary>]) {
    for slot in slots {
        let (posted, wait) = chan(0);
        go(move || {
            let canary: Canary = [const { AtomicU64::new(MARK) }; _];
            slot.store(ptr::from_ref(&canary).cast_mut(), SeqCst);
            posted.send(()).unwrap();
            park_for_ever();
        });
        wait.recv();
    }
}

/// Sees the fault first. On its return the fault comes again, to the runtime's own handler.
extern "C" fn inspect_canaries(_: libc::c_int) {
    // SAFETY: each canary's goroutine is parked for ever.
    let canaries = CANARIES.iter().map(|slot| unsafe { &*slot.load(SeqCst) });
    if canaries.flatten().all(|word| word.load(SeqCst) == MARK) {
        // SAFETY: the text is valid for reading.
        unsafe { libc::write(libc::STDOUT_FILENO, c"whole".as_ptr().cast(), 5) };
    }
    // SAFETY: it is the action that was in force before.
    unsafe { libc::sigaction(FAULT, RUNTIMES_HANDLER.wait(), ptr::null_mut()) };
}

fn inspect_canaries_on_fault() {
    // SAFETY: all zeroes is the default action.
    let mut ours: libc::sigaction = unsafe { mem::zeroed() };
    let mut theirs = ours;
    ours.sa_sigaction = inspect_canaries as extern "C" fn(libc::c_int) as usize;
    ours.sa_flags = libc::SA_ONSTACK;
    // SAFETY: the handler has the signature that these flags call for.
    unsafe { libc::sigaction(FAULT, &ours, &mut theirs) };
    RUNTIMES_HANDLER.get_or_init(|| theirs);
}

/// With one P, stacks are handed out in a row, so the diver has canaries on both sides.
fn dive(overflow: fn() -> u8) {
    let (before, after) = CANARIES.split_at(CANARIES.len() / 2);
    post(before);
    let diver = Builder::new().name("deep diver").spawn(move || {
        post(after);
        inspect_canaries_on_fault();
        overflow()
    });
    println!("surfaced with {:?}", diver.join());
}

fn assert_overflows(launcher: Launcher, main: fn()) {
    let child = launcher.program(main);
    for guards in ["mprotectguards=0", "mprotectguards=1"] {
        let exit = child.run(&[("GOMAXPROCS", "1"), ("GODEBUG", guards)]);
        let words = ["fatal error: stack overflow", "goroutine ", "deep diver", "stack_size"];
        assert_fatal(&exit, &words);
        assert_eq!(exit.stdout, "whole");
    }
}

fn endless_recursion_names_the_goroutine_and_the_setting(launcher: Launcher) {
    fn recurse() -> u8 {
        black_box(recurse as fn() -> u8)() + 1
    }
    assert_overflows(launcher, || dive(recurse));
}

fn a_frame_larger_than_the_stack_cannot_jump_the_guard(launcher: Launcher) {
    assert_overflows(launcher, || dive(|| black_box(&[black_box(1); sized(1 << 20, 16 << 20)])[0]));
}
