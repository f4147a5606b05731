//! Announcing an event: to the counters always, and to a listener or a recorder if there is one.

use std::fmt;
use std::panic::Location;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::{Actor, Emitter, Event, GId};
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

/// How many runtimes in this process are listened to, recorded or simulated.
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
///
/// `emit!(if observed, event)` is for the few uncounted events that come with every switch. The
/// caller keeps a copy of `Event::are_wanted()` beside its own data, which is quicker to test.
#[doc(hidden)]
#[macro_export]
macro_rules! __emit {
    (if $observed:expr, Event::$kind:ident($g:expr, $detail:expr)) => {
        if $observed {
            Event::announce_parts(Event::$kind, $g, $detail, ::core::panic::Location::caller())
        }
    };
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
    #[inline(always)]
    pub fn are_wanted() -> bool {
        LISTENING.load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn count_only(self) {
        self.count();
        // Only a batch owns memory here, and saying so saves a call to the destructor.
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

    /// The parts fit in registers, so the caller needs no stack frame for the event.
    #[cold]
    #[inline(never)]
    pub fn announce_parts<T>(
        kind: impl FnOnce(GId, T) -> Self,
        g: GId,
        detail: T,
        source: &'static Location<'static>,
    ) {
        kind(g, detail).announce(source);
    }
}
