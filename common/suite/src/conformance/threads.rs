//! When a goroutine must stay on its thread: under `lock_os_thread`, and while it unwinds.

use std::cell::Cell;
use std::sync::{Arc, Mutex as StdMutex};
use std::thread::{self, ThreadId};

use gmp_core::scheduler::Entry;
use gmp_core::trace::Actor;
use gmp_core::{
    OsThreadGuard, Receiver, blocking, chan, go, gomaxprocs, gosched, lock_os_thread, os, spawn,
    time, yield_now,
};

use super::Case;
use super::case::Rig;
use super::kit::{Count, Log, Token, message, ms, panic_in, start_each, together, yield_until};

pub const CASES: &[Case] = cases! {
    Main, AnyPs, RuntimeOnly {
        a_locked_goroutine_keeps_its_thread_through_every_kind_of_wait,
        nobody_else_runs_on_a_locked_thread,
        thread_locks_nest,
        a_goroutine_may_end_while_locked,
        a_guard_that_is_left_behind_unlocks_nobody_else,
        a_goroutine_that_parks_while_unwinding_disturbs_nobody,
    }
    Host, OneP, RealOs {
        the_current_m_is_always_the_thread_that_asks,
        threads_that_end_with_their_goroutines_leave_room_for_more,
    }
};

/// Not inlined, or the optimiser could reuse an answer from before a switch.
#[inline(never)]
pub fn this_thread() -> ThreadId {
    thread::current().id()
}

/// Goes through each kind of switch, and returns the threads that it woke on.
fn threads_after_switching() -> Vec<ThreadId> {
    let switches: [fn(); 5] = [
        gosched,
        yield_now,
        || spawn(gosched).join().unwrap(),
        || time::sleep(ms(1) / 10),
        || blocking(|| os::sleep(ms(1) / 10)),
    ];
    let switch_and_look = |switch: &fn()| {
        switch();
        this_thread()
    };
    switches.iter().cycle().take(20).map(switch_and_look).collect()
}

fn a_locked_goroutine_keeps_its_thread_through_every_kind_of_wait() {
    together(6, |_| {
        let _locked = lock_os_thread();
        let home = this_thread();
        assert!(threads_after_switching().iter().all(|&thread| thread == home));
    });
}

fn assert_others_keep_off_this_thread() {
    let home = this_thread();
    let theirs = together(4, |_| threads_after_switching()).concat();
    assert!(!theirs.contains(&home));
    assert_eq!(this_thread(), home);
}

fn nobody_else_runs_on_a_locked_thread() {
    let _locked = lock_os_thread();
    assert_others_keep_off_this_thread();
}

fn thread_locks_nest() {
    let _outer = lock_os_thread();
    drop(lock_os_thread());
    assert_others_keep_off_this_thread();
}

fn a_goroutine_may_end_while_locked() {
    // More of them than Ps, so that a P lost with each would leave none.
    for _ in 0..gomaxprocs() + 2 {
        spawn(|| std::mem::forget(lock_os_thread())).join().unwrap();
    }
    assert_eq!(together(4, |_| threads_after_switching().len()), [20; 4]);
}

fn a_guard_that_is_left_behind_unlocks_nobody_else() {
    thread_local!(static LEFT: Cell<Option<OsThreadGuard>> = const { Cell::new(None) });
    spawn(|| LEFT.set(Some(lock_os_thread()))).join().unwrap();
    together(4, |_| {
        let _locked = lock_os_thread();
        drop(LEFT.take());
        assert_others_keep_off_this_thread();
    });
}

fn threads_that_end_with_their_goroutines_leave_room_for_more(rig: &Rig) {
    let limit = rig.procs + 20;
    rig.with(|config| config.max_threads(limit)).value_of(move || {
        for _ in 0..3 * limit {
            let (ended, has_ended) = Count::pair();
            thread_local!(static TOKEN: Cell<Option<Token>> = const { Cell::new(None) });
            go(move || {
                std::mem::forget(lock_os_thread());
                TOKEN.set(Some(ended.token()));
            });
            yield_until(|| has_ended.get() == 1);
        }
    });
}

/// A destructor that waits on a channel, and notes whether it stayed on its thread, panicking.
struct WaitsWhenDropped {
    gate: Receiver<()>,
    waiting: Count,
    undisturbed: Log<bool>,
}

impl Drop for WaitsWhenDropped {
    fn drop(&mut self) {
        let home = this_thread();
        self.waiting.bump();
        self.gate.recv();
        self.undisturbed.push(this_thread() == home && is_panicking());
    }
}

#[inline(never)]
fn is_panicking() -> bool {
    thread::panicking()
}

/// std counts panics per thread, so a goroutine that came or went mid-panic would corrupt the count.
fn a_goroutine_that_parks_while_unwinding_disturbs_nobody() {
    let (release, gate) = chan(0);
    let (waiting, arrivals) = Count::pair();
    let (undisturbed, reports) = Log::pair();
    let unwinders = start_each(3, move |_| {
        let _waits = WaitsWhenDropped { gate, waiting: arrivals, undisturbed: reports };
        panic!("unwinding");
    });
    yield_until(|| waiting.get() == 3);

    let bystanders = || {
        let std_lock = Arc::new(StdMutex::new(()));
        together(8, move |_| {
            for _ in 0..20 {
                assert!(!is_panicking());
                drop(std_lock.lock().expect("nobody panicked while holding it"));
                gosched();
            }
            assert_eq!(panic_in(|| panic!("my own")), "my own");
        });
    };
    bystanders();
    release.close();
    for unwinder in unwinders {
        assert_eq!(message(unwinder.join().unwrap_err()), "unwinding");
    }
    bystanders();
    assert_eq!(undisturbed.entries(), [true; 3]);
}

/// The optimiser would keep a thread-local's address across a switch, so this case has most teeth
/// under `--profile lto`. Each `go` asks for the current M, and its event tells the answer.
fn the_current_m_is_always_the_thread_that_asks(rig: &Rig) {
    let (mistakes, log) = Log::pair();
    let check = move |entry: Entry| {
        if let Actor::M(m) = entry.actor
            && thread::current().name() != Some(&m.to_string())
        {
            log.push((m, this_thread()));
        }
    };
    rig.with(|config| config.procs(4).listener(check)).value_of(|| {
        let moves = Count::default();
        together(8, move |_| {
            while moves.get() < 100 {
                let before = this_thread();
                go(|| ());
                gosched();
                go(|| ());
                if this_thread() != before {
                    moves.bump();
                }
            }
        })
    });
    assert_eq!(mistakes.entries(), []);
}
