//! Models of the real `Mutex`, `RwLock`, `WaitGroup` and `Condvar`. See the library for how they work.
//!
//! They are a program of their own because a lock is made in a `const fn`, where loom's atomics
//! cannot be. This crate is its own `std`, in which the atomics are those of [`atomic`].

#[macro_use(check)]
extern crate gmp_models;
extern crate self as std;

pub(crate) use gmp_models::*;

mod atomic;
mod condvars;
mod kit;
mod mutexes;
mod rwlocks;
mod wait_groups;

#[allow(dead_code)]
#[path = "../../../core/src/api/sync"]
mod locks {
    mod condvar;
    mod mutex;
    mod rwlock;
    mod waitgroup;

    pub(crate) use condvar::Condvar;
    pub(crate) use mutex::{Mutex, MutexGuard};
    pub(crate) use rwlock::RwLock;
    pub(crate) use waitgroup::WaitGroup;
}
#[allow(dead_code)]
#[path = "../../../core/src/engine/wait.rs"]
mod wait;

#[allow(dead_code)]
#[path = "../models/stand_ins"]
mod stand_ins {
    pub(crate) mod floors;
    pub(crate) mod g;
    pub(crate) mod m;
    pub(crate) mod os;
    pub(crate) mod time;
}

use os as machine;
use stand_ins::floors::{engine, events};
use stand_ins::{g, m};

mod api {
    pub(crate) use crate::go;
}

mod sync {
    pub(crate) use gmp_models::sync::*;

    pub(crate) mod atomic {
        pub(crate) use gmp_models::sync::atomic::*;

        pub(crate) use crate::atomic::{AtomicI64, AtomicU32, AtomicU64};
    }
}

mod time {
    pub(crate) use gmp_models::time::*;

    pub(crate) use crate::stand_ins::time::queue;
}

mod os {
    pub(crate) use crate::kit::nanotime;
    pub(crate) use crate::stand_ins::os::*;
}

pub(crate) mod go {
    /// The goroutine is not joined, so only its group orders what it does.
    #[allow(clippy::extra_unused_type_parameters)]
    pub(crate) fn start<Name, F: FnOnce() + 'static>(_: Option<()>, f: F) {
        crate::kit::goroutine(f);
    }
}
