//! Who takes part, in what, and where a twin cannot do quite what the suite does.

use std::fmt;

use serde::Serialize;

use crate::catalog::Subject;

/// Each of their stacks takes two of the 65,530 mappings that Linux allows by default.
const MAY_STACKS: u64 = 20_000;
/// Enough for a steady figure, within the usual limits on threads and on a reader's patience.
const THREAD_OPERATIONS: u64 = 2_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Peer {
    Stage4,
    Go,
    Tokio,
    May,
    Threads,
}

/// A peer, the subjects concerned (or none, for all of them), and what its twins do instead.
#[rustfmt::skip]
pub const DIFFERENCES: &[(Peer, &[&str], &str)] = &[
    (Peer::Go, &["yield_local"], "has no local yield; this is Gosched again"),
    (Peer::Go, &["select_list_2", "select_list_64"], "builds its list once, for reflect.Select"),
    (Peer::Go, &["spawn_join", "spawn_join_all", "deep_stack"], "has no join; a channel holds the result"),
    (Peer::Tokio, &[], "runs its current-thread scheduler at 1 P"),
    (Peer::Tokio, &["gosched"], "has only a local yield"),
    (Peer::Tokio, &["ping_pong", "pairs", "ring"], "has no rendezvous channel; these are unbounded"),
    (Peer::Tokio, &["select", "sieve"], "has no rendezvous channel; these hold one value"),
    (Peer::Tokio, &["skynet"], "joins the children instead of receiving from them"),
    (Peer::Tokio, &["mpmc"], "has no queue with many receivers; this is async-channel's"),
    (Peer::Tokio, &["mutex"], "takes std's mutex, as its manual advises, so no task ever parks"),
    (Peer::Tokio, &["short_syscalls", "blocked_threads"], "sends the calls to spawn_blocking's pool"),
    (Peer::Tokio, &["hogs"], "has no preemption"),
    (Peer::Tokio, &["parked"], "waits on a semaphore, and its tasks have no stacks"),
    (Peer::Tokio, &["trickle"], "keeps the pace with an interval, since its 1 ms sleep takes 2"),
    (Peer::May, &["spawn_burst"], "takes a stack at each spawn, so it waits after every 500"),
    (Peer::May, &["spawn_chain", "spawn_parallel"], "pins each chain to one worker"),
    (Peer::May, &["gosched"], "has only a local yield"),
    (Peer::May, &["ping_pong", "pairs", "ring", "mpmc", "select"], "has only unbounded channels"),
    (Peer::May, &["skynet"], "joins the children instead of receiving from them"),
    (Peer::May, &["select"], "selects with a cqueue, which has a coroutine for each case"),
    (Peer::May, &["sieve"], "bounds each channel to one value with a semaphore"),
    (Peer::May, &["short_syscalls"], "has no `blocking`; a call that did block would stall its worker"),
    (Peer::May, &["blocked_threads"], "has no `blocking`; it starts a thread for each call"),
    (Peer::May, &["sleep", "hogs", "trickle"], "runs a woken sleeper on its timer thread, which is no worker"),
    (Peer::May, &["hogs"], "has no preemption"),
    (Peer::May, &["parked"], "waits on a flag; too few stacks fit for the times to compare"),
    (Peer::Threads, &[], "use every core, whatever the number of Ps"),
    (Peer::Threads, &["parked"], "each also takes kernel memory, which is not counted"),
];

impl Peer {
    pub const ALL: [Peer; 5] = [Peer::Stage4, Peer::Go, Peer::Tokio, Peer::May, Peer::Threads];

    pub fn has(self, subject: Subject) -> bool {
        match self {
            Peer::Stage4 | Peer::Go => true,
            Peer::Tokio | Peer::May => subject.is_among(Subject::measurable()),
            Peer::Threads => ["spawn_burst", "ping_pong", "parked"].contains(&subject.name()),
        }
    }

    pub fn size_limit(self, name: &str) -> Option<u64> {
        match (self, name) {
            (Peer::May, "skynet" | "sleep" | "parked") => Some(MAY_STACKS),
            (Peer::Threads, _) => Some(THREAD_OPERATIONS),
            _ => None,
        }
    }
}

impl fmt::Display for Peer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Peer::Stage4 => "stage4",
            Peer::Go => "Go",
            Peer::Tokio => "tokio",
            Peer::May => "may",
            Peer::Threads => "threads",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_difference_is_about_a_twin_that_exists() {
        for (peer, names, _) in DIFFERENCES {
            for name in *names {
                let subject = crate::catalog::parse_measurable(name).unwrap();
                assert!(peer.has(subject), "{peer} has no {name}");
            }
        }
    }
}
