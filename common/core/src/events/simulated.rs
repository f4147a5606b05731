//! What events cost in a simulation, and where its threads may take turns.

use super::{Event, Queue};
use crate::machine::sim::Player;

/// Pays for `event`, and calls `record` at the moment when it takes effect.
///
/// The turn passes before an event that announces a change and after one that reports it, so that
/// nobody runs between the change and its record.
pub(super) fn perform(player: &Player, event: Event, record: impl FnOnce(Event)) {
    let cost = cost_of(&event) + migration(player, &event);
    match event {
        Event::Enqueue(..) | Event::IdleP(_) | Event::StopSpinning | Event::Run(_) => {
            player.spend(cost);
            record(event);
        }
        Event::Dequeue(..) | Event::StealMiss(_) | Event::Ready(_) | Event::Go(..) => {
            record(event);
            player.spend(cost);
        }
        // The rest come in the middle of something, such as while a channel is locked.
        _ => {
            record(event);
            player.spend_at_once(cost);
        }
    }
}

fn migration(player: &Player, event: &Event) -> u64 {
    match *event {
        Event::Go(g, _) | Event::Run(g) | Event::Enqueue(g, Queue::Runnext(_)) => {
            player.fetch(g.0, false)
        }
        Event::Exit(g) => player.fetch(g.0, true),
        _ => 0,
    }
}

/// The work that goes with an event, in nanoseconds. It is fitted as the machine's costs are.
fn cost_of(event: &Event) -> u64 {
    match event {
        Event::Go(..) => 15,
        Event::Run(_) | Event::Exit(_) => 8,
        Event::Park(..) => 10,
        Event::Enqueue(..) | Event::Dequeue(..) | Event::Displace(..) => 4,
        Event::Overflow(_, batch) | Event::Refill(_, batch) => 20 + 4 * batch.len as u64,
        Event::Steal(_, batch) => 200 + 8 * batch.len as u64,
        Event::StealRunnext(..) => 100,
        Event::StealMiss(_) => 20,
        Event::StartSpinning | Event::StopSpinning | Event::AcquireP(..) | Event::IdleP(_) => 40,
        Event::Retake(_) | Event::Suspend(..) => 3_000,
        _ => 3,
    }
}
