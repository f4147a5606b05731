//! Reading and checking settings.

use std::fmt::Display;
use std::ops::RangeInclusive;

pub(crate) fn in_range<T>(name: &str, value: T, range: RangeInclusive<T>) -> Result<(), String>
where
    T: PartialOrd + Display,
{
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(format!("{name} is {value}, but must be from {low} to {high}"))
}

/// The value of `key` in `GODEBUG`, if it is a positive number. The last mention wins.
pub(crate) fn godebug(key: &str) -> Option<u64> {
    let settings = std::env::var("GODEBUG").ok()?;
    let mut values = settings.rsplit(',').filter_map(|setting| setting.split_once('='));
    positive(values.find(|(name, _)| *name == key)?.1)
}

pub(crate) fn positive(text: &str) -> Option<u64> {
    text.parse().ok().filter(|&number| number > 0)
}
