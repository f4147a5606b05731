//! A notification is neither lost nor doubled, even if it comes while the waiter is between
//! unlocking the mutex and joining the queue.

use std::sync::Arc;

use crate::kit::{Count, Setting, begin, together};
use crate::locks::{Condvar, Mutex};

type Shared = (Mutex<Count>, Condvar);

/// The notifier may be parked on the mutex, which makes the waiter let go of its queue to wake it.
fn wait_against(notifier: fn(&Shared)) {
    begin(Setting::Normal);
    let shared = Arc::<Shared>::default();
    let guard = shared.0.lock();
    let wait = |(_, changed): &Shared| assert_eq!(changed.wait(guard).get(), 1, "woken early");
    together(&shared, wait, &[notifier]);
}

fn a_wait_against_notify_one() {
    wait_against(|(count, changed)| {
        count.lock().bump();
        changed.notify_one();
    });
}

check!(a_wait_against_notify_one, fails_if_unlocked_before_the_switch: UnlockAfterSwitch => "not parked");

fn a_wait_against_notify_all() {
    wait_against(|(count, changed)| {
        count.lock().bump();
        changed.notify_all();
    });
}

check!(a_wait_against_notify_all, fails_without_atomic_updates: AtomicUpdate => "deadlock");
