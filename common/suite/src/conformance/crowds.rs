//! Preemption under pressure: hundreds of goroutines that never wait.

use std::hint::black_box;
use std::sync::OnceLock;

use gmp_core::{chan, go, stats, time};

use super::Case;
use super::case::Rig;
use super::harness::Launcher;
use super::hogs::{await_preemptions, hogs, loops};
use super::kit::{Count, ms, sized};

pub const CASES: &[Case] = cases! {
    Parent, AnyPs, RealOs {
        loops_that_allocate_and_loops_that_poll_all_end,
        the_caller_goes_on_beside_a_crowd_that_was_suspended,
    }
    Host, OneP, RealOs {
        a_loop_that_is_always_in_the_c_library_gives_way,
        blocked_goroutines_do_not_pile_up_behind_one_that_is_suspended,
    }
};

#[cfg(target_os = "linux")]
pub const LINUX_CASES: &[Case] = cases! {
    Host, OneP, RealOs {
        with_more_ps_than_cores_no_more_than_about_p_threads_run,
        no_system_call_is_cut_short,
    }
};

fn loops_that_allocate_and_loops_that_poll_all_end(launcher: Launcher) {
    let child = launcher.host(|rig| {
        rig.with_time_slice(ms(1)).value_of(|| {
            let (tx, rx) = chan(1);
            let step = move |number: usize| match number % 2 {
                // Too large for the allocator's per-thread cache, which needs no lock.
                0 => drop(black_box(Vec::<u8>::with_capacity(2000 + number * 5))),
                _ => drop((tx.try_send(vec![number; 300]), rx.try_recv())),
            };
            loops(sized(200, 60), step, || await_preemptions(40));
        });
    });
    // With one arena, glibc's allocator has one lock for all threads.
    for (procs, arenas) in [("1", "1"), ("2", "1"), ("2", "16"), ("8", "16")] {
        let exit = child.run(&[("GOMAXPROCS", procs), ("MALLOC_ARENA_MAX", arenas)]);
        assert!(exit.status.success(), "{}\n{}", exit.status, exit.stderr);
    }
}

/// Every loop begins, although none ever ends. When main returns they all go on at once.
fn the_caller_goes_on_beside_a_crowd_that_was_suspended(launcher: Launcher) {
    const CROWD: usize = 100;
    let child = launcher.host(|rig| {
        let begun = rig.with_time_slice(ms(1)).value_of(|| {
            let begun = Count::default();
            for _ in 0..CROWD {
                let begun = begun.clone();
                go(move || {
                    begun.bump();
                    loop {
                        std::hint::spin_loop();
                    }
                });
            }
            while begun.get() < CROWD {
                time::sleep(ms(1));
            }
            begun.get()
        });
        println!("{begun}");
    });
    let exit = child.run(&[("GOMAXPROCS", "4")]);
    assert_eq!(exit.stdout, format!("{CROWD}\n"), "{}\n{}", exit.status, exit.stderr);
}

fn a_loop_that_is_always_in_the_c_library_gives_way(rig: &Rig) {
    let fill = || drop(black_box(vec![1_u8; 100_000]));
    let counted = rig.with_time_slice(ms(10)).run(move || hogs(1, fill, || await_preemptions(3)));
    assert!(counted.unwrap().stats.preemptions >= 3);
}

/// The holder calls the runtime, so nothing but its stand-in's turn can make it let go.
fn blocked_goroutines_do_not_pile_up_behind_one_that_is_suspended(rig: &Rig) {
    const CROWD: usize = 2000;
    static VALUE: OnceLock<usize> = OnceLock::new();
    let threads = rig.with_time_slice(ms(1)).value_of(|| {
        let group = gmp_core::sync::WaitGroup::new();
        VALUE.get_or_init(|| {
            (0..CROWD).for_each(|_| group.go(|| assert_eq!(*VALUE.wait(), CROWD)));
            while stats().retakes == 0 {}
            CROWD
        });
        group.wait();
        stats().threads
    });
    assert!(threads < CROWD as u64 / 10, "{threads} threads");
}

#[cfg(target_os = "linux")]
fn with_more_ps_than_cores_no_more_than_about_p_threads_run(rig: &Rig) {
    const LOOPS: usize = 100;
    fn runnable_threads() -> usize {
        let tasks = procfs::process::Process::myself().unwrap().tasks().unwrap();
        tasks.flatten().filter(|task| task.stat().is_ok_and(|stat| stat.state == 'R')).count()
    }
    let procs = gmp_core::os::cpu_count().min(4) * 4;
    let rig = rig.with(|config| config.procs(procs));
    let mut samples = rig.with_time_slice(ms(10)).value_of(|| {
        let mut samples = Vec::new();
        let sample = || {
            std::thread::sleep(ms(20));
            runnable_threads()
        };
        hogs(LOOPS, || (), || samples = gmp_core::blocking(|| (0..21).map(|_| sample()).collect()));
        samples
    });
    samples.sort_unstable();
    // A sample takes a while, in which a P may be seen on two threads.
    assert!(samples[10] <= 2 * procs + 4, "with {procs} Ps: {samples:?}");
}

/// Neither call is in `blocking`, and the kernel restarts neither after a signal.
#[cfg(target_os = "linux")]
fn no_system_call_is_cut_short(rig: &Rig) {
    use std::io::ErrorKind;
    use std::time::Duration;

    use rustix::thread::{NanosleepRelativeResult, Timespec, nanosleep};

    if gmp_core::os::SIGNALS_INTERRUPT_CALLS {
        return;
    }
    rig.with_time_slice(ms(1)).value_of(|| {
        let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        socket.set_read_timeout(Some(Duration::from_micros(1))).unwrap();
        let step = move |number: usize| {
            gmp_core::work(Duration::from_micros(200));
            if number == 0 {
                assert_eq!(socket.recv(&mut [0]).unwrap_err().kind(), ErrorKind::WouldBlock);
            } else {
                let slept = nanosleep(&Timespec { tv_sec: 0, tv_nsec: 20_000 });
                assert!(matches!(slept, NanosleepRelativeResult::Ok), "{slept:?}");
            }
        };
        loops(4, step, || await_preemptions(150));
    });
}
