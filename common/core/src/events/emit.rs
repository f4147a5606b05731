//! Announcing an event: to the counters always, and to a listener or a recorder if there is one.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Actor, Emitter, Event};
use crate::machine::Nanos;

/// An event with its circumstances.
#[derive(Clone, Debug)]
pub struct Entry {
    /// When it happened.
    pub time: Nanos,
    /// On which thread.
    pub actor: Actor,
    /// What happened.
    pub event: Event,
    /// The line that decided it.
    pub source: &'static Location<'static>,
}

/// Gets every event of a runtime, on the thread where it happens.
#[derive(Clone)]
pub(crate) struct Listener(pub(crate) Arc<dyn Fn(Entry) + Send + Sync>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

/// How many runtimes in this process are listened to, recorded or simulated. This is the only switch
/// for events: while it is zero, they are counted and no more.
static LISTENING: AtomicUsize = AtomicUsize::new(0);

/// Keeps events switched on.
pub(crate) struct Listening(());

impl Listening {
    pub(crate) fn begin() -> Self {
        LISTENING.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        LISTENING.fetch_sub(1, Relaxed);
    }
}

/// Announces a decision, given as an [`Event`].
///
/// So that events are in causal order, emit one that publishes a goroutine or a P before doing so,
/// and one that takes it afterwards. It is a macro so that no event is built unless it is wanted.
#[doc(hidden)]
#[macro_export]
macro_rules! __emit {
    ($event:expr) => {
        $crate::__emit!($event, at::core::panic::Location::caller())
    };
    ($event:expr, at $source:expr) => {
        if $crate::scheduler::Event::are_wanted() {
            $crate::scheduler::Event::announce($event, $source)
        } else {
            $crate::scheduler::Event::count_only($event)
        }
    };
}

#[doc(inline)]
pub use __emit as emit;

/// What [`emit!`] expands to.
#[doc(hidden)]
impl Event {
    #[inline]
    pub fn are_wanted() -> bool {
        LISTENING.load(Relaxed) != 0
    }

    /// For an event that has no counter, this must compile to nothing. That takes both inlining it
    /// and skipping the destructor, and without them `gosched` takes 6% longer.
    #[inline(always)]
    pub fn count_only(self) {
        self.count();
        // When nobody listens, only a batch can own memory.
        if self.batch().is_none() {
            std::mem::forget(self);
        }
    }

    #[cold]
    #[inline(never)]
    pub fn announce(self, source: &'static Location<'static>) {
        self.count();
        Emitter::tell(self, source);
    }
}
