//! Where one thread's events and counts go.

use std::panic::Location;

use super::trace::Recorder;
use super::{Actor, Counter, Counters, Entry, Event, Listener, simulated};
use crate::machine::{nanotime, sim, thread_slot};

/// A thread as the source of events: its name, its counters, and whoever wants to be told.
pub(crate) struct Emitter {
    pub(crate) actor: Actor,
    pub(crate) counters: Counters,
    listener: Option<Listener>,
    recorder: Option<Recorder>,
}

thread_slot!(Current: Emitter);

impl Emitter {
    pub(crate) fn new(
        actor: Actor,
        listener: Option<Listener>,
        recorder: Option<Recorder>,
    ) -> Self {
        Self { actor, counters: Counters::default(), listener, recorder }
    }

    /// Runs `f`, which must not switch, so that its events and counts are this emitter's.
    pub(crate) fn adopt<R>(&self, f: impl FnOnce() -> R) -> R {
        Current::with(self, f)
    }

    /// Tells of something that the calling thread has decided at `source`.
    pub(super) fn tell(event: Event, source: &'static Location<'static>) {
        let Some(emitter) = Current::get() else { return };
        let tell = |event| {
            let entry = Entry { time: nanotime(), actor: emitter.actor, event, source };
            if let Some(Listener(listener)) = &emitter.listener {
                listener(entry.clone());
            }
            if let Some(recorder) = &emitter.recorder {
                recorder.record(entry);
            }
        };
        match sim::player() {
            Some(player) => simulated::perform(player, event, tell),
            None => tell(event),
        }
    }
}

/// Adds to a counter of the runtime that this thread is working for.
#[inline]
pub(crate) fn count(counter: Counter, amount: u64) {
    match Current::get() {
        // One emitter stands for any number of threads from outside.
        Some(Emitter { actor: Actor::Outside, counters, .. }) => {
            counters.add_shared(counter, amount)
        }
        Some(emitter) => emitter.counters.add(counter, amount),
        None => {}
    }
}
