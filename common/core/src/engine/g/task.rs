//! A goroutine's closure, kept inside its record so that `go` need not allocate.

use std::any::type_name;
use std::mem::MaybeUninit;

use super::switch;

/// A closure of up to this many bytes moves to its goroutine's stack. The end of a runtime can then
/// tell that a socket which it captured is that goroutine's alone.
const UNBOXED_UP_TO: usize = 1024;

/// A closure of up to five words, or the box of a larger one. Its [`Function`] knows which type.
///
/// If it never runs, its destructor does not either.
#[derive(Clone, Copy)]
pub(crate) struct Task(MaybeUninit<[usize; 5]>);

/// What is the same for every goroutine that runs one type of closure.
pub(crate) struct Function {
    name: fn() -> &'static str,
    run: unsafe fn(*const Task),
}

impl Task {
    pub(crate) const EMPTY: Self = Self(MaybeUninit::uninit());

    const fn fits<F>() -> bool {
        size_of::<F>() <= size_of::<Self>() && align_of::<F>() <= align_of::<Self>()
    }

    #[inline]
    pub(super) fn set<F>(&mut self, f: F) {
        let space = self.0.as_mut_ptr();
        if Self::fits::<F>() {
            // SAFETY: the space is large enough, and aligned.
            unsafe { space.cast::<F>().write(f) };
        } else {
            // SAFETY: a box always fits.
            unsafe { space.cast::<Box<F>>().write(Box::new(f)) };
        }
    }

    /// # Safety
    ///
    /// `task` was set to an `F`, which nothing uses again.
    unsafe fn run<F: FnOnce()>(task: *const Self) {
        if Self::fits::<F>() {
            // SAFETY: by the caller's promise.
            switch::run(unsafe { task.cast::<F>().read() });
        } else {
            // SAFETY: by the caller's promise.
            let boxed = unsafe { task.cast::<Box<F>>().read() };
            if size_of::<F>() <= UNBOXED_UP_TO {
                switch::run(move || unbox(boxed)());
            } else {
                switch::run(boxed);
            }
        }
    }
}

/// Frees the box before the closure runs.
#[expect(clippy::boxed_local, reason = "taking the value out of its box is the purpose")]
fn unbox<F>(boxed: Box<F>) -> F {
    *boxed
}

impl Function {
    /// For closures of type `F`. Dumps show `Name`, since `F` may be a wrapper.
    pub(super) const fn of<Name, F: FnOnce()>() -> &'static Self {
        const { &Self { name: type_name::<Name>, run: Task::run::<F> } }
    }

    pub(super) fn name(&self) -> &'static str {
        (self.name)()
    }

    /// # Safety
    ///
    /// `task` holds a closure of this function's type, which nothing uses again.
    #[inline]
    pub(super) unsafe fn run(&self, task: *const Task) {
        // SAFETY: by the caller's promise.
        unsafe { (self.run)(task) }
    }
}
