//! What the real files need round them, cut down to what the protocols can observe.

pub(crate) mod floors;
pub(crate) mod g;
pub(crate) mod m;
pub(crate) mod net;
pub(crate) mod os;
pub(crate) mod parts;
pub(crate) mod scheduler;
pub(crate) mod time;
