//! A socket's one watcher. It passes the retry loop's calls on to the real `PollDesc`, and is where
//! safeguards are left out.

use std::io;
use std::sync::Arc;

use gmp_models::Safeguard;

use crate::m::call::Call;
use crate::os::Nanos;
use crate::polldesc::{Interest, PollDesc};

pub(super) trait Watched {
    fn watchers(&self) -> &Watchers;

    #[allow(dead_code)]
    fn abandon(&self, handles: usize);
}

pub(super) struct Watchers(Watcher);

impl Default for Watchers {
    fn default() -> Self {
        Self(Watcher(PollDesc::new(Arc::default())))
    }
}

impl Watchers {
    /// What the poller does.
    pub(super) fn report(&self, interest: Interest) {
        if let Some(g) = self.0.0.ready(interest) {
            g.resume();
        }
    }

    pub(super) fn of_caller(&self, _: &Call) -> Option<&Watcher> {
        Some(&self.0)
    }

    pub(super) fn add<S, F>(&self, _: &Call, _: S, _: F) -> io::Result<()> {
        unreachable!("the socket is in the poller from the start")
    }

    pub(super) fn unblock(&self, call: &mut Call, interest: Interest) {
        if Safeguard::WakeOnChange.is_kept() {
            self.0.0.unblock(call, interest);
        }
    }

    pub(super) fn close(&self) {}
}

pub(super) struct Watcher(PollDesc);

pub(super) struct Waiting;

impl Waiting {
    pub(super) fn end(self) {}
}

impl Watcher {
    /// It stands for its own `PollDesc`, whose methods follow.
    pub(super) fn desc(&self) -> Option<&Self> {
        Some(self)
    }

    pub(super) fn has_ended(&self) -> bool {
        false
    }

    pub(super) fn begin_wait<H>(&self, _: H) -> Waiting {
        Waiting
    }

    pub(super) fn edges(&self, interest: Interest) -> u64 {
        self.0.edges(interest)
    }

    pub(super) fn is_drained(&self, interest: Interest, edges: u64) -> bool {
        self.0.is_drained(interest, edges)
    }

    pub(super) fn mark_drained(&self, interest: Interest, edges: u64) {
        self.0.mark_drained(interest, edges);
    }

    pub(super) fn wait(
        &self,
        interest: Interest,
        edges: u64,
        deadline: Option<Nanos>,
        still_wanted: impl Fn() -> bool,
    ) {
        let edges =
            if Safeguard::CountBeforeTrying.is_kept() { edges } else { self.edges(interest) };
        if Safeguard::RecheckChanges.is_kept() {
            self.0.wait(interest, edges, deadline, still_wanted);
        } else if still_wanted() {
            self.0.wait(interest, edges, deadline, || true);
        }
    }

    pub(super) fn pass_turn(&self, interest: Interest) {
        if Safeguard::PassTurn.is_kept() {
            self.0.pass_turn(interest);
        }
    }
}
