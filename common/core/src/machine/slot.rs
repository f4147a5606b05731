//! A thread-local reference that is safe to read on both sides of a switch.

/// Defines `$name`, a place in which each thread can keep a reference to a `$type`.
///
/// The optimiser assumes that a function stays on one thread, and so keeps a thread-local's
/// address across calls. It takes both `inline(never)` and the opaque `asm!` to make it ask again.
macro_rules! thread_slot {
    ($name:ident: $type:ty) => {
        struct $name;

        #[allow(unsafe_code, reason = "the slot holds a pointer")]
        impl $name {
            thread_local! {
                static SLOT: std::cell::Cell<*const $type> = const { std::cell::Cell::new(std::ptr::null()) };
            }

            /// The lifetime is a convenience: the result is good only until the next switch.
            #[inline(never)]
            fn get() -> Option<&'static $type> {
                // SAFETY: the assembly is empty.
                unsafe { std::arch::asm!("", options(nostack, preserves_flags)) };
                // SAFETY: it is null, or was set by a call of `with` that is running on this thread.
                unsafe { Self::SLOT.get().as_ref() }
            }

            /// Runs `f`, which must not switch, with `value` in the slot.
            #[inline(never)]
            fn with<R>(value: &$type, f: impl FnOnce() -> R) -> R {
                let _restore = scopeguard::guard(Self::SLOT.replace(value), |old| Self::SLOT.set(old));
                f()
            }
        }
    };
}

pub(crate) use thread_slot;
