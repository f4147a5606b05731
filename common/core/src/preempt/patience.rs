//! Telling a program that is short of threads from one that can never have enough.
//!
//! Goroutines that are held back wait for a suspended one to end. With thousands taking turns, even
//! short ones take long to. So once none has for a while, one *favourite* gets a larger share, and
//! later another. If not even those end, they are taken for endless loops.

use std::time::Duration;

use crate::events::MId;
use crate::machine::Nanos;

/// A longer gap between two looks means that the process was stopped, or the machine too busy.
const LONGEST_GAP: Duration = Duration::from_millis(50);

/// For how long goroutines have been waiting for a thread, with none coming free.
#[derive(Debug)]
pub struct Patience {
    limit: Duration,
    waited: Duration,
    last_look: Nanos,
    favourite: Option<MId>,
}

impl Patience {
    /// Patience that runs out after `limit`.
    pub fn new(limit: Duration) -> Self {
        Self { limit, waited: Duration::ZERO, last_look: Nanos::default(), favourite: None }
    }

    /// Notes that goroutines are still waiting, and says whether patience has run out. It then begins
    /// anew.
    #[must_use]
    pub fn wait(&mut self, now: Nanos) -> bool {
        let before = self.waited;
        self.waited += (now - std::mem::replace(&mut self.last_look, now)).min(LONGEST_GAP);
        if (before..self.waited).contains(&(self.limit / 2)) {
            self.favourite = None;
        }
        let has_run_out = self.waited > self.limit;
        if has_run_out {
            self.renew();
        }
        has_run_out
    }

    /// Notes that there is a thread for whoever needs one.
    pub fn renew(&mut self) {
        (self.waited, self.favourite) = (Duration::ZERO, None);
    }

    /// Whether the goroutine that is being suspended on `m` should have its next turn early.
    pub fn favours(&mut self, m: MId) -> bool {
        self.waited > self.limit / 10 && *self.favourite.get_or_insert(m) == m
    }
}
