//! Keeping large values off a goroutine's stack.
//!
//! Go allows an element of 64 KiB, and a stack has room for three. The program needs those for its
//! own variables, so the runtime keeps none there: it holds a large value on the heap.

use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr;

/// Copying more than this many bytes costs more than an allocation does.
const LARGE: usize = 4096;

/// Whether the runtime must keep values of this type off the stack.
pub(crate) const fn is_large<T>() -> bool {
    size_of::<T>() > LARGE
}

/// `Box::new`, which would make a copy before it allocates. See also [`unbox_with`].
#[inline(never)]
pub(crate) fn boxed<T>(value: T) -> Box<T> {
    Box::write(Box::new_uninit(), value)
}

/// Frees the box last, so that `f` can move the value straight to where it is going.
///
/// If it were inlined, the optimiser would split the result into pieces, and those never share
/// their place on the stack with another variable.
#[inline(never)]
#[allow(clippy::boxed_local)]
pub(crate) fn unbox_with<T, R>(boxed: Box<T>, f: impl FnOnce(T) -> R) -> R {
    f(*boxed)
}

/// A `T`, which is boxed if it is large and otherwise costs nothing.
///
/// The type has room for a `T` either way. When that room is unused the optimiser removes it, as
/// long as the address of the whole never reaches a function that is not inlined.
pub union Held<T> {
    in_place: ManuallyDrop<T>,
    boxed: ManuallyDrop<Box<T>>,
}

impl<T> Held<T> {
    /// Holds what `make` makes of `part`. It allocates first, so that the value is built in place.
    #[inline]
    pub(super) fn new<P>(part: P, make: impl FnOnce(P) -> T) -> Self {
        if const { is_large::<T>() } {
            Self { boxed: ManuallyDrop::new(Box::write(Box::new_uninit(), make(part))) }
        } else {
            Self { in_place: ManuallyDrop::new(make(part)) }
        }
    }

    /// The value, by move.
    #[inline]
    pub fn into_inner(self) -> T {
        self.consume(|value| value)
    }

    /// Gives the value to `f`.
    #[inline]
    pub(super) fn consume<R>(self, f: impl FnOnce(T) -> R) -> R {
        let this = ManuallyDrop::new(self);
        if const { is_large::<T>() } {
            // SAFETY: the type's size decides which field is in use, and it is not used again.
            unbox_with(unsafe { ptr::read((&raw const this.boxed).cast()) }, f)
        } else {
            // SAFETY: a value that is not large is held in place.
            f(unsafe { ptr::read(&**this) })
        }
    }
}

impl<T> Deref for Held<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        if const { is_large::<T>() } {
            // SAFETY: the type's size decides which field is in use.
            unsafe { &self.boxed }
        } else {
            // SAFETY: a value that is not large is held in place.
            unsafe { &self.in_place }
        }
    }
}

impl<T> Drop for Held<T> {
    #[inline]
    fn drop(&mut self) {
        if const { is_large::<T>() } {
            // SAFETY: the type's size decides which field is in use, and it is not used again.
            drop(unsafe { ManuallyDrop::take(&mut self.boxed) });
        } else {
            // SAFETY: a value that is not large is held in place.
            drop(unsafe { ManuallyDrop::take(&mut self.in_place) });
        }
    }
}
