//! Sysmon, the system monitor: a thread that needs no P, and so can act when every P is stuck.

use std::convert::Infallible;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::Duration;

use gmp_core::os::{Nanos, nanotime};
use gmp_core::scheduler::Ended;
use stage2_gmp_local_queues::parts::Sched;

use crate::retake::Retaker;
use crate::schedule::Stage4;
use crate::shortage::Shortage;

/// Go's pace: 20 µs between rounds, doubling after 50 that take no P, up to 10 ms.
const SHORTEST_SLEEP: Duration = Duration::from_micros(20);
pub(crate) const LONGEST_SLEEP: Duration = Duration::from_millis(10);
const QUIET_ROUNDS: u32 = 50;

/// Long enough for a P that has been handed off to be running its next goroutine.
const HANDOFF_TIME: Duration = Duration::from_micros(500);

/// If no M has polled the network for this long, sysmon does.
const NETPOLL_PERIOD: Duration = Duration::from_millis(10);

/// Makes one round after another, until the runtime ends.
pub(crate) fn run(stage: &Stage4) -> Result<Infallible, Ended> {
    let runtime = &stage.sched.runtime;
    let mut pace = Pace::new(stage.sched.tuning().time_slice);
    let mut retaker = Retaker::new(stage);
    let mut shortage = Shortage::new(stage);
    let mut scavenger = Scavenger::default();
    let mut next_netpoll = Nanos::default();
    let mut now = nanotime();
    loop {
        let next_round = (now + pace.next_sleep()).max(nanotime() + SHORTEST_SLEEP);
        runtime.sleep_sysmon(next_round)?;

        now = nanotime();
        for m in runtime.take_stopped() {
            stage.suspend(m, &mut shortage);
            pace.look_again_soon();
        }
        if next_netpoll <= now {
            next_netpoll = now + NETPOLL_PERIOD;
            if !stage.netpoller.was_polled() {
                stage.injectglist(stage.netpoller.poll().into_iter(), None);
            }
            runtime.repeat_signals();
        }
        if retaker.retake(now) | shortage.share_free_threads(now)
            || stage.sysmon_wait.take_pace_reset()
            || stage.sched.is_stopping()
        {
            pace.reset();
        }
        let next_scavenge = scavenger.scavenge(&stage.sched, now);

        stage.move_timers_off_removed_ps();
        let next_timer = stage.timers.next_deadline().unwrap_or(Nanos::NEVER);
        stage.watch_timer(next_timer);

        // A timer that is due soon would only wake this thread again.
        if next_timer > now + LONGEST_SLEEP
            && stage.sysmon_wait.sleep_if_idle(stage, next_scavenge)?
        {
            now = nanotime();
        }
    }
}

struct Pace {
    quiet_rounds: u32,
    sleep: Duration,
    longest: Duration,
    cuts_next_sleep: bool,
}

impl Pace {
    /// A time slice shorter than Go's needs rounds that are closer together.
    fn new(time_slice: Option<Duration>) -> Self {
        Self {
            quiet_rounds: 0,
            sleep: SHORTEST_SLEEP,
            longest: time_slice.unwrap_or(LONGEST_SLEEP).clamp(SHORTEST_SLEEP, LONGEST_SLEEP),
            cuts_next_sleep: false,
        }
    }

    fn next_sleep(&mut self) -> Duration {
        self.quiet_rounds = self.quiet_rounds.saturating_add(1);
        if self.quiet_rounds > QUIET_ROUNDS {
            self.sleep = self.longest.min(self.sleep * 2);
        }
        if std::mem::take(&mut self.cuts_next_sleep) {
            self.sleep.min(HANDOFF_TIME)
        } else {
            self.sleep
        }
    }

    /// A signal waits for the kernel's tick, which lengthens a loop's turn. To make up for that, the
    /// slice that follows a suspension is noted as soon as it has begun.
    fn look_again_soon(&mut self) {
        self.cuts_next_sleep = true;
    }

    fn reset(&mut self) {
        (self.quiet_rounds, self.sleep) = (0, SHORTEST_SLEEP);
    }
}

/// Sysmon's long sleep. While every P is idle there is nothing to watch. Go's `sysmonwait`.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct SysmonWait {
    /// Whether sysmon is in its long sleep, or about to be.
    asleep: AtomicBool,
    /// Whether sysmon has had a long sleep since the last blocking call began.
    slept_since_syscall: AtomicBool,
    /// Whether a blocking call has asked sysmon to go back to its fastest pace.
    pace_reset: AtomicBool,
}

impl SysmonWait {
    /// Puts sysmon to sleep if it has nothing to watch, and says whether it did.
    fn sleep_if_idle(&self, stage: &Stage4, until: Nanos) -> Result<bool, Ended> {
        let all_idle = || stage.sched.npidle() == stage.sched.gomaxprocs();
        // The flag is raised before the second look, so an M that takes a P after that look sees it.
        let idle = all_idle()
            && !self.asleep.swap(true, SeqCst)
            && all_idle()
            && !stage.sched.runtime.budget().holds_back()
            && !stage.timers.any_on_removed_ps(stage.sched.gomaxprocs());
        if idle {
            self.slept_since_syscall.store(true, Relaxed);
            stage.sched.runtime.sleep_sysmon(until)?;
        }
        if self.asleep.load(Relaxed) {
            self.asleep.store(false, SeqCst);
        }
        Ok(idle)
    }

    fn take_pace_reset(&self) -> bool {
        self.pace_reset.swap(false, Relaxed)
    }

    /// Ends the long sleep, because a P is about to run a goroutine.
    #[inline]
    pub(crate) fn wake(&self, sched: &Sched<Stage4>) {
        if self.asleep.load(SeqCst) && self.asleep.swap(false, SeqCst) {
            sched.runtime.wake_sysmon();
        }
    }

    /// Notes that a blocking call begins. As in Go, the first after a long sleep sets sysmon's pace
    /// back to its fastest.
    #[inline]
    pub(crate) fn note_syscall(&self, sched: &Sched<Stage4>) {
        if self.slept_since_syscall.load(Relaxed) && self.slept_since_syscall.swap(false, Relaxed) {
            self.pace_reset.store(true, Relaxed);
            sched.runtime.wake_sysmon();
        }
    }
}

/// Go's sysmon forces a collection every two minutes, so that an idle program gives memory back.
/// There is no heap to collect here, but there are stacks.
#[derive(Default)]
struct Scavenger {
    next_period: Nanos,
}

impl Scavenger {
    /// Returns some unused stack memory to the system, and says when there may be more.
    fn scavenge(&mut self, sched: &Sched<Stage4>, now: Nanos) -> Nanos {
        let runtime = &sched.runtime;
        if self.next_period <= now {
            self.next_period = now + sched.tuning().scavenge_period;
            if sched.npidle() > 0 {
                sched.lock().idle_ps().for_each(|p| p.cache.flush_stacks());
            }
            runtime.age_stacks();
        }
        if runtime.release_stale_stacks() {
            return now;
        }
        let more_to_come = runtime.has_warm_stacks() || Self::caches_hold_stacks(sched);
        if more_to_come { self.next_period } else { Nanos::NEVER }
    }

    fn caches_hold_stacks(sched: &Sched<Stage4>) -> bool {
        sched.npidle() < sched.gomaxprocs() || sched.lock().idle_ps().any(|p| p.cache.has_stacks())
    }
}
