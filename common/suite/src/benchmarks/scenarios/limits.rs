//! Shrinks a scenario to what the machine can hold.

use crate::machine;

/// For the standard streams, the listener, the poller and the busy connections.
const SPARE_DESCRIPTORS: u64 = 32;
/// For goroutine 1, the caches, and the mappings that the allocator makes meanwhile.
const SPARE_STACKS: u64 = 1_024;
/// What a parked goroutine takes besides a page of stack: its record and its page tables.
const GOROUTINE_BYTES: u64 = 1_024;
/// What a sleeping thread takes, in the process and in the kernel, rounded well up.
const THREAD_BYTES: u64 = 128 * 1_024;
/// A thread maps a stack and a signal stack, each as a goroutine's stack is mapped.
const STACKS_PER_THREAD: u64 = 2;

/// What a scenario holds for each unit of its size, on the stage that needs most.
#[derive(Clone, Copy, Debug)]
pub(super) enum Needs {
    /// Its size is a length of time.
    Nothing,
    /// A parked goroutine.
    Stack,
    /// A goroutine that blocks a thread.
    Thread { descriptors: u64 },
}

impl Needs {
    /// The memory for one unit.
    pub(super) fn bytes(self) -> u64 {
        let goroutine = rustix::param::page_size() as u64 + GOROUTINE_BYTES;
        match self {
            Needs::Nothing => 0,
            Needs::Stack => goroutine,
            Needs::Thread { .. } => goroutine + THREAD_BYTES,
        }
    }

    /// The largest size up to `wanted` that fits, and the reason if that is less.
    pub(super) fn fit(self, wanted: u64) -> (u64, Option<String>) {
        let (stacks, descriptors) = match self {
            Needs::Nothing => return (wanted, None),
            Needs::Stack => (1, 0),
            Needs::Thread { descriptors } => (1 + STACKS_PER_THREAD, descriptors),
        };
        let stack_limit = gmp_core::stack_limit().map_or(u64::MAX, |limit| limit as u64);
        let free_stacks = stack_limit.saturating_sub(SPARE_STACKS);
        let free_descriptors = machine::raise_descriptor_limit().saturating_sub(SPARE_DESCRIPTORS);
        let limits = [
            (machine::available_memory() / 2, self.bytes(), "half of the available memory"),
            (free_stacks, stacks, "the limit on mappings (vm.max_map_count)"),
            (free_descriptors, descriptors, "the limit on open files (ulimit -n)"),
        ];
        let tightest = limits
            .into_iter()
            .filter_map(|(supply, each, limit)| Some((supply.checked_div(each)?.max(1), limit)))
            .min();
        match tightest {
            Some((room, limit)) if room < wanted => {
                (room, Some(format!("shrunk from {wanted} to {room} to fit {limit}")))
            }
            _ => (wanted, None),
        }
    }
}
