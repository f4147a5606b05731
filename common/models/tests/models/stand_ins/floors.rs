//! The stand-ins and the real files, under the names that core's floors give them.

pub(crate) mod events {
    pub(crate) use crate::g::WaitReason;
}

#[allow(unused_imports, reason = "no one program uses them all")]
pub(crate) mod engine {
    pub(crate) use crate::g::switch::*;
    pub(crate) use crate::g::{G, Record, Status};
    pub(crate) use crate::m::call::{Call, SwitchingCall};
    pub(crate) use crate::stand_ins::time::queue::Alarm;
    pub(crate) use crate::wait::*;
}
