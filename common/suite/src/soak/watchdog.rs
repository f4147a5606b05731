//! Watches one runtime's process from outside, for a stall and for too many runnable threads.

use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};
use std::{hint, thread};

use super::Report;
use super::mix::Mix;
use super::rounds::{Progress, Round};
use crate::machine;

const SAMPLE_PERIOD: Duration = Duration::from_millis(100);
/// So many samples in a row with too many runnable threads are more than a passing burst.
const LONG_EXCESS: u32 = 10;
/// For the runtime's own threads, and for those that are just handing a P over.
const SPARE_THREADS: usize = 16;

/// Why a soak stopped early. A soak that is given this seed begins with the runtime that failed.
#[derive(Debug, thiserror::Error)]
#[error("seed {} ({mix}), round {} ({}): {cause}", mix.seed, round.number, round.parts.join(", "))]
pub struct Failure {
    mix: Mix,
    round: Round,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("stalled for {0:.0?}")]
    Stall(Duration),
    #[error("{runnable} threads were runnable, and over {limit} in {LONG_EXCESS} samples in a row")]
    TooManyRunnable { runnable: usize, limit: usize },
    #[error("its process ended with {status}\n{}", complaints.trim_end())]
    Died { status: ExitStatus, complaints: String },
    #[error("cannot run its process: {0}")]
    Io(#[from] io::Error),
}

/// Runs `command`, which is to play `mix`. Its process is gone by the time that this returns.
pub fn watch(mix: &Mix, mut command: Command) -> Result<Report, Box<Failure>> {
    let (mut round, over) = (Round::default(), AtomicBool::new(false));
    let rivals = if mix.busy_machine { machine::cores() } else { 0 };
    let outcome = thread::scope(|scope| {
        for _ in 0..rivals {
            scope.spawn(|| {
                while !over.load(Relaxed) {
                    hint::spin_loop();
                }
            });
        }
        let outcome = supervise(mix, &mut command, &mut round);
        over.store(true, Relaxed);
        outcome
    });
    outcome.map_err(|cause| Box::new(Failure { mix: mix.clone(), round, cause }))
}

fn supervise(mix: &Mix, command: &mut Command, round: &mut Round) -> Result<Report, Cause> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let progress = read_progress(&mut child);
    let mut stderr = child.stderr.take().expect("it is piped");
    let complaints = thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = stderr.read_to_end(&mut bytes);
        String::from_utf8_lossy(&bytes).into_owned()
    });

    let ending = follow(mix, child.id(), &progress, round);
    if ending.is_err() {
        child.kill()?;
    }
    let status = child.wait()?;
    let complaints = complaints.join().expect("it only reads");
    match ending {
        Ok(Some(report)) if status.success() => Ok(report),
        Ok(_) => Err(Cause::Died { status, complaints }),
        Err(cause) => {
            // A panic may be what led to the stall.
            eprint!("{complaints}");
            Err(cause)
        }
    }
}

/// The lines that report no progress are those of loops that print.
fn read_progress(child: &mut Child) -> Receiver<Progress> {
    let lines = BufReader::new(child.stdout.take().expect("it is piped")).lines();
    let (sender, progress) = mpsc::channel();
    thread::spawn(move || {
        let lines = lines.map_while(Result::ok).filter(|line| line.starts_with('{'));
        lines.filter_map(|line| serde_json::from_str(&line).ok()).try_for_each(|it| sender.send(it))
    });
    progress
}

/// Keeps `round` up to date until the process ends, and returns its report if it made one.
fn follow(
    mix: &Mix,
    process: u32,
    progress: &Receiver<Progress>,
    round: &mut Round,
) -> Result<Option<Report>, Cause> {
    let (mut report, mut last_news, mut excess) = (None, Instant::now(), 0);
    loop {
        thread::sleep(SAMPLE_PERIOD);
        loop {
            match progress.try_recv() {
                Ok(Progress::Began(next)) => *round = next,
                Ok(Progress::Ended(last)) => report = Some(last),
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Ok(report),
            }
            last_news = Instant::now();
        }
        if last_news.elapsed() > mix.patience {
            return Err(Cause::Stall(mix.patience));
        }
        // A thread that has just woken from blocking is runnable before it has a P. A sample is
        // not taken in an instant, so it may also see one P on two threads.
        let limit = 2 * mix.procs + SPARE_THREADS + round.blockers;
        let runnable = runnable_threads(process);
        excess = if runnable > limit { excess + 1 } else { 0 };
        if excess == LONG_EXCESS {
            return Err(Cause::TooManyRunnable { runnable, limit });
        }
    }
}

/// The threads that are on a core or waiting for one, by the kernel's account.
#[cfg(target_os = "linux")]
fn runnable_threads(process: u32) -> usize {
    let threads = procfs::process::Process::new(process as i32).and_then(|it| it.tasks());
    let states = threads.into_iter().flatten().flat_map(|thread| thread?.stat());
    states.filter(|stat| stat.state == 'R').count()
}

/// Only Linux tells the states of another process's threads without special rights.
#[cfg(not(target_os = "linux"))]
fn runnable_threads(_process: u32) -> usize {
    0
}
