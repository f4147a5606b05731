//! What a whole process does under `run`: its exit status, its last words and its environment.

use std::hint::{black_box, spin_loop};
use std::io::{self, BufRead, BufReader, Read};
use std::panic::catch_unwind;
use std::process::Stdio;
use std::thread::available_parallelism;

use gmp_core::trace::{Event, Trace};
use gmp_core::{Config, MAX_PROCS, blocking, go, gomaxprocs, time};

use super::Case;
use super::harness::{Exit, Launcher};
use super::kit::{Count, HOUR, assert_contains, ms, park_for_ever, start};

pub const CASES: &[Case] = cases! {
    Parent, AnyPs, RealOs {
        the_status_is_0_when_main_returns,
        the_caller_goes_on_whatever_the_others_were_doing,
        a_deadlock_prints_the_dump_and_exits_with_2,
        a_deadlock_leaves_a_complete_trace,
        a_panic_prints_the_message_and_exits_with_2,
        gomaxprocs_sets_the_number_of_ps,
        junk_in_gomaxprocs_is_ignored,
        an_absurd_gomaxprocs_is_refused,
        schedtrace_prints_lines_in_gos_format,
    }
};

#[track_caller]
pub fn assert_fatal(exit: &Exit, words: &[&str]) {
    assert_eq!(exit.status.code(), Some(2), "{exit:?}");
    words.iter().for_each(|word| assert_contains(&exit.stderr, word));
}

fn the_status_is_0_when_main_returns(launcher: Launcher) {
    let child = launcher.program(|| {
        start(|| time::sleep(HOUR));
        println!("goodbye");
    });
    let exit = child.run(&[]);
    assert!(exit.status.success(), "{exit:?}");
    assert_eq!((&*exit.stdout, &*exit.stderr), ("goodbye\n", ""));
}

fn the_caller_goes_on_whatever_the_others_were_doing(launcher: Launcher) {
    const ACTIVITIES: [fn(); 6] = [
        || drop(catch_unwind(park_for_ever)),
        || time::sleep(HOUR),
        || drop(io::pipe().map(|(mut silent, _writer)| silent.read(&mut [0]))),
        spin_loop,
        || drop(black_box(Vec::<u8>::with_capacity(100_000))),
        || print!("."),
    ];
    let child = launcher.host(|rig| {
        rig.with_time_slice(ms(1)).value_of(|| {
            let started = Count::default();
            for activity in ACTIVITIES {
                let started = started.clone();
                // From `blocking` it goes to the global queue, where any idle P finds it.
                blocking(|| {
                    go(move || {
                        started.bump();
                        loop {
                            activity();
                        }
                    })
                });
            }
            while started.get() < ACTIVITIES.len() {
                time::sleep(ms(1));
            }
        });
        println!("{}", black_box("still here".repeat(10_000)).len());
    });
    let exit = child.run(&[("GOMAXPROCS", "6"), ("MALLOC_ARENA_MAX", "1")]);
    assert!(exit.status.success(), "{}\n{}", exit.status, exit.stderr);
    assert_eq!(exit.stdout.replace('.', ""), "100000\n");
}

fn a_deadlock_prints_the_dump_and_exits_with_2(launcher: Launcher) {
    let child = launcher.program(park_for_ever);
    let report = "fatal error: all goroutines are asleep - deadlock!\n\n\
                  goroutine 1 [chan receive (nil chan)]:\n";
    for setting in [("GOMAXPROCS", "1"), ("GOMAXPROCS", "4"), ("GODEBUG", "schedtrace=1")] {
        assert_fatal(&child.run(&[setting]), &[report]);
    }
}

fn a_deadlock_leaves_a_complete_trace(launcher: Launcher) {
    let child = launcher.host(|rig| {
        let everything_on = |config: Config| config.trace("/dev/stdout").listener(|_| ());
        let main = || {
            go(park_for_ever);
            time::sleep(ms(3));
            park_for_ever();
        };
        rig.with(|config| everything_on(config).isolated(false)).error_of(main).exit()
    });
    let exit = child.run(&[("GOMAXPROCS", "2"), ("GODEBUG", "schedtrace=1")]);
    assert_fatal(&exit, &["SCHED ", "deadlock!", "goroutine 1 [", "goroutine 2 ["]);
    let Trace { steps, footer, .. } = Trace::read(exit.stdout.as_bytes()).unwrap();
    assert_contains(&footer.error.unwrap(), "deadlock!");
    let parks = steps.iter().filter(|step| matches!(step.event, Event::Park(..)));
    assert_eq!((parks.count(), footer.dropped), (3, 0));
}

fn a_panic_prints_the_message_and_exits_with_2(launcher: Launcher) {
    let child = launcher.program(|| {
        go(|| panic!("out of tea"));
        time::sleep(HOUR);
    });
    assert_fatal(&child.run(&[]), &["panic: out of tea\n\ngoroutine ", "[running]:"]);
}

fn print_gomaxprocs() {
    print!("{}", gomaxprocs());
}

fn gomaxprocs_sets_the_number_of_ps(launcher: Launcher) {
    let child = launcher.program(print_gomaxprocs);
    for value in ["1", "3", "67"] {
        assert_eq!(child.run(&[("GOMAXPROCS", value)]).stdout, value);
    }
}

fn junk_in_gomaxprocs_is_ignored(launcher: Launcher) {
    let child = launcher.program(print_gomaxprocs);
    let default = available_parallelism().unwrap().to_string();
    assert_eq!(child.run(&[]).stdout, default);
    for junk in ["", "0", "-1", "abc", " 67", "67x", "6.7"] {
        assert_eq!(child.run(&[("GOMAXPROCS", junk)]).stdout, default, "for {junk:?}");
    }
}

fn an_absurd_gomaxprocs_is_refused(launcher: Launcher) {
    let exit = launcher.program(print_gomaxprocs).run(&[("GOMAXPROCS", "100000")]);
    assert_fatal(&exit, &["GOMAXPROCS", "100000", &MAX_PROCS.to_string()]);
    assert_eq!(exit.stdout, "");
}

fn schedtrace_prints_lines_in_gos_format(launcher: Launcher) {
    let until_stdin_closes = || drop(blocking(|| io::read_to_string(io::stdin())));
    let mut child = launcher
        .program(until_stdin_closes)
        .command(&[("GOMAXPROCS", "3"), ("GODEBUG", "unknown=1,schedtrace=5")])
        .stdin(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut stderr = BufReader::new(child.stderr.take().unwrap()).lines();
    let lines: Vec<String> = stderr.by_ref().take(3).map(Result::unwrap).collect();
    // `wait` closes the child's stdin.
    assert!(child.wait().unwrap().success());

    let times: Vec<u64> = lines.iter().map(|line| check_schedtrace_line(line)).collect();
    assert!(times.len() == 3 && times.is_sorted() && times[0] < times[2], "{lines:#?}");
}

/// Returns the line's time in milliseconds.
fn check_schedtrace_line(line: &str) -> u64 {
    let (time, fields) =
        line.strip_prefix("SCHED ").and_then(|rest| rest.split_once("ms: ")).expect(line);
    let mut fields = fields.split(' ');
    assert_eq!(fields.next(), Some("gomaxprocs=3"), "{line}");
    for name in
        ["idleprocs", "threads", "spinningthreads", "needspinning", "idlethreads", "runqueue"]
    {
        let (key, value) = fields.next().and_then(|field| field.split_once('=')).expect(line);
        assert!(key == name && value.parse::<u32>().is_ok(), "no {name} in its place: {line}");
    }
    time.parse().expect(line)
}
