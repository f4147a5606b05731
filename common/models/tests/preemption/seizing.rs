//! An M that comes back into the runtime, and a thread that seizes it, never overlap.

use crate::engine::Shared;
use crate::machine::Mode;

fn syscall_exit_against_retake() {
    let shared = Shared::new(&[Mode::Syscall]);
    let (m, theirs) = (shared.m(0), shared.clone());
    let sysmon = loom::thread::spawn(move || {
        let seen = theirs.m(0);
        seen.gate.seize()?;
        let p = seen.replace_p(None);
        seen.gate.release();
        p
    });
    m.gate.enter();
    let kept = m.replace_p(None);
    m.gate.set_mode(Mode::User);
    let retaken = sysmon.join().unwrap();
    assert_ne!(kept.is_some(), retaken.is_some(), "one of the two must have the P");
}

check!(
    syscall_exit_against_retake,
    fails_without_the_ms_fence: LightFence => "Causality violation",
    fails_without_sysmons_fence: HeavyFence => "Causality violation",
);
