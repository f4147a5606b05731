//! Stealing: from whom, and how much.

use std::time::Duration;

use crossbeam_deque::Worker;
use gmp_core::os;
use gmp_core::scheduler::{Batch, Event, G, Mode, PId, emit};
use stage2_gmp_local_queues::parts::{P, PStatus, Sched, WithPs};

/// One visit by a thief to another P.
pub struct Victim<'a> {
    /// The P that is visited.
    pub p: &'a PStatus,
    /// Whether this is the last pass, the only one on which a thief may take `runnext`.
    pub last_pass: bool,
}

/// The visits that `thief` makes: four passes over the other Ps, each in a new random order.
pub fn victims<S: WithPs>(sched: &Sched<S>, thief: PId) -> impl Iterator<Item = Victim<'_>> {
    let (procs, passes) = (sched.gomaxprocs(), sched.tuning().steal_passes);
    (1..=passes).flat_map(move |pass| {
        let others = random_order(procs).map(PId).filter(move |&id| id != thief);
        others.map(move |id| Victim { p: sched.p(id), last_pass: pass == passes })
    })
}

/// Every number below `count`, once. Thieves that all went in one order would fight over one victim.
///
/// A stride that shares no factor with the count meets every number before it repeats, so a random
/// start and stride shuffle well enough, without a list.
fn random_order(count: usize) -> impl Iterator<Item = usize> {
    let start = os::random(count);
    let stride = loop {
        let stride = 1 + os::random(count);
        if gcd(stride, count) == 1 {
            break stride;
        }
    };
    (0..count).map(move |step| (start + step * stride) % count)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Victim<'_> {
    /// Steals for `thief`, whose queue is empty, and returns a goroutine to run.
    #[doc(alias = "runqsteal")]
    pub fn rob<S: WithPs>(&self, thief: &mut P, sched: &Sched<S>) -> Option<G> {
        // An idle P has nothing.
        let owner = self.p.m()?;
        let stolen = self.steal_half(thief, sched.tuning().steal_limit).or_else(|| {
            let owner_is_blocked = || sched.runtime.m(owner).activity().mode() == Mode::Syscall;
            let backoff = || (!owner_is_blocked()).then_some(sched.tuning().runnext_backoff);
            self.last_pass.then(|| self.steal_runnext(backoff()))?
        });
        if stolen.is_none() {
            emit!(Event::StealMiss(self.p.id));
        }
        stolen
    }

    /// Takes the older half of the queue, rounded up. One goroutine would bring the thief straight
    /// back; all of them would only move the imbalance.
    ///
    /// It takes at most `limit`. The last that it takes is returned, and the rest go to `thief`.
    fn steal_half(&self, thief: &mut P, limit: usize) -> Option<G> {
        if self.p.ring.is_empty() {
            return None;
        }
        // Go runs the last of the batch, and a FIFO `Worker` gives only its first. So the batch
        // passes through a bag. Without an explicit limit, crossbeam would stop at 32.
        let bag = Worker::new_fifo();
        // "Retry" means that we lost a race, and not that the queue is empty.
        while self.p.ring.steal_batch_with_limit(&bag, limit).is_retry() {}
        let mut loot: Vec<G> = std::iter::from_fn(|| bag.pop()).collect();
        if !loot.is_empty() {
            emit!(Event::Steal(self.p.id, Batch::of(&loot)));
        }
        let last = loot.pop();
        thief.refill(loot);
        last
    }

    /// The last resort. The goroutine that put this one in `runnext` is most likely about to block,
    /// and its P will then run this one with a warm cache. So the owner gets a moment's start:
    /// the thief sees the goroutine, sleeps for `backoff`, and takes it only if it is still there.
    fn steal_runnext(&self, backoff: Option<Duration>) -> Option<G> {
        let seen = self.p.runnext.peek()?;
        if let Some(backoff) = backoff {
            os::sleep(backoff);
        }
        let g = self.p.runnext.steal(seen)?;
        emit!(Event::StealRunnext(self.p.id, g.id()));
        Some(g)
    }
}

#[cfg(test)]
mod tests {
    use super::random_order;

    #[test]
    fn a_random_order_meets_every_p_once() {
        for count in (1..=64).flat_map(|count| [count; 20]) {
            let mut met: Vec<_> = random_order(count).collect();
            met.sort_unstable();
            assert_eq!(met, Vec::from_iter(0..count));
        }
    }

    #[test]
    fn every_start_and_coprime_stride_is_used() {
        let orders: std::collections::HashSet<Vec<_>> =
            (0..5000).map(|_| random_order(6).collect()).collect();
        assert_eq!(orders.len(), 6 * [1, 5].len());
    }
}
