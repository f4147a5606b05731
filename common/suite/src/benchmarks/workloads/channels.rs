//! Workloads in which goroutines wake each other through channels.

use gmp_core::sync::WaitGroup;
use gmp_core::{Receiver, Sender, chan, select, spawn};

use super::{fan_out, sum_below};

pub(crate) const PAIRS: u64 = 500;
pub(crate) const RING_LENGTH: u64 = 503;
pub(crate) const SENDERS: usize = 4;
pub(crate) const RECEIVERS: u64 = 4;
pub(crate) const BUFFER: usize = 128;

pub(crate) fn ping_pong(round_trips: u64) -> u64 {
    let (ping, pings) = chan::<u64>(0);
    let (pong, pongs) = chan(0);
    let partner = spawn(move || {
        for ball in pings {
            pong.send(ball + 1).expect("the server waits for the ball");
        }
    });
    let mut ball = 0;
    for _ in 0..round_trips {
        ping.send(ball).expect("the partner plays until the end");
        ball = pongs.recv().expect("the partner returns every ball");
    }
    drop(ping);
    partner.join().expect("the partner does not panic");
    assert_eq!(ball, round_trips);
    round_trips
}

pub(super) fn pairs(round_trips: u64) -> u64 {
    let total = fan_out(PAIRS, move |_| ping_pong(round_trips));
    assert_eq!(total, PAIRS * round_trips);
    total
}

pub(super) fn ring(hops: u64) -> u64 {
    let (finish, last_holder) = chan(1);
    let (mut outboxes, inboxes): (Vec<_>, Vec<_>) = (0..RING_LENGTH).map(|_| chan(0)).unzip();
    let first = outboxes[0].clone();
    outboxes.rotate_left(1);
    let group = WaitGroup::new();
    for (position, (inbox, next)) in (0..).zip(inboxes.into_iter().zip(outboxes)) {
        let finish = finish.clone();
        // A member that returns drops `next`, which ends its neighbour, and so on round the ring.
        group.go(move || {
            for hops_left in inbox {
                if hops_left == 0 {
                    return finish.send(position).expect("the starter waits");
                }
                next.send(hops_left - 1).expect("the ring is whole");
            }
        });
    }
    first.send(hops).expect("the ring is whole");
    drop(first);
    assert_eq!(last_holder.recv(), Some(hops % RING_LENGTH));
    group.wait();
    hops
}

/// Starts a goroutine for each sender. Between them they send each of `0..values` once.
fn send_all(senders: [Sender<u64>; SENDERS], values: u64) -> WaitGroup {
    let group = WaitGroup::new();
    for (first, sender) in (0..).zip(senders) {
        group.go(move || {
            for value in (first..values).step_by(SENDERS) {
                sender.send(value).expect("every value is received");
            }
        });
    }
    group
}

pub(super) fn mpmc(values: u64) -> u64 {
    let (sender, receiver) = chan(BUFFER);
    let senders = send_all(std::array::repeat(sender), values);
    let sum = fan_out(RECEIVERS, move |_| receiver.iter().sum());
    senders.wait();
    assert_eq!(sum, sum_below(values));
    values
}

pub(super) fn select(values: u64) -> u64 {
    // The originals stay here to keep the channels open: a closed one would always be ready.
    let channels: [_; SENDERS] = std::array::from_fn(|_| chan(0));
    let senders = send_all(channels.each_ref().map(|(tx, _)| tx.clone()), values);
    let [a, b, c, d] = channels.each_ref().map(|(_, rx)| rx);
    let mut sum = 0;
    for _ in 0..values {
        let value = select! {
            recv(a) -> value => value,
            recv(b) -> value => value,
            recv(c) -> value => value,
            recv(d) -> value => value,
        };
        sum += value.expect("the channels are open");
    }
    senders.wait();
    assert_eq!(sum, sum_below(values));
    values
}

pub(super) fn sieve(count: u64) -> u64 {
    let group = WaitGroup::new();
    let mut candidates = stream(&group, 2..);
    let mut primes = Vec::new();
    for _ in 0..count {
        let prime = candidates.recv().expect("the numbers never end");
        primes.push(prime);
        let survivors = candidates.into_iter().filter(move |n| n % prime != 0);
        candidates = stream(&group, survivors);
    }
    // The last filter's send now fails, so it drops its input, and so on back to the source.
    drop(candidates);
    group.wait();
    let is_prime = |n: &u64| (2..=n.isqrt()).all(|divisor| !n.is_multiple_of(divisor));
    let expected = (2..).filter(is_prime).take(count as usize);
    assert!(expected.eq(primes), "the sieve found other numbers");
    count
}

/// Starts a goroutine that sends `numbers` for as long as anybody listens.
fn stream(group: &WaitGroup, numbers: impl Iterator<Item = u64> + Send + 'static) -> Receiver<u64> {
    let (sender, receiver) = chan(0);
    group.go(move || {
        for number in numbers {
            if sender.send(number).is_err() {
                break;
            }
        }
    });
    receiver
}
