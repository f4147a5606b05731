//! What makes a crate a runtime.

/// Makes a crate a runtime: re-exports the API, and adds `run` and `run_with` for a [`Scheduler`](crate::scheduler::Scheduler).
#[macro_export]
macro_rules! runtime_api {
    ($scheduler:ty) => {
        pub use $crate::api::*;

        /// Runs `main` as goroutine 1, and returns its result as soon as it has one.
        ///
        /// `GOMAXPROCS` and `GODEBUG` configure the runtime. A fatal error is printed as Go prints
        /// it, and ends the process with status 2.
        ///
        #[doc = $crate::safety_contract!()]
        #[allow(unsafe_code)]
        pub unsafe fn run<T: Send + 'static>(main: impl FnOnce() -> T + Send + 'static) -> T {
            // SAFETY: the caller makes the same promise.
            match unsafe { run_with(Config::from_env(), main) } {
                Ok(outcome) => outcome.value,
                Err(error) => error.exit(),
            }
        }

        /// As [`run`], but with explicit settings, and returning counters and fatal errors.
        ///
        /// # Safety
        ///
        /// As for [`run`].
        #[allow(unsafe_code)]
        pub unsafe fn run_with<T: Send + 'static>(
            config: Config,
            main: impl FnOnce() -> T + Send + 'static,
        ) -> Result<Outcome<T>, Error> {
            // SAFETY: the caller makes the same promise.
            unsafe { $crate::scheduler::run_with::<$scheduler, T>(config, main) }
        }
    };
}

/// The one text of the contract, for the documentation of every `run`.
#[doc(hidden)]
#[macro_export]
macro_rules! safety_contract {
    () => {
        "# Safety

A goroutine may continue on another thread after any call that is documented as *may switch*: those
that wait, the yields, `blocking` and `set_gomaxprocs`. Unless it holds `lock_os_thread()`, no
goroutine may

- keep thread-bound state across such a call: a borrow of a thread-local, an `Rc` that a
  thread-local shares, or a guard such as `StdoutLock` or std's `MutexGuard`; or
- use a thread-local on both sides of one, except through a function that is not inlined, because
  the optimiser may keep its address.

Library code counts. In std, thread-locals are behind `HashMap::new` and `RandomState::new`,
`thread::current`, the blocking calls of `sync::mpsc`, `io::Error::last_os_error`, and the lock that
`println!` holds while it formats. So do not wait inside a `Display` or `Debug` that is being
printed, and where one function would use any of the others both before and after a switch, move
the use into an `#[inline(never)]` function."
    };
}
