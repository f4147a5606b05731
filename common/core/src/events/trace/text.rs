//! A trace in words.

use std::fmt;

use super::{Actor, Batch, Event, Queue, Trace};

impl fmt::Display for Actor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::M(m) => f.pad(&m.to_string()),
            Self::Sysmon => f.pad("sysmon"),
            Self::Timers => f.pad("timers"),
            Self::Valve => f.pad("valve"),
            Self::Template => f.pad("template"),
            Self::Outside => f.pad("caller"),
        }
    }
}

impl fmt::Display for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Global => f.write_str("the global queue"),
            Self::Local(p) => write!(f, "{p}'s queue"),
            Self::Runnext(p) => write!(f, "{p}'s runnext"),
            Self::Nextg(m) => write!(f, "{m}'s nextg"),
        }
    }
}

impl fmt::Display for Batch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.ids[..] {
            [] => f.write_str("nothing"),
            [first, second, _, _, _, _, .., last] => {
                write!(f, "{first} {second} … {last} ({} in all)", self.len)
            }
            few => f.write_str(&few.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")),
        }
    }
}

/// A short sentence, whose subject if it has none is the thread that emitted the event.
impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Go(g, None) => write!(f, "{g} is created"),
            Self::Go(g, Some(name)) => write!(f, "{g} is created, named {name:?}"),
            Self::Run(g) => write!(f, "{g} runs"),
            Self::Park(g, reason) => write!(f, "{g} parks: {}", reason.as_str()),
            Self::Ready(g) => write!(f, "{g} is woken"),
            Self::Yield(g) => write!(f, "{g} yields"),
            Self::Preempt(g) => write!(f, "{g} is preempted: the time slice is over"),
            Self::Suspend(g, m) => write!(f, "{g} is preempted, and stays on {m}, which sleeps"),
            Self::Resume(g, m) => write!(f, "{g} goes on where it was stopped, on {m}"),
            Self::Exit(g) => write!(f, "{g} returns"),
            Self::EnterSyscall(g) => write!(f, "{g} enters a blocking call"),
            Self::ExitSyscall(g) => write!(f, "{g} is back from its blocking call"),

            Self::Enqueue(g, Queue::Nextg(m)) => write!(f, "{g} is handed to {m}, as its nextg"),
            Self::Enqueue(g, queue) => write!(f, "{g} goes to {queue}"),
            Self::Displace(g, p) => write!(f, "{g} is displaced from runnext to {p}'s queue"),
            Self::Dequeue(g, queue) => write!(f, "takes {g} from {queue}"),
            Self::FairnessCheck(g) => write!(f, "takes {g} from the global queue, by the 61 rule"),
            Self::Overflow(p, gs) => {
                write!(f, "{p}'s queue overflows: {gs} go to the global queue")
            }
            Self::Refill(p, gs) => write!(f, "takes {p}'s share of the global queue: {gs}"),
            Self::StealMiss(p) => write!(f, "finds nothing to steal from {p}"),
            Self::Steal(p, gs) => write!(f, "steals from {p}'s queue: {gs}"),
            Self::StealRunnext(p, g) => write!(f, "steals {g} from {p}'s runnext"),

            Self::NewM(m) => write!(f, "starts a new thread, {m}"),
            Self::Sleep => f.write_str("goes to sleep"),
            Self::Wake(m) => write!(f, "wakes {m}"),
            Self::StartSpinning => f.write_str("starts spinning"),
            Self::StopSpinning => f.write_str("stops spinning"),

            Self::AcquireP(p, m) => write!(f, "{p} goes to {m}"),
            Self::IdleP(p) => write!(f, "{p} goes idle"),
            Self::HandoffP(p) => write!(f, "hands off {p}"),
            Self::Retake(p) => write!(f, "retakes {p} from its blocked thread"),
            Self::RequestPreempt(m) => write!(f, "asks the goroutine on {m} to yield"),
            Self::SetProcs(procs) => write!(f, "GOMAXPROCS is to be {procs}"),
            Self::StopTheWorld => f.write_str("asks every P to stop"),
            Self::RemoveP(p, gs) => write!(f, "removes {p}, moving {gs} to the global queue"),
            Self::StartTheWorld(procs) => write!(f, "starts the world, with GOMAXPROCS={procs}"),

            Self::WaitInPoller => f.write_str("waits in the poller, for sockets and timers"),
            Self::Poll(ready) => write!(f, "finishes a poll, with {ready} ready"),
            Self::Scavenge(stacks) => write!(f, "returns {stacks} unused stacks to the system"),
        }
    }
}

impl fmt::Display for Trace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (header, footer) = (&self.header, &self.footer);
        write!(f, "{}, GOMAXPROCS={}, ", header.scheduler.escape_debug(), header.procs)?;
        match header.seed {
            Some(seed) => writeln!(f, "simulated with seed {seed}; times are virtual µs")?,
            None => writeln!(f, "a real run; times are µs")?,
        }
        let micros = |nanos: u64| format!("{}.{:03}", nanos / 1000, nanos % 1000);
        for step in &self.steps {
            let path = &header.files[usize::from(step.file)].path;
            let file = path.rsplit('/').next().unwrap_or(path).escape_debug();
            let (time, event) = (micros(step.time), step.event.to_string());
            writeln!(f, "{time:>12}  {:<6}  {event:<60}  {file}:{}", step.actor, step.line)?;
        }
        if footer.dropped > 0 {
            writeln!(
                f,
                "the trace is full: the {} events after this were dropped",
                footer.dropped
            )?;
        }
        let ending = footer.error.as_deref().unwrap_or("main returned");
        writeln!(f, "{:>12}  {}", micros(footer.time), ending.trim_end())
    }
}
