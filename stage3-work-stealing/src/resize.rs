//! What spinning adds to stage 2's way of changing the number of Ps.

use gmp_core::scheduler::{Ended, M};
use stage2_gmp_local_queues::parts::{Sched, WithPs};

use crate::spinning::Spinners;

impl Spinners {
    /// Gives up the P of `m`, and sleeps until it is handed another. It first stops spinning, or
    /// producers would count on an M that is asleep.
    #[cold]
    pub fn stop_for_resize<S: WithPs>(&self, m: &mut M<S>, sched: &Sched<S>) -> Result<(), Ended> {
        self.stop_spinning(m);
        sched.stop_for_resize(m)
    }
}
