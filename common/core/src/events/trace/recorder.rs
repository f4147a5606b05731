//! Collecting a trace while the runtime runs.

use std::fmt;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Event, File, Footer, Header, Source, Step, Trace};
use crate::events::Entry;
use crate::machine::Nanos;

/// Collects the trace of one run; see [`Config::record`](crate::Config::record). Clones share it.
///
/// It keeps the beginning of the run, since every state follows from the one before, and counts
/// what it has no room for.
#[derive(Clone)]
pub struct Recorder(Arc<Mutex<Recording>>);

struct Recording {
    limit: usize,
    open: Option<Open>,
    finished: Option<Trace>,
}

struct Open {
    trace: Trace,
    start: Nanos,
    /// Bytes left.
    room: usize,
    sources: Vec<Source>,
    /// What the compiler calls each of the header's files.
    paths: Vec<&'static str>,
}

impl Default for Recorder {
    fn default() -> Self {
        Self::with_limit(Self::DEFAULT_LIMIT)
    }
}

impl Recorder {
    /// 64 MiB, which is about a million events.
    pub const DEFAULT_LIMIT: usize = 64 << 20;

    /// A recorder whose events take at most `bytes` of memory.
    pub fn with_limit(bytes: usize) -> Self {
        Self(Arc::new(Mutex::new(Recording { limit: bytes, open: None, finished: None })))
    }

    /// The trace, once the runtime has ended.
    pub fn take(&self) -> Option<Trace> {
        self.0.lock().finished.take()
    }

    /// A copy of the trace as it stands, for a run that may never end.
    pub fn so_far(&self) -> Option<Trace> {
        let recording = self.0.lock();
        let Some(open) = &recording.open else { return recording.finished.clone() };
        let mut trace = open.trace.clone();
        trace.footer.time = open.elapsed(open.start);
        trace.footer.error = Some("the run had not ended".to_owned());
        Some(trace)
    }

    pub(crate) fn begin(&self, header: Header, sources: Vec<Source>, start: Nanos) {
        let mut recording = self.0.lock();
        let trace = Trace { header, steps: Vec::new(), footer: Footer::default() };
        recording.open =
            Some(Open { trace, start, room: recording.limit, sources, paths: Vec::new() });
    }

    pub(crate) fn record(&self, entry: Entry) {
        if let Some(open) = &mut self.0.lock().open {
            open.push(entry);
        }
    }

    pub(crate) fn end(&self, error: Option<String>, now: Nanos) {
        let mut recording = self.0.lock();
        if let Some(mut open) = recording.open.take() {
            open.trace.footer.time = open.elapsed(now);
            open.trace.footer.error = error;
            recording.finished = Some(open.trace);
        }
    }

    pub(crate) fn with_trace<R>(&self, f: impl FnOnce(&Trace) -> R) -> Option<R> {
        self.0.lock().finished.as_ref().map(f)
    }
}

impl Open {
    /// Threads read the clock before they get here, so they may arrive slightly out of order.
    fn elapsed(&self, time: Nanos) -> u64 {
        let last = self.trace.steps.last().map_or(0, |step| step.time);
        time.0.saturating_sub(self.start.0).max(last)
    }

    fn push(&mut self, Entry { time, actor, event, source }: Entry) {
        let Some(room) = self.room.checked_sub(size_of::<Step>() + heap_bytes(&event)) else {
            self.room = 0;
            self.trace.footer.dropped += 1;
            return;
        };
        self.room = room;
        let file = self.paths.iter().position(|&path| path == source.file()).unwrap_or_else(|| {
            self.paths.push(source.file());
            self.trace.header.files.push(File::find(source.file(), &self.sources));
            self.paths.len() - 1
        });
        let (time, file, line) = (self.elapsed(time), file as u16, source.line());
        self.trace.steps.push(Step { time, actor, event, file, line });
    }
}

fn heap_bytes(event: &Event) -> usize {
    match event {
        Event::Go(_, Some(name)) => name.len(),
        _ => event.batch().map_or(0, |batch| size_of_val(&batch.ids[..])),
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorder").finish_non_exhaustive()
    }
}
