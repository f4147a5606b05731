//! Go's `for v := range ch`.

use super::Receiver;

/// Receives from a borrowed channel until it is closed and empty. Each step *may switch*.
#[derive(Debug)]
pub struct Iter<'a, T>(&'a Receiver<T>);

/// Receives from a channel until it is closed and empty. Each step *may switch*.
#[derive(Debug)]
pub struct IntoIter<T>(Receiver<T>);

impl<T> Receiver<T> {
    /// The values that arrive until the channel is closed.
    ///
    /// ```
    /// # use stage1_gm_global_lock::{chan, go, run};
    /// # unsafe { run(|| {
    /// let (tx, rx) = chan(0);
    /// go(move || "abc".chars().for_each(|letter| tx.send(letter).unwrap()));
    /// assert_eq!(String::from_iter(rx.iter()), "abc");
    /// # }) }
    /// ```
    #[doc(alias = "range")]
    pub fn iter(&self) -> Iter<'_, T> {
        Iter(self)
    }
}

impl<T> Iterator for Iter<'_, T> {
    type Item = T;

    #[inline(always)]
    #[track_caller]
    fn next(&mut self) -> Option<T> {
        self.0.recv()
    }
}

impl<T> Iterator for IntoIter<T> {
    type Item = T;

    #[inline(always)]
    #[track_caller]
    fn next(&mut self) -> Option<T> {
        self.0.recv()
    }
}

impl<'a, T> IntoIterator for &'a Receiver<T> {
    type Item = T;
    type IntoIter = Iter<'a, T>;

    fn into_iter(self) -> Iter<'a, T> {
        self.iter()
    }
}

impl<T> IntoIterator for Receiver<T> {
    type Item = T;
    type IntoIter = IntoIter<T>;

    fn into_iter(self) -> IntoIter<T> {
        IntoIter(self)
    }
}
