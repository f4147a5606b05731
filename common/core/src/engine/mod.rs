//! The third floor: the engine, which can run, park and wake a goroutine. It uses the machine and
//! events.
//!
//! A goroutine knows its runtime, a runtime its threads, and a thread its goroutine. So `g`, `m` and
//! `runtime` need each other, and that circle ends at this folder.
//!
//! | Type | Is |
//! |---|---|
//! | [`G`], [`Record`] | The right to run a goroutine, and the goroutine itself |
//! | [`Thread`] | Any thread of the runtime, whatever the scheduler |
//! | [`M`], [`MHandle`] | A thread that runs goroutines, as its scheduler sees it there and from elsewhere |
//! | [`Shared`], [`Runtime`] | A runtime, and a scheduler's way to it |
//! | [`Home`] | The little of a runtime that outlives it, for goroutines that it has abandoned |
//!
//! Two imports point up. A runtime and a thread each have a field for preemption's state, because a
//! signal handler can reach nothing else.

mod config;
mod error;
#[allow(unsafe_code, reason = "switching stacks, and who may run a goroutine")]
mod g;
#[allow(unsafe_code, reason = "an M's state, lent to its goroutine")]
mod m;
mod polldesc;
mod runtime;
mod scheduler;
#[allow(unsafe_code, reason = "mapped memory")]
mod stack;
mod timers;
mod tuning;
#[allow(unsafe_code, reason = "queues that are linked through their waiters' stacks")]
mod wait;

pub use config::Config;
pub(crate) use config::{DEFAULT_STACK_SIZE, STACK_SIZES};
pub use error::Error;
pub(crate) use g::switch::{Park, Request, TimerSet};
pub use g::{Cache, G, GSlot, GSlotStealer, Sighting};
pub(crate) use g::{Options, Pool, Record, Status, Task, switch};
pub(crate) use m::call::{Call, SwitchingCall};
pub(crate) use m::gate;
pub(crate) use m::overflow::report_overflows;
pub(crate) use m::thread::Thread;
pub use m::{M, MHandle, Switch};
pub use polldesc::{Interest, PollDesc, Registration};
pub(crate) use runtime::{Home, Shared, prepare_to_find_deadlocks};
pub use runtime::{NewM, Runtime, Snapshot};
pub use scheduler::{AfterSyscall, Ended, Scheduler};
pub use stack::stack_limit;
pub(crate) use stack::{Stack, StackPool};
pub(crate) use timers::queue::Alarm;
pub use timers::queue::Timers;
pub(crate) use timers::thread::TimerThread;
pub use tuning::Tuning;
pub(crate) use wait::{End, Parker, TIMED_OUT, Wait, WaitQueue, Waiter, Wakeup, park_until};
