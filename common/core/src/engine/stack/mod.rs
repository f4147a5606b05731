//! Goroutine stacks.
//!
//! Go starts a stack at 2 KiB and copies it when it fills. Rust cannot move a stack, so each one
//! reserves its full size in address space, above a guard page, and takes memory only as it is
//! touched. Stacks are carved from shared slabs, because the kernel limits a process's mappings.

mod abandoned;
mod pool;

use std::io;
use std::ops::Range;
use std::ptr;
use std::sync::LazyLock;

use corosensei::stack::StackPointer;

pub(crate) use pool::StackPool;

use crate::machine::godebug;
use crate::machine::sys::pages;

/// If all stacks began at the same offset in their page, their hot tops would compete for the same
/// few cache sets. So each begins up to 31 cache lines lower.
const STAGGER_STEPS: usize = 32;
const CACHE_LINE: usize = 64;

static PAGE: LazyLock<usize> = LazyLock::new(pages::size);

/// One guarded stack. Whoever holds the value owns the memory; dropping it leaks that memory.
#[derive(Debug)]
pub(crate) struct Stack {
    /// The lowest address, where the guard page begins.
    guard: StackPointer,
    top: StackPointer,
}

// SAFETY: `limit..base` is mapped and owned by this value, and begins with a guard page. Both ends
// are aligned to a cache line. Even after the stagger, the smallest size that is accepted leaves
// more than corosensei's `MIN_STACK_SIZE` above the guard.
unsafe impl corosensei::stack::Stack for Stack {
    #[inline]
    fn base(&self) -> StackPointer {
        self.top
    }

    #[inline]
    fn limit(&self) -> StackPointer {
        self.guard
    }
}

impl Stack {
    /// Maps `count` stacks of `size` bytes side by side.
    fn slab(size: usize, count: usize) -> io::Result<Vec<Self>> {
        let stride = Self::span(size);
        let slab = pages::map(stride * count)?;
        let guards: Vec<_> =
            slab.clone().step_by(stride).map(|start| start..start + *PAGE).collect();
        if *GUARD == Guard::Protection {
            // Linux joins the pieces of a mapping up again only if it was in use when it was split.
            // SAFETY: it is the last byte of the fresh slab.
            unsafe { ptr::with_exposed_provenance_mut::<u8>(slab.end - 1).write_volatile(0) };
        }
        // SAFETY: the pages are in the fresh slab.
        if let Err(error) = unsafe { GUARD.install(&guards) } {
            // SAFETY: nothing has been carved from it.
            let _ = unsafe { pages::unmap(slab) };
            return Err(error);
        }
        let pointer = |address| StackPointer::new(address).expect("nothing is mapped at 0");
        let stack = |Range { start, .. }| {
            let stagger = start / stride % STAGGER_STEPS * CACHE_LINE;
            Self { guard: pointer(start), top: pointer(start + stride - stagger) }
        };
        Ok(guards.into_iter().map(stack).collect())
    }

    /// Gives each stack its first page, which it is about to need.
    fn warm_up(stacks: &[Self]) {
        let top_page = |stack: &Self| stack.pages().end - *PAGE..stack.pages().end;
        pages::populate(&stacks.iter().map(top_page).collect::<Vec<_>>());
    }

    /// The address space that a stack of `size` bytes takes, with its guard.
    pub(crate) fn span(size: usize) -> usize {
        size.next_multiple_of(*PAGE) + *PAGE
    }

    fn pages(&self) -> Range<usize> {
        self.guard.get()..self.top.get().next_multiple_of(*PAGE)
    }

    /// The pages of `run`, whose stacks lie side by side in ascending order.
    fn pages_of(run: &[Self]) -> Range<usize> {
        run[0].pages().start..run[run.len() - 1].pages().end
    }

    /// Returns the memory of `stacks` to the system, with one call for each run of neighbours.
    ///
    /// Runs of at least `unmap_from` stacks give up their addresses and page tables too. The other
    /// stacks come back, empty but usable.
    fn release(mut stacks: Vec<Self>, unmap_from: usize) -> Vec<Self> {
        stacks.sort_unstable_by_key(|stack| stack.guard);
        let mut kept = Vec::new();
        for run in stacks.chunk_by(|low, high| low.pages().end == high.pages().start) {
            // SAFETY: we own these stacks, no goroutine is on them, and they are kept only if this
            // fails, which leaves them mapped.
            if run.len() >= unmap_from && unsafe { pages::unmap(Self::pages_of(run)) }.is_ok() {
                continue;
            }
            // SAFETY: we own these stacks, and no goroutine is on them.
            unsafe { pages::discard(Self::pages_of(run)) };
            kept.extend(run.iter().map(|&Self { guard, top }| Self { guard, top }));
        }
        kept
    }
}

/// How the page below a stack is made to fault.
#[derive(Clone, Copy, PartialEq)]
enum Guard {
    /// A mark in the page table. It needs Linux 6.13.
    Marker,
    /// `mprotect`, which makes two mappings of every stack.
    Protection,
}

static GUARD: LazyLock<Guard> = LazyLock::new(|| {
    if godebug("mprotectguards") != Some(1) && Guard::markers_work() {
        Guard::Marker
    } else {
        Guard::Protection
    }
});

impl Guard {
    /// Tries one, because an emulator may accept the advice and ignore it.
    fn markers_work() -> bool {
        let Ok(page) = pages::map(*PAGE) else {
            return false;
        };
        // SAFETY: the page is fresh.
        let works =
            unsafe { pages::mark_guard(page.clone()) }.is_ok() && pages::is_marked(page.clone());
        // SAFETY: nothing else knows of the page.
        let _ = unsafe { pages::unmap(page) };
        works
    }

    /// # Safety
    ///
    /// The caller owns the pages, and does not need their contents.
    unsafe fn install(self, guards: &[Range<usize>]) -> io::Result<()> {
        // SAFETY: the caller's promise is the one that each of these calls needs.
        if self == Self::Marker && unsafe { pages::mark_guards(guards) } {
            return Ok(());
        }
        guards.iter().try_for_each(|page| {
            // SAFETY: the caller owns the page, and does not need its contents.
            if self == Self::Marker && unsafe { pages::mark_guard(page.clone()) }.is_ok() {
                return Ok(());
            }
            // Markers are refused in locked memory even where they work elsewhere.
            // SAFETY: the caller owns the page, and does not need its contents.
            unsafe { pages::protect(page.clone()) }
        })
    }
}

/// The most goroutines that can hold a stack at once, or `None` if only memory limits them.
///
/// Before Linux 6.13 every guarded stack takes two of the process's mappings, of which
/// `vm.max_map_count` allows 65,530 by default. A goroutine holds a stack from its first run to
/// its end. macOS states no such limit.
pub fn stack_limit() -> Option<usize> {
    /// What the program, its libraries and its threads need for themselves.
    const OTHER_MAPPINGS: usize = 4096;
    let mappings = (*GUARD == Guard::Protection).then(pages::max_mappings)??;
    Some(mappings.saturating_sub(OTHER_MAPPINGS) / 2)
}
