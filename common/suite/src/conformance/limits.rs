//! Running out of something, or asking for too much: a prompt error that names the limit.
//!
//! Each case lowers the limits of its own process, as `ulimit` would.

use std::hint::black_box;
use std::io::{self, Read, Write};
use std::sync::{Arc, Barrier};

use gmp_core::net::{TcpListener, TcpStream};
use gmp_core::sync::WaitGroup;
use gmp_core::{
    Builder, Error, MAX_PROCS, blocking, chan, go, gomaxprocs, lock_os_thread, set_gomaxprocs,
    spawn, stack_limit, time,
};
use rlimit::Resource;
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use super::Case;
use super::blocking::block_at_once;
use super::case::Rig;
use super::harness::Launcher;
use super::kit::{
    Count, assert_contains, lower_limit, ms, panic_in, park_for_ever, sized, start, together,
    use_up_descriptors,
};
use super::process::assert_fatal;
use super::sockets::{connect, listen};

pub const CASES: &[Case] = cases! {
    Parent, AnyPs, RealOs {
        a_hundred_thousand_goroutines_park_or_the_error_names_the_kernels_limit,
        out_of_address_space_for_stacks,
        out_of_address_space_for_threads,
        out_of_mappings_for_threads,
        out_of_threads,
        the_default_number_of_ps_follows_the_affinity_mask,
    }
    Main, AnyPs, RealOs {
        no_thread_inherits_the_affinity_of_a_locked_one,
        nor_does_any_goroutine_after_a_locked_one_has_ended,
    }
    Main, OneP, RealOs {
        out_of_descriptors_every_call_fails_and_later_works,
        a_loop_over_incoming_does_not_spin_on_errors,
    }
    Host, OneP, RealOs {
        absurd_settings_are_refused_with_their_range,
    }
    Main, OneP, RealOs {
        an_absurd_stack_for_one_goroutine_panics_with_the_range,
        the_largest_sizes_cost_only_what_is_used,
    }
};

/// Returns once `count` new goroutines are each on a stack.
fn park(count: usize) {
    let arrivals = WaitGroup::new();
    arrivals.add(count as isize);
    for _ in 0..count {
        let arrivals = arrivals.clone();
        go(move || {
            arrivals.done();
            park_for_ever();
        });
    }
    arrivals.wait();
}

fn a_hundred_thousand_goroutines_park_or_the_error_names_the_kernels_limit(launcher: Launcher) {
    // Either is more than `mprotect` can guard under the usual limit.
    const COUNT: usize = sized(100_000, 35_000);
    let child = launcher.program(|| {
        println!("{}", stack_limit().is_none_or(|limit| COUNT < limit));
        park(COUNT);
    });
    for guards in ["mprotectguards=0", "mprotectguards=1"] {
        let exit = child.run(&[("GODEBUG", guards), ("GOMAXPROCS", "2")]);
        if exit.stdout == "true\n" {
            assert!(exit.status.success(), "{exit:?}");
        } else {
            // It is usually a stack that meets the limit first, but it may be a thread.
            assert_fatal(&exit, &["vm.max_map_count"]);
        }
    }
}

/// Leaves the process as many more KiB of address space as the variable `ROOM` says.
fn limit_address_space() {
    let room: u64 = std::env::var("ROOM").unwrap().parse().unwrap();
    let status = procfs::process::Process::myself().unwrap().status().unwrap();
    lower_limit(Resource::AS, 1024 * (status.vmsize.unwrap() + room));
}

/// Whichever call meets the limit first, it must be one that can report it: the allocator cannot.
fn assert_names_ulimit_v(launcher: Launcher, host: fn(&Rig)) {
    let child = launcher.host(host);
    // With 64 MiB of room glibc would reserve an arena, at a moment that nobody can foresee.
    for step in 0..10 {
        let room = (500 + step * step * 700).to_string();
        assert_fatal(&child.run(&[("ROOM", &room), ("GOMAXPROCS", "2")]), &["ulimit -v"]);
    }
}

fn out_of_address_space_for_stacks(launcher: Launcher) {
    assert_names_ulimit_v(launcher, |rig| {
        limit_address_space();
        // With a debug build's default, not even the first slab would fit.
        let rig = rig.with(|config| config.stack_size(256 << 10));
        rig.error_of(|| (0..1000).for_each(|_| park(100))).exit()
    });
}

fn out_of_address_space_for_threads(launcher: Launcher) {
    assert_names_ulimit_v(launcher, |rig| {
        limit_address_space();
        rig.with(|config| config.stack_size(32 << 10)).error_of(|| block_at_once(500)).exit()
    });
}

fn out_of_mappings_for_threads(launcher: Launcher) {
    let child = launcher.program(|| {
        // Some distributions allow a million mappings, which is too many to use up.
        if let Some(limit @ ..100_000) = stack_limit() {
            println!("limited");
            park(limit - 200);
            block_at_once(2000);
        }
    });
    let exit = child.run(&[("GODEBUG", "mprotectguards=1"), ("GOMAXPROCS", "2")]);
    if !exit.stdout.is_empty() {
        assert_fatal(&exit, &["failed to create new OS thread", "vm.max_map_count"]);
    }
}

/// Has the system refuse this process any thread after about `more`.
///
/// The limit is on all of a user's threads, and does not bind root. So this becomes a user of its
/// own, or failing that takes a namespace in which it is one.
pub fn allow_more_threads(more: u64) {
    // SAFETY: it has no preconditions.
    let is_alone = unsafe { libc::setuid(1_000_000 + std::process::id()) } == 0
        // SAFETY: it has no preconditions.
        || unsafe { libc::unshare(libc::CLONE_NEWUSER) } == 0;
    // SAFETY: it has no preconditions.
    let uid = unsafe { libc::getuid() };
    let processes = procfs::process::all_processes().unwrap().flatten();
    let statuses = processes.filter_map(|process| process.status().ok());
    let existing: u64 = statuses.filter(|it| it.ruid == uid).map(|it| it.threads).sum();
    lower_limit(Resource::NPROC, more + if is_alone { 1 } else { existing });
}

fn out_of_threads(launcher: Launcher) {
    let child = launcher.program(|| {
        allow_more_threads(0);
        block_at_once(500);
    });
    assert_fatal(&child.run(&[]), &["failed to create new OS thread", "ulimit -u"]);
}

fn keep_to_one_cpu() {
    let mut one_cpu = CpuSet::new();
    one_cpu.set(sched_getcpu());
    sched_setaffinity(None, &one_cpu).unwrap();
}

/// The affinity of each of twenty threads, which are all in use at once.
fn affinities() -> Vec<CpuSet> {
    let all_inside = Arc::new(Barrier::new(20));
    together(20, move |_| blocking(|| (all_inside.wait(), sched_getaffinity(None).unwrap()).1))
}

fn no_thread_inherits_the_affinity_of_a_locked_one() {
    let (usual, _locked) = (sched_getaffinity(None).unwrap(), lock_os_thread());
    keep_to_one_cpu();
    assert_eq!(affinities(), [usual; 20]);
    sched_setaffinity(None, &usual).unwrap();
}

fn nor_does_any_goroutine_after_a_locked_one_has_ended() {
    let usual = sched_getaffinity(None).unwrap();
    let narrow = || {
        std::mem::forget(lock_os_thread());
        keep_to_one_cpu();
    };
    spawn(narrow).join().unwrap();
    assert_eq!(affinities(), [usual; 20]);
}

fn the_default_number_of_ps_follows_the_affinity_mask(launcher: Launcher) {
    if let Launcher::InChild(..) = launcher {
        keep_to_one_cpu();
    }
    assert_eq!(launcher.program(|| print!("{}", gomaxprocs())).run(&[]).stdout, "1");
}

#[track_caller]
fn assert_out_of_descriptors<T>(result: io::Result<T>) {
    assert_contains(&result.err().expect("an error").to_string(), "Too many open files");
}

fn out_of_descriptors_every_call_fails_and_later_works() {
    let listener = listen();
    let address = listener.local_addr().unwrap();
    // std's, so that a poller has not been needed yet.
    let mut clients = [(); 2].map(|()| std::net::TcpStream::connect(address).unwrap());
    let (mut server, _) = listener.accept().unwrap();

    let all = use_up_descriptors();
    assert_out_of_descriptors(TcpListener::bind("127.0.0.1:0"));
    assert_out_of_descriptors(TcpStream::connect(address));
    assert_out_of_descriptors(listener.accept());
    // A wait either needs no descriptor, or says that it does.
    server.set_read_timeout(Some(ms(1))).unwrap();
    let error = server.read(&mut [0]).unwrap_err();
    if error.kind() != io::ErrorKind::TimedOut {
        assert_out_of_descriptors::<()>(Err(error));
    }

    drop(all);
    listener.accept().unwrap();
    server.set_read_timeout(None).unwrap();
    let reader = start(move || server.read(&mut [0]).unwrap());
    clients[0].write_all(b"!").unwrap();
    assert_eq!(reader.join().unwrap(), 1);
}

/// With one P, a loop that spun would keep out the very goroutine that frees the descriptors.
fn a_loop_over_incoming_does_not_spin_on_errors() {
    let listener = listen();
    let _poller_is_open = connect(&listener);
    let _client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let all = use_up_descriptors();
    go(move || {
        time::sleep(ms(20));
        drop(all);
    });
    let errors = listener.incoming().take(100).take_while(Result::is_err).count();
    assert!((1..100).contains(&errors), "{errors} errors");
}

fn absurd_settings_are_refused_with_their_range(rig: &Rig) {
    let refusal = |rig: Rig| match rig.error_of(|| ()) {
        Error::Config(problem) => problem,
        other => panic!("expected a refusal, not:\n{other}"),
    };
    for absurd in [0, usize::MAX] {
        let stacks = refusal(rig.with(|config| config.stack_size(absurd)));
        assert_eq!(stacks, format!("stack_size is {absurd}, but must be from 32768 to 1073741824"));
        let threads = refusal(rig.with(|config| config.max_threads(absurd)));
        assert_eq!(threads, format!("max_threads is {absurd}, but must be from 1 to 4194304"));
    }
}

fn an_absurd_stack_for_one_goroutine_panics_with_the_range() {
    assert_contains(&panic_in(|| Builder::new().stack_size(usize::MAX)), "to 1073741824");
}

fn the_largest_sizes_cost_only_what_is_used() {
    let (tx, rx) = chan(1 << 45);
    let (ran, runs) = Count::pair();
    Builder::new().stack_size(1 << 30).go(move || tx.send(black_box(7_u64)).unwrap());
    assert_eq!(rx.recv(), Some(7));
    set_gomaxprocs(MAX_PROCS);
    together(20, move |_| runs.bump());
    assert_eq!((gomaxprocs(), ran.get()), (MAX_PROCS, 20));
}
