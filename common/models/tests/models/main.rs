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
#[path = "../../../core/src/api/chan/mod.rs"]
mod chan;
#[allow(dead_code, unused_imports)]
#[path = "../../../core/src/api/select/mod.rs"]
mod select;
#[allow(dead_code)]
#[path = "../../../core/src/engine/wait.rs"]
mod wait;

#[allow(dead_code)]
#[path = "../../../core/src/engine/polldesc.rs"]
mod polldesc;

use stand_ins::floors::events;
use stand_ins::{g, m, os, os as machine, parts, scheduler, time};

mod engine {
    pub(crate) use crate::polldesc::Interest;
    pub(crate) use crate::stand_ins::floors::engine::*;
}

mod api {
    pub(crate) use crate::chan::{Receiver, SendError, Sender};
    pub(crate) use crate::stand_ins::net::blocking;
    pub(crate) use crate::{chan, select, time};
}
