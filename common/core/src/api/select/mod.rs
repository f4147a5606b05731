//! Waiting for the first of several channel operations. Go's `selectgo`.
//!
//! With every channel locked, try the cases in random order. If none is ready, join all their
//! queues and park; the first partner to claim the parker wins, and the rest are withdrawn.

mod case;
mod dynamic;
mod held;
mod macros;

use std::ptr;

pub use case::{AnyCase, Case};
pub use dynamic::Select;
pub(crate) use held::{boxed, is_large, unbox_with};

use crate::api::chan::state::Attempt;
use crate::engine::{Call, Parker, SwitchingCall, TIMED_OUT};
use crate::events::WaitReason;
use crate::machine::{self, RawSpinLock};

/// A select, with the room that it needs: one entry in each slice for each case.
struct Selection<'s, 'c> {
    cases: &'s [AnyCase<'c>],
    /// The cases that have been tried, then those that have not.
    order: &'s mut [usize],
    /// Each channel's lock, once, in order of address. Two selects cannot deadlock over these.
    locks: &'s [*const RawSpinLock],
}

impl<'s, 'c> Selection<'s, 'c> {
    #[inline(always)]
    fn new(
        cases: &'s [AnyCase<'c>],
        order: &'s mut [usize],
        locks: &'s mut [*const RawSpinLock],
    ) -> Self {
        for (index, case) in cases.iter().enumerate() {
            order[index] = index;
            locks[index] = case.lock;
        }
        locks.sort_unstable();
        let mut distinct = 0;
        for index in 0..locks.len() {
            if distinct == 0 || locks[distinct - 1] != locks[index] {
                locks[distinct] = locks[index];
                distinct += 1;
            }
        }
        let locks = &locks[..distinct];
        Self { cases, order, locks }
    }

    fn locks(&self) -> impl Iterator<Item = &RawSpinLock> {
        // SAFETY: the cases borrow their channels.
        self.locks.iter().map(|&lock| unsafe { &*lock })
    }

    /// Performs a case that is ready, each being as likely as any other. If there is none, it
    /// returns with every channel locked.
    fn lock_and_try<const MAY_SWITCH: bool>(
        &mut self,
        call: &mut Call<MAY_SWITCH>,
    ) -> Option<usize> {
        let mut random = machine::generator();
        self.locks().for_each(RawSpinLock::lock);
        for tried in 0..self.cases.len() {
            self.order.swap(tried, random.usize(tried..self.cases.len()));
            let index = self.order[tried];
            // SAFETY: its channel is locked, and it is not waiting.
            if let Attempt::Done(partner) = unsafe { self.cases[index].operation.attempt() } {
                // SAFETY: they were locked above.
                unsafe { self.unlock() };
                partner.into_iter().for_each(|partner| partner.wake(call));
                return Some(index);
            }
        }
        None
    }

    /// # Safety
    ///
    /// Every channel is locked.
    unsafe fn unlock(&self) {
        // SAFETY: by the caller's promise.
        self.locks.iter().for_each(|&lock| unsafe { RawSpinLock::unlock(lock) });
    }

    fn try_now(&mut self) -> Option<usize> {
        let mut call = Call::enter();
        let chosen = self.lock_and_try(&mut call);
        if chosen.is_none() {
            // SAFETY: they were left locked.
            unsafe { self.unlock() };
        }
        chosen
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    fn wait(&mut self, reason: WaitReason) -> usize {
        loop {
            let mut call = Call::enter_or_yield();
            if let Some(index) = self.lock_and_try(&mut call) {
                return index;
            }
            // SAFETY: every channel was left locked.
            if let Some(index) = unsafe { self.park(&mut call, reason) } {
                return index;
            }
        }
    }

    /// Waits in every queue. `None` means that a timer is due or has changed, so look again.
    ///
    /// # Safety
    ///
    /// Every channel is locked.
    #[inline(always)]
    #[track_caller]
    unsafe fn park(&self, call: &mut SwitchingCall, reason: WaitReason) -> Option<usize> {
        let parker = Parker::new(call, true);
        // In the random order, which decides between two cases that wait on one channel.
        let cases = self.order.iter().map(|&index| (index, &self.cases[index]));
        // SAFETY: the channels are locked, and each case is claimed or withdrawn below.
        let deadline = cases
            .filter_map(|(index, case)| unsafe { case.operation.enqueue(&parker, index) })
            .min();
        // SAFETY: the parker is contested, and `withdraw_losers` takes the other locks.
        unsafe { parker.park(call, self.locks, deadline, reason) };
        let winner = parker.winner().filter(|&winner| winner != TIMED_OUT);
        self.withdraw_losers(winner);
        winner.filter(|&winner| self.cases[winner].operation.is_complete())
    }

    fn withdraw_losers(&self, winner: Option<usize>) {
        for (index, case) in self.cases.iter().enumerate() {
            if Some(index) != winner {
                case.lock.lock();
                // SAFETY: it is locked.
                unsafe { case.operation.withdraw() };
                // SAFETY: it was locked just above.
                unsafe { RawSpinLock::unlock(case.lock) };
            }
        }
    }
}

fn reason_for(cases: usize) -> WaitReason {
    if cases == 0 { WaitReason::SelectNoCases } else { WaitReason::Select }
}

/// Performs one of `cases`, waiting if need be, and returns its index. For [`select!`](crate::select!).
#[cfg_attr(not(debug_assertions), inline(always))]
#[track_caller]
pub fn wait<const N: usize>(cases: [AnyCase<'_>; N]) -> usize {
    Selection::new(&cases, &mut [0; N], &mut [ptr::null(); N]).wait(reason_for(N))
}

/// Performs one of `cases` if any is ready, and returns its index, or `N` for the `default`.
#[inline]
pub fn try_now<const N: usize>(cases: [AnyCase<'_>; N]) -> usize {
    Selection::new(&cases, &mut [0; N], &mut [ptr::null(); N]).try_now().unwrap_or(N)
}

/// Performs a lone operation as a select with one case, which can wait for a timer, and keeps a
/// large value off the stack.
#[cold]
#[track_caller]
pub(crate) fn wait_for(case: AnyCase<'_>, reason: WaitReason) {
    Selection::new(&[case], &mut [0], &mut [ptr::null()]).wait(reason);
}
