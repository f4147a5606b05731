//! Running a model, whole or with a part missing.

use std::process::{self, Command};
use std::sync::OnceLock;
use std::{env, panic};

/// How often one execution may take the CPU from a thread that could go on. Set
/// `LOOM_MAX_PREEMPTIONS` to search deeper.
const PREEMPTIONS: usize = 3;

/// Set in the process that explores a model.
const EXPLORER: &str = "GMP_MODEL_EXPLORER";

/// What that process says when it has found nothing wrong.
const ALL_CLEAR: &str = "every execution passed";

/// A step that some protocol needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Safeguard {
    /// The frequent side's fence.
    LightFence,
    /// The rare side's fence.
    HeavyFence,
    /// A thread that stops wakes sysmon.
    WakeSysmon,
    /// The first thread that stops wakes the valve.
    WakeValve,
    /// A suspended thread is woken when it is lent or resumed, and when the runtime ends.
    WakeSuspended,
    /// A signal that comes at a bad moment is sent again.
    SignalAgain,
    /// A signal ends each loan.
    EndLoan,
    /// The valve sees a thread that is asleep on a lock.
    SeeBlocking,
    /// The valve sees a thread that spins on a lock.
    SeeSpinning,
    /// The valve sees a thread from outside that is inside the scheduler.
    SeeOutsiders,
    /// A thread that only waits for a CPU does not count as blocked.
    AskTheKernel,
    /// Sysmon counts a thread as kept before it looks for a spare one.
    KeepBeforeLooking,
    /// An M holds a goroutine back unless another thread is spare.
    HoldBack,
    /// Spare threads are started before they are counted on.
    StartAhead,
    /// A spinner's last look at the queues.
    Recheck,
    /// The word that a producer leaves when no P is idle.
    NeedSpinning,
    /// A spinner that finds work wakes the next.
    WakeNextSpinner,
    /// A wait queue stays locked until the goroutine is off its stack.
    UnlockAfterSwitch,
    /// Claiming a parker is one atomic step.
    AtomicClaim,
    /// A socket's reports are counted before the operation is tried.
    CountBeforeTrying,
    /// A reader that has had its turn wakes the next.
    PassTurn,
    /// Closing a socket, or setting its timeout, wakes those who wait for it.
    WakeOnChange,
    /// A goroutine looks for such a change under the lock of the queue that it joins.
    RecheckChanges,
    /// Whoever takes a lock, or ends a wait, sees what was done before.
    Acquire,
    /// Whoever gives up a lock, or finishes work, publishes what it did.
    Release,
    /// Looking at a lock's state and changing it are one atomic step.
    AtomicUpdate,
    /// A mutex's waiters keep track of how long they have waited.
    StarvationClock,
}

static REMOVED: OnceLock<Safeguard> = OnceLock::new();

impl Safeguard {
    /// Whether the stand-ins should take this step.
    pub fn is_kept(self) -> bool {
        REMOVED.get() != Some(&self)
    }
}

/// Tests that `model` holds, and that it fails with `message` without each of the safeguards.
#[macro_export]
macro_rules! check {
    ($model:ident $(, $test:ident: $safeguard:ident => $message:literal)* $(,)?) => {
        mod $model {
            #[test]
            fn holds() {
                $crate::check(concat!(module_path!(), "::holds"), None, super::$model);
            }

            $(
                #[test]
                #[should_panic(expected = $message)]
                fn $test() {
                    let test = concat!(module_path!(), "::", stringify!($test));
                    $crate::check(test, Some($crate::Safeguard::$safeguard), super::$model);
                }
            )*
        }
    };
}

/// Explores `model`, without the safeguard `removed` if there is one, and panics at the first
/// execution that panics, deadlocks or races. `test` is the calling test's path.
///
/// The test runs again in a process of its own, which can stop dead at a failure. Unwinding would
/// run destructors in the middle of a broken protocol, and abort every other test too.
pub fn check(test: &str, removed: Option<Safeguard>, model: fn()) {
    if env::var_os(EXPLORER).is_some() {
        return explore(removed, model);
    }
    let (_crate, test) = test.split_once("::").expect("a path begins with its crate");
    let explorer = Command::new(env::current_exe().expect("the tests have a path"))
        .args(["--exact", test, "--nocapture"])
        .env(EXPLORER, "1")
        .output()
        .expect("the tests can be started again");
    let report = String::from_utf8_lossy(&explorer.stderr);
    assert!(report.contains(ALL_CLEAR), "the model failed ({}): {report}", explorer.status);
}

fn explore(removed: Option<Safeguard>, model: fn()) {
    if let Some(safeguard) = removed {
        REMOVED.set(safeguard).expect("a process explores one model");
    }
    panic::set_hook(Box::new(|failure| {
        eprintln!("{failure}");
        process::exit(1);
    }));
    let mut explorer = loom::model::Builder::new();
    explorer.preemption_bound.get_or_insert(PREEMPTIONS);
    explorer.check(model);
    eprintln!("{ALL_CLEAR}");
    process::exit(0);
}
