//! Selects with few and with many cases.

use gmp_core::{Receiver, Select, chan, go, select, spawn};

use super::{Workload, check_each, wide};
use crate::workloads::sum_below;

#[rustfmt::skip]
pub(super) static ALL: &[Workload] = &[
    wide("select_2", 50_000, "A select receives from one of 2 unbuffered channels", select_2),
    wide("select_64", 4_000, "A select receives from one of 64", select_64),
    wide("select_list_2", 50_000, "A `Select` receives from one of 2", |n| list(2, n)),
    wide("select_list_64", 2_000, "A `Select` receives from one of 64", |n| list(64, n)),
    wide("select_send", 50_000, "A select sends, unless it is told to stop", select_send),
    wide("select_ready", 100_000, "A select finds one of its 2 cases ready", select_ready),
    wide("select_miss", 200_000, "A select over 2 cases takes its default", select_miss),
];

/// Has one goroutine deal `0..values` out to so many channels in turn, and `receive` each value.
fn deal(channels: usize, values: u64, receive: impl Fn(&[Receiver<u64>]) -> Option<u64>) -> u64 {
    let (senders, receivers): (Vec<_>, Vec<_>) = (0..channels).map(|_| chan(0)).unzip();
    // The dealer hands its senders back, since a closed channel would always be ready.
    let dealer = spawn(move || {
        check_each(values, |n| senders[n as usize % channels].send(n).is_ok());
        senders
    });
    check_each(values, |n| receive(&receivers) == Some(n));
    dealer.join().expect("every value is received");
    values
}

macro_rules! receive_from_any {
    ($channels:ident: $($index:literal)*) => {
        select! { $(recv($channels[$index]) -> value => value,)* }
    };
}

fn select_2(values: u64) -> u64 {
    deal(2, values, |channels| receive_from_any!(channels: 0 1))
}

fn select_64(values: u64) -> u64 {
    deal(64, values, |channels| {
        receive_from_any!(channels:
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
            32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47
            48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63)
    })
}

fn list(channels: usize, values: u64) -> u64 {
    deal(channels, values, |channels| {
        channels.iter().fold(Select::new(), |cases, from| cases.recv(from, |value| value)).wait()
    })
}

fn select_send(values: u64) -> u64 {
    let ((sender, receiver), (_stop, stopped)) = (chan(0), chan::<()>(0));
    go(move || {
        check_each(values, |n| {
            select! {
                send(sender, n) -> outcome => outcome.is_ok(),
                recv(stopped) -> _ => false,
            }
        });
    });
    assert_eq!(receiver.iter().sum::<u64>(), sum_below(values));
    values
}

fn select_ready(times: u64) -> u64 {
    let ((sender, full), (_silent, empty)) = (chan(1), chan(1));
    let channels = [full, empty];
    check_each(times, |n| sender.send(n).is_ok() && receive_from_any!(channels: 0 1) == Some(n))
}

fn select_miss(times: u64) -> u64 {
    let [(_a, a), (_b, b)] = [chan::<u64>(0), chan(0)];
    check_each(times, |_| {
        select! {
            recv(a) -> _ => false,
            recv(b) -> _ => false,
            default => true,
        }
    })
}
