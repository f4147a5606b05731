//! A limit on waiting, which may be changed while a call waits.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use crate::machine::{Nanos, nanotime};

/// The limit on a socket's reads, or on its writes.
#[derive(Default)]
pub(super) struct Timeout {
    /// 0 is no limit.
    nanos: AtomicU64,
    /// How often it has been set. Go's `rseq` and `wseq`.
    version: AtomicU64,
}

/// When one call gives up.
pub(super) struct Deadline {
    pub(super) at: Option<Nanos>,
    /// The version of the [`Timeout`] that it was worked out from.
    version: u64,
}

impl Timeout {
    pub(super) fn get(&self) -> Option<Duration> {
        let nanos = self.nanos.load(Relaxed);
        (nanos != 0).then(|| Duration::from_nanos(nanos))
    }

    pub(super) fn set(&self, timeout: Option<Duration>) {
        let nanos = timeout.map_or(0, |timeout| timeout.as_nanos());
        self.nanos.store(nanos.try_into().unwrap_or(u64::MAX), Relaxed);
        self.version.fetch_add(1, SeqCst);
    }

    /// The deadline of a call that begins now.
    #[inline]
    pub(super) fn deadline(&self) -> Deadline {
        let version = self.version.load(SeqCst);
        Deadline { at: self.get().map(|timeout| nanotime() + timeout), version }
    }

    #[inline]
    pub(super) fn has_changed_since(&self, deadline: &Deadline) -> bool {
        self.version.load(SeqCst) != deadline.version
    }

    /// Whether `deadline` has passed. If the timeout has been set meanwhile, it starts afresh.
    #[inline]
    pub(super) fn has_expired(&self, deadline: &mut Deadline) -> bool {
        if self.has_changed_since(deadline) {
            *deadline = self.deadline();
        }
        deadline.at.is_some_and(|at| at <= nanotime())
    }
}
