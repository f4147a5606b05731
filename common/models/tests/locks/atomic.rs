//! The atomics of a lock's state, which can be made in a `const fn` and can lose a safeguard.
//!
//! loom counts the making of an atomic as a write, which must come before every use. So each
//! execution begins by making some, and an atomic here takes one of those at its first use.

#![allow(dead_code, reason = "each lock uses some of the methods")]

use std::cell::{OnceCell, RefCell};

use gmp_models::Safeguard;
use loom::sync::atomic::Ordering::{self, AcqRel, Acquire, Relaxed, Release};

/// More than any model uses of one type.
const SPARES: usize = 2;

/// `order`, less the half that has been removed.
fn weakened(order: Ordering) -> Ordering {
    let acquires = matches!(order, Acquire | AcqRel) && Safeguard::Acquire.is_kept();
    let releases = matches!(order, Release | AcqRel) && Safeguard::Release.is_kept();
    match (acquires, releases) {
        (true, true) => AcqRel,
        (true, false) => Acquire,
        (false, true) => Release,
        (false, false) => Relaxed,
    }
}

macro_rules! atomics {
    ($($atomic:ident($value:ty) from $spares:ident),+) => {
        thread_local! {
            // std's, which all of loom's threads share.
            $(static $spares: RefCell<Vec<loom::sync::atomic::$atomic>> = RefCell::default();)+
        }

        /// Begins an execution.
        pub(crate) fn make_spares() {
            $($spares.set((0..SPARES).map(|_| Default::default()).collect());)+
        }

        $(
            #[derive(Default)]
            pub struct $atomic($value, OnceCell<loom::sync::atomic::$atomic>);

            // SAFETY: loom runs all its threads on one of the system's.
            unsafe impl Sync for $atomic {}

            impl $atomic {
                pub const fn new(value: $value) -> Self {
                    Self(value, OnceCell::new())
                }

                fn get(&self) -> &loom::sync::atomic::$atomic {
                    assert_eq!(self.0, 0, "the spares begin at zero");
                    self.1.get_or_init(|| $spares.with_borrow_mut(Vec::pop).expect("a spare"))
                }

                pub fn load(&self, order: Ordering) -> $value {
                    self.get().load(weakened(order))
                }

                /// loom does not order a plain store against another thread's read-modify-write, as
                /// real memory does, and would let a failed `try_lock` undo an unlock.
                pub fn store(&self, value: $value, order: Ordering) {
                    self.get().swap(value, weakened(order));
                }

                pub fn compare_exchange(
                    &self,
                    expected: $value,
                    new: $value,
                    success: Ordering,
                    failure: Ordering,
                ) -> Result<$value, $value> {
                    self.get().compare_exchange(expected, new, weakened(success), weakened(failure))
                }

                /// A load and then a store, without [`Safeguard::AtomicUpdate`].
                pub fn try_update(
                    &self,
                    set: Ordering,
                    fetch: Ordering,
                    mut f: impl FnMut($value) -> Option<$value>,
                ) -> Result<$value, $value> {
                    if Safeguard::AtomicUpdate.is_kept() {
                        return self.get().fetch_update(weakened(set), weakened(fetch), f);
                    }
                    // Unlike a plain load, this is never stale, so only a true race can do harm.
                    let found = self.get().fetch_add(0, set);
                    self.get().swap(f(found).ok_or(found)?, set);
                    Ok(found)
                }

                pub fn update(
                    &self,
                    set: Ordering,
                    fetch: Ordering,
                    mut f: impl FnMut($value) -> $value,
                ) -> $value {
                    self.try_update(set, fetch, |found| Some(f(found))).expect("it never declines")
                }

                atomics!(@forward $value: fetch_add fetch_sub fetch_and fetch_or);
            }
        )+
    };
    (@forward $value:ty: $($method:ident)+) => {$(
        pub fn $method(&self, operand: $value, order: Ordering) -> $value {
            self.get().$method(operand, weakened(order))
        }
    )+};
}

atomics!(AtomicU32(u32) from U32, AtomicU64(u64) from U64, AtomicI64(i64) from I64);
