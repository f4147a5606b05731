//! Workloads that start and end goroutines.

use std::ops::Range;

use gmp_core::sync::WaitGroup;
use gmp_core::{Sender, chan, go, spawn, stats};

use super::sum_below;

pub(crate) const CHAINS: u64 = 500;
pub(crate) const BRANCHES: u64 = 10;

pub(crate) fn spawn_burst(goroutines: u64) -> u64 {
    let before = stats();
    let group = WaitGroup::new();
    for _ in 0..goroutines {
        group.go(|| {});
    }
    group.wait();
    // An empty goroutine leaves no result, so the runtime's count is all there is to check.
    assert_eq!(stats().since(&before).goroutines_started, goroutines);
    goroutines
}

pub(super) fn spawn_chain(length: u64) -> u64 {
    chains(1, length)
}

pub(super) fn spawn_parallel(length: u64) -> u64 {
    chains(CHAINS, length)
}

fn chains(count: u64, length: u64) -> u64 {
    let (done, lengths) = chan(count as usize);
    for _ in 0..count {
        let done = done.clone();
        go(move || link(1, length, done));
    }
    drop(done);
    let goroutines = lengths.iter().sum();
    assert_eq!(goroutines, count * length);
    goroutines
}

fn link(position: u64, length: u64, done: Sender<u64>) {
    if position < length {
        go(move || link(position + 1, length, done));
    } else {
        done.send(position).expect("the chain's starter waits");
    }
}

/// What a node of the tree tells its parent about itself and everything below it.
struct Subtree {
    sum: u64,
    goroutines: u64,
}

pub(super) fn skynet(leaves: u64) -> u64 {
    let (parent, result) = chan(0);
    go(move || node(0..leaves, parent));
    let tree = result.recv().expect("the root reports");
    assert_eq!(tree.sum, sum_below(leaves));
    tree.goroutines
}

fn node(leaves: Range<u64>, parent: Sender<Subtree>) {
    let mut tree = Subtree { sum: 0, goroutines: 1 };
    let width = leaves.end - leaves.start;
    if width <= 1 {
        tree.sum = leaves.start;
    } else {
        let (report, reports) = chan(0);
        let children = width.min(BRANCHES);
        let boundary = |child| leaves.start + width * child / children;
        for child in 0..children {
            let (share, report) = (boundary(child)..boundary(child + 1), report.clone());
            go(move || node(share, report));
        }
        for child in reports.iter().take(children as usize) {
            tree.sum += child.sum;
            tree.goroutines += child.goroutines;
        }
    }
    assert!(parent.send(tree).is_ok(), "a parent waits for its children");
}

pub(super) fn fork_join(n: u64) -> u64 {
    let result = fib(n);
    let (expected, next) = (0..n).fold((0, 1), |(a, b), _| (b, a + b));
    assert_eq!(result, expected);
    // The call tree has fib(n + 1) leaves, and each of its inner nodes starts one goroutine.
    next - 1
}

fn fib(n: u64) -> u64 {
    if n < 2 {
        return n;
    }
    let forked = spawn(move || fib(n - 1));
    fib(n - 2) + forked.join().expect("fib does not panic")
}
