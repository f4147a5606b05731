//! What a scheduler owes once it stops goroutines wherever they are: that nobody can tell.

use std::hint::black_box;
use std::io::{self, ErrorKind, Read, Write};
use std::sync::mpsc;
use std::thread;

use gmp_core::sync::WaitGroup;
use gmp_core::{blocking, go, stats, time, work};

use super::Case;
use super::case::Rig;
use super::harness::Launcher;
use super::hogs::{await_preemptions, hogs};
use super::kit::{join_all, ms, start_each, use_up_descriptors};
use super::sockets::{connect, listen};

pub const CASES: &[Case] = cases! {
    Host, OneP, RealOs {
        a_bare_loop_gives_way_to_a_sleeper,
        errno_is_left_alone,
        it_goes_on_with_no_descriptor_to_spare,
    }
    Host, AnyPs, RealOs {
        no_wait_is_interrupted_or_cut_short,
    }
    Parent, AnyPs, RealOs {
        goroutines_may_be_suspended_while_they_hold_any_lock,
        a_crowd_may_print_while_the_holder_of_stdout_is_suspended,
    }
};

/// The wait is counted in time slices, which a busy machine does not make more of.
fn a_bare_loop_gives_way_to_a_sleeper(rig: &Rig) {
    let slices = rig.with_time_slice(ms(10)).value_of(|| {
        let mut slices = 0;
        hogs(1, || (), || slices = stats().preemptions);
        slices
    });
    assert!((1..=5).contains(&slices), "the sleeper waited for {slices} slices");
}

fn errno_is_left_alone(rig: &Rig) {
    let check = || {
        std::fs::metadata("/no/such/file").unwrap_err();
        work(ms(1) / 4);
        assert_eq!(io::Error::last_os_error().kind(), ErrorKind::NotFound);
    };
    rig.with_time_slice(ms(1)).value_of(move || hogs(2, check, || await_preemptions(20)));
}

/// Asking the kernel whether a thread is blocked may itself take a descriptor.
fn it_goes_on_with_no_descriptor_to_spare(rig: &Rig) {
    let _all = use_up_descriptors();
    rig.with_time_slice(ms(1)).value_of(|| {
        hogs(2, || (), || await_preemptions(5));
        let (tx, rx) = mpsc::channel();
        go(move || tx.send(()).unwrap());
        rx.recv().unwrap();
    });
}

/// Calls `wait` with its time slice nearly over, so that the signal is close by.
fn at_the_end_of_slices(mut wait: impl FnMut()) {
    for step in 0..4 {
        work(ms(1) + ms(step) / 4);
        // Were it inlined, the address of `errno` could be kept from one wait to the next.
        black_box::<&mut dyn FnMut()>(&mut wait)();
    }
}

fn assert_waits_in_full(wait: impl FnOnce()) {
    let start = time::now();
    wait();
    assert!(time::now() - start >= ms(1));
}

fn read_a_pipe() {
    let (mut reader, writer) = io::pipe().unwrap();
    at_the_end_of_slices(|| {
        let mut writer = writer.try_clone().unwrap();
        go(move || assert_eq!(writer.write(b"!").unwrap(), 1));
        assert_eq!(reader.read(&mut [0]).unwrap(), 1);
    });
}

fn sleep_both_ways() {
    at_the_end_of_slices(|| assert_waits_in_full(|| time::sleep(ms(1))));
    at_the_end_of_slices(|| assert_waits_in_full(|| thread::sleep(ms(1))));
}

fn time_out_on_our_socket() {
    let (mut client, _server) = connect(&listen());
    client.set_read_timeout(Some(ms(1))).unwrap();
    let mut read = || assert_eq!(client.read(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
    at_the_end_of_slices(|| assert_waits_in_full(&mut read));
}

/// The kernel never restarts a read that has a timeout, so no signal may come inside `blocking`.
fn time_out_on_the_kernels_socket() {
    let socket = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(ms(1))).unwrap();
    let receive = || blocking(|| socket.recv(&mut [0])).unwrap_err().kind();
    at_the_end_of_slices(|| assert_eq!(receive(), ErrorKind::WouldBlock));
}

fn no_wait_is_interrupted_or_cut_short(rig: &Rig) {
    let waits =
        [read_a_pipe, sleep_both_ways, time_out_on_our_socket, time_out_on_the_kernels_socket];
    let all_wait = move || {
        join_all(start_each(waits.len(), move |number| waits[number]()));
        await_preemptions(1);
    };
    let count = rig.procs;
    rig.with_time_slice(ms(1)).value_of(move || hogs(count, || (), all_wait));
}

fn goroutines_may_be_suspended_while_they_hold_any_lock(launcher: Launcher) {
    static STD: std::sync::Mutex<u64> = std::sync::Mutex::new(0);
    static PARKING_LOT: parking_lot::Mutex<u64> = parking_lot::Mutex::new(0);
    const STEPS: [fn(); 5] = [
        // Too large for the allocator's per-thread cache, which needs no lock.
        || drop(black_box(Vec::<u8>::with_capacity(100_000))),
        || *STD.lock().unwrap() += 1,
        || *PARKING_LOT.lock() += 1,
        || println!(),
        || thread::spawn(|| ()).join().unwrap(),
    ];
    let child = launcher.host(|rig| {
        rig.with_time_slice(ms(1)).value_of(|| {
            let everything = || STEPS.iter().for_each(|step| (0..20).for_each(|_| step()));
            hogs(3, everything, || await_preemptions(3));
            STEPS[..4].iter().for_each(|&step| hogs(4, step, || await_preemptions(10)));
        });
    });
    // With one arena, glibc's allocator has one lock for all threads.
    for (procs, arenas) in [("1", "1"), ("2", "1"), ("2", "8")] {
        let exit = child.run(&[("GOMAXPROCS", procs), ("MALLOC_ARENA_MAX", arenas)]);
        assert!(exit.status.success(), "{}\n{}", exit.status, exit.stderr);
    }
}

/// Each printer that finds the lock taken blocks a thread, and its P goes to the next printer. There
/// are far more printers than threads.
fn a_crowd_may_print_while_the_holder_of_stdout_is_suspended(launcher: Launcher) {
    const CROWD: usize = 2_000;
    let child = launcher.host(|rig| {
        rig.with_time_slice(ms(1)).with(|config| config.max_threads(32)).value_of(|| {
            let group = WaitGroup::new();
            let stdout = io::stdout().lock();
            (0..CROWD).for_each(|_| group.go(|| println!("here")));
            while stats().preemptions == 0 {
                work(ms(1));
            }
            drop(stdout);
            group.wait();
        });
    });
    let exit = child.run(&[("GOMAXPROCS", "2")]);
    assert!(exit.status.success(), "{}\n{}", exit.status, exit.stderr);
    assert!(exit.stdout == "here\n".repeat(CROWD), "{} bytes", exit.stdout.len());
}
