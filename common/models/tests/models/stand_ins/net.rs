//! What surrounds a socket's retry loop: one runtime, in whose poller the socket is from the start.

/// Every waiter in the models is a goroutine, and has a poller.
pub(crate) fn blocking(_: impl FnOnce()) {
    unreachable!("no model waits on a thread");
}

pub(crate) mod descriptor {
    use std::io::{self, ErrorKind};
    use std::os::fd::{AsFd, BorrowedFd};
    use std::sync::atomic::AtomicBool;
    use std::sync::atomic::Ordering::SeqCst;

    pub(crate) struct Descriptor<S>(S, AtomicBool);

    impl<S: AsFd> Descriptor<S> {
        pub(crate) fn new(socket: S) -> Self {
            Self(socket, AtomicBool::new(false))
        }

        pub(crate) fn is_closed(&self) -> bool {
            self.1.load(SeqCst)
        }

        pub(crate) fn with<R>(&self, f: impl FnOnce(&S) -> io::Result<R>) -> io::Result<R> {
            if self.is_closed() { Err(closed()) } else { f(&self.0) }
        }

        pub(crate) fn lend(&self) -> BorrowedFd<'_> {
            self.0.as_fd()
        }

        pub(crate) fn mark_closed(&self) {
            self.1.store(true, SeqCst);
        }

        pub(crate) fn close(&self, last_use: impl FnOnce()) {
            last_use();
        }
    }

    pub(crate) fn closed() -> io::Error {
        ErrorKind::NotConnected.into()
    }
}

pub(crate) mod threads {
    #[derive(Default)]
    pub(crate) struct Threads {}

    #[derive(Default)]
    pub(crate) struct History {}

    impl Threads {
        pub(crate) fn wait<D, I, T>(
            &self,
            _: D,
            _: I,
            _: T,
            _: &mut History,
            _: impl Fn() -> bool,
        ) {
        }

        pub(crate) fn unblock<I>(&self, _: I) {}

        pub(crate) fn close(&self) {}
    }
}
