//! The models, one module for each protocol. See the library for how they work.
//!
//! Every module with a `#[path]` is the runtimes' own file. It finds the stand-ins under the names
//! that it knows from its own crate.

#[macro_use(check)]
extern crate gmp_models as std;
extern crate self as gmp_core;
extern crate self as stage2_gmp_local_queues;

mod parking;
mod poller;
mod runnext;
mod spinning;
mod stand_ins;

#[allow(dead_code, unused_imports)]
#[path = "../../../core/src/chan/mod.rs"]
mod chan;
#[allow(dead_code, unused_imports)]
#[path = "../../../core/src/select/mod.rs"]
mod select;
#[allow(dead_code)]
#[path = "../../../core/src/wait.rs"]
mod wait;

use chan::{Receiver, SendError, Sender};
use stand_ins::net::blocking;
use stand_ins::{g, m, os, parts, scheduler, time};
