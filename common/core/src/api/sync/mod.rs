//! Go's `sync` package. A goroutine that waits on any of these parks, and its thread goes on.
//!
//! They work on ordinary threads too, which block. None of them is poisoned by a panic.

mod condvar;
#[allow(unsafe_code, reason = "a guard reaches the value")]
mod mutex;
mod once;
#[allow(unsafe_code, reason = "a guard reaches the value")]
mod rwlock;
#[allow(unsafe_code, reason = "members share one reference")]
mod waitgroup;

pub use condvar::Condvar;
pub use mutex::{Mutex, MutexGuard};
pub use once::Once;
pub use rwlock::{RwLock, RwLockReadGuard, RwLockWriteGuard};
pub use waitgroup::WaitGroup;
