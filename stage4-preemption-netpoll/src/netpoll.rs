//! The netpoller. It is not a thread, but a function that returns the goroutines whose sockets have
//! become ready. Ms call it when they run out of work, and sysmon does if they have not.
//!
//! A socket is added once, edge-triggered, for both directions. The poller reports only readiness:
//! the goroutine then tries its call again.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use gmp_core::os::{self, Nanos, Note};
use gmp_core::scheduler::{Event, G, Interest, PollDesc, Registration, emit};
use mio::unix::SourceFd;
use mio::{Events, Poll, Registry, Token, Waker};
use parking_lot::Mutex;
use slab::Slab;

/// How many events one poll collects at most, as in Go.
const EVENTS_PER_POLL: usize = 128;

/// The token of an interrupt, which no socket has.
const INTERRUPT: Token = Token(usize::MAX);

/// The value of `blocked_until` while no M is blocked.
const NOBODY: u64 = 0;

#[derive(Default)]
pub(crate) struct Netpoller {
    /// Made for the first socket. Until then, an M that waits for timers sleeps on `note`.
    epoll: OnceLock<Arc<Epoll>>,
    opening: Mutex<()>,
    note: Note,
    waiters: Arc<AtomicUsize>,
    /// When the M that is blocked in the poller will wake by itself. Go's `pollUntil`.
    blocked_until: AtomicU64,
    /// Merges interrupts, and keeps one that another poll has swallowed.
    interrupted: AtomicBool,
    /// Whether anyone has polled since sysmon last asked.
    polled: AtomicBool,
}

struct Epoll {
    /// mio lets one thread poll at a time. Others can register meanwhile.
    poll: Mutex<(Poll, Events)>,
    registry: Registry,
    waker: Waker,
    /// The sockets, by token. An event that comes after its token is reused only causes a needless try.
    descs: Mutex<Slab<Arc<PollDesc>>>,
}

impl Netpoller {
    /// Adds a socket to the poller. Go's `netpollopen`.
    pub(crate) fn open(&self, socket: BorrowedFd<'_>) -> io::Result<Box<dyn Registration>> {
        let epoll = self.epoll()?;
        let desc = Arc::new(PollDesc::new(self.waiters.clone()));
        let entry = Entry {
            token: epoll.descs.lock().insert(desc.clone()),
            epoll: Arc::downgrade(epoll),
            fd: socket.as_raw_fd(),
            desc,
        };
        let all = mio::Interest::READABLE | mio::Interest::WRITABLE;
        // mio uses epoll on Linux and kqueue on macOS. Only epoll can report urgent data.
        #[cfg(target_os = "linux")]
        let all = all | mio::Interest::PRIORITY;
        let added = epoll.registry.register(&mut SourceFd(&entry.fd), Token(entry.token), all);
        added.inspect_err(|_| entry.close())?;
        Ok(Box::new(entry))
    }

    /// The epoll instance, which the first call makes. Go's `netpollinit`.
    fn epoll(&self) -> io::Result<&Arc<Epoll>> {
        let _opening = self.opening.lock();
        if let Some(epoll) = self.epoll.get() {
            return Ok(epoll);
        }
        let poll = Poll::new()?;
        let epoll = Epoll {
            registry: poll.registry().try_clone()?,
            waker: Waker::new(poll.registry(), INTERRUPT)?,
            poll: Mutex::new((poll, Events::with_capacity(EVENTS_PER_POLL))),
            descs: Mutex::default(),
        };
        let epoll = self.epoll.get_or_init(|| Arc::new(epoll));
        self.note.wake();
        Ok(epoll)
    }

    #[inline]
    pub(crate) fn has_waiters(&self) -> bool {
        self.waiters.load(SeqCst) > 0
    }

    /// When the M that is blocked in the poller will wake by itself, if one is.
    pub(crate) fn blocked_until(&self) -> Option<Nanos> {
        Some(Nanos(self.blocked_until.load(SeqCst))).filter(|until| until.0 != NOBODY)
    }

    /// Whether the network has had attention since the last call.
    pub(crate) fn was_polled(&self) -> bool {
        self.polled.swap(false, Relaxed) || self.blocked_until().is_some()
    }

    /// Polls without blocking, unless nobody is waiting or another M is seeing to it.
    #[inline]
    pub(crate) fn poll(&self) -> Vec<G> {
        if self.has_waiters()
            && self.blocked_until().is_none()
            && let Some(epoll) = self.epoll.get()
            && let Some(mut poll) = epoll.poll.try_lock()
        {
            return self.collect(epoll, &mut poll);
        }
        Vec::new()
    }

    /// The right to block in the poller, which one M has at a time.
    pub(crate) fn take_turn(&self) -> Option<Turn<'_>> {
        let taken = self.blocked_until.compare_exchange(NOBODY, Nanos::NEVER.0, SeqCst, SeqCst);
        taken.ok().map(|_| Turn(self))
    }

    /// Go's `netpollBreak`. It ends the present blocking poll, or the next.
    pub(crate) fn interrupt(&self) {
        if !self.interrupted.swap(true, SeqCst) {
            self.note.wake();
            if let Some(epoll) = self.epoll.get() {
                epoll.waker.wake().expect("a poller can be woken");
            }
        }
    }

    fn collect(&self, epoll: &Epoll, poll: &mut (Poll, Events)) -> Vec<G> {
        let (poll, events) = poll;
        match poll.poll(events, Some(Duration::ZERO)) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => panic!("netpoll: {error}"),
            _ => self.polled.store(true, Relaxed),
        }
        let mut ready = Vec::new();
        let descs = epoll.descs.lock();
        for event in events.iter() {
            let Some(desc) = descs.get(event.token().0) else {
                continue;
            };
            if event.is_read_closed() || event.is_error() || event.is_priority() {
                desc.report_exception();
            }
            if event.is_readable() || event.is_read_closed() || event.is_error() {
                ready.extend(desc.ready(Interest::Read));
            }
            if event.is_writable() || event.is_write_closed() || event.is_error() {
                ready.extend(desc.ready(Interest::Write));
            }
        }
        emit!(Event::Poll(ready.len()));
        ready
    }
}

/// The right to block in the poller, from [`Netpoller::take_turn`].
pub(crate) struct Turn<'a>(&'a Netpoller);

impl Turn<'_> {
    /// Blocks until a socket is ready, the deadline comes, or someone interrupts.
    pub(crate) fn block(self, deadline: Option<Nanos>) -> Vec<G> {
        let poller = self.0;
        if let Some(deadline) = deadline {
            poller.blocked_until.store(deadline.0, SeqCst);
        }
        emit!(Event::WaitInPoller);
        let ready = if let Some(epoll) = poller.epoll.get() {
            let mut poll = epoll.poll.lock();
            // epoll's own timeout is in whole milliseconds, so wait on its descriptor instead.
            if !poller.interrupted.load(SeqCst) {
                os::wait_readable(epoll.registry.as_fd(), deadline);
            }
            poller.collect(epoll, &mut poll)
        } else {
            poller.note.sleep(deadline);
            emit!(Event::Poll(0));
            Vec::new()
        };
        poller.interrupted.store(false, SeqCst);
        poller.blocked_until.store(NOBODY, SeqCst);
        ready
    }
}

/// A socket's entry in the poller.
struct Entry {
    /// Weak, since a socket may outlive the runtime.
    epoll: Weak<Epoll>,
    desc: Arc<PollDesc>,
    token: usize,
    fd: RawFd,
}

impl Registration for Entry {
    fn desc(&self) -> &PollDesc {
        &self.desc
    }

    /// Takes the socket out of the poller. Go's `netpollclose`.
    fn close(&self) {
        if let Some(epoll) = self.epoll.upgrade() {
            // Deregistering fails only if registering did.
            let _ = epoll.registry.deregister(&mut SourceFd(&self.fd));
            epoll.descs.lock().remove(self.token);
        }
    }
}
