//! The top floor: what a program calls, and so what every stage re-exports.

mod chan;
mod go;
pub mod net;
#[allow(unsafe_code, reason = "the second end frees what the two share")]
mod oneshot;
pub(crate) mod proc;
pub(crate) mod run;
#[allow(unsafe_code, reason = "many locks, held without guards")]
pub(crate) mod select;
pub mod sync;
pub mod time;

pub use chan::{
    IntoIter, Iter, Receiver, SendError, Sender, TryRecvError, TrySendError, chan, never,
};
pub use go::{Builder, JoinHandle, go, spawn};
pub use proc::{
    OsThreadGuard, blocking, gomaxprocs, gosched, lock_os_thread, num_goroutine, set_gomaxprocs,
    stats, work, yield_now,
};
pub use run::Outcome;
pub use select::Select;

#[doc(inline)]
pub use crate::__select_arms as select;
use crate::engine::Home;
pub use crate::engine::{Config, Error, Tuning, stack_limit};
pub use crate::events::{MAX_PROCS, Stats, trace};

/// What this floor keeps for each runtime.
#[derive(Default)]
struct ApiState {
    /// Held during `set_gomaxprocs`. Go's `worldsema`.
    resizing: sync::Mutex<()>,
    sockets: net::Sockets,
}

impl ApiState {
    fn of(home: &Home) -> &Self {
        home.api_state.downcast_ref().expect("`run` has put it there")
    }
}
