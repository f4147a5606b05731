//! What the runtimes take from the process, counted at the allocator and in `/proc`.
//!
//! The counts are the whole process's, so the tests take turns on its main thread.

use std::alloc::System;
use std::process::ExitCode;

use gmp_core::scheduler::{Scheduler, run_with};
use gmp_core::{Config, Tuning, chan, go, select};
use libtest_mimic::{Arguments, Trial};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

fn main() -> ExitCode {
    let stages = [
        trials::<stage1_gm_global_lock::parts::Stage1>(),
        trials::<stage2_gmp_local_queues::parts::Stage2>(),
        trials::<stage3_work_stealing::parts::Stage3>(),
        trials::<stage4_preemption_netpoll::parts::Stage4>(),
    ];
    let arguments = Arguments { test_threads: Some(1), ..Arguments::from_args() };
    libtest_mimic::run(&arguments, stages.into_iter().flatten().collect()).exit_code()
}

fn trials<S: Scheduler>() -> Vec<Trial> {
    let tests: &[(&str, fn())] = &[
        ("select_does_not_allocate", select_does_not_allocate::<S>),
        #[cfg(target_os = "linux")]
        ("restarts_leave_nothing_behind", restarts::leave_nothing_behind::<S>),
        #[cfg(target_os = "linux")]
        ("abandoned_goroutines_keep_only_their_frames", abandoning::keeps_only_frames::<S>),
        #[cfg(target_os = "linux")]
        ("abandoned_goroutines_keep_no_guard", abandoning::keeps_no_guard::<S>),
        #[cfg(target_os = "linux")]
        ("goroutines_that_never_ran_keep_nothing", abandoning::keeps_no_queued_goroutine::<S>),
    ];
    let trial = |&(name, test): &(&str, fn())| {
        Trial::test(format!("{}::{name}", S::NAME), move || {
            gmp_suite::testing::watched(test);
            Ok(())
        })
    };
    tests.iter().map(trial).collect()
}

fn run<S: Scheduler>(config: Config, main: fn()) {
    // SAFETY: no goroutine here uses thread-bound state across a call that may switch.
    unsafe { run_with::<S, ()>(config.isolated(true), main) }.unwrap();
}

/// With one P, each side finds its partner waiting in one select, and parks in the next.
fn select_does_not_allocate<S: Scheduler>() {
    let tuning = Tuning { time_slice: None, ..Tuning::default() };
    run::<S>(Config::default().procs(1).tuning(tuning), || {
        let ((ask, asked), (answer, answered)) = (chan(0), chan(0));
        let (_silent, silence) = chan::<()>(0);
        go(move || asked.iter().for_each(|number| answer.send(number).unwrap()));
        let allocations = || {
            let region = Region::new(ALLOCATOR);
            for number in 0..200 {
                select! {
                    recv(silence) -> _ => unreachable!(),
                    default => {},
                }
                select! {
                    send(ask, number) -> sent => sent.unwrap(),
                    recv(silence) -> _ => unreachable!(),
                }
                select! {
                    recv(silence) -> _ => unreachable!(),
                    recv(silence) -> _ => unreachable!(),
                    recv(answered) -> echo => assert_eq!(echo, Some(number)),
                }
            }
            region.change().allocations + region.change().reallocations
        };
        // The runtime's other threads allocate as they start. A select that did so too would spoil
        // every batch.
        assert!((0..100).any(|_| allocations() == 0));
    });
}

#[cfg(target_os = "linux")]
mod restarts {
    use std::time::{Duration, Instant};

    use gmp_core::net::UdpSocket;
    use gmp_core::{blocking, gosched, num_goroutine, spawn, time};
    use procfs::process::{MMPermissions, MemoryMap, Process};

    use super::*;

    /// So large that a goroutine's stack cannot be taken for anything that the C library keeps.
    const STACK: u64 = 256 << 20;

    /// Calls on every service that takes a thread or a descriptor, and abandons nobody.
    fn program() {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_micros(20))).unwrap();
        let sleeper = spawn(|| time::sleep(Duration::from_micros(20)));
        blocking(|| socket.local_addr()).unwrap();
        socket.recv(&mut [0]).unwrap_err();
        sleeper.join().unwrap();
        while num_goroutine() > 1 {
            gosched();
        }
    }

    pub fn heap_bytes() -> isize {
        let stats = ALLOCATOR.stats();
        stats.bytes_allocated as isize - stats.bytes_deallocated as isize
    }

    /// The process's threads, descriptors and goroutine stacks.
    fn holdings() -> [usize; 3] {
        let process = Process::myself().unwrap();
        let is_stack = |map: &MemoryMap| {
            map.perms.contains(MMPermissions::WRITE) && map.address.1 - map.address.0 >= STACK / 2
        };
        [
            process.stat().unwrap().num_threads as usize,
            process.fd_count().unwrap(),
            process.maps().unwrap().into_iter().filter(is_stack).count(),
        ]
    }

    pub fn leave_nothing_behind<S: Scheduler>() {
        const BATCHES: usize = 10;
        let cycles = if cfg!(debug_assertions) { 200 } else { 1000 };
        let before = holdings();
        let batch_grows_the_heap = |_: &usize| {
            let heap = heap_bytes();
            for cycle in 0..cycles / BATCHES {
                let config = Config::default().procs(1 + cycle % 3).stack_size(STACK as usize);
                run::<S>(config, program);
            }
            heap_bytes() > heap
        };
        // parking_lot enlarges a table, for good, when there are more threads than ever before.
        let growing = (0..BATCHES).filter(batch_grows_the_heap).count();
        assert!(growing < BATCHES / 2, "the heap grew in {growing} of {BATCHES} batches");

        // The kernel still counts a thread for a moment after it has been joined.
        let give_up = Instant::now() + Duration::from_secs(20);
        while holdings().iter().zip(before).any(|(&now, before)| now > before) {
            assert!(Instant::now() < give_up, "from {before:?} to {:?}", holdings());
            std::thread::yield_now();
        }
    }
}

/// The sizes that are pinned here are stated in the book, under "What a runtime leaves behind".
#[cfg(target_os = "linux")]
mod abandoning {
    use std::hint::black_box;
    use std::process::Command;
    use std::sync::{LazyLock, Mutex};
    use std::time::Duration;

    use gmp_core::sync::WaitGroup;
    use gmp_core::{Receiver, never, time};
    use procfs::process::{MemoryMap, Process};

    use super::restarts::heap_bytes;
    use super::*;

    const KIB: i64 = 1024;
    const RUNTIMES: i64 = if cfg!(debug_assertions) { 200 } else { 1000 };
    const PARKED: i64 = 8;

    /// An address on each abandoned stack, which tells their mappings from the allocator's.
    static FRAMES: Mutex<Vec<u64>> = Mutex::new(Vec::new());

    /// Leaves pages in use far below the caller's frame.
    #[inline(never)]
    fn dig() {
        let address = black_box(&mut [1_u8; 64 << 10]).as_ptr().addr();
        FRAMES.lock().unwrap().push(address as u64);
    }

    /// Every other stack is abandoned, which is the worst case for the number of mappings.
    fn program() {
        static SILENCE: LazyLock<Receiver<()>> = LazyLock::new(never);
        let (arrivals, leavers, (leave, told_to_leave)) =
            (WaitGroup::new(), WaitGroup::new(), chan::<()>(0));
        for number in 0..PARKED {
            arrivals.add(2);
            let (arrival, told_to_leave) = (arrivals.clone(), told_to_leave.clone());
            leavers.go(move || {
                arrival.done();
                told_to_leave.recv();
            });
            let arrival = arrivals.clone();
            go(move || {
                dig();
                arrival.done();
                drop(arrival);
                match number % 2 {
                    0 => _ = SILENCE.recv(),
                    _ => time::sleep(Duration::from_secs(3600)),
                }
            });
            arrivals.wait();
        }
        drop(leave);
        leavers.wait();
    }

    /// The bytes of stacks, of page tables and of heap, and the number of mappings.
    fn holdings() -> [i64; 4] {
        let (heap, process) = (heap_bytes() as i64, Process::myself().unwrap());
        let (maps, frames) = (process.smaps().unwrap(), FRAMES.lock().unwrap());
        let is_stacks =
            |map: &&MemoryMap| frames.iter().any(|at| (map.address.0..map.address.1).contains(at));
        let in_use = |map: &MemoryMap| map.extension.map["Rss"] - map.extension.map["LazyFree"];
        let stacks = maps.iter().filter(is_stacks).map(in_use).sum::<u64>() as i64;
        [stacks, process.status().unwrap().vmpte.unwrap() as i64 * KIB, heap, maps.len() as i64]
    }

    fn growth_over<S: Scheduler>(runtimes: i64, main: fn()) -> [i64; 4] {
        // With one P and no time slice, each goroutine has parked before main goes on.
        let tuning = Tuning { time_slice: None, ..Tuning::default() };
        let run_once = |_| run::<S>(Config::default().procs(1).tuning(tuning.clone()), main);
        (0..10).for_each(run_once);
        FRAMES.lock().unwrap().reserve((runtimes * PARKED) as usize);
        let before = holdings();
        (0..runtimes).for_each(run_once);
        let after = holdings();
        std::array::from_fn(|index| after[index] - before[index])
    }

    pub fn keeps_only_frames<S: Scheduler>() {
        let [stacks, page_tables, heap, mappings] = growth_over::<S>(RUNTIMES, program);
        let heap_each = heap / RUNTIMES;
        let [stack, tables] = [stacks, page_tables].map(|all| all / RUNTIMES / PARKED);
        println!(
            "{stack} + {tables} bytes a goroutine, {heap_each} a runtime, {mappings} mappings"
        );

        // A debug build has larger frames, and its stacks are too far apart to share page tables.
        let page = procfs::page_size() as i64;
        let [most_stack, most_tables] =
            if cfg!(debug_assertions) { [2 * page, page * 5 / 4] } else { [page * 5 / 4, 640] };
        // The portable layer only offers pages back, and Linux does not count all of those as free.
        let most_stack = most_stack + if cfg!(feature = "portable") { 32 * KIB } else { 0 };
        assert!(
            (page / 2..=most_stack).contains(&stack)
                && tables <= most_tables
                && heap_each <= 12 * KIB
        );
        assert!(mappings <= RUNTIMES / 20);
    }

    /// The kind of guard is chosen once for a process, so this takes another.
    pub fn keeps_no_guard<S: Scheduler>() {
        let output = Command::new(std::env::current_exe().unwrap())
            .args(["--exact", &format!("{}::abandoned_goroutines_keep_only_their_frames", S::NAME)])
            .env("GODEBUG", "mprotectguards=1")
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
    }

    pub fn keeps_no_queued_goroutine<S: Scheduler>() {
        let [_, _, heap, _] = growth_over::<S>(20, || (0..10_000).for_each(|_| go(|| ())));
        assert!(heap < 4 * KIB, "{heap} bytes are left");
    }
}
