//! A select whose cases are known only at run time.

use std::ptr;

use super::{AnyCase, Case, Selection, reason_for};
use crate::api::chan::error::sent;
use crate::api::{Receiver, SendError, Sender};

/// A case, and what to do if it is chosen.
trait Arm<R> {
    fn case(&mut self) -> AnyCase<'_>;
    fn finish(self: Box<Self>) -> R;
}

impl<T, R, F: FnOnce(Option<T>) -> R> Arm<R> for (Case<'_, T, false>, F) {
    fn case(&mut self) -> AnyCase<'_> {
        self.0.erase()
    }

    fn finish(self: Box<Self>) -> R {
        let (case, then) = *self;
        case.finish(then)
    }
}

impl<T, R, F: FnOnce(Result<(), SendError<T>>) -> R> Arm<R> for (Case<'_, T, true>, F) {
    fn case(&mut self) -> AnyCase<'_> {
        self.0.erase()
    }

    fn finish(self: Box<Self>) -> R {
        let (case, then) = *self;
        case.finish(|slot| then(sent(slot)))
    }
}

/// [`select!`](crate::select!) over a list that is built at run time. Go's `reflect.Select`.
///
/// ```
/// # use stage1_gm_global_lock::{Select, chan, run};
/// # unsafe { run(|| {
/// let channels: Vec<_> = (0..10).map(|_| chan(1)).collect();
/// channels[7].0.send("hello").unwrap();
///
/// let mut select = Select::new();
/// for (index, (_, rx)) in channels.iter().enumerate() {
///     select = select.recv(rx, move |value| (index, value));
/// }
/// assert_eq!(select.wait(), (7, Some("hello")));
/// # }) }
/// ```
#[doc(alias = "reflect.Select", alias = "SelectCase")]
#[must_use = "nothing happens until `wait` or `try_now`"]
pub struct Select<'a, R> {
    arms: Vec<Box<dyn Arm<R> + 'a>>,
}

impl<R> Default for Select<'_, R> {
    fn default() -> Self {
        Self { arms: Vec::new() }
    }
}

impl<'a, R> Select<'a, R> {
    /// A select with no cases yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a receive. If it is chosen, `then` gets its result.
    pub fn recv<T>(
        mut self,
        receiver: &'a Receiver<T>,
        then: impl FnOnce(Option<T>) -> R + 'a,
    ) -> Self {
        self.arms.push(Box::new((Case::recv(receiver), then)));
        self
    }

    /// Adds a send. If it is chosen, `then` gets its result; if not, `value` is dropped.
    pub fn send<T>(
        mut self,
        sender: &'a Sender<T>,
        value: T,
        then: impl FnOnce(Result<(), SendError<T>>) -> R + 'a,
    ) -> Self {
        self.arms.push(Box::new((Case::send(sender, value), then)));
        self
    }

    /// Performs one case, waiting until one is ready. *May switch.*
    #[track_caller]
    pub fn wait(mut self) -> R {
        let cases: Vec<_> = self.arms.iter_mut().map(|arm| arm.case()).collect();
        let (mut order, mut locks) = room_for(&cases);
        let chosen = Selection::new(&cases, &mut order, &mut locks).wait(reason_for(cases.len()));
        self.finish(chosen)
    }

    /// Performs one case if any is ready, as a select with a `default` does.
    pub fn try_now(mut self) -> Option<R> {
        let cases: Vec<_> = self.arms.iter_mut().map(|arm| arm.case()).collect();
        let (mut order, mut locks) = room_for(&cases);
        let chosen = Selection::new(&cases, &mut order, &mut locks).try_now()?;
        Some(self.finish(chosen))
    }

    fn finish(mut self, chosen: usize) -> R {
        let arm = self.arms.swap_remove(chosen);
        drop(self);
        arm.finish()
    }
}

fn room_for<L>(cases: &[AnyCase<'_>]) -> (Vec<usize>, Vec<*const L>) {
    (vec![0; cases.len()], vec![ptr::null(); cases.len()])
}
