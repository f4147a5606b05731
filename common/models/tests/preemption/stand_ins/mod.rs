//! The kernel and the runtime, as far as preemption can observe them, floor by floor.

pub(crate) mod os;
mod runtime;
mod thread;

pub(crate) mod events {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) struct MId(pub(crate) usize);

    #[derive(Clone, Copy)]
    pub(crate) struct GId(pub(crate) u64);

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub(crate) enum Actor {
        M(MId),
        Sysmon,
        Valve,
    }

    pub(crate) enum WaitReason {
        Thread,
    }

    #[allow(dead_code)]
    pub(crate) enum Event {
        Park(GId, WaitReason),
        Ready(GId),
    }

    macro_rules! emit {
        ($event:expr) => {
            _ = $event
        };
    }

    pub(crate) use emit;
}

pub(crate) mod engine {
    pub(crate) use super::runtime::Shared;
    pub(crate) use super::thread::{State, Thread};
    use crate::events::{GId, MId};
    pub(crate) use crate::gate;

    pub(crate) struct Ended;

    /// A goroutine that has not begun.
    pub(crate) struct G(pub(crate) GId);

    impl G {
        pub(crate) fn id(&self) -> GId {
            self.0
        }

        pub(crate) fn was_due(&self) -> bool {
            false
        }

        pub(crate) fn has_stack(&mut self) -> bool {
            false
        }

        pub(crate) fn locked_m(&self) -> Option<MId> {
            None
        }
    }
}
