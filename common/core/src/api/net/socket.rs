//! A non-blocking socket that looks like a blocking one: try, and if it would block, wait. Go's
//! `poll.FD`.
//!
//! Three things end a wait, apart from its deadline: readiness, closing, and a change of timeout. For
//! the last two, one side makes the change and then wakes all who wait. The other looks for a change
//! under the lock of the queue that it is about to join. So either it sees the change, or it is woken.

use std::io::{self, ErrorKind};
use std::ops::Deref;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::Duration;

use super::descriptor::{Descriptor, closed};
use super::threads::{History, Threads};
use super::timeout::{Deadline, Timeout};
use super::watchers::{Watched, Watcher, Watchers};
use super::write_lock::{WriteGuard, WriteLock};
use crate::engine::{Call, Interest};

/// One of the standard library's sockets, in non-blocking mode.
pub(super) trait Inner: AsFd + Send + Sync + 'static {}

impl<S: AsFd + Send + Sync + 'static> Inner for S {}

pub(super) struct Socket<S> {
    descriptor: Descriptor<S>,
    /// For reading and for writing.
    timeouts: [Timeout; 2],
    watchers: Watchers,
    threads: Threads,
    write_lock: WriteLock,
    /// How many [`Handle`]s have been neither dropped nor abandoned.
    handles: AtomicUsize,
}

/// A share in a socket, which is closed when the last share has gone.
pub(super) struct Handle<S: Inner>(Arc<Socket<S>>);

impl<S: Inner> Handle<S> {
    pub(super) fn new(inner: S) -> Self {
        Self(Arc::new(Socket {
            descriptor: Descriptor::new(inner),
            timeouts: Default::default(),
            watchers: Watchers::default(),
            threads: Threads::default(),
            write_lock: WriteLock::default(),
            handles: AtomicUsize::new(1),
        }))
    }

    /// Repeats `operation` until it does not need to block, or the socket's timeout has passed.
    #[inline]
    #[track_caller]
    pub(super) fn io<R>(
        &self,
        interest: Interest,
        operation: impl FnMut(&S) -> io::Result<R>,
    ) -> io::Result<R> {
        self.retry(interest, &mut self.deadline(interest), operation, |_| false)
    }

    /// Repeats an operation, perhaps one of several under `deadline`, until it need not block.
    /// `drains` tells from a result that the next try would block.
    #[inline]
    #[track_caller]
    pub(super) fn retry<R>(
        &self,
        interest: Interest,
        deadline: &mut Deadline,
        mut operation: impl FnMut(&S) -> io::Result<R>,
        drains: impl Fn(&R) -> bool,
    ) -> io::Result<R> {
        let (mut waited_in, mut history) = (None, History::default());
        let result = loop {
            let expired = self.timeouts[interest as usize].has_expired(deadline);
            let call = Call::enter();
            let watcher = self.watchers.of_caller(&call);
            // Read before trying, so that a report that comes just after is not missed.
            let seen = watcher.and_then(Watcher::desc).map(|desc| (desc, desc.edges(interest)));
            let drained = seen.is_some_and(|(desc, edges)| desc.is_drained(interest, edges));
            // The poller may be behind, so a timeout is never reported without a try.
            if (!drained || expired || self.descriptor.is_closed())
                && let Some(result) = self.attempt(&mut operation)
            {
                if let Some((desc, edges)) = seen.filter(|_| result.as_ref().is_ok_and(&drains)) {
                    desc.mark_drained(interest, edges);
                }
                break result;
            }
            if expired {
                break Err(ErrorKind::TimedOut.into());
            }
            if watcher.is_none() && call.goroutine().is_some() {
                self.watch(&call)?;
                continue;
            }
            drop(call);

            let waiting = watcher.map(|watcher| watcher.begin_wait(&self.0));
            let still_wanted = || self.is_unchanged(interest, deadline);
            match seen {
                Some((desc, edges)) => {
                    waited_in.insert(desc).wait(interest, edges, deadline.at, still_wanted);
                }
                // Without a poller, it waits as Go does for a file: on a thread.
                None => crate::api::blocking(|| {
                    let wanted = || still_wanted() && !watcher.is_some_and(Watcher::has_ended);
                    self.threads.wait(&self.descriptor, interest, deadline.at, &mut history, wanted)
                }),
            }
            waiting.into_iter().for_each(|waiting| waiting.end());
        };
        if let Some(desc) = waited_in {
            desc.pass_turn(interest);
        }
        result
    }

    /// Waits until no other write is in progress, and keeps others out until the guard is dropped.
    #[inline]
    #[track_caller]
    pub(super) fn lock_for_writing(&self, deadline: &mut Deadline) -> io::Result<WriteGuard<'_>> {
        loop {
            if let Some(guard) = self.write_lock.try_lock() {
                return Ok(guard);
            } else if self.descriptor.is_closed() {
                return Err(closed());
            } else if self.timeouts[Interest::Write as usize].has_expired(deadline) {
                return Err(ErrorKind::TimedOut.into());
            }
            let call = Call::enter();
            let watcher = self.watchers.of_caller(&call);
            if watcher.is_none() && call.goroutine().is_some() {
                self.watch(&call)?;
                continue;
            }
            drop(call);
            let waiting = watcher.map(|watcher| watcher.begin_wait(&self.0));
            self.write_lock.wait(deadline.at, || self.is_unchanged(Interest::Write, deadline));
            waiting.into_iter().for_each(|waiting| waiting.end());
        }
    }

    /// Makes the socket known to the calling goroutine's runtime, and to its poller if it has one.
    #[cold]
    #[inline(never)]
    fn watch(&self, call: &Call) -> io::Result<()> {
        let socket = Arc::downgrade(&self.0);
        self.descriptor.with(|inner| self.watchers.add(call, socket, inner.as_fd()))
    }
}

impl<S: Inner> Socket<S> {
    /// Makes a system call that cannot block, unless the socket is closed.
    ///
    /// Never inlined, so that the address of `errno` is not kept across a switch.
    #[inline(never)]
    pub(super) fn with<R>(&self, f: impl FnOnce(&S) -> io::Result<R>) -> io::Result<R> {
        let _call = Call::enter();
        self.descriptor.with(f)
    }

    /// `None` if the operation would block. Never inlined, for the same reason.
    #[inline(never)]
    fn attempt<R>(&self, operation: &mut impl FnMut(&S) -> io::Result<R>) -> Option<io::Result<R>> {
        loop {
            match self.descriptor.with(&mut *operation) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => return None,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return Some(result),
            }
        }
    }

    pub(super) fn lend(&self) -> BorrowedFd<'_> {
        let _call = Call::enter();
        self.descriptor.lend()
    }

    pub(super) fn timeout(&self, interest: Interest) -> Option<Duration> {
        self.timeouts[interest as usize].get()
    }

    /// Sets the timeout for later calls, and for those that are waiting now.
    pub(super) fn set_timeout(&self, interest: Interest, timeout: Option<Duration>) {
        self.timeouts[interest as usize].set(timeout);
        self.unblock(&mut Call::enter(), interest);
    }

    /// The deadline of a call that begins now.
    #[inline]
    pub(super) fn deadline(&self, interest: Interest) -> Deadline {
        self.timeouts[interest as usize].deadline()
    }

    fn is_unchanged(&self, interest: Interest, deadline: &Deadline) -> bool {
        !self.descriptor.is_closed()
            && !self.timeouts[interest as usize].has_changed_since(deadline)
    }

    /// Has all who wait for `interest` look again.
    fn unblock(&self, call: &mut Call, interest: Interest) {
        self.watchers.unblock(call, interest);
        self.threads.unblock(interest);
        if interest == Interest::Write {
            self.write_lock.unblock(call);
        }
    }

    fn unblock_all(&self, call: &mut Call) {
        self.unblock(call, Interest::Read);
        self.unblock(call, Interest::Write);
    }

    /// Makes every call fail, present or future, and returns when the system has closed the socket.
    #[inline(never)]
    pub(super) fn close(&self) {
        let mut call = Call::enter();
        self.descriptor.mark_closed();
        self.unblock_all(&mut call);
        self.descriptor.close(|| self.watchers.close());
        self.threads.close();
    }

    fn drop_handles(&self, count: usize) {
        if self.handles.fetch_sub(count, AcqRel) == count {
            self.close();
        }
    }
}

impl<S: Inner> Watched for Socket<S> {
    fn watchers(&self) -> &Watchers {
        &self.watchers
    }

    fn abandon(&self, handles: usize) {
        self.unblock_all(&mut Call::enter());
        self.drop_handles(handles);
    }
}

impl<S: Inner> Deref for Handle<S> {
    type Target = Socket<S>;

    fn deref(&self) -> &Socket<S> {
        &self.0
    }
}

impl<S: Inner> Clone for Handle<S> {
    fn clone(&self) -> Self {
        self.handles.fetch_add(1, Relaxed);
        Self(self.0.clone())
    }
}

impl<S: Inner> Drop for Handle<S> {
    fn drop(&mut self) {
        self.drop_handles(1);
    }
}
