//! Waiting for a socket without a poller: in `poll`, on a thread.
//!
//! `poll` notices neither a change of timeout, nor that its descriptor is about to be closed. So it
//! also watches an *alarm*, a pipe that becomes readable when there is news. A pipe for each socket
//! would triple the descriptors in use, and one for all would wake every thread each time. So sockets
//! whose numbers are close share one, and a thread that is woken for a neighbour just waits again.

use std::collections::BTreeMap;
use std::io::{self, PipeReader, PipeWriter, Write};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;

use super::descriptor::Descriptor;
use crate::engine::Interest;
use crate::machine::{Nanos, nanotime, sys};

const SOCKETS_PER_ALARM: RawFd = 32;

/// How often a thread looks for itself when `poll` cannot tell it: either no pipe could be opened,
/// or the socket is reported as broken for ever although calls on it would still block.
const RECHECK: Duration = Duration::from_millis(20);

/// The groups that have members, by their descriptors' numbers over [`SOCKETS_PER_ALARM`].
static GROUPS: Mutex<BTreeMap<RawFd, Weak<Group>>> = Mutex::new(BTreeMap::new());

/// An alarm rings once, and then stays readable.
struct Alarm {
    reader: PipeReader,
    writer: PipeWriter,
}

/// Sockets that share an alarm. It holds the one that will ring next.
#[derive(Default)]
struct Group(Mutex<Option<Arc<Alarm>>>);

impl Group {
    fn of(fd: RawFd) -> Arc<Self> {
        let mut groups = GROUPS.lock();
        let entry = groups.entry(fd / SOCKETS_PER_ALARM).or_default();
        entry.upgrade().unwrap_or_else(|| {
            let group = Arc::default();
            *entry = Arc::downgrade(&group);
            group
        })
    }

    fn alarm(&self) -> Option<Arc<Alarm>> {
        let mut alarm = self.0.lock();
        if alarm.is_none() {
            *alarm = io::pipe().ok().map(|(reader, writer)| Arc::new(Alarm { reader, writer }));
        }
        alarm.clone()
    }

    #[inline(never)]
    fn ring(&self) {
        let alarm = self.0.lock().take();
        if let Some(alarm) = alarm {
            (&alarm.writer).write_all(&[0]).expect("the pipe is empty, and has a reader");
        }
    }
}

/// The threads that wait for one socket.
#[derive(Default)]
pub(super) struct Threads(Mutex<State>);

#[derive(Default)]
struct State {
    /// Kept between waits, so that each need not open a pipe.
    group: Option<Arc<Group>>,
    /// How many wait to read, and to write.
    waiting: [usize; 2],
}

/// What one call has learnt from its earlier waits.
#[derive(Default)]
pub(super) struct History {
    /// Whether `poll` has reported a hang-up or an error, which it will now do at once every time.
    /// A UDP socket that has been shut down is like that, and yet a read from it would block.
    broken: bool,
}

impl Threads {
    /// Blocks the thread until the socket may be ready, `deadline` comes, or `still_wanted` turns
    /// false. Whoever makes it false calls [`Self::unblock`] afterwards.
    #[inline(never)]
    pub(super) fn wait<S: AsFd>(
        &self,
        descriptor: &Descriptor<S>,
        interest: Interest,
        deadline: Option<Nanos>,
        history: &mut History,
        still_wanted: impl Fn() -> bool,
    ) {
        let Some(group) = self.join(descriptor, interest) else { return };
        let events = [libc::POLLIN, libc::POLLOUT][interest as usize];
        loop {
            // The alarm is taken first, so that any change after the check rings this very one.
            let alarm = group.alarm();
            if !still_wanted() {
                break;
            }
            let alarm = alarm.as_ref().map(|alarm| alarm.reader.as_fd());
            let recheck = (alarm.is_none() || history.broken).then(|| nanotime() + RECHECK);
            let until = deadline.into_iter().chain(recheck).min();
            let poll = |socket: Option<BorrowedFd<'_>>| {
                sys::poll(socket, events, alarm, until.map(Nanos::remaining))
            };
            let reported = match history.broken {
                true => poll(None),
                false => descriptor.with(|socket| Ok(poll(Some(socket.as_fd())))).unwrap_or(0),
            };
            history.broken |= reported & !events != 0;
            if reported != 0 || until.is_some_and(|until| until <= nanotime()) {
                break;
            }
        }
        self.0.lock().waiting[interest as usize] -= 1;
    }

    /// Counts the caller as waiting, unless the socket is closed.
    fn join<S: AsFd>(&self, descriptor: &Descriptor<S>, interest: Interest) -> Option<Arc<Group>> {
        let mut state = self.0.lock();
        let fd = descriptor.with(|socket| Ok(socket.as_fd().as_raw_fd())).ok()?;
        state.waiting[interest as usize] += 1;
        Some(state.group.get_or_insert_with(|| Group::of(fd)).clone())
    }

    /// Has those that wait for `interest` ask `still_wanted` again.
    pub(super) fn unblock(&self, interest: Interest) {
        let state = self.0.lock();
        if let Some(group) = state.group.as_ref().filter(|_| state.waiting[interest as usize] > 0) {
            group.ring();
        }
    }

    /// Gives up the socket's share of the alarm, once the socket is closed.
    pub(super) fn close(&self) {
        self.0.lock().group = None;
    }
}
