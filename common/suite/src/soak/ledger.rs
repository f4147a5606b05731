//! Accounts for every value of a round.

use std::ops::AddAssign;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicUsize};

use serde::{Deserialize, Serialize};

/// More than the largest round can use.
const CAPACITY: usize = 1 << 14;

/// How many values met each of the two proper ends.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// Those that reached a receiver.
    pub received: u64,
    /// Those that were refused, left in a buffer, or unwound.
    pub dropped: u64,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Self) {
        self.received += other.received;
        self.dropped += other.dropped;
    }
}

/// It takes no lock and orders nothing, so as not to hide a race in the runtime.
pub(super) struct Ledger {
    issued: AtomicUsize,
    entries: Vec<Entry>,
}

#[derive(Default)]
struct Entry {
    received: AtomicU8,
    dropped: AtomicU8,
}

impl Default for Ledger {
    fn default() -> Self {
        let entries = std::iter::repeat_with(Entry::default).take(CAPACITY).collect();
        Self { issued: AtomicUsize::new(0), entries }
    }
}

impl Ledger {
    pub fn issue(self: &Arc<Self>) -> Tracked {
        Tracked { number: self.issued.fetch_add(1, Relaxed), received: false, ledger: self.clone() }
    }

    /// Panics unless each value was received or dropped, exactly once.
    pub fn balance(&self) -> Tally {
        let mut tally = Tally::default();
        for (number, entry) in self.entries[..self.issued.load(Relaxed)].iter().enumerate() {
            let [received, dropped] =
                [&entry.received, &entry.dropped].map(|count| u64::from(count.load(Relaxed)));
            assert!(
                received + dropped == 1,
                "value {number} was received {received} times and dropped {dropped} times"
            );
            tally += Tally { received, dropped };
        }
        tally
    }
}

/// A value that reports its own end.
pub(super) struct Tracked {
    number: usize,
    received: bool,
    ledger: Arc<Ledger>,
}

impl Tracked {
    pub fn number(&self) -> usize {
        self.number
    }

    /// Signs for it, and returns its number.
    pub fn receive(mut self) -> usize {
        self.received = true;
        self.number
    }
}

impl Drop for Tracked {
    fn drop(&mut self) {
        let entry = &self.ledger.entries[self.number];
        let count = if self.received { &entry.received } else { &entry.dropped };
        count.fetch_add(1, Relaxed);
    }
}
