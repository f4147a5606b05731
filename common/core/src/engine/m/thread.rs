//! One of the runtime's threads, whatever the scheduler, and how code finds out which it is on.

use std::cell::Cell;
use std::ptr::{self, NonNull};
use std::sync::Weak;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;

use crossbeam_utils::CachePadded;

use super::any::AnyM;
use super::gate::Gate;
use crate::engine::{Config, Record, Shared, Task};
use crate::events::{Actor, Emitter};
use crate::machine::{Note, OsThread, thread_slot};
use crate::preempt::Suspension;

/// A thread of the runtime: an M, a helper such as sysmon, or the one that stands for all outsiders.
///
/// Aligned, so that two busy threads never write to one cache line.
#[repr(align(128))]
pub(crate) struct Thread {
    shared: NonNull<Shared>,
    pub(crate) gate: Gate,
    /// The goroutine that it is executing: Go's `curg`.
    goroutine: AtomicPtr<Record>,
    /// The M, which lends itself to that goroutine.
    pub(super) m: Cell<Option<NonNull<dyn AnyM>>>,
    /// The closure of a goroutine that is about to have its first run.
    pub(super) staging: Cell<Task>,
    pub(crate) emitter: Emitter,
    /// What it sleeps on when it has nothing to do.
    pub(crate) note: CachePadded<Note>,
    pub(crate) os: OsThread,
    pub(crate) suspension: Suspension,
}

// SAFETY: only an M's own thread uses the cells, and `Shared` is made to be shared.
unsafe impl Sync for Thread {}
// SAFETY: the cells are in use only while the M executes a goroutine, and so own nothing.
unsafe impl Send for Thread {}

thread_slot!(Current: Thread);

impl Thread {
    pub(crate) fn new(shared: &Weak<Shared>, config: &Config, actor: Actor) -> Self {
        Self {
            shared: NonNull::new(shared.as_ptr().cast_mut()).expect("the runtime has its memory"),
            gate: Gate::new(config.seed.is_some()),
            goroutine: AtomicPtr::default(),
            m: Cell::new(None),
            staging: Cell::new(Task::EMPTY),
            emitter: Emitter::new(actor, config.listener.clone(), config.recorder.clone()),
            note: CachePadded::default(),
            os: OsThread::default(),
            suspension: Suspension::default(),
        }
    }

    /// The calling thread, if it is working for a runtime. The result is good only until the next
    /// switch. Go's `getg().m`.
    #[inline]
    pub(crate) fn current() -> Option<&'static Self> {
        Current::get()
    }

    /// The thread of the calling goroutine, which may be inside `blocking`.
    ///
    /// # Panics
    ///
    /// If the caller is no goroutine, and so cannot do `action`.
    #[inline]
    #[track_caller]
    pub(crate) fn of_goroutine(action: &str) -> &'static Self {
        match Self::current() {
            Some(thread) if thread.goroutine().is_some() => thread,
            _ => {
                panic!("cannot {action} outside a runtime: call this from a goroutine, under `run`")
            }
        }
    }

    /// Runs `f`, which must not switch, as this thread. The caller keeps the runtime alive.
    pub(crate) fn adopt<R>(&self, f: impl FnOnce() -> R) -> R {
        Current::with(self, || self.emitter.adopt(f))
    }

    /// Its runtime.
    #[inline]
    pub(crate) fn shared(&self) -> &Shared {
        // SAFETY: a thread is reached through its runtime, through an `MHandle`, or by a caller of
        // `adopt`, and each of those keeps the runtime alive.
        unsafe { self.shared.as_ref() }
    }

    pub(crate) fn actor(&self) -> Actor {
        self.emitter.actor
    }

    /// The goroutine that this thread is executing. Only the thread or its seizer may ask.
    #[inline]
    pub(crate) fn goroutine(&self) -> Option<&'static Record> {
        // SAFETY: it is null, or a goroutine that is running, whose record is therefore in use.
        unsafe { self.goroutine.load(Relaxed).as_ref() }
    }

    #[inline]
    pub(super) fn set_goroutine(&self, record: Option<&Record>) {
        let record = record.map_or(ptr::null(), ptr::from_ref);
        self.goroutine.store(record.cast_mut(), Relaxed);
    }
}
