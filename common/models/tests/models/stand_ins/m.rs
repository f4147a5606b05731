//! A call into the runtime, and what an M does when its goroutine parks.

pub(crate) mod call {
    use std::sync::Arc;

    use gmp_models::Safeguard;

    use crate::g::switch::{Park, Request};
    use crate::g::{G, Record, Status};
    use crate::os::{self, RawSpinLock};
    use crate::time::queue::Timers;

    pub(crate) struct Call<const MAY_SWITCH: bool = false>;
    pub(crate) type SwitchingCall = Call<true>;

    impl Call {
        pub(crate) fn enter() -> Self {
            Self
        }

        pub(crate) fn pass_through() {}
    }

    impl SwitchingCall {
        pub(crate) fn enter_or_yield() -> Self {
            Self
        }

        /// The switch to g0, and then `finish_parking`.
        ///
        /// # Safety
        ///
        /// The caller holds the locks in `request`.
        pub(crate) unsafe fn switch(&mut self, _: Status, Request::Park(park): &Request) {
            let record = self.goroutine().expect("only a goroutine can switch");
            if Safeguard::UnlockAfterSwitch.is_kept() {
                record.leave_stack();
                // SAFETY: by the caller's promise.
                unsafe { release(park) };
            } else {
                // SAFETY: likewise.
                unsafe { release(park) };
                os::yield_thread();
                record.leave_stack();
            }
            record.await_resumption();
        }
    }

    unsafe fn release(park: &Park) {
        let timer = park.timer.as_ref().map(|timer| timer.lock.as_ptr().cast_const());
        // SAFETY: the list is in a frame of this thread.
        for &lock in unsafe { &*park.locks }.iter().chain(&timer) {
            // SAFETY: the goroutine left it locked.
            unsafe { RawSpinLock::unlock(lock) };
        }
    }

    impl<const MAY_SWITCH: bool> Call<MAY_SWITCH> {
        pub(crate) fn goroutine(&self) -> Option<&'static Record> {
            Record::current()
        }

        pub(crate) fn ready(&mut self, g: G) {
            // The scheduler's queues may run a destructor of the program's, which may want the lock.
            assert!(!os::holds_a_spin_lock(), "woke a goroutine under a spin lock");
            g.resume();
        }

        pub(crate) fn with_m<R>(&mut self, f: impl FnOnce(&Runtime) -> R) -> Option<R> {
            Some(f(&RUNTIME))
        }

        pub(crate) fn thread(&self) -> Option<&'static Runtime> {
            Some(&RUNTIME)
        }
    }

    impl<const MAY_SWITCH: bool> Drop for Call<MAY_SWITCH> {
        fn drop(&mut self) {}
    }

    /// The M and its thread, of which only the way to the timers is left.
    #[derive(Default)]
    pub(crate) struct Runtime {
        shared: Shared,
    }

    #[derive(Default)]
    pub(crate) struct Shared {
        pub(crate) timer_thread: TimerThread,
    }

    #[derive(Default)]
    pub(crate) struct TimerThread {
        pub(crate) timers: Arc<Timers>,
    }

    impl Runtime {
        pub(crate) fn shared(&self) -> &Shared {
            &self.shared
        }

        pub(crate) fn timers(&self) -> Option<&Arc<Timers>> {
            None
        }
    }

    loom::lazy_static! {
        pub(crate) static ref RUNTIME: Runtime = Runtime::default();
    }
}
