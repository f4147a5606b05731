//! A socket's waiters against its poller, its closing and its timeout: nobody stays parked who has a
//! reason to go on. Each reason is announced only once, so loom reports a missed one as a deadlock.

use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::time::Duration;

use crate::polldesc::Interest::{Read, Write};
use loom::sync::Mutex;
use socket::Handle;
use watchers::Watched;

use crate::g::{become_goroutine, beside};
use crate::stand_ins::net::{descriptor, threads};

#[allow(dead_code)]
#[path = "../../../core/src/api/net/socket.rs"]
mod socket;
#[path = "../../../core/src/api/net/timeout.rs"]
mod timeout;
#[path = "stand_ins/watchers.rs"]
mod watchers;
#[path = "../../../core/src/api/net/write_lock.rs"]
mod write_lock;

/// The system's side of a socket: how many bytes it holds.
#[derive(Clone, Default)]
struct Kernel(Arc<Mutex<usize>>);

impl Kernel {
    fn read(&self, room: usize) -> io::Result<usize> {
        let mut bytes = self.0.lock().unwrap();
        let read = room.min(*bytes);
        *bytes -= read;
        if read > 0 { Ok(read) } else { Err(ErrorKind::WouldBlock.into()) }
    }
}

impl AsFd for Kernel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        unreachable!("the socket is in the poller from the start")
    }
}

struct Stream {
    socket: Handle<Kernel>,
    kernel: Kernel,
}

impl Stream {
    fn new() -> Arc<Self> {
        let kernel = Kernel::default();
        Self { socket: Handle::new(kernel.clone()), kernel }.into()
    }

    /// Data arrives, and the poller reports it.
    fn arrive(&self, bytes: usize) {
        *self.kernel.0.lock().unwrap() += bytes;
        self.socket.watchers().report(Read);
    }

    fn read(&self, room: usize) -> Result<usize, ErrorKind> {
        let (deadline, is_short) = (&mut self.socket.deadline(Read), |&read: &usize| read < room);
        let result = self.socket.retry(Read, deadline, |kernel| kernel.read(room), is_short);
        result.map_err(|error| error.kind())
    }

    fn read_as_goroutine(&self) -> Result<usize, ErrorKind> {
        become_goroutine();
        self.read(1)
    }

    /// Takes the lock that keeps a write together, and lets go.
    fn write_as_goroutine(&self) -> Result<(), ErrorKind> {
        become_goroutine();
        let guard = self.socket.lock_for_writing(&mut self.socket.deadline(Write));
        guard.map(drop).map_err(|error| error.kind())
    }
}

/// Every read is short, so the next one does not try until there has been a report.
fn a_reader_against_two_arrivals() {
    let stream = Stream::new();
    let poller = beside(&stream, |stream| (0..2).for_each(|_| stream.arrive(1)));
    become_goroutine();
    let mut total = 0;
    while total < 2 {
        total += stream.read(8).unwrap();
    }
    poller.join().unwrap();
}

check!(
    a_reader_against_two_arrivals,
    fails_if_reports_are_counted_after_trying: CountBeforeTrying => "deadlock",
    fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked",
);

fn one_report_for_two_readers() {
    let stream = Stream::new();
    let readers = [(); 2].map(|()| beside(&stream, Stream::read_as_goroutine));
    stream.arrive(2);
    assert_eq!(readers.map(|reader| reader.join().unwrap()), [Ok(1); 2]);
}

check!(one_report_for_two_readers, fails_unless_the_turn_is_passed: PassTurn => "deadlock");

fn closing_against_two_readers() {
    let stream = Stream::new();
    let readers = [(); 2].map(|()| beside(&stream, Stream::read_as_goroutine));
    stream.socket.close();
    assert_eq!(readers.map(|reader| reader.join().unwrap()), [Err(ErrorKind::NotConnected); 2]);
}

check!(
    closing_against_two_readers,
    fails_unless_it_wakes_them: WakeOnChange => "deadlock",
    fails_unless_they_look_again_under_the_lock: RecheckChanges => "deadlock",
);

/// After a short read, the reader would go straight to waiting.
fn closing_against_a_reader_that_has_drained_the_socket() {
    let stream = Stream::new();
    stream.arrive(1);
    let closer = beside(&stream, |stream| stream.socket.close());
    become_goroutine();
    let end = std::iter::repeat_with(|| stream.read(8)).find_map(Result::err);
    assert_eq!(end, Some(ErrorKind::NotConnected));
    closer.join().unwrap();
}

check!(
    closing_against_a_reader_that_has_drained_the_socket,
    fails_unless_it_wakes_the_reader: WakeOnChange => "deadlock",
);

/// This has passed by the next time that a thread reads its clock.
const AT_ONCE: Option<Duration> = Some(Duration::from_nanos(1));

/// The first timeout is either none, or one whose timer nobody will run.
fn a_shorter_timeout_against_a_reader() {
    for first in [None, Some(Duration::from_secs(3600))] {
        let stream = Stream::new();
        stream.socket.set_timeout(Read, first);
        let reader = beside(&stream, Stream::read_as_goroutine);
        stream.socket.set_timeout(Read, AT_ONCE);
        assert_eq!(reader.join().unwrap(), Err(ErrorKind::TimedOut));
    }
}

check!(
    a_shorter_timeout_against_a_reader,
    fails_unless_it_wakes_the_reader: WakeOnChange => "deadlock",
    fails_unless_the_reader_looks_again_under_the_lock: RecheckChanges => "deadlock",
);

/// The lock stays taken, so only the change can end either wait.
fn changes_against_a_writer_that_waits_its_turn() {
    let close: fn(&Stream) = |stream| stream.socket.close();
    let shorten: fn(&Stream) = |stream| stream.socket.set_timeout(Write, AT_ONCE);
    for (change, error) in [(close, ErrorKind::NotConnected), (shorten, ErrorKind::TimedOut)] {
        let stream = Stream::new();
        let _ours = stream.socket.lock_for_writing(&mut stream.socket.deadline(Write)).unwrap();
        let writer = beside(&stream, Stream::write_as_goroutine);
        change(&stream);
        assert_eq!(writer.join().unwrap(), Err(error));
    }
}

check!(
    changes_against_a_writer_that_waits_its_turn,
    fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked",
);
