//! Hundreds of goroutines that never wait, and so are preempted wherever they happen to be.

use std::fmt;
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Mutex, RwLock};
use std::time::Duration;

use fastrand::Rng;
use gmp_core::sync::WaitGroup;
use gmp_core::time::{Timer, now, sleep};
use gmp_core::{Receiver, Sender, chan, gomaxprocs, gosched, num_goroutine};

use super::activities::hold_the_thread;

/// What a loop does, over and over.
#[derive(Debug)]
pub struct LoopKind {
    name: &'static str,
    /// Whether it can put its thread to sleep without telling the runtime, if only in the allocator.
    may_block: bool,
    step: fn(&Shared, &mut Rng),
}

pub static LOOP_KINDS: &[LoopKind] = &[
    LoopKind { name: "compute", may_block: false, step: compute },
    LoopKind { name: "poll", may_block: false, step: poll },
    LoopKind { name: "allocate", may_block: true, step: allocate },
    LoopKind { name: "call the runtime", may_block: true, step: call_the_runtime },
    LoopKind { name: "take std's locks", may_block: true, step: take_std_locks },
    LoopKind { name: "print", may_block: true, step: print },
    LoopKind { name: "block", may_block: true, step: block },
];

/// Allocations reach 4 MiB, which is past every allocator's size classes.
const MOST_SIZE_BITS: u32 = 22;
const NAP: Duration = Duration::from_millis(100);

#[derive(Clone, Debug)]
pub struct Crowd {
    pub loops: usize,
    /// The loops take these in turn.
    pub kinds: Vec<&'static LoopKind>,
    /// How long they go on.
    pub duration: Duration,
    /// Whether they yield after each step, for a scheduler that cannot preempt.
    pub yields: bool,
}

/// What the loops contend for.
struct Shared {
    stop: AtomicBool,
    channel: (Sender<u64>, Receiver<u64>),
    /// The sum of the values that are in the channel.
    in_channel: AtomicU64,
    goroutine_mutex: gmp_core::sync::Mutex<u64>,
    std_mutex: Mutex<u64>,
    std_rwlock: RwLock<u64>,
}

impl Crowd {
    pub fn draw(rng: &mut Rng, preemptive: bool) -> Crowd {
        // The fewer loops can block, the fewer threads have an excuse for being runnable.
        let (count, may_block) = (rng.usize(1..=3), rng.u8(..4) > 0);
        let choices = LOOP_KINDS.iter().filter(|kind| may_block || !kind.may_block);
        Crowd {
            kinds: rng.choose_multiple(choices, count),
            loops: rng.usize(100..=300),
            duration: Duration::from_millis(rng.u64(500..=3_000)),
            yields: !preemptive,
        }
    }

    /// How many of the loops can put their threads to sleep.
    pub fn blockers(&self) -> usize {
        self.each_kind().filter(|kind| kind.may_block).count()
    }

    fn each_kind(&self) -> impl Iterator<Item = &'static LoopKind> {
        self.kinds.iter().copied().cycle().take(self.loops)
    }

    /// Starts the loops, sleeps among them, and stops them. Nothing else does, so a sleeper that
    /// is never woken is a stall. Under a thread limit, some loops may not have begun by then.
    pub fn run(&self, mut rng: Rng) {
        let (shared, group) = (Arc::new(Shared::new()), WaitGroup::new());
        let end = now() + self.duration;
        for kind in self.each_kind() {
            let (shared, mut rng, yields) = (shared.clone(), rng.fork(), self.yields);
            group.go(move || {
                while !shared.stop.load(Relaxed) {
                    (kind.step)(&shared, &mut rng);
                    if yields {
                        gosched();
                    }
                }
            });
            // Each time that this goroutine is preempted, it waits behind all that it has started.
            if now() >= end {
                break;
            }
        }
        sleep(NAP);
        while now() < end {
            sleep(NAP);
        }
        shared.stop.store(true, Relaxed);
        group.wait();

        let left: u64 = std::iter::from_fn(|| shared.channel.1.try_recv().ok()).sum();
        assert_eq!(left, shared.in_channel.load(Relaxed), "a polled value was lost or repeated");
    }
}

impl fmt::Display for Crowd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds: Vec<_> = self.kinds.iter().map(|kind| kind.name).collect();
        write!(f, "{} loops that {}", self.loops, kinds.join(" or "))
    }
}

impl Shared {
    fn new() -> Shared {
        Shared {
            stop: AtomicBool::new(false),
            channel: chan(4),
            in_channel: AtomicU64::new(0),
            goroutine_mutex: gmp_core::sync::Mutex::new(0),
            std_mutex: Mutex::new(0),
            std_rwlock: RwLock::new(0),
        }
    }
}

fn compute(_: &Shared, rng: &mut Rng) {
    (0..100).for_each(|_| _ = black_box(rng.u64(..)));
}

fn poll(Shared { channel: (tx, rx), in_channel, .. }: &Shared, rng: &mut Rng) {
    let value = rng.u64(1..1_000);
    if rng.bool() {
        if tx.try_send(value).is_ok() {
            in_channel.fetch_add(value, Relaxed);
        }
    } else if let Ok(value) = rx.try_recv() {
        in_channel.fetch_sub(value, Relaxed);
    }
}

/// The blocks are hardly touched, so that the time is spent in the allocator.
fn allocate(_: &Shared, rng: &mut Rng) {
    let bits = rng.u32(0..=MOST_SIZE_BITS);
    let blocks: [_; 4] = std::array::from_fn(|mark| {
        let mut block = Vec::with_capacity(rng.usize(1..=1 << bits));
        block.push(mark as u8);
        block
    });
    assert_eq!(black_box(blocks).map(|block| block[0]), [0, 1, 2, 3]);
}

/// None of these calls waits.
fn call_the_runtime(shared: &Shared, rng: &mut Rng) {
    match rng.u8(..4) {
        0 => assert!(num_goroutine() > 0 && gomaxprocs() > 0),
        1 => assert!(Timer::new(Duration::from_secs(3_600)).stop()),
        2 => drop(chan::<u64>(rng.usize(..500))),
        _ => _ = shared.goroutine_mutex.try_lock().map(|mut count| add_two(&mut count)),
    }
}

fn take_std_locks(shared: &Shared, rng: &mut Rng) {
    match rng.u8(..3) {
        0 => add_two(&mut shared.std_mutex.lock().unwrap()),
        1 => add_two(&mut shared.std_rwlock.write().unwrap()),
        _ => assert_eq!(*shared.std_rwlock.read().unwrap() % 2, 0),
    }
}

/// The count is odd only while the holder of its lock is halfway through.
fn add_two(count: &mut u64) {
    assert_eq!(*count % 2, 0);
    *black_box(&mut *count) += 1;
    *black_box(count) += 1;
}

/// The watchdog reads these lines, and shows none.
fn print(_: &Shared, rng: &mut Rng) {
    println!("{:width$}", rng.u64(..), width = rng.usize(..2_000));
}

fn block(_: &Shared, rng: &mut Rng) {
    hold_the_thread(Duration::from_micros(1 << rng.u32(..12)));
}
