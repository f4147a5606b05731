//! What a round is made of. Each activity checks its own results, and ends all that it starts.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::panic::resume_unwind;
use std::sync::Arc;
use std::time::Duration;

use fastrand::Rng;
use gmp_core::net::{TcpListener, TcpStream};
use gmp_core::sync::{Condvar, Mutex, RwLock};
use gmp_core::time::{Ticker, Timer, after, now, sleep};
use gmp_core::{
    JoinHandle, Receiver, Sender, blocking, chan, gosched, lock_os_thread, select, set_gomaxprocs,
    spawn, work, yield_now,
};

use super::ledger::{Ledger, Tracked};

pub type Activity = (&'static str, fn(Turn));

/// The most goroutines that one activity keeps in blocking calls, or locked to threads.
pub const THREADS_PER_ACTIVITY: usize = 4;
/// How far resizing may go beyond the usual number of Ps.
pub const EXTRA_PROCS: usize = 2;

pub const ACTIVITIES: &[Activity] = &[
    ("spawn", spawn_a_burst),
    ("channel", share_a_channel),
    ("close", close_under_senders),
    ("select", select_on_both_sides),
    ("condvar", queue_under_a_lock),
    ("rwlock", read_and_write),
    ("timers", race_timers),
    ("sockets", echo_over_tcp),
    ("blocking", send_from_blocking_calls),
    ("cpu", compute),
    ("resize", resize),
    ("panic", panic_midway),
];

/// One goroutine's random numbers, and its source of values.
pub struct Turn {
    pub rng: Rng,
    pub ledger: Arc<Ledger>,
    pub procs: usize,
}

impl Turn {
    pub fn tracked(&self) -> Tracked {
        self.ledger.issue()
    }

    fn micros(&mut self, most: u64) -> Duration {
        Duration::from_micros(self.rng.u64(1..=most))
    }

    fn chan(&mut self) -> (Sender<Tracked>, Receiver<Tracked>) {
        chan([0, 0, 1, 7][self.rng.usize(..4)])
    }

    fn spawn<T: Send + 'static>(
        &mut self,
        f: impl FnOnce(Turn) -> T + Send + 'static,
    ) -> JoinHandle<T> {
        let turn = Turn { rng: self.rng.fork(), ledger: self.ledger.clone(), procs: self.procs };
        spawn(move || f(turn))
    }

    /// Starts from one to `most` goroutines.
    fn spawn_some<T: Send + 'static>(
        &mut self,
        most: usize,
        f: impl FnOnce(Turn) -> T + Clone + Send + 'static,
    ) -> Vec<JoinHandle<T>> {
        (0..self.rng.usize(1..=most)).map(|_| self.spawn(f.clone())).collect()
    }

    /// Now and then, lets others in by one of the ways that there are.
    fn maybe_yield(&mut self) {
        match self.rng.u8(..48) {
            0 => gosched(),
            1 => yield_now(),
            2 => sleep(self.micros(50)),
            3 => work(self.micros(20)),
            4 => blocking(|| ()),
            _ => {}
        }
    }

    /// Hands up to 40 values to `deliver`, and returns the numbers of those that it took.
    fn produce(&mut self, mut deliver: impl FnMut(&mut Turn, Tracked) -> bool) -> Vec<usize> {
        let count = self.rng.usize(1..=40);
        let offer = |_| {
            self.maybe_yield();
            let tracked = self.tracked();
            let number = tracked.number();
            deliver(self, tracked).then_some(number)
        };
        (0..count).filter_map(offer).collect()
    }

    fn send_some(&mut self, tx: &Sender<Tracked>) -> Vec<usize> {
        self.produce(|_, tracked| tx.send(tracked).is_ok())
    }

    fn drain(&mut self, rx: &Receiver<Tracked>) -> Vec<usize> {
        rx.iter().inspect(|_| self.maybe_yield()).map(Tracked::receive).collect()
    }
}

fn join<T>(handle: JoinHandle<T>) -> T {
    handle.join().unwrap_or_else(|payload| resume_unwind(payload))
}

fn numbers(handles: Vec<JoinHandle<Vec<usize>>>) -> Vec<usize> {
    handles.into_iter().flat_map(join).collect()
}

#[track_caller]
fn assert_delivered(mut sent: Vec<usize>, mut received: Vec<usize>) {
    sent.sort_unstable();
    received.sort_unstable();
    assert_eq!(sent, received, "what was sent is not what was received");
}

/// At its largest it overflows a local queue.
fn spawn_a_burst(mut turn: Turn) {
    let child = |mut turn: Turn| {
        let tracked = turn.tracked();
        turn.maybe_yield();
        (tracked.number(), tracked)
    };
    for (number, tracked) in turn.spawn_some(400, child).into_iter().map(join) {
        assert_eq!(tracked.receive(), number);
    }
}

fn share_a_channel(mut turn: Turn) {
    let (tx, rx) = turn.chan();
    let senders = turn.spawn_some(4, move |mut turn| turn.send_some(&tx));
    let receivers = turn.spawn_some(THREADS_PER_ACTIVITY, move |mut turn| {
        let _locked = (turn.rng.u8(..8) == 0).then(lock_os_thread);
        turn.drain(&rx)
    });
    assert_delivered(numbers(senders), numbers(receivers));
}

/// A value is then received, handed back, or left in the buffer to be dropped with it.
fn close_under_senders(mut turn: Turn) {
    let (tx, rx) = turn.chan();
    let senders = turn.spawn_some(4, move |mut turn| turn.send_some(&tx));
    let mut received: Vec<_> = rx.iter().take(turn.rng.usize(..30)).map(Tracked::receive).collect();
    if turn.rng.bool() {
        drop(rx);
        let sent = numbers(senders);
        assert!(received.iter().all(|number| sent.contains(number)));
    } else {
        rx.close();
        received.extend(turn.drain(&rx));
        assert_delivered(numbers(senders), received);
    }
}

fn select_on_both_sides(mut turn: Turn) {
    let ((left_tx, left), (right_tx, right)) = (turn.chan(), turn.chan());
    let senders = turn.spawn_some(3, move |mut turn| {
        turn.produce(|turn, tracked| {
            // The case that loses drops its value.
            let (decoy, timeout) = (turn.tracked(), after(turn.micros(100)));
            select! {
                send(left_tx, tracked) -> sent => sent.is_ok(),
                send(right_tx, decoy) -> _ => false,
                recv(timeout) -> _ => false,
            }
        })
    });
    let receivers = turn.spawn_some(3, move |mut turn| {
        let mut received = Vec::new();
        loop {
            select! {
                recv(right) -> decoy => drop(decoy),
                recv(after(turn.micros(100))) -> _ => turn.maybe_yield(),
                recv(left) -> tracked => match tracked {
                    Some(tracked) => received.push(tracked.receive()),
                    None => return received,
                },
            }
        }
    });
    assert_delivered(numbers(senders), numbers(receivers));
}

/// Each producer ends its values with a `None`.
fn queue_under_a_lock(mut turn: Turn) {
    let shared = Arc::new((Mutex::new(VecDeque::new()), Condvar::new()));
    let theirs = shared.clone();
    let producers = turn.spawn_some(4, move |mut turn| {
        let (queue, filled) = &*theirs;
        let push = |turn: &mut Turn, entry| {
            let mut queue = queue.lock();
            turn.maybe_yield();
            queue.push_back(entry);
            filled.notify_one();
            true
        };
        let sent = turn.produce(|turn, tracked| push(turn, Some(tracked)));
        push(&mut turn, None);
        sent
    });
    let (mut queue, mut received, mut finished) = (shared.0.lock(), Vec::new(), 0);
    while finished < producers.len() {
        match queue.pop_front() {
            Some(Some(tracked)) => received.push(tracked.receive()),
            Some(None) => finished += 1,
            None => queue = shared.1.wait(queue),
        }
    }
    drop(queue);
    assert_delivered(numbers(producers), received);
}

/// The count is odd only while a writer is halfway through.
fn read_and_write(mut turn: Turn) {
    let lock = Arc::new(RwLock::new(0));
    let theirs = lock.clone();
    let users = turn.spawn_some(6, move |mut turn| {
        let writes = turn.rng.usize(..20);
        for _ in 0..writes {
            let count = theirs.read();
            turn.maybe_yield();
            assert_eq!(*count % 2, 0);
            drop(count);
            let mut count = theirs.write();
            *count += 1;
            turn.maybe_yield();
            *count += 1;
        }
        writes
    });
    let writes: usize = users.into_iter().map(join).sum();
    assert_eq!(*lock.read(), 2 * writes);
}

fn race_timers(mut turn: Turn) {
    let racers = turn.spawn_some(8, |mut turn| {
        let (timer, ticker) = (Timer::new(turn.micros(200)), Ticker::new(turn.micros(200)));
        for _ in 0..4 {
            turn.maybe_yield();
            let (start, delay) = (now(), turn.micros(200));
            timer.reset(delay);
            select! {
                recv(timer.c) -> _ => assert!(now() - start >= delay && !timer.stop()),
                recv(ticker.c) -> _ => assert!(timer.stop() && timer.c.try_recv().is_err()),
            }
        }
    });
    racers.into_iter().for_each(join);
}

fn echo_over_tcp(mut turn: Turn) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut client = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let (server, _) = listener.accept().unwrap();
    let echo = spawn(move || io::copy(&mut &server, &mut &server));
    client.set_read_timeout(turn.rng.bool().then(|| turn.micros(200))).unwrap();
    turn.produce(|_, tracked| {
        client.write_all(&tracked.number().to_le_bytes()).unwrap();
        let mut reply = [0; size_of::<usize>()];
        // So few bytes arrive together, so a timeout loses none.
        while let Err(error) = client.read_exact(&mut reply) {
            assert_eq!(error.kind(), ErrorKind::TimedOut);
        }
        assert_eq!(usize::from_le_bytes(reply), tracked.receive());
        true
    });
    // A reset leaves no port in TIME_WAIT, which a long soak would run out of.
    socket2::SockRef::from(&client).set_linger(Some(Duration::ZERO)).unwrap();
    drop(client);
    assert_eq!(join(echo).unwrap_err().kind(), ErrorKind::ConnectionReset);
}

/// Never inlined, so that the address of `errno` is not kept across a switch.
#[inline(never)]
pub fn hold_the_thread(duration: Duration) {
    std::thread::sleep(duration);
}

fn send_from_blocking_calls(mut turn: Turn) {
    let (tx, rx) = turn.chan();
    let senders = turn.spawn_some(THREADS_PER_ACTIVITY, move |mut turn| {
        let nap = turn.micros(300);
        // Some hold up their thread without saying so.
        if turn.rng.bool() {
            hold_the_thread(nap);
        }
        blocking(|| {
            hold_the_thread(nap);
            turn.send_some(&tx)
        })
    });
    let received = turn.drain(&rx);
    assert_delivered(numbers(senders), received);
}

/// Some outlast their time slice, in plain code or in the allocator.
fn compute(mut turn: Turn) {
    let hogs = turn.spawn_some(3, |mut turn| {
        let tracked = turn.tracked();
        let end = now() + turn.micros(3000);
        while now() < end {
            std::hint::black_box(vec![0_u8; turn.rng.usize(..5000)]);
        }
        tracked.receive();
    });
    hogs.into_iter().for_each(join);
}

fn resize(mut turn: Turn) {
    sleep(turn.micros(500));
    set_gomaxprocs(turn.rng.usize(1..=(turn.procs + EXTRA_PROCS).min(gmp_core::MAX_PROCS)));
    sleep(turn.micros(500));
    set_gomaxprocs(turn.procs);
}

/// Sends its value while its goroutine unwinds, and so may park there.
struct SendOnDrop(Sender<Tracked>, Option<Tracked>);

impl Drop for SendOnDrop {
    fn drop(&mut self) {
        self.0.send(self.1.take().unwrap()).unwrap();
    }
}

fn panic_midway(mut turn: Turn) {
    let (tx, rx) = turn.chan();
    let victims = turn.spawn_some(4, move |mut turn| {
        let (_unwound, tracked) = (turn.tracked(), turn.tracked());
        let number = tracked.number();
        let _send_on_drop = SendOnDrop(tx, Some(tracked));
        turn.maybe_yield();
        // Unlike `panic!`, it prints nothing.
        resume_unwind(Box::new(number))
    });
    let received = turn.drain(&rx);
    let payload = |victim: JoinHandle<()>| *victim.join().unwrap_err().downcast().unwrap();
    assert_delivered(victims.into_iter().map(payload).collect(), received);
}
