//! What ties a socket to the runtimes whose goroutines have waited for it, and unties it when one
//! ends.
//!
//! The goroutines that a runtime abandons never drop their handles, so their sockets would stay open.
//! Yet another handle may be in use elsewhere, and Rust moves values without telling anyone. One
//! thing is certain: a handle that lies on a goroutine's own stack while the goroutine waits on it is
//! that goroutine's. If the runtime ends during the wait, the goroutine never returns from it, and
//! the handle counts as dropped. A handle anywhere else, as in an `Arc`, may be shared, and stays.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use crate::api::ApiState;
use crate::engine::{Call, Home, Interest, PollDesc, Registration};

/// The bit of [`Watcher::waiting_handles`] that says that the runtime has ended.
const ENDED: usize = 1 << (usize::BITS - 1);

/// A socket of any kind.
pub(super) trait Watched: Send + Sync {
    fn watchers(&self) -> &Watchers;

    /// Has everyone who waits for the socket look again, and counts `handles` as dropped.
    fn abandon(&self, handles: usize);
}

/// The open sockets that a runtime's goroutines have waited for, by address.
#[derive(Default)]
pub(crate) struct Sockets(Mutex<BTreeMap<usize, Weak<dyn Watched>>>);

/// Frees the threads and the sockets that a runtime's goroutines hold, once it has ended.
pub(crate) fn release_sockets(home: &Arc<Home>) {
    let sockets = std::mem::take(&mut *ApiState::of(home).sockets.0.lock());
    for socket in sockets.values().filter_map(Weak::upgrade) {
        if let Some(watcher) = socket.watchers().of(home) {
            socket.abandon(watcher.waiting_handles.fetch_or(ENDED, SeqCst));
        }
    }
}

/// How one runtime waits for one socket.
pub(super) struct Watcher {
    home: Arc<Home>,
    /// `None` if its scheduler has no poller.
    registration: Option<Box<dyn Registration>>,
    /// How many goroutines wait with a handle that is on their own stack, and [`ENDED`].
    waiting_handles: AtomicUsize,
    next: OnceLock<Box<Self>>,
}

/// One goroutine's wait, which must be ended by [`Waiting::end`].
#[must_use]
pub(super) struct Waiting<'a> {
    watcher: &'a Watcher,
    own_handles: usize,
}

impl Watcher {
    /// The socket's place in the runtime's poller.
    #[inline]
    pub(super) fn desc(&self) -> Option<&PollDesc> {
        Some(self.registration.as_ref()?.desc())
    }

    pub(super) fn has_ended(&self) -> bool {
        self.waiting_handles.load(SeqCst) & ENDED != 0
    }

    /// Notes that the calling goroutine is about to wait, through `handle`.
    pub(super) fn begin_wait(&self, handle: &Arc<impl Watched>) -> Waiting<'_> {
        let own_handles = usize::from(is_on_own_stack(std::ptr::from_ref(handle).addr()));
        if self.waiting_handles.fetch_add(own_handles, SeqCst) & ENDED != 0 {
            handle.abandon(own_handles);
            never_return();
        }
        Waiting { watcher: self, own_handles }
    }
}

impl Waiting<'_> {
    /// Returns only if the goroutine still has its handle.
    #[inline]
    pub(super) fn end(self) {
        if self.watcher.waiting_handles.fetch_sub(self.own_handles, SeqCst) & ENDED != 0 {
            never_return();
        }
    }
}

#[inline(never)]
fn is_on_own_stack(address: usize) -> bool {
    let call = Call::enter();
    call.thread().zip(call.goroutine()).is_some_and(|(thread, g)| {
        let size = g.custom_stack_size().unwrap_or(thread.shared().config.stack_size);
        (g.stack_top().saturating_sub(size)..g.stack_top()).contains(&address)
    })
}

/// A runtime that has ended does not resume a goroutine that yields.
#[cold]
fn never_return() -> ! {
    loop {
        crate::api::gosched();
    }
}

/// A socket's watchers. The list only grows, so reading it takes no lock.
#[derive(Default)]
pub(super) struct Watchers {
    first: OnceLock<Box<Watcher>>,
    growing: Mutex<()>,
}

impl Watchers {
    fn iter(&self) -> impl Iterator<Item = &Watcher> {
        std::iter::successors(self.first.get(), |watcher| watcher.next.get()).map(Box::as_ref)
    }

    fn of(&self, home: &Arc<Home>) -> Option<&Watcher> {
        self.iter().find(|watcher| Arc::ptr_eq(&watcher.home, home))
    }

    fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// The watcher for the calling goroutine's runtime, if it has one yet.
    #[inline]
    pub(super) fn of_caller(&self, call: &Call) -> Option<&Watcher> {
        self.of(&call.thread()?.shared().home)
    }

    /// Gives the calling goroutine's runtime a watcher, and so adds `fd` to its poller.
    pub(super) fn add(
        &self,
        call: &Call,
        socket: Weak<impl Watched + 'static>,
        fd: BorrowedFd<'_>,
    ) -> io::Result<()> {
        let shared = call.thread().expect("the caller is a goroutine").shared();
        let home = &shared.home;
        let _growing = self.growing.lock();
        if self.of(home).is_some() {
            return Ok(());
        }
        let registration = shared.scheduler.upgrade().and_then(|scheduler| scheduler.register(fd));
        let mut watcher = Box::new(Watcher {
            home: home.clone(),
            registration: registration.transpose()?,
            waiting_handles: AtomicUsize::new(0),
            next: OnceLock::new(),
        });
        // Under this lock, either `release_sockets` will find the watcher or the end is seen here.
        let mut sockets = ApiState::of(home).sockets.0.lock();
        if home.has_ended() {
            *watcher.waiting_handles.get_mut() = ENDED;
        } else {
            sockets.insert(self.key(), socket);
        }
        self.iter().last().map_or(&self.first, |last| &last.next).get_or_init(|| watcher);
        Ok(())
    }

    /// Wakes all who wait in a poller for `interest`.
    pub(super) fn unblock(&self, call: &mut Call, interest: Interest) {
        // Whoever adds a watcher after this will see the caller's news before it waits.
        drop(self.growing.lock());
        self.iter().filter_map(Watcher::desc).for_each(|desc| desc.unblock(call, interest));
    }

    /// Takes the socket out of every runtime, just before it is closed.
    pub(super) fn close(&self) {
        for watcher in self.iter() {
            ApiState::of(&watcher.home).sockets.0.lock().remove(&self.key());
            watcher.registration.iter().for_each(|registration| registration.close());
        }
    }
}
