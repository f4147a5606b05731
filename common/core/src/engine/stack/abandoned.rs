//! The stacks of goroutines that had not returned when their runtime ended.
//!
//! Their frames must stay for as long as the process does. A channel that outlives the runtime may
//! have one of them in its queue, a value may be pinned there, and a scoped thread may have borrowed
//! from one. Everything else is given back: the pages below the frames, and the guard.
//!
//! The addresses stay too, and so do those of the free stacks in between, since every hole would
//! count against the kernel's limit on mappings. Later runtimes use those free stacks first, so
//! abandoned ones end up side by side, in one mapping and with shared page tables.

use std::collections::BTreeMap;

use parking_lot::Mutex;

use super::{GUARD, Guard, PAGE, Stack};
use crate::machine::sys::pages;

/// Free stacks that hold no memory, for each size of which a stack has been abandoned.
static LEFTOVERS: Mutex<BTreeMap<usize, Vec<Stack>>> = Mutex::new(BTreeMap::new());

impl Stack {
    /// Gives up all but the frames, which lie at or above `stack_pointer`.
    ///
    /// # Safety
    ///
    /// Nothing will run on the stack again.
    pub(crate) unsafe fn abandon(self, stack_pointer: usize) {
        let guard = self.guard.get()..self.guard.get() + *PAGE;
        let unused = guard.end..stack_pointer - stack_pointer % *PAGE;
        if !unused.is_empty() {
            // SAFETY: we own the stack, and no frame is in these pages.
            unsafe { pages::discard(unused) };
        }
        if *GUARD == Guard::Protection {
            // SAFETY: we own the page, and nothing can overflow into it now.
            unsafe { pages::unprotect(guard) };
        }
    }
}

/// Takes every leftover of this size. It is `None` if no such stack has ever been abandoned.
pub(super) fn take_leftovers(size: usize) -> Option<Vec<Stack>> {
    LEFTOVERS.lock().get_mut(&size).map(std::mem::take)
}

/// Keeps `stacks`, which hold no memory, for later runtimes.
pub(super) fn put_leftovers(size: usize, stacks: Vec<Stack>) {
    LEFTOVERS.lock().entry(size).or_default().extend(stacks);
}
