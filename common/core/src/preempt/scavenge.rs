//! Returning the memory of unused stacks, which only a scheduler with a sysmon has anyone to do.

use crate::engine::{Runtime, Scheduler};
use crate::events::{Event, emit};

impl<S: Scheduler> Runtime<S> {
    /// Begins a new period for the pooled stacks. Those that lay unused through the last one
    /// become stale.
    pub fn age_stacks(&self) {
        self.shared.pool.stacks.age();
    }

    /// Whether any stack in the pool still holds memory.
    pub fn has_warm_stacks(&self) -> bool {
        self.shared.pool.stacks.holds_memory()
    }

    /// Returns the memory of a batch of stale stacks to the system, and says whether there were
    /// any.
    #[track_caller]
    pub fn release_stale_stacks(&self) -> bool {
        let released = self.shared.pool.stacks.release_stale();
        if released > 0 {
            emit!(Event::Scavenge(released));
        }
        released > 0
    }
}
