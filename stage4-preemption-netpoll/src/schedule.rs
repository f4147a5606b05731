//! The scheduling loop. It is stage 3's, except that it also runs timers and polls the network, and
//! that an M may lose its P whenever it is outside the runtime.

use std::convert::Infallible;
use std::io;
use std::os::fd::BorrowedFd;
use std::sync::Arc;

use gmp_core::os::Nanos;
use gmp_core::scheduler::{
    AfterSyscall, Cache, Ended, G, M, Registration, Runtime, Scheduler, Snapshot, Source, Switch,
    Timers,
};
use stage2_gmp_local_queues::parts::{Handoff, Local, Next, P, Sched};
use stage3_work_stealing::parts::{Spinners, Stage3, victims};

use crate::netpoll::Netpoller;
use crate::preempt::fresh_if_woken_by_timer;
use crate::sysmon::{self, SysmonWait};
use crate::timers::AllTimers;

/// Go's scheduler in full.
pub struct Stage4 {
    pub(crate) sched: Sched<Self>,
    pub(crate) spinners: Spinners,
    pub(crate) timers: AllTimers,
    pub(crate) netpoller: Netpoller,
    pub(crate) sysmon_wait: SysmonWait,
}

impl Scheduler for Stage4 {
    const NAME: &'static str = env!("CARGO_PKG_NAME");
    type Local = Local;
    type Handoff = Handoff;

    fn new(runtime: Runtime<Self>) -> Self {
        Self {
            timers: AllTimers::new(runtime.gomaxprocs()),
            sched: Sched::new(runtime),
            spinners: Spinners::default(),
            netpoller: Netpoller::default(),
            sysmon_wait: SysmonWait::default(),
        }
    }

    fn schedule(&self, m: &mut M<Self>, first: Handoff) -> Result<Infallible, Ended> {
        m.accept(first);
        loop {
            let g = self.next_goroutine(m)?;
            let switch = m.execute(g)?;
            self.requeue(m, switch);
        }
    }

    #[inline]
    fn ready(&self, m: &mut M<Self>, g: G) {
        let Some(p) = &mut m.p else {
            return self.inject(g);
        };
        p.runqput_next(g, &self.sched);
        self.spinners.wakep(&self.sched);
    }

    fn inject(&self, g: G) {
        self.sched.lock().globrunqput(g);
        self.spinners.wakep(&self.sched);
    }

    /// The M keeps its P. Most calls are over before sysmon comes to take it.
    #[inline]
    fn enter_syscall(&self, _: &mut M<Self>) {
        self.sysmon_wait.note_syscall(&self.sched);
    }

    #[inline]
    fn exit_syscall(&self, m: &mut M<Self>) -> AfterSyscall {
        if m.p.is_some() {
            return AfterSyscall::Continue;
        }
        m.clear_preempt();
        let after = self.sched.exit_syscall(m);
        self.sysmon_wait.wake(&self.sched);
        after
    }

    #[inline]
    fn cache(m: &mut Local) -> Option<&mut Cache> {
        m.cache()
    }

    fn sources() -> Vec<Source> {
        [&Stage3::sources(), crate::SOURCES].concat()
    }

    fn snapshot(&self) -> Snapshot {
        let sched = self.sched.lock();
        let snapshot = self.spinners.snapshot(&sched);
        let will_wake = self.expects_wakeup() || self.sched.runtime.budget().holds_back();
        Snapshot { asleep: snapshot.asleep && !will_wake, ..snapshot }
    }

    fn can_spin(&self, m: &Local) -> bool {
        self.spinners.can_spin_on_mutex(m, &self.sched)
    }

    fn start(&self) {
        self.sched.runtime.start_sysmon(sysmon::run);
    }

    fn stop(&self) {
        self.netpoller.interrupt();
    }

    #[inline]
    fn timers(&self, m: &Local) -> Option<&Arc<Timers>> {
        Some(self.timers.of(m.p.as_ref()?.id()))
    }

    fn expects_wakeup(&self) -> bool {
        self.netpoller.has_waiters() || self.timers.next_deadline().is_some()
    }

    fn register(&self, socket: BorrowedFd<'_>) -> Option<io::Result<Box<dyn Registration>>> {
        self.sched.tuning().netpoll.then(|| self.netpoller.open(socket))
    }
}

impl Stage4 {
    /// Returns the goroutine that `m` is to run now.
    #[inline]
    fn next_goroutine(&self, m: &mut M<Self>) -> Result<G, Ended> {
        let find = |m: &mut M<Self>| loop {
            let next = self.find_runnable(m)?;
            if let Some(g) = self.prepare_to_run(m, next) {
                return Ok(g);
            }
        };
        self.sched.respect_locked_threads(m, find, |p| self.handoffp(p))
    }

    /// Takes the steps between finding a goroutine and running it. At three of them the goroutine may
    /// go elsewhere, and then `m` must find another.
    #[inline]
    fn prepare_to_run(&self, m: &mut M<Self>, next: Next) -> Option<G> {
        let next = self.within_thread_limit(next)?;
        self.spinners.resetspinning(m, &self.sched);
        self.leave_timers_watched(m);
        let g = self.within_time_slice(m, fresh_if_woken_by_timer(m, next))?;
        self.sysmon_wait.wake(&self.sched);
        self.unless_stand_in(m, g)
    }

    /// Puts the goroutine that has just stopped where it is to wait for its next turn.
    #[inline]
    fn requeue(&self, m: &mut M<Self>, switch: Switch) {
        match switch {
            Switch::Parked | Switch::Exited => {}
            Switch::Gosched(g) | Switch::ExitSyscall(g) => self.inject(g),
            Switch::Preempted(g) => self.requeue_preempted(m, g),
            Switch::Yield(g) => m.p().runqput(g, &self.sched),
            Switch::SetProcs(g, procs) => self.stop_the_world(g, procs),
        }
    }

    /// Finds a goroutine to run, sleeping until there is one. On return, `m` holds a P.
    #[inline]
    fn find_runnable(&self, m: &mut M<Self>) -> Result<Next, Ended> {
        loop {
            let Some(p) = &mut m.p else {
                if let Some(g) = self.wait_for_work(m)? {
                    return Ok(Next::Fresh(g));
                }
                continue;
            };
            if self.sched.is_stopping() {
                self.spinners.stop_for_resize(m, &self.sched)?;
                continue;
            }

            self.run_timers(p.id(), p);
            if let Some(g) = self.sched.check_global_for_fairness(p) {
                return Ok(Next::Fresh(g));
            }
            if let Some(next) = p.runqget() {
                return Ok(next);
            }
            if self.sched.has_global_work()
                && let Some(g) = self.sched.lock().globrunqget(p)
            {
                return Ok(Next::Fresh(g));
            }
            if let Some(g) = self.run_first(self.netpoller.poll(), p) {
                return Ok(Next::Fresh(g));
            }
            if self.spinners.try_spin(m, &self.sched)
                && let Some(next) = self.steal_work(m.p())
            {
                return Ok(next);
            }

            if let Some(g) = self.spinners.go_idle(m, &self.sched) {
                return Ok(Next::Fresh(g));
            }
            m.check_ended()?;
        }
    }

    fn steal_work(&self, p: &mut P) -> Option<Next> {
        victims(&self.sched, p.id()).find_map(|victim| {
            // The victim may be idle, or too busy to notice that its timers are due.
            if victim.last_pass && self.run_timers(victim.p.id, p) {
                return p.runqget();
            }
            victim.rob(p, &self.sched).map(Next::Fresh)
        })
    }

    /// Begins a resize for `g`. New Ps need timers, and sysmon must preempt any other P that is busy.
    #[cold]
    fn stop_the_world(&self, g: G, procs: usize) {
        self.timers.grow_to(procs);
        self.sched.stop_the_world(g, procs);
        if self.sched.npidle() + 1 < self.sched.gomaxprocs() {
            self.sched.runtime.wake_sysmon();
        }
    }

    pub(crate) fn handoffp(&self, p: P) {
        self.spinners.handoffp(p, &self.sched);
        // The P may have gone idle, with timers, or as the last that would have polled.
        if self.expects_wakeup() {
            self.wake_net_poller(self.timers.next_deadline().unwrap_or(Nanos::NEVER));
        }
    }
}
