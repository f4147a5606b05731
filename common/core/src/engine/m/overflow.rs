//! The report when a goroutine runs off the end of its stack.

use std::io::{Cursor, Write};

use super::thread::Thread;
use crate::engine::Stack;
use crate::machine::signal;

/// Has a fault in a guard page reported from now on.
pub(crate) fn report_overflows() {
    signal::OVERFLOW.iter().for_each(|hook| hook.install(|arrival| on_fault(arrival.address)));
}

/// Ends the process if `address` is in the running goroutine's guard page. Runs in a signal handler.
fn on_fault(address: usize) -> bool {
    let Some(thread) = Thread::current() else {
        return false;
    };
    let Some(g) = thread.goroutine() else {
        return false;
    };
    let size = g.custom_stack_size().unwrap_or(thread.shared().config.stack_size);
    let top = g.stack_top();
    if !(top.saturating_sub(Stack::span(size))..top).contains(&address) {
        return false;
    }

    // A report that is too long for the buffer is cut short.
    let mut report = Cursor::new([0; 2048]);
    let _ = write!(
        report,
        "runtime: goroutine stack exceeds {size}-byte limit; raise it with Config::stack_size \
         or Builder::stack_size\nfatal error: stack overflow\n\n{g}"
    );
    signal::die(&report.get_ref()[..report.position() as usize])
}
