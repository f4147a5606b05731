//! The stacks that neither a goroutine nor a cache holds.

use std::io;

use parking_lot::Mutex;

use super::abandoned::{put_leftovers, take_leftovers};
use super::{Stack, stack_limit};
use crate::engine::{DEFAULT_STACK_SIZE, Error};
use crate::machine::headroom;

/// Address space reserved at a time.
const SLAB_BYTES: usize = 8 << 20;

/// A slab of default stacks fills a cache's batch, even in a debug build, where they are larger.
const DEFAULT_STACKS_PER_SLAB: usize = 32;

/// Mapping locks every other thread out of the address space, so a program that has many stacks maps
/// more at a time.
const STACKS_PER_EXTRA_SLAB: usize = 4096;
const MOST_SLABS_AT_ONCE: usize = 16;

/// The most stacks returned to the system in one go, so that sysmon is not kept from its rounds.
const RELEASE_BATCH: usize = 4096;

/// Shorter runs of unused stacks keep their addresses, or the holes would add up to the kernel's
/// limit on mappings.
const UNMAP_RUN: usize = 64;

/// A program that has needed this many stacks will very likely use the whole of the next batch.
const PREFAULT_FROM: usize = 512;

/// Go's `stackpool`.
pub(crate) struct StackPool {
    stack_size: usize,
    lists: Mutex<FreeLists>,
}

#[derive(Default)]
struct FreeLists {
    /// Stacks that hold memory, with the most recently used last.
    warm: Vec<Stack>,
    /// Stacks that hold none.
    cold: Vec<Stack>,
    /// How many at the bottom of `warm` nobody has needed in this period.
    unused: usize,
    /// How many nobody needed in the last period either.
    stale: usize,
    /// Every stack that exists, wherever it is.
    mapped: usize,
}

impl StackPool {
    pub(crate) fn new(stack_size: usize) -> Self {
        Self { stack_size, lists: Mutex::default() }
    }

    /// Moves at least one stack, and at most `wanted`, to `cache`.
    pub(crate) fn take(&self, wanted: usize, cache: &mut Vec<Stack>) -> Result<(), Error> {
        let mut guard = self.lists.lock();
        let lists = &mut *guard;
        if !lists.warm.is_empty() {
            let left = lists.warm.len().saturating_sub(wanted);
            cache.extend(lists.warm.drain(left..));
            lists.unused = lists.unused.min(left);
            lists.stale = lists.stale.min(left);
            return Ok(());
        }
        if lists.cold.is_empty() {
            let slabs = (lists.mapped / STACKS_PER_EXTRA_SLAB).clamp(1, MOST_SLABS_AT_ONCE);
            drop(guard);
            let slab = self.acquire(self.stacks_in(slabs))?;
            guard = self.lists.lock();
            guard.cold.extend(slab);
        }
        let left = guard.cold.len().saturating_sub(wanted);
        cache.extend(guard.cold.drain(left..));
        let many_in_use = guard.mapped - guard.cold.len() > PREFAULT_FROM;
        drop(guard);
        if many_in_use {
            Stack::warm_up(cache);
        }
        Ok(())
    }

    pub(crate) fn put(&self, stacks: impl Iterator<Item = Stack>) {
        self.lists.lock().warm.extend(stacks);
    }

    /// A stack of a size other than the usual one. It is never cached.
    pub(crate) fn map_custom(&self, size: usize) -> Result<Stack, Error> {
        let stack = self.map(size, 1)?.remove(0);
        self.lists.lock().mapped += 1;
        Ok(stack)
    }

    pub(crate) fn unmap_custom(&self, stack: Stack) {
        Stack::release(vec![stack], 1);
        self.lists.lock().mapped -= 1;
    }

    fn stacks_in(&self, slabs: usize) -> usize {
        match self.stack_size {
            DEFAULT_STACK_SIZE => slabs * DEFAULT_STACKS_PER_SLAB,
            size => (slabs * SLAB_BYTES / size).max(1),
        }
    }

    /// Gets exactly `count` more stacks, whatever earlier runtimes have left, so that those cannot
    /// change the course of a simulation.
    fn acquire(&self, count: usize) -> Result<Vec<Stack>, Error> {
        let stacks = match take_leftovers(self.stack_size) {
            None => self.map(self.stack_size, count),
            Some(mut leftovers) => {
                let stacks = self.top_up(&mut leftovers, count);
                put_leftovers(self.stack_size, leftovers);
                stacks
            }
        }?;
        self.lists.lock().mapped += count;
        Ok(stacks)
    }

    /// Takes `count` of the `leftovers`, the oldest first, after mapping more if there are too few.
    fn top_up(&self, leftovers: &mut Vec<Stack>, count: usize) -> Result<Vec<Stack>, Error> {
        if leftovers.len() < count {
            leftovers.splice(..0, self.map(self.stack_size, count)?);
        }
        Ok(leftovers.split_off(leftovers.len() - count))
    }

    fn map(&self, size: usize, count: usize) -> Result<Vec<Stack>, Error> {
        let slab = headroom::check(size * count).and_then(|()| Stack::slab(size, count));
        slab.map_err(|error| self.no_stack(size, &error))
    }

    fn no_stack(&self, size: usize, error: &io::Error) -> Error {
        let mapped = self.lists.lock().mapped;
        let limit = match stack_limit() {
            Some(_) => "vm.max_map_count (each stack takes two mappings) or ulimit -v",
            None => "ulimit -v or vm.overcommit_memory",
        };
        Error::NoStack {
            reason: format!("{error}, with {mapped} mapped and {size} bytes wanted; see {limit}"),
        }
    }

    /// Begins a new period. What nobody needed in the one that ends is now stale.
    pub(crate) fn age(&self) {
        let mut lists = self.lists.lock();
        lists.stale = lists.unused;
        lists.unused = lists.warm.len();
    }

    /// Returns the memory of some stale stacks to the system, and says of how many.
    pub(crate) fn release_stale(&self) -> usize {
        let mut lists = self.lists.lock();
        let end = lists.stale;
        let count = end.min(RELEASE_BATCH);
        if count == 0 {
            return 0;
        }
        let stale = lists.warm.drain(end - count..end).collect();
        lists.stale -= count;
        lists.unused -= count;
        drop(lists);

        let kept = Stack::release(stale, UNMAP_RUN);
        let mut lists = self.lists.lock();
        lists.mapped -= count - kept.len();
        lists.cold.extend(kept);
        count
    }

    pub(crate) fn holds_memory(&self) -> bool {
        !self.lists.lock().warm.is_empty()
    }

    /// How many stacks exist, and how many of them are in the pool.
    pub(crate) fn census(&self) -> (usize, usize) {
        let lists = self.lists.lock();
        (lists.mapped, lists.warm.len() + lists.cold.len())
    }
}

impl Drop for StackPool {
    fn drop(&mut self) {
        let FreeLists { warm: mut free, cold, mapped, .. } = std::mem::take(self.lists.get_mut());
        free.extend(cold);
        let leftovers = take_leftovers(self.stack_size);
        // The stacks of abandoned goroutines never came back.
        if leftovers.is_none() && free.len() == mapped {
            Stack::release(free, 1);
        } else {
            let mut kept = Stack::release(free, UNMAP_RUN);
            kept.extend(leftovers.into_iter().flatten());
            kept.sort_unstable_by_key(|stack| stack.guard);
            put_leftovers(self.stack_size, kept);
        }
    }
}
