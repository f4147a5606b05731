//! A thread that starts threads. Go's `templateThread`.
//!
//! A new thread inherits its creator's CPU affinity, priority, namespaces and more. A goroutine
//! that is locked to its thread may have changed any of those. So from the first such lock on,
//! threads are started by one that has never run a goroutine.

use std::io;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc;

use super::Shared;
use crate::engine::Call;
use crate::events::Actor;
use crate::machine::{self, OsThread};

/// The way to that thread, which ends when this is dropped.
pub(super) struct Template {
    requests: mpsc::Sender<(OsThread, String)>,
    answers: mpsc::Receiver<io::Result<()>>,
}

impl Template {
    /// Never inlined, so that the address of a thread-local is not kept across a switch.
    #[inline(never)]
    pub(super) fn start(&self, thread: &OsThread, name: String) -> io::Result<()> {
        self.requests.send((thread.clone(), name)).map_err(io::Error::other)?;
        self.answers.recv().map_err(io::Error::other)?
    }
}

impl Shared {
    /// Starts the template, if there is none, before a goroutine is locked to its thread.
    #[inline]
    pub(crate) fn ensure_template(&self) {
        if self.lacks_template.load(Relaxed) {
            self.start_template();
        }
    }

    /// If no thread can be started now, none will inherit anything, and the next lock tries again.
    #[cold]
    fn start_template(&self) {
        let _call = Call::enter();
        let mut starting = self.threads.starting.lock();
        if starting.template.is_none()
            && let Some(thread) = self.start_thread(&mut starting, Actor::Template)
        {
            let ((requests, requested), (answer, answers)) = (mpsc::channel(), mpsc::channel());
            starting.template = Some(Template { requests, answers });
            self.lacks_template.store(false, Relaxed);
            self.assign(&thread, move || {
                while let Ok((thread, name)) = machine::asleep(|| requested.recv()) {
                    let _ = answer.send(thread.start(name));
                }
            });
        }
    }
}
