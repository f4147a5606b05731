//! Spinning Ms, and the protocol that keeps a wake-up from being lost.
//!
//! Waking a thread for every new goroutine is what made stage 1 slow; never waking one is what left
//! stage 2 unbalanced. The middle way is to wake one only if no M is *spinning*, that is, already
//! looking for work. A spinner that finds some wakes the next, so Ps join in one after another.
//!
//! # The race
//!
//! ```text
//! spinner:   finds every queue empty
//! producer:  queues a goroutine, sees a spinner, and so wakes nobody
//! spinner:   stops spinning, and sleeps
//! ```
//!
//! Now a goroutine waits while a P sleeps. If it is in the global queue and no P is busy, that is a
//! hang.
//!
//! # The protocol
//!
//! | Producer ([`Spinners::wakep`]) | Spinner ([`Spinners::go_idle`]) |
//! |---|---|
//! | P1. queues the goroutine | S1. takes itself off the count |
//! | P2. fences | S2. fences |
//! | P3. reads the count | S3. looks at every queue again |
//!
//! One of the two fences comes first. If it is P2, then S3 sees the goroutine. If it is S2, then P3
//! sees that the spinner has gone. Either way somebody acts, and at worst both do.
//! P2 comes with every `go`, so it is a light fence, and S2 the heavy one that pays for both.
//!
//! A producer may also find no idle P to wake, just as an M that never spun is giving one up. It
//! then sets `needspinning`, under the lock that the M needs in order to do so.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use gmp_core::os;
use gmp_core::scheduler::{Event, G, M, Snapshot, emit};
use stage2_gmp_local_queues::parts::{Local, Locked, P, Sched, WithPs};

/// Who is looking for work. Aligned, because every `go` and every wake-up reads it.
#[derive(Default)]
#[repr(align(128))]
pub struct Spinners {
    nmspinning: AtomicUsize,
    needspinning: AtomicBool,
}

impl Spinners {
    /// Called after making work available. Sees to it that some M will come looking.
    #[inline]
    #[track_caller]
    pub fn wakep<S: WithPs>(&self, sched: &Sched<S>) {
        os::light_fence();
        // While every P is busy, `needspinning` is set already, and this takes no lock.
        let already_asked = || self.needspinning.load(SeqCst) && sched.npidle() == 0;
        if self.nmspinning.load(SeqCst) == 0 && !already_asked() {
            self.start_spinner(sched);
        }
    }

    /// Starts a spinning M on an idle P, unless another producer has just done so. If no P is idle,
    /// it sets `needspinning`.
    #[cold]
    #[track_caller]
    fn start_spinner<S: WithPs>(&self, sched: &Sched<S>) {
        // The new M counts as spinning from now, so that other producers do not wake more.
        if !self.become_only_spinner() {
            return;
        }
        let mut sched = sched.lock();
        match sched.pidleget() {
            Some(p) => sched.startm(p, true),
            None => {
                self.needspinning.store(true, SeqCst);
                self.nmspinning.fetch_sub(1, SeqCst);
            }
        }
    }

    fn become_only_spinner(&self) -> bool {
        self.nmspinning.compare_exchange(0, 1, SeqCst, SeqCst).is_ok()
    }

    /// Says whether `m` may steal, and counts it as spinning if so.
    ///
    /// An M may begin only while spinners are fewer than half the busy Ps, or a program with little
    /// parallelism would burn every CPU on looking. One that has begun may go on.
    #[track_caller]
    pub fn try_spin<S: WithPs>(&self, m: &mut Local, sched: &Sched<S>) -> bool {
        let busy = sched.gomaxprocs() - sched.npidle();
        let limit = busy as f64 * sched.tuning().spinners_per_busy_p;
        if (self.nmspinning.load(SeqCst) as f64) < limit {
            self.become_spinning(m);
        }
        m.spinning
    }

    /// Counts `m` as spinning, whatever the limit.
    #[track_caller]
    pub fn become_spinning(&self, m: &mut Local) {
        if !std::mem::replace(&mut m.spinning, true) {
            emit!(Event::StartSpinning);
            self.nmspinning.fetch_add(1, SeqCst);
            self.needspinning.store(false, SeqCst);
        }
    }

    /// Takes `m` off the count of spinners, and says whether it was on it.
    #[inline]
    #[track_caller]
    pub fn stop_spinning(&self, m: &mut Local) -> bool {
        if !m.spinning {
            return false;
        }
        emit!(Event::StopSpinning);
        m.spinning = false;
        self.nmspinning.fetch_sub(1, SeqCst);
        true
    }

    /// `m` has found work. If it was spinning, producers were counting on it to find theirs too, so
    /// it wakes another spinner.
    #[inline]
    #[track_caller]
    pub fn resetspinning<S: WithPs>(&self, m: &mut Local, sched: &Sched<S>) {
        if self.stop_spinning(m) {
            self.wakep(sched);
        }
    }

    /// `m` has found nothing, and gives up its P, unless there turns out to be work after all. Then
    /// it returns a goroutine, or is left with a P to search again.
    ///
    /// Under the lock, it looks at the global queue and, unless it has been spinning, at
    /// `needspinning`. A spinner takes steps S1 to S3 once its P is idle.
    pub fn go_idle<S: WithPs>(&self, m: &mut M<S>, sched: &Sched<S>) -> Option<G> {
        let mut locked = sched.lock();
        if let Some(g) = locked.globrunqget(m.p()) {
            return Some(g);
        }
        if !m.spinning && self.needspinning.load(SeqCst) {
            self.become_spinning(m);
            return None;
        }
        locked.pidleput(m.release_p());

        if self.stop_spinning(m) && sched.tuning().recheck {
            self.recheck(m, sched);
        }
        None
    }

    /// Steps S2 and S3. If any queue holds work, `m` takes an idle P and spins again. If it finds no
    /// idle P, it sets `needspinning`.
    fn recheck<S: WithPs>(&self, m: &mut M<S>, sched: &Sched<S>) {
        let sees_work = || sched.has_global_work() || sched.allp().any(|p| p.has_work());
        if !sees_work() {
            os::heavy_fence();
            if !sees_work() {
                return;
            }
        }
        let mut locked = sched.lock();
        if locked.acquire_idle_p(m) {
            self.become_spinning(m);
        } else {
            self.needspinning.store(true, SeqCst);
        }
    }

    /// Finds a use for a P whose M cannot go on.
    #[track_caller]
    pub fn handoffp<S: WithPs>(&self, p: P, sched: &Sched<S>) {
        emit!(Event::HandoffP(p.id()));
        let locked = sched.lock();
        // If no other P is idle, the busy ones may have a backlog that nobody has come for.
        let thief_wanted = || sched.npidle() == 0 || self.needspinning.load(SeqCst);
        if sched.is_stopping() {
            locked.pidleput(p);
        } else if p.status.has_work() || sched.has_global_work() {
            locked.startm(p, false);
        } else if thief_wanted() && self.become_only_spinner() {
            self.needspinning.store(false, SeqCst);
            locked.startm(p, true);
        } else {
            locked.pidleput(p);
        }
    }

    /// Whether any M is spinning.
    #[inline]
    pub fn any(&self) -> bool {
        self.nmspinning.load(SeqCst) > 0
    }

    /// Whether a goroutine on `m` should spin for a contended mutex: only if it keeps nobody
    /// waiting, and the holder may be running on another P.
    pub fn can_spin_on_mutex<S: WithPs>(&self, m: &Local, sched: &Sched<S>) -> bool {
        let working = sched.gomaxprocs() - sched.npidle();
        working > self.nmspinning.load(SeqCst) + 1
            && m.p.as_ref().is_some_and(|p| !p.status.has_work())
    }

    /// The scheduler's snapshot, with the spinners in it.
    pub fn snapshot<S: WithPs>(&self, sched: &Locked<'_, S>) -> Snapshot {
        Snapshot {
            spinning_threads: self.nmspinning.load(SeqCst),
            need_spinning: self.needspinning.load(SeqCst),
            ..sched.snapshot()
        }
    }
}
