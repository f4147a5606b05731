//! Where goroutines wait for a socket that a scheduler's poller is watching.

use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

use crate::engine::{Call, G, Wait, WaitQueue};
use crate::events::WaitReason;
use crate::machine::{Nanos, SpinLock, sys};

/// What a socket may become ready for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interest {
    /// Reading, or accepting a connection.
    Read,
    /// Writing, or finishing a connection.
    Write,
}

/// A socket's place in a poller.
pub trait Registration: Send + Sync {
    /// Where the poller reports the socket's readiness.
    fn desc(&self) -> &PollDesc;

    /// Takes the socket out of the poller. It is called once, just before the socket is closed.
    #[doc(alias = "netpollclose")]
    fn close(&self);
}

/// One socket's waiters. Go's `pollDesc`.
///
/// The poller is edge-triggered: it reports each change once. So an operation notes how many
/// reports there have been before it tries, and parks only if there has been none since.
pub struct PollDesc {
    read: Direction,
    write: Direction,
    exceptional: AtomicBool,
    /// Go's `netpollWaiters`, shared by all the poller's sockets.
    waiters: Arc<AtomicUsize>,
}

#[derive(Default)]
struct Direction {
    edges: AtomicU64,
    /// One more than the count of edges at which the socket was last left drained.
    drained: AtomicU64,
    /// How many are in [`PollDesc::wait`], so that passing the turn on need not take the lock.
    waiting: AtomicUsize,
    queue: SpinLock<WaitQueue<()>>,
}

impl PollDesc {
    /// `waiters` counts the goroutines that are waiting on this or any other socket.
    pub fn new(waiters: Arc<AtomicUsize>) -> Self {
        Self {
            read: Direction::default(),
            write: Direction::default(),
            // kqueue does not report urgent data, so there a short read never proves anything.
            exceptional: AtomicBool::new(!sys::LINUX_SOCKETS),
            waiters,
        }
    }

    fn direction(&self, interest: Interest) -> &Direction {
        match interest {
            Interest::Read => &self.read,
            Interest::Write => &self.write,
        }
    }

    /// Reports readiness, and returns the first waiter, which the caller must schedule.
    #[doc(alias = "netpollready")]
    #[track_caller]
    pub fn ready(&self, interest: Interest) -> Option<G> {
        let direction = self.direction(interest);
        let mut queue = direction.queue.lock();
        direction.edges.store(direction.edges.load(Acquire) + 1, Release);
        let first = queue.pop(|()| ());
        drop(queue);
        Some(first?.into_goroutine())
    }

    /// Reports the end of the connection, an error or urgent data. After any of those, a short read
    /// no longer means that the next would block. Call it before [`Self::ready`].
    pub fn report_exception(&self) {
        self.exceptional.store(true, Release);
    }

    /// Notes that an operation, begun at this count of `edges`, has used up all that there was.
    pub(crate) fn mark_drained(&self, interest: Interest, edges: u64) {
        self.direction(interest).drained.store(edges + 1, Release);
    }

    /// Whether trying now would only fail. That saves a system call for every request served.
    pub(crate) fn is_drained(&self, interest: Interest, edges: u64) -> bool {
        self.direction(interest).drained.load(Acquire) == edges + 1
            && !self.exceptional.load(Acquire)
    }

    pub(crate) fn edges(&self, interest: Interest) -> u64 {
        self.direction(interest).edges.load(Acquire)
    }

    /// Parks unless there has been a report since `edges` was read, or `still_wanted` is false.
    /// Whoever makes that false calls [`Self::unblock`] afterwards. It may return early.
    #[inline]
    #[track_caller]
    pub(crate) fn wait(
        &self,
        interest: Interest,
        edges: u64,
        deadline: Option<Nanos>,
        still_wanted: impl Fn() -> bool,
    ) {
        let direction = self.direction(interest);
        let mut call = Call::enter_or_yield();
        let queue = direction.queue.lock();
        if direction.edges.load(Acquire) != edges || !still_wanted() {
            return;
        }
        let counts = [&direction.waiting, &*self.waiters];
        counts.iter().for_each(|count| _ = count.fetch_add(1, SeqCst));
        let wait = Wait { deadline, ..Wait::new(WaitReason::Io, ()) };
        wait.join(&mut call, queue, |queue| queue);
        counts.iter().for_each(|count| _ = count.fetch_sub(1, SeqCst));
    }

    /// Wakes all who wait for `interest`, although the poller has nothing to report.
    #[doc(alias = "pollUnblock")]
    pub(crate) fn unblock(&self, call: &mut Call, interest: Interest) {
        let waiters = self.direction(interest).queue.lock().drain();
        waiters.into_iter().for_each(|waiter| waiter.wake(call));
    }

    /// A report wakes one waiter, so as not to start a stampede. That one, when it has had its
    /// turn, wakes the next, since it may have left something.
    pub(crate) fn pass_turn(&self, interest: Interest) {
        let direction = self.direction(interest);
        if direction.waiting.load(SeqCst) > 0 {
            let mut call = Call::enter();
            let next = direction.queue.lock().pop(|()| ());
            next.into_iter().for_each(|next| next.wake(&mut call));
        }
    }
}
