//! A goroutine is one of loom's threads, which sleeps while it is parked.

use std::cell::Cell;
use std::ptr::NonNull;
use std::sync::{Arc, LazyLock};

use loom::thread::JoinHandle;
pub(crate) use reason::WaitReason;
pub(crate) use status::Status;

use crate::os::Note;

#[allow(dead_code)]
#[path = "../../../../core/src/events/reason.rs"]
mod reason;
#[allow(dead_code)]
#[path = "../../../../core/src/engine/g/status.rs"]
mod status;

#[derive(Default)]
pub(crate) struct Record {
    pub(crate) home: Arc<Home>,
    /// Not one of loom's atomics, so that watching it orders nothing.
    parked: Cell<bool>,
    resumed: Note,
}

#[derive(Default)]
pub(crate) struct Home;

impl Home {
    pub(crate) fn has_ended(&self) -> bool {
        false
    }
}

loom::thread_local! {
    static CURRENT: Cell<Option<&'static Record>> = Cell::new(None);
}

impl Record {
    /// It is never freed, since a faulty waker may come at any time.
    pub(crate) fn new() -> &'static Self {
        static HOME: LazyLock<Arc<Home>> = LazyLock::new(Arc::default);
        Box::leak(Box::new(Self { home: HOME.clone(), ..Self::default() }))
    }

    pub(crate) fn current() -> Option<&'static Self> {
        CURRENT.with(Cell::get)
    }

    pub(crate) fn leave_stack(&self) {
        self.parked.set(true);
    }

    #[allow(dead_code)]
    pub(crate) fn is_parked(&self) -> bool {
        self.parked.get()
    }

    pub(crate) fn await_resumption(&self) {
        self.resumed.sleep(None);
    }
}

pub(crate) struct G(pub(crate) NonNull<Record>);

impl G {
    /// Checks what the real one takes on trust.
    ///
    /// # Safety
    ///
    /// `record` is from [`Record::new`].
    pub(crate) unsafe fn from_record(record: &Record) -> Self {
        assert!(record.parked.replace(false), "woke a goroutine that is not parked");
        Self(record.into())
    }

    pub(crate) fn due(self) -> Self {
        self
    }

    pub(crate) fn resume(self) {
        // SAFETY: records are never freed.
        unsafe { self.0.as_ref() }.resumed.wake();
    }
}

/// Makes the calling thread a goroutine. Others wait as ordinary threads do.
pub(crate) fn become_goroutine() {
    CURRENT.with(|current| current.set(Some(Record::new())));
}

/// Runs `f` on another thread, with its own reference to `shared`.
pub(crate) fn beside<S: 'static, T: 'static>(shared: &Arc<S>, f: fn(&S) -> T) -> JoinHandle<T> {
    let shared = shared.clone();
    loom::thread::spawn(move || f(&shared))
}

pub(crate) mod switch {
    use std::ptr::NonNull;

    use super::WaitReason;
    use crate::os::{Nanos, RawSpinLock};

    pub(crate) enum Request {
        Park(Park),
    }

    pub(crate) struct Park {
        #[allow(dead_code)]
        pub(crate) reason: WaitReason,
        pub(crate) locks: *const [*const RawSpinLock],
        pub(crate) timer: Option<TimerSet>,
    }

    pub(crate) struct TimerSet {
        pub(crate) lock: NonNull<RawSpinLock>,
        #[allow(dead_code)]
        pub(crate) first_due: Nanos,
    }
}
