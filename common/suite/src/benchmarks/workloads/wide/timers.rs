//! Timers, most of which are cancelled before they fire.

use std::time::Duration;

use gmp_core::time::{self, Ticker, Timer};
use gmp_core::{chan, go, select};

use super::{CROWD, Workload, check_each, release_together, wide};
use crate::workloads::fan_out;

const HOUR: Duration = Duration::from_secs(3600);
const MOMENT: Duration = Duration::from_micros(1);

#[rustfmt::skip]
pub(super) static ALL: &[Workload] = &[
    wide("now", 200_000, "The clock is read", now),
    wide("after_unused", 20_000, "A select receives a value before its timeout", after_unused),
    wide("after_fires", 300, "One of 64 goroutines waits for a timeout of 1 µs", after_fires),
    wide("timer_stop", 50_000, "A timer is made and stopped", timer_stop),
    wide("timer_reset", 100_000, "A pending timer is set again", timer_reset),
    wide("many_timers", 50_000, "One of 50,000 pending timers is made, set again and stopped", many_timers),
    wide("many_timeouts", 10_000, "One of 10,000 goroutines is woken before its timeout", many_timeouts),
    wide("ticker", 300, "One of 64 tickers with a period of 1 µs is heard", ticker),
];

fn now(times: u64) -> u64 {
    let start = time::now();
    check_each(times, |_| time::now() >= start)
}

fn after_unused(values: u64) -> u64 {
    let (sender, receiver) = chan(0);
    go(move || _ = check_each(values, |n| sender.send(n).is_ok()));
    check_each(values, |n| {
        select! {
            recv(receiver) -> value => value == Some(n),
            recv(time::after(HOUR)) -> _ => false,
        }
    })
}

fn after_fires(times: u64) -> u64 {
    fan_out(CROWD, move |_| check_each(times, |_| time::after(MOMENT).recv().is_some()))
}

fn timer_stop(times: u64) -> u64 {
    check_each(times, |_| Timer::new(HOUR).stop())
}

fn timer_reset(times: u64) -> u64 {
    let timer = Timer::new(HOUR);
    check_each(times, |_| timer.reset(HOUR))
}

fn many_timers(count: u64) -> u64 {
    let timers: Vec<_> = (0..count).map(|_| Timer::new(2 * HOUR)).collect();
    check_each(count, |n| timers[n as usize].reset(HOUR));
    check_each(count, |n| timers[n as usize].stop())
}

fn many_timeouts(waiters: u64) -> u64 {
    release_together(waiters, |gate| {
        select! {
            recv(gate) -> value => value.is_none(),
            recv(time::after(HOUR)) -> _ => false,
        }
    })
}

fn ticker(ticks: u64) -> u64 {
    fan_out(CROWD, move |_| {
        let ticker = Ticker::new(MOMENT);
        check_each(ticks, |_| ticker.c.recv().is_some())
    })
}
