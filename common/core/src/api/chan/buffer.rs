//! A channel's buffer: a ring that grows as it fills.
//!
//! It copies values straight to and from their slots. `VecDeque` takes and returns them by value,
//! which puts another copy on the goroutine's stack.

use std::mem::{self, MaybeUninit};
use std::ops::Range;
use std::ptr;

/// The `len` places from `front` on hold values, wrapping round at the end.
pub(super) struct Buffer<T> {
    places: Box<[MaybeUninit<T>]>,
    front: usize,
    len: usize,
}

impl<T> Buffer<T> {
    #[inline]
    pub(super) fn with_room_for(count: usize) -> Self {
        Self { places: Box::new_uninit_slice(count), front: 0, len: 0 }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// Moves what is in `slot` to the back.
    #[inline]
    pub(super) fn push(&mut self, slot: &mut Option<T>) {
        let Some(value) = slot else { return };
        if self.len == self.places.len() {
            self.grow();
        }
        let place = self.place(self.wrap(self.front + self.len));
        self.len += 1;
        // SAFETY: the place is free, and the slot gives the value up next.
        unsafe { place.copy_from_nonoverlapping(value, 1) };
        // SAFETY: it is valid for writing.
        unsafe { ptr::write(slot, None) };
    }

    /// Moves the oldest value to `slot`, which is empty, and says whether there was one.
    #[inline]
    pub(super) fn pop(&mut self, slot: &mut Option<T>) -> bool {
        if self.len == 0 {
            return false;
        }
        let place = self.place(self.front);
        self.front = self.wrap(self.front + 1);
        self.len -= 1;
        // SAFETY: the place held a value, and now counts as free.
        let oldest = unsafe { place.read() };
        // SAFETY: it is valid for writing. An assignment would keep a copy while it dropped `None`.
        unsafe { ptr::write(slot, Some(oldest)) };
        true
    }

    /// For an index that has gone round less than twice.
    #[inline]
    fn wrap(&self, index: usize) -> usize {
        index.checked_sub(self.places.len()).unwrap_or(index)
    }

    #[inline]
    fn place(&mut self, index: usize) -> *mut T {
        self.places.as_mut_ptr().wrapping_add(index).cast()
    }

    /// The places that hold values: those up to the end, and those that have wrapped round.
    fn filled(&self) -> [Range<usize>; 2] {
        let before_end = self.len.min(self.places.len() - self.front);
        [self.front..self.front + before_end, 0..self.len - before_end]
    }

    #[cold]
    fn grow(&mut self) {
        let mut places = Box::new_uninit_slice((2 * self.len).max(1));
        let mut moved = 0;
        for run in self.filled() {
            let (from, to) = (&self.places[run], &mut places[moved..]);
            // SAFETY: the new ring has room for all the values, and the old one will drop none.
            unsafe { ptr::copy_nonoverlapping(from.as_ptr(), to.as_mut_ptr(), from.len()) };
            moved += from.len();
        }
        (self.places, self.front) = (places, 0);
    }
}

impl<T> Default for Buffer<T> {
    #[inline]
    fn default() -> Self {
        Self::with_room_for(0)
    }
}

impl<T> Drop for Buffer<T> {
    #[inline]
    fn drop(&mut self) {
        /// Drops its values, even if one of the other run's destructors has panicked.
        struct Run<'a, T>(&'a mut [MaybeUninit<T>]);

        impl<T> Drop for Run<'_, T> {
            fn drop(&mut self) {
                // SAFETY: these places hold values, which nothing uses again.
                unsafe { self.0.assume_init_drop() };
            }
        }

        if !mem::needs_drop::<T>() || self.len == 0 {
            return;
        }
        let [older, newer] = self.filled();
        let (wrapped, rest) = self.places.split_at_mut(older.start);
        drop((Run(&mut rest[..older.len()]), Run(&mut wrapped[newer])));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::VecDeque;
    use std::rc::Rc;

    use super::Buffer;

    #[test]
    fn it_keeps_order_and_drops_the_rest_however_it_wraps_and_grows() {
        for seed in 0..200 {
            let (mut random, alive) = (fastrand::Rng::with_seed(seed), Rc::new(()));
            let (mut buffer, mut model) =
                (Buffer::with_room_for(random.usize(..4)), VecDeque::new());
            for number in 0..random.usize(..100) {
                if random.usize(..5) < 3 {
                    buffer.push(&mut Some((number, alive.clone())));
                    model.push_back(number);
                } else {
                    let mut slot = None;
                    assert_eq!(buffer.pop(&mut slot), !model.is_empty());
                    assert_eq!(slot.map(|(number, _)| number), model.pop_front());
                }
            }
            assert_eq!((buffer.len(), Rc::strong_count(&alive)), (model.len(), model.len() + 1));
            drop(buffer);
            assert_eq!(Rc::strong_count(&alive), 1);
        }
    }
}
