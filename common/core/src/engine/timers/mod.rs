//! The queue of timers, and the thread that runs it for a scheduler that does not.

#[allow(unsafe_code, reason = "an entry points into its sleeper's stack")]
pub(super) mod queue;
pub(super) mod thread;
