use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use gmp_core::net::UdpSocket;
use gmp_core::sync::WaitGroup;
use gmp_core::trace::{Actor, Event, Queue};
use gmp_core::{Tuning, gosched, time, work};

use crate::check::{Check, Verdict};
use crate::run::Run;
use crate::steps::programs::{micros, millis};
use crate::{Gap, Step};

pub const STEP: Step = Step {
    name: "inject",
    title: "What a poll finds",
    chapter: "stage4/netpoller.md",
    gaps: &[Gap {
        file: "wait.rs",
        function: "Stage4::injectglist",
        tools: "An idle P is reached through the global queue: `self.sched.lock()` has `globrunqput(g)`, \
            `pidleget()` and `startm(idle, false)`, which unlocks. There are `self.sched.npidle()` and \
            `p.runqput(g, &self.sched)`. Without `p`, all go to the global queue. If there were any, \
            end with `self.spinners.wakep(&self.sched)`, in case a P has gone idle meanwhile.",
    }],
    hint: "First decide how many go to the global queue: one for each idle P, or all if the caller has \
        no P. Queue those under one hold of the lock, and then start as many idle Ps as you can, up to \
        that number. `gs.by_ref().take(n)` leaves the rest for `p`.",
    blind_spot: Some("each idle P should be started directly, and not left to a chain of spinners"),
    checks: &[
        Check::new("six sockets become ready together, ten times, with no P idle", || {
            (0..10).for_each(|_| wake_readers(6, || ()).wait());
        })
        .tune(no_preemption)
        .real()
        .expect(keeps_them_local),
        Check::new("three sockets become ready while the only P is busy, so sysmon polls", || {
            let ran = Arc::new(AtomicUsize::new(0));
            let count = ran.clone();
            wake_readers(3, move || _ = count.fetch_add(1, SeqCst));
            while ran.load(SeqCst) < 3 {
                work(micros(500));
                gosched();
            }
        })
        .tune(no_preemption)
        .real(),
        Check::new("three sockets become ready together; each reader needs a P of its own", || {
            (0..10).for_each(|_| meet_main_on_three_more_ps());
        })
        .procs(4)
        .tune(no_preemption)
        .real(),
    ],
};

fn no_preemption(tuning: &mut Tuning) {
    tuning.time_slice = None;
}

/// Parks `count` goroutines on sockets, and sends each a datagram. They then do `job`.
fn wake_readers(count: usize, job: impl Fn() + Clone + Send + 'static) -> WaitGroup {
    let (readers, mut addresses) = (WaitGroup::new(), Vec::new());
    for _ in 0..count {
        let (socket, job) = (bind(), job.clone());
        addresses.push(socket.local_addr().expect("it is bound"));
        readers.go(move || {
            socket.recv(&mut [0]).expect("a datagram");
            job();
        });
    }
    time::sleep(millis(1));
    // Waking this goroutine may set an M spinning, which would find the readers however they were
    // queued. This gives it time to stop.
    work(millis(2));
    let sender = bind();
    for address in addresses {
        sender.send_to(&[0], address).expect("loopback takes a datagram");
    }
    readers
}

fn bind() -> UdpSocket {
    UdpSocket::bind("127.0.0.1:0").expect("a socket on loopback")
}

/// Nobody gives up its P until all three readers have one. That includes main, whose M would
/// otherwise come and steal them.
fn meet_main_on_three_more_ps() {
    let arrived = Arc::new(AtomicUsize::new(0));
    let meet = move || {
        arrived.fetch_add(1, SeqCst);
        while arrived.load(SeqCst) < 4 {
            std::thread::yield_now();
        }
    };
    let readers = wake_readers(3, meet.clone());
    meet();
    readers.wait();
}

/// With one P, an M that holds it knows that none is idle. Its own events are in order.
fn keeps_them_local(run: &Run) -> Verdict {
    let mut poller = None;
    run.each(|world, step| {
        let holds_p =
            matches!(step.actor, Actor::M(m) if world.ms.get(&m).is_some_and(|m| m.p.is_some()));
        match step.event {
            Event::Poll(_) if holds_p => poller = Some(step.actor),
            Event::Run(_) | Event::IdleP(_) => poller = None,
            Event::Enqueue(g, Queue::Global) => expect!(
                poller != Some(step.actor),
                "with no P idle, they stay on the P that polled",
                "{g} went to the global queue"
            ),
            _ => {}
        }
        Ok(())
    })
}
