//! Numbers in a few characters, with no more digits than a benchmark can vouch for.

use crate::scenarios::{Figure, Unit};

/// A time given in nanoseconds: `74.0ns`, `1.20µs`, `300ms`.
pub fn time(nanoseconds: f64) -> String {
    if nanoseconds > 0.0 && nanoseconds < 0.005 {
        return "<.01ns".to_owned();
    }
    scaled(nanoseconds, &["ns", "µs", "ms", "s"])
}

/// A number of things, not always whole: `0.004`, `2.00`, `1.50M`.
pub fn amount(amount: f64) -> String {
    match amount {
        0.0 => "0".to_owned(),
        ..0.0005 => "<.001".to_owned(),
        ..0.1 => format!("{amount:.3}"),
        _ => scaled(amount, &["", "k", "M", "G"]),
    }
}

/// A share given from 0 to 1: `0.3%`, `45%`.
pub fn percent(share: f64) -> String {
    let decimals = usize::from(share > 0.0 && share < 0.0995);
    format!("{:.decimals$}%", 100.0 * share)
}

/// A scenario's figure, in its own unit.
pub fn figure(figure: &Figure) -> String {
    match figure.unit {
        Unit::Nanoseconds => time(figure.value),
        Unit::Bytes => scaled(figure.value, &["B", "kB", "MB", "GB"]),
        Unit::Cores => format!("{:.2}%", 100.0 * figure.value),
        Unit::Ratio => amount(figure.value),
        Unit::Count => format!("{:.0}", figure.value),
    }
}

/// `stage3` and `work-stealing` for `stage3-work-stealing`. Other schedulers' names stay whole.
pub fn split_name(name: &str) -> (&str, &str) {
    name.split_once('-').filter(|_| is_stage(name)).unwrap_or((name, ""))
}

/// The first part of that.
pub fn short_name(name: &str) -> &str {
    split_name(name).0
}

pub(super) fn is_stage(name: &str) -> bool {
    name.starts_with("stage")
}

/// `1 P` or `2 Ps`.
pub fn procs(procs: usize) -> String {
    format!("{procs} {}", if procs == 1 { "P" } else { "Ps" })
}

/// Three digits and the fitting one of `units`, each of which is a thousand of the one before.
fn scaled(value: f64, units: &[&str]) -> String {
    let decimals = match value {
        0.0 => return "0".to_owned(),
        999.5.. if units.len() > 1 => return scaled(value / 1000.0, &units[1..]),
        99.95.. => 0,
        9.995.. => 1,
        _ => 2,
    };
    format!("{value:.decimals$}{}", units[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_up_never_adds_a_digit() {
        let times = [0.0, 9.996, 99.96, 999.4, 999.6, 2.5e9, 4e12].map(time);
        let expected = ["0", "10.0ns", "100ns", "999ns", "1.00µs", "2.50s", "4000s"];
        assert_eq!(times, expected);
    }

    #[test]
    fn a_rare_event_is_told_from_none() {
        let amounts = [0.0, 0.0001, 0.004, 2.0, 1500.0].map(amount);
        assert_eq!(amounts, ["0", "<.001", "0.004", "2.00", "1.50k"]);
    }
}
