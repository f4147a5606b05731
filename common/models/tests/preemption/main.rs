//! Models of the argument in core's `preempt` module, on its own files. They have a program to
//! themselves, because they need other stand-ins for threads and goroutines than the rest.

#[macro_use(check)]
extern crate gmp_models as std;

mod budget;
mod lending;
mod seizing;
mod stand_ins;
mod suspension;

#[path = "../../../core/src/machine/activity.rs"]
mod activity;
#[allow(dead_code)]
#[path = "../../../core/src/engine/m/gate.rs"]
mod gate;
#[path = "../../../core/src/preempt/seize.rs"]
mod seize;
#[allow(dead_code)]
#[path = "../../../core/src/preempt/suspend.rs"]
mod suspend;
#[path = "../../../core/src/preempt/valve.rs"]
mod valve;

use stand_ins::{engine, events, os as machine};
