//! Small programs that run on any stage: `cargo gmp run NAME --stage N --procs P`.
//!
//! Each has a file of its own, which opens by saying what to watch for. Those that the book shows
//! have a twin in Go beside them, unless they need something that Go lacks.

use gmp_core::Tuning;

use crate::Needs;

/// A program that can be run by name.
#[derive(Clone, Copy, Debug)]
pub struct Program {
    /// What to call it on the command line, and the name of its file.
    pub name: &'static str,
    /// What it shows, in one line.
    pub about: &'static str,
    /// The body of goroutine 1.
    pub main: fn(),
    /// The number of Ps that it is meant for, if that matters.
    pub procs: Option<usize>,
    /// Changes the constants whose values in Go would bury its point.
    pub tune: fn(&mut Tuning),
    /// Whether a simulation can run it.
    pub needs: Needs,
}

mod buffered;
mod call_or_go;
mod close_and_range;
mod deadlock;
mod done_channel;
mod early_return;
mod http_hello;
mod leak;
mod mechanisms;
mod one_way;
mod puzzles;
mod select_default;
mod select_first;
mod select_timeout;
mod start_order;
mod unbuffered;
mod wait_group;
mod worker_pool;

use mechanisms::*;
use puzzles::*;

const ORDINARY: Program = Program {
    name: "",
    about: "",
    main: || (),
    procs: None,
    tune: |_| (),
    needs: Needs::RuntimeOnly,
};

const PUZZLE: Program = Program { procs: Some(1), tune: without_time_slice, ..ORDINARY };

/// Each block starts with what its programs have in common. A name may be followed by the fields in
/// which its program differs from that.
macro_rules! programs {
    ($($usual:ident { $($name:ident $({ $($field:ident: $value:expr),+ })?: $about:literal,)* })*) => {
        &[$($(Program {
            name: stringify!($name),
            about: $about,
            main: $name::main,
            $($($field: $value,)+)?
            ..$usual
        },)*)*]
    };
}

/// Every program, in the order in which to read them.
pub const ALL: &[Program] = programs! {
    ORDINARY {
        call_or_go: "a call waits for the function; `go` does not",
        early_return: "when main returns, nobody else gets to finish",
        wait_group: "fork goroutines, then join them with a WaitGroup",
        start_order: "five goroutines print their numbers in the scheduler's order",
        unbuffered: "an unbuffered send waits for its receiver",
        buffered: "a buffered send waits only when the buffer is full",
        one_way: "a pipeline whose types say who sends and who receives",
        close_and_range: "closing a channel ends the loop that reads it",
        done_channel: "one close tells every goroutine to stop",
        select_first: "select takes whichever channel is ready first",
        select_timeout: "select gives up on a slow answer",
        select_default: "select with a default never waits",
        leak: "a goroutine that nobody will ever wake, and the cure",
        deadlock: "every goroutine waits for another, and the runtime says so",
        worker_pool: "four workers share twelve jobs that keep a CPU busy",
        http_hello { needs: Needs::RealOs }: "an HTTP server with a goroutine for each connection",

        nextg_handoff { procs: Some(2) }: "stage 1 hands a woken goroutine to another thread",
        runnext_displaced { procs: Some(1) }: "a new goroutine pushes the last one out of runnext",
        overflow { procs: Some(1), tune: overflow::tune }: "a full queue, of 4, sheds its older half",
        rule_of_61 { procs: Some(1), tune: rule_of_61::tune }: "the global queue gets its turn",
        p_handoff { procs: Some(1) }: "a thread that blocks gives its P to another",
        resize { procs: Some(2) }: "removing a P stops the world",
        steal_half { procs: Some(2) }: "an idle P takes half of a busy one's queue",
        steal_runnext { procs: Some(2) }: "a thief takes runnext as a last resort",
        spin_then_sleep { procs: Some(2) }: "a thread looks for work, finds none, and sleeps",
        lost_wakeup { procs: Some(2) }: "work arrives just as the last spinning thread gives up",
        retake { procs: Some(1) }: "sysmon takes the P from a long blocking call",
        preemption { procs: Some(1) }: "a long computation is stopped, to give another a turn",
        socket_wait { procs: Some(1), needs: Needs::RealOs }: "a reader parks in the netpoller",
        timer_wakeup { procs: Some(1) }: "a timer goes off while every P is idle",
    }
    PUZZLE {
        main_returns: "main starts three printers and returns",
        nobody_sends: "main receives on a channel that nobody sends to",
        ten_printers: "main starts ten printers and waits",
        sleeping_main: "main starts ten printers and sleeps",
        two_loops: "one loop captures its variable, and the next passes it",
        one_too_many: "the first and last to run of 257 goroutines, and of 258",
        endless_loop { tune: |_| () }: "main sleeps while another goroutine computes without end",
        taking_turns: "three goroutines yield after every line",
        family_tree: "two parents start two children each",
        sleep_zero: "main sleeps for no time, and then yields",
        two_at_a_time: "both ends of an unbuffered channel report each value",
        two_slots: "how far a sender gets ahead with a buffer of two",
        bystander: "a goroutine is queued while two others play ping-pong",
        three_receivers: "three goroutines wait on a channel, and main sends three values",
        starting_gun: "one close wakes three receivers",
        still_full: "the length of a full channel, after a receive",
        closed_twice: "a closed channel is read three times, and closed again",
        talking_to_itself: "a select sends and receives on one channel",
        losing_case: "a select's values have side effects, and only one case is ready",
        closed_then_nil: "a select polls a closed channel, and then a nil one",
        already_decided: "both cases of a waiting select become ready before it runs",
        barging: "main unlocks a mutex that has a waiter, and locks it again",
        reading_twice: "a reader takes the lock again, before and after a writer arrives",
        slow_once: "three goroutines call a Once whose function yields",
        signal_then_broadcast: "four goroutines wait on a condition variable",
        open_gate: "three goroutines wait for one WaitGroup",
        late_stop: "a timer is stopped after its time has come",
        missed_ticks: "a ticker is first read after three and a half periods",
    }
};
