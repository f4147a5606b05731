//! G, the goroutine.
//!
//! A goroutine is a [`Record`] and, from its first run, a stack. At any moment exactly one party
//! may run it: the holder of its [`G`]. A parked goroutine has no `G`; whoever takes it off its
//! wait queue makes one.

mod dump;
mod pool;
mod slot;
mod status;
pub(crate) mod switch;
mod task;

use std::cell::{Cell, UnsafeCell};
use std::panic::Location;
use std::ptr::{self, NonNull};
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU32, AtomicU64};

use crossbeam_utils::atomic::AtomicCell;

pub use pool::Cache;
pub(crate) use pool::Pool;
pub use slot::{GSlot, GSlotStealer, Sighting};
pub(crate) use status::Status;
use task::Function;
pub(crate) use task::Task;

use crate::engine::Home;
use crate::events::{Event, GId, MId, emit};
use switch::{Body, FirstFrame};

/// The right to run one goroutine. Run queues hold these.
///
/// It cannot be copied, so a goroutine is never in two queues. Dropping it abandons the goroutine.
#[derive(Debug)]
#[must_use = "a goroutine that is neither queued nor run is lost"]
pub struct G(NonNull<Record>);

// SAFETY: a goroutine's closure is `Send`. That its stack may move between threads is what the
// caller of `run` has promised.
unsafe impl Send for G {}
// SAFETY: through a shared `G`, only atomics are read.
unsafe impl Sync for G {}

impl G {
    /// The goroutine's number.
    #[inline]
    pub fn id(&self) -> GId {
        self.record().id()
    }

    /// The only M that may run this goroutine, if there is one.
    #[doc(alias = "lockedm")]
    #[inline]
    pub fn locked_m(&self) -> Option<MId> {
        self.record().locked_m()
    }

    /// Whether this stands for a goroutine that was stopped by a signal, and is still on its
    /// thread. It cannot be executed; see [`Runtime::redeem`](crate::scheduler::Runtime::redeem).
    #[inline]
    pub fn is_suspended(&self) -> bool {
        self.record().status.load() == Status::StandIn
    }

    #[inline]
    pub(crate) fn record(&self) -> &'static Record {
        // SAFETY: the pool frees a record only if it is dead, and the `G`s of dead records stay in
        // caches, which keep the pool alive. Callers let go of the reference before that.
        unsafe { self.0.as_ref() }
    }

    /// # Safety
    ///
    /// The caller has the sole right to run this goroutine, and no other `G` for it exists.
    #[inline]
    pub(crate) unsafe fn from_record(record: &Record) -> Self {
        Self(NonNull::from(record))
    }

    /// Announces a new goroutine.
    #[inline]
    #[track_caller]
    pub(crate) fn born(self) -> Self {
        if Event::are_wanted() {
            emit!(Event::Go(self.id(), self.record().with_options(|options| options.name.clone())));
        }
        self
    }

    /// Marks the end of a wait.
    #[inline]
    #[track_caller]
    pub(crate) fn awoken(self) -> Self {
        emit!(Event::Ready(self.id()));
        self.record().status.store(Status::Runnable);
        self
    }

    /// Marks the end of a wait for a timer or a socket.
    #[inline]
    #[track_caller]
    pub(crate) fn due(self) -> Self {
        emit!(Event::Ready(self.id()));
        self.record().mark(WAS_DUE);
        self.record().status.store(Status::Due);
        self
    }

    /// Whether it was a timer or the poller that woke the goroutine, and not another goroutine.
    pub fn is_due(&self) -> bool {
        self.record().status.load() == Status::Due
    }

    /// Whether a timer or the poller has ever woken the goroutine.
    pub(crate) fn was_due(&self) -> bool {
        self.record().has(WAS_DUE)
    }

    /// Makes a goroutine of a dead record. Dumps call its function `Name`.
    #[inline]
    #[track_caller]
    pub(crate) fn init<Name, F: FnOnce() + Send + 'static>(&mut self, id: GId, f: F) {
        let record = self.record();
        record.id.store(id.0, Relaxed);
        record.function.store(Function::of::<Name, F>());
        record.created_at.store(Location::caller());
        record.status.store(Status::Runnable);
        self.empty_task().set(f);
    }

    /// Starts fetching the record into this core's cache. For a batch the fetches overlap, which is
    /// worth 7% on `spawn_burst` and 10% on `skynet`, with two Ps.
    #[inline]
    pub fn prefetch(&self) {
        let record = self.record();
        std::hint::black_box((record.status.load(), record.parent.load(Relaxed)));
    }
}

impl From<&G> for GId {
    #[inline]
    fn from(g: &G) -> Self {
        g.id()
    }
}

/// What a [`Builder`](crate::Builder) can set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub(crate) name: Option<String>,
    pub(crate) stack_size: Option<usize>,
}

/// A record's mark that says that `options` holds some, which is cheaper to ask than to look.
const HAS_OPTIONS: u8 = 1;
/// See [`G::was_due`].
const WAS_DUE: u8 = 1 << 1;

/// Go's `g`. Records are reused, and are aligned so that no two share a cache line.
///
/// The cells belong to whoever holds the `G` or is running the goroutine. The atomics are for
/// dumps, which read them from another thread.
#[repr(C, align(64))]
pub(crate) struct Record {
    body: UnsafeCell<Body>,
    /// It lies at the top of the goroutine's stack.
    first_frame: Cell<*const FirstFrame>,
    pub(crate) status: AtomicCell<Status>,
    marks: AtomicU8,
    /// How many guards from `lock_os_thread` are alive.
    thread_locks: Cell<u16>,
    /// One more than the number of the M that it is locked to, or 0.
    locked_m: AtomicU32,

    pub(crate) home: Arc<Home>,
    id: AtomicU64,
    function: AtomicCell<&'static Function>,
    created_at: AtomicCell<&'static Location<'static>>,
    /// Where it last switched out.
    stopped_at: AtomicCell<Option<&'static Location<'static>>>,
    parent: AtomicU64,
    parent_function: AtomicCell<Option<&'static Function>>,
    options: AtomicCell<Option<Box<Options>>>,
}

const _: () = assert!(size_of::<Record>() == 128, "a record should fill two cache lines");

// SAFETY: the cells pass from thread to thread with the `G`, and the rest is atomic.
unsafe impl Sync for Record {}
// SAFETY: a goroutine's closure is `Send`, and the caller of `run` has promised that its stack may move.
unsafe impl Send for Record {}

impl Record {
    fn dead(home: Arc<Home>) -> Self {
        Self {
            body: UnsafeCell::new(Body::None),
            first_frame: Cell::new(ptr::null()),
            status: AtomicCell::new(Status::Dead),
            marks: AtomicU8::new(0),
            thread_locks: Cell::new(0),
            locked_m: AtomicU32::new(0),
            home,
            id: AtomicU64::new(0),
            function: AtomicCell::new(Function::of::<(), fn()>()),
            created_at: AtomicCell::new(Location::caller()),
            stopped_at: AtomicCell::new(None),
            parent: AtomicU64::new(0),
            parent_function: AtomicCell::new(None),
            options: AtomicCell::new(None),
        }
    }

    /// Forgets what was particular to the goroutine that has ended.
    #[inline]
    fn kill(&self) {
        self.status.store(Status::Dead);
        self.stopped_at.store(None);
        self.thread_locks.set(0);
        self.set_locked_m(None);
        let had_options = self.has(HAS_OPTIONS);
        self.marks.store(0, Relaxed);
        if had_options {
            self.options.take();
        }
    }

    #[inline]
    fn has(&self, mark: u8) -> bool {
        self.marks.load(Relaxed) & mark != 0
    }

    /// Sets a mark. Only the holder of the `G` changes them.
    #[inline]
    fn mark(&self, mark: u8) {
        self.marks.store(self.marks.load(Relaxed) | mark, Relaxed);
    }

    #[inline]
    pub(crate) fn id(&self) -> GId {
        GId(self.id.load(Relaxed))
    }

    #[inline]
    pub(crate) fn set_parent(&self, parent: Option<&Self>) {
        self.parent.store(parent.map_or(0, |parent| parent.id().0), Relaxed);
        self.parent_function.store(parent.map(|parent| parent.function.load()));
    }

    pub(crate) fn set_options(&self, options: Options) {
        self.options.store(Some(Box::new(options)));
        self.mark(HAS_OPTIONS);
    }

    /// Reads the options without a lock or an allocation, as a signal handler must.
    #[inline]
    fn with_options<R>(&self, read: impl FnOnce(&Options) -> Option<R>) -> Option<R> {
        if !self.has(HAS_OPTIONS) {
            return None;
        }
        let options = self.options.take()?;
        let result = read(&options);
        self.options.store(Some(options));
        result
    }

    #[inline]
    pub(crate) fn custom_stack_size(&self) -> Option<usize> {
        // A dump may have the options for a moment, and a wrong answer would free the wrong stack.
        while self.has(HAS_OPTIONS) {
            match self.with_options(|options| Some(options.stack_size)) {
                Some(size) => return size,
                None => std::hint::spin_loop(),
            }
        }
        None
    }

    /// An address within a few words of the top of its stack. For the thread that is running it.
    pub(crate) fn stack_top(&self) -> usize {
        self.first_frame.get().addr()
    }

    #[inline]
    pub(crate) fn locked_m(&self) -> Option<MId> {
        (self.locked_m.load(Relaxed) as usize).checked_sub(1).map(MId)
    }

    #[inline]
    pub(crate) fn set_locked_m(&self, m: Option<MId>) {
        self.locked_m.store(m.map_or(0, |m| m.0 as u32 + 1), Relaxed);
    }

    /// Counts one more call of `lock_os_thread`. For the goroutine itself.
    #[inline]
    pub(crate) fn lock_to(&self, m: MId) {
        let locks = self.thread_locks.get().checked_add(1);
        self.thread_locks.set(locks.expect("lock_os_thread is nested too deeply"));
        self.set_locked_m(Some(m));
    }

    /// Undoes one such call. For the goroutine itself.
    #[inline]
    pub(crate) fn unlock_from_thread(&self) {
        self.thread_locks.set(self.thread_locks.get().saturating_sub(1));
        self.drop_implicit_lock();
    }

    /// Ends any lock to a thread that no guard asks for. For the thread that is running it.
    #[inline]
    pub(crate) fn drop_implicit_lock(&self) {
        if self.thread_locks.get() == 0 {
            self.set_locked_m(None);
        }
    }
}
