//! The kernel and the runtime, as far as preemption can observe them.

pub(crate) mod os;
pub(crate) mod runtime;
pub(crate) mod thread;

pub(crate) mod event {
    use crate::g::WaitReason;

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

pub(crate) mod scheduler {
    pub(crate) struct Ended;
}

pub(crate) mod g {
    use crate::event::{GId, MId};

    pub(crate) enum WaitReason {
        Thread,
    }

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

pub(crate) mod m {
    pub(crate) use super::thread;
    pub(crate) use crate::gate;

    pub(crate) mod context {
        use std::cell::Cell;
        use std::rc::Rc;

        use super::thread::Thread;
        use crate::runtime::Shared;

        pub(crate) struct Context {
            pub(crate) shared: Rc<Shared>,
            pub(crate) thread: Rc<Thread>,
        }

        loom::thread_local! {
            static CURRENT: Cell<Option<&'static Context>> = Cell::new(None);
        }

        pub(crate) fn current() -> Option<&'static Context> {
            CURRENT.with(Cell::get)
        }

        /// Makes the calling thread `thread`, for the signal handler.
        pub(crate) fn adopt(shared: &Rc<Shared>, thread: &Rc<Thread>) {
            let context = Context { shared: shared.clone(), thread: thread.clone() };
            CURRENT.with(|current| current.set(Some(Box::leak(Box::new(context)))));
        }
    }
}
