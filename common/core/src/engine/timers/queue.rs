//! Parked goroutines, in order of their deadlines.

use std::collections::BTreeMap;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, Release, SeqCst};

use crate::engine::{G, Parker, Record, SwitchingCall, TIMED_OUT, TimerSet, Wakeup};
use crate::machine::{Nanos, SpinLock};

/// The deadline, then the order of setting.
type Key = (Nanos, u64);

/// A queue of timers. Any thread may run those that are due.
///
/// Go keeps a heap and marks stopped timers for a later sweep. An ordered map does the same job,
/// and can remove one at once.
#[doc(alias = "timers")]
#[repr(align(128))]
pub struct Timers {
    /// The first deadline, so that asking for it takes no lock.
    next: AtomicU64,
    queue: SpinLock<Queue>,
}

#[derive(Default)]
struct Queue {
    entries: BTreeMap<Key, Entry>,
    added: u64,
}

enum Entry {
    /// It waits for nothing else, so it can be woken without touching its stack, which is cold.
    Sleeper(&'static Record),
    Waiter(NonNull<Parker>),
}

// SAFETY: a parker is made to be claimed from other threads.
unsafe impl Send for Queue {}

impl Default for Timers {
    fn default() -> Self {
        Self { next: AtomicU64::new(Nanos::NEVER.0), queue: SpinLock::default() }
    }
}

impl Timers {
    /// When the first timer is due.
    #[doc(alias = "wakeTime")]
    #[inline]
    pub fn next_deadline(&self) -> Option<Nanos> {
        Some(Nanos(self.next.load(SeqCst))).filter(|&next| next != Nanos::NEVER)
    }

    /// Takes one goroutine whose timer is due at `now`. The caller must schedule it.
    ///
    /// Waking one early is harmless: it sets its timer again, on whichever queue it then has.
    #[track_caller]
    pub fn pop_due(&self, now: Nanos) -> Option<G> {
        while self.next_deadline()? <= now {
            let mut queue = self.queue.lock();
            let first = queue.entries.first_entry().filter(|first| first.key().0 <= now)?.remove();
            self.publish(&queue);
            let wakeup = match first {
                Entry::Sleeper(record) => {
                    // SAFETY: it switched out before the lock was released, and has no other waker.
                    Some(Wakeup::Goroutine(unsafe { G::from_record(record) }))
                }
                Entry::Waiter(parker) => {
                    // SAFETY: a parker stays in place until its entry has gone.
                    let parker = unsafe { parker.as_ref() };
                    // SAFETY: its entry has just left this queue, which is locked.
                    unsafe { parker.claim(TIMED_OUT) }
                }
            };
            drop(queue);
            if let Some(wakeup) = wakeup {
                return Some(wakeup.into_goroutine());
            }
        }
        None
    }

    fn publish(&self, queue: &Queue) {
        let first = queue.entries.first_key_value();
        self.next.store(first.map_or(Nanos::NEVER, |(key, _)| key.0).0, Release);
    }
}

/// One goroutine's entry in a [`Timers`].
pub(crate) struct Alarm {
    timers: Arc<Timers>,
    key: Key,
    earliest: bool,
}

impl Alarm {
    /// Adds the timer, and leaves its queue locked.
    ///
    /// # Safety
    ///
    /// `parker` is the calling goroutine's. It stays in place until the alarm has claimed it or has
    /// been cancelled.
    pub(crate) unsafe fn set(call: &mut SwitchingCall, parker: &Parker, when: Nanos) -> Self {
        let own = call.with_m(|m| m.timers().cloned()).flatten();
        let timers = own.unwrap_or_else(|| {
            let thread = call.thread().expect("the caller is a goroutine");
            thread.shared().timer_thread.timers.clone()
        });
        let mut queue = timers.queue.lock();
        let key = (when, queue.added);
        queue.added += 1;
        let entry = parker.sole_sleeper().map_or(Entry::Waiter(parker.into()), Entry::Sleeper);
        queue.entries.insert(key, entry);
        let earliest = when.0 < timers.next.load(Relaxed);
        if earliest {
            timers.next.store(when.0, SeqCst);
        }
        queue.keep_locked();
        Self { timers, key, earliest }
    }

    pub(crate) fn for_parking(&self) -> TimerSet {
        let first_due = if self.earliest { self.key.0 } else { Nanos::NEVER };
        TimerSet { lock: self.timers.queue.raw().into(), first_due }
    }

    pub(crate) fn cancel(self) {
        let mut queue = self.timers.queue.lock();
        queue.entries.remove(&self.key);
        self.timers.publish(&queue);
    }
}
