//! A trace in the Trace Event format, which Perfetto opens.
//!
//! That format knows processes and threads, so the Ps are the threads of one process and the real
//! threads those of another. A track's spans say what it was doing, each decision is an instant on
//! the thread that made it, and an arrow leads from each `go` or wake-up to the run that follows.

use std::collections::{BTreeMap, HashMap};

use gmp_core::trace::{Actor, Event, GId, MId, PId, Step, Trace};
use gmp_suite::replay::{Change, Doing, MState, PState, World};
use serde::Serialize;

const PS: u32 = 1;
const THREADS: u32 = 2;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Export {
    trace_events: Vec<Record>,
    display_time_unit: &'static str,
}

#[derive(Serialize)]
struct Record {
    name: String,
    pid: u32,
    tid: usize,
    /// In microseconds.
    ts: f64,
    #[serde(flatten)]
    phase: Phase,
}

#[derive(Serialize)]
#[serde(tag = "ph")]
enum Phase {
    #[serde(rename = "M")]
    Metadata { args: Name },
    #[serde(rename = "X")]
    Span { dur: f64 },
    #[serde(rename = "i")]
    Instant { args: Origin },
    #[serde(rename = "s")]
    ArrowTail { cat: &'static str, id: usize },
    /// `bp` is "e", to end at the span that encloses it and not at the next.
    #[serde(rename = "f")]
    ArrowHead { cat: &'static str, id: usize, bp: &'static str },
}

#[derive(Serialize)]
struct Name {
    name: String,
}

#[derive(Serialize)]
struct Origin {
    source: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Track {
    P(PId),
    Thread(Actor),
}

#[derive(Default)]
struct Progress {
    /// The label and the start of the span that has not ended yet.
    open: Option<(String, u64)>,
    /// The time of the last thing on the track.
    latest: u64,
}

#[derive(Default)]
struct Exporter {
    tracks: BTreeMap<Track, Progress>,
    names: HashMap<GId, String>,
    spans: Vec<Record>,
    /// Instants and arrows. An arrow is tied to a span, which must come before it in the file.
    marks: Vec<Record>,
    /// Who made each waiting goroutine runnable, when and how.
    wakers: HashMap<GId, (Actor, u64, &'static str)>,
}

pub fn export(trace: &Trace) -> Export {
    let mut world = World::before(trace);
    let mut exporter = Exporter::default();
    exporter.tracks.extend(world.ps.keys().map(|&p| (Track::P(p), Progress::default())));
    for step in &trace.steps {
        let time = exporter.time_of(step);
        exporter.mark(step, time, &trace.header.files[usize::from(step.file)].path);
        world.apply(step).changes.into_iter().for_each(|change| exporter.follow(change, time));
    }
    exporter.finish(trace)
}

impl Exporter {
    /// Steps that share a time are set a nanosecond apart, or a span between them would vanish.
    fn time_of(&mut self, step: &Step) -> u64 {
        let woken_at = match step.event {
            Event::Run(g) => self.wakers.get(&g).map_or(0, |&(_, time, _)| time),
            _ => 0,
        };
        let latest = &mut self.tracks.entry(Track::Thread(step.actor)).or_default().latest;
        *latest = step.time.max(woken_at.max(*latest).saturating_add(1));
        *latest
    }

    fn mark(&mut self, step: &Step, time: u64, file: &str) {
        let track = Track::Thread(step.actor);
        let args = Origin { source: format!("{file}:{}", step.line) };
        self.marks.push(track.record(&step.event, time, Phase::Instant { args }));
        match &step.event {
            Event::Go(g, name) => {
                self.names.extend(name.clone().map(|name| (*g, name)));
                self.wakers.insert(*g, (step.actor, time, "starts"));
            }
            Event::Ready(g) => _ = self.wakers.insert(*g, (step.actor, time, "wakes")),
            Event::Run(g) => self.arrow(*g, track, time),
            _ => {}
        }
    }

    fn arrow(&mut self, g: GId, to: Track, time: u64) {
        let Some((waker, woken_at, cat)) = self.wakers.remove(&g) else { return };
        let (from, name, id) = (Track::Thread(waker), format!("{cat} {g}"), self.marks.len());
        // Only Ms have spans of their own for an arrow to start from.
        if !matches!(waker, Actor::M(_)) {
            self.spans.push(from.record(&name, woken_at, Phase::Span { dur: micros(1) }));
        }
        self.marks.push(from.record(&name, woken_at, Phase::ArrowTail { cat, id }));
        self.marks.push(to.record(&name, time, Phase::ArrowHead { cat, id, bp: "e" }));
    }

    fn follow(&mut self, change: Change, time: u64) {
        match change {
            Change::M(m, state) => {
                let label = self.label(state);
                if let Some(p) = state.p {
                    self.switch(Track::P(p), label.as_ref().map(|it| format!("{it} ({m})")), time);
                }
                self.switch(Track::Thread(Actor::M(m)), label, time);
            }
            Change::P(_, PState::Held(_)) | Change::G(..) | Change::GToFront(_) => {}
            Change::P(p, _) => self.switch(Track::P(p), None, time),
        }
    }

    /// A sleeping M has no span, so that idleness shows as a gap.
    fn label(&self, state: MState) -> Option<String> {
        let named = |g| self.names.get(&g).map_or(format!("{g}"), |name| format!("{g} {name}"));
        Some(match state.doing {
            Doing::Asleep => return None,
            Doing::Waking => "waking".to_owned(),
            Doing::Scheduling if state.spinning => "spinning".to_owned(),
            Doing::Scheduling => "scheduling".to_owned(),
            Doing::Polling => "in the poller".to_owned(),
            Doing::Running(g) => named(g),
            Doing::Syscall(g) => format!("{} in a blocking call", named(g)),
            Doing::Suspended(g) => format!("{} preempted", named(g)),
        })
    }

    /// Ends the open span of `track` and begins another, unless it would have the same label.
    fn switch(&mut self, track: Track, label: Option<String>, time: u64) {
        let Progress { open, latest } = self.tracks.entry(track).or_default();
        let time = time.max(*latest);
        *latest = time;
        if open.as_ref().map(|(label, _)| label) != label.as_ref()
            && let Some((label, start)) = std::mem::replace(open, label.map(|it| (it, time)))
        {
            let dur = micros(time - start);
            self.spans.push(track.record(label, start, Phase::Span { dur }));
        }
    }

    fn finish(mut self, trace: &Trace) -> Export {
        let (header, footer) = (&trace.header, &trace.footer);
        // Nothing is known of the time after the recorder filled up.
        let last_step = trace.steps.last().map_or(0, |step| step.time);
        let end = if footer.dropped == 0 { footer.time } else { last_step };
        let mut about = header.scheduler.clone();
        about.extend(header.seed.map(|seed| format!(", simulated with seed {seed}")));
        about.extend((footer.dropped > 0).then(|| format!(", {} events dropped", footer.dropped)));

        let (mut titles, mut group) = (Vec::new(), None);
        for track in Vec::from_iter(self.tracks.keys().copied()) {
            self.switch(track, None, end);
            let (kind, name) = match track {
                Track::P(p) => ("Ps", p.to_string()),
                Track::Thread(actor) => ("Threads", actor.to_string()),
            };
            if group.replace(kind) != Some(kind) {
                titles.push(track.title("process_name", format!("{kind} of {about}")));
            }
            titles.push(track.title("thread_name", name));
        }
        let trace_events = [titles, self.spans, self.marks].into_iter().flatten().collect();
        Export { trace_events, display_time_unit: "ns" }
    }
}

impl Track {
    fn record(self, name: impl ToString, nanos: u64, phase: Phase) -> Record {
        // No two tracks share a number, even across the groups, and none has a group's number.
        let (pid, tid) = match self {
            Track::Thread(Actor::Outside) => (THREADS, 3),
            Track::Thread(Actor::Timers) => (THREADS, 4),
            Track::Thread(Actor::Sysmon) => (THREADS, 5),
            Track::Thread(Actor::Valve | Actor::Template) => (THREADS, 6),
            Track::P(PId(p)) => (PS, p.saturating_add(1_000)),
            Track::Thread(Actor::M(MId(m))) => (THREADS, m.saturating_add(10_000)),
        };
        Record { name: name.to_string(), pid, tid, ts: micros(nanos), phase }
    }

    fn title(self, of: &str, name: String) -> Record {
        self.record(of, 0, Phase::Metadata { args: Name { name } })
    }
}

fn micros(nanos: u64) -> f64 {
    nanos as f64 / 1000.0
}
