//! Starting goroutines.

use std::fmt;

use crate::api::oneshot::{Receiver, oneshot};
use crate::api::select::{boxed, is_large};
use crate::engine::{Call, G, Options, STACK_SIZES, Thread};
use crate::events::GId;
use crate::machine::in_range;

/// Runs `f` in a new goroutine. The caller goes on; it never switches here.
///
/// As in Go, a panic that escapes `f` ends the whole runtime. Use [`spawn`] to catch it.
///
/// ```
/// # use stage1_gm_global_lock::{chan, go, run};
/// # unsafe { run(|| {
/// let (tx, rx) = chan(0);
/// go(move || tx.send("ping").unwrap());
/// assert_eq!(rx.recv(), Some("ping"));
/// # }) }
/// ```
///
/// The goroutine may run on any thread, so what it captures must be `Send`:
///
/// ```compile_fail,E0277
/// let counted = std::rc::Rc::new(1);
/// gmp_core::go(move || drop(counted));
/// ```
///
/// # Panics
///
/// If the caller is not a goroutine.
#[doc(alias = "newproc")]
#[inline]
#[track_caller]
pub fn go<F: FnOnce() + Send + 'static>(f: F) {
    start::<F, _>(None, f);
}

/// Dumps call the goroutine's function `Name`, since `f` may be a wrapper.
#[inline]
#[track_caller]
pub(crate) fn start<Name, F: FnOnce() + Send + 'static>(options: Option<Options>, f: F) {
    if const { is_large::<F>() } {
        newproc::<Name>(options, boxed(f));
    } else {
        newproc::<Name>(options, f);
    }
}

/// Only the step that needs the closure's type is inlined, so that it is written straight into the
/// record.
#[inline]
#[track_caller]
fn newproc<Name>(options: Option<Options>, f: impl FnOnce() + Send + 'static) {
    let mut call = Call::enter();
    let (mut g, id) = blank_goroutine(&mut call);
    g.init::<Name, _>(id, f);
    if let Some(options) = options {
        g.record().set_options(options);
    }
    match call.thread() {
        Some(_) => _ = call.with_m(|m| m.start(g)),
        None => g.record().home.start(g),
    }
}

#[inline]
#[track_caller]
fn blank_goroutine(call: &mut Call) -> (G, GId) {
    match call.with_m(|m| m.blank_goroutine()) {
        Some(blank) => blank,
        None => blank_goroutine_without_m(),
    }
}

#[cold]
#[track_caller]
fn blank_goroutine_without_m() -> (G, GId) {
    let thread = Thread::of_goroutine("start a goroutine");
    thread.shared().spare_cache.lock().blank_goroutine(thread.goroutine())
}

/// As [`go`], but returns a handle through which to get the result, or the panic.
///
/// ```
/// # use stage1_gm_global_lock::{run, spawn};
/// # unsafe { run(|| {
/// let answer = spawn(|| 6 * 7);
/// assert_eq!(answer.join().unwrap(), 42);
/// # }) }
/// ```
///
/// What it captures must be `Send`, and so must its result:
///
/// ```compile_fail,E0277
/// let counted = std::rc::Rc::new(1);
/// gmp_core::spawn(move || drop(counted));
/// ```
///
/// ```compile_fail,E0277
/// gmp_core::spawn(|| std::rc::Rc::new(1));
/// ```
#[inline]
#[track_caller]
pub fn spawn<T: Send + 'static>(f: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
    spawn_with(None, f)
}

#[inline]
#[track_caller]
fn spawn_with<T, F>(options: Option<Options>, f: F) -> JoinHandle<T>
where
    T: Send + 'static,
    F: FnOnce() -> T + Send + 'static,
{
    let (sender, receiver) = oneshot();
    if const { is_large::<F>() } {
        // Each wrapper would otherwise copy what `f` captures.
        let f = boxed(f);
        start::<F, _>(options, move || sender.send_result_of(f));
    } else {
        start::<F, _>(options, move || sender.send_result_of(f));
    }
    JoinHandle(receiver)
}

/// The way to a goroutine's result. Dropping it lets the goroutine go on unobserved.
///
/// ```
/// # use stage1_gm_global_lock::{run, spawn};
/// # unsafe { run(|| {
/// let doomed = spawn(|| panic!("out of tea"));
/// assert!(doomed.join().is_err());
/// # }) }
/// ```
#[doc(alias = "recover")]
pub struct JoinHandle<T>(Receiver<std::thread::Result<T>>);

impl<T> JoinHandle<T> {
    /// Waits for the goroutine to return or to panic. *May switch.*
    #[cfg_attr(not(debug_assertions), inline(always))]
    #[track_caller]
    pub fn join(self) -> std::thread::Result<T> {
        self.0.recv()
    }
}

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle").finish_non_exhaustive()
    }
}

/// Starts a goroutine that has a name, or a stack size, of its own.
///
/// ```
/// # use stage1_gm_global_lock::{Builder, run};
/// # unsafe { run(|| {
/// let sum = Builder::new().name("parser").stack_size(8 << 20).spawn(|| {
///     std::hint::black_box([1_u8; 1 << 20]).len()
/// });
/// assert_eq!(sum.join().unwrap(), 1 << 20);
/// # }) }
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing starts until `go` or `spawn`"]
pub struct Builder(Options);

impl Builder {
    /// No name, and the runtime's stack size.
    pub fn new() -> Self {
        Self::default()
    }

    /// What dumps and traces call the goroutine.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.0.name = Some(name.into());
        self
    }

    /// As [`Config::stack_size`](crate::Config::stack_size), for this goroutine alone. Such a stack
    /// is mapped afresh, which takes a few microseconds.
    ///
    /// # Panics
    ///
    /// If `bytes` is out of range.
    #[track_caller]
    pub fn stack_size(mut self, bytes: usize) -> Self {
        if let Err(problem) = in_range("stack_size", bytes, STACK_SIZES) {
            panic!("{problem}");
        }
        self.0.stack_size = Some(bytes);
        self
    }

    /// As [`go`].
    #[track_caller]
    pub fn go<F: FnOnce() + Send + 'static>(self, f: F) {
        start::<F, _>(Some(self.0), f);
    }

    /// As [`spawn`].
    #[track_caller]
    pub fn spawn<T: Send + 'static>(self, f: impl FnOnce() -> T + Send + 'static) -> JoinHandle<T> {
        spawn_with(Some(self.0), f)
    }
}
