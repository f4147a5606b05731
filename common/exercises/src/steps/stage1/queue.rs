use gmp_core::trace::{Event, Queue};
use gmp_core::{go, gosched, lock_os_thread, time, work};

use crate::check::{Check, Verdict};
use crate::run::{MAIN, Run};
use crate::steps::programs::{WORK_BEHIND_A_CALL, fan_out, micros, millis};
use crate::{Gap, Step};

pub const STEP: Step = Step {
    name: "queue",
    title: "The run queue",
    chapter: "stage1/schedule.md",
    gaps: &[
        Gap {
            file: "global.rs",
            function: "Locked::gput",
            tools: "The queue is `self.state.runq`. `g.locked_m()` names the M that it is locked to, \
                and `mnextg` hands it over. In `self.sched.slots`, `canaddmcpu` reserves a slot, and \
                `toggle_gwaiting` must be called whenever the queue stops or starts being empty. \
                Before queueing, `emit!(Event::Enqueue(g.id(), Queue::Global))`.",
        },
        Gap {
            file: "global.rs",
            function: "Locked::gget",
            tools: "The slots are as for `gput`. After taking a goroutine, \
                `emit!(Event::Dequeue(g.id(), Queue::Global))`.",
        },
    ],
    hint: "`canaddmcpu` does not only ask: when it says yes, the slot is yours, and a goroutine must \
        use it. So call it last, when every other condition holds. `gput` toggles `gwaiting` when its \
        goroutine is the only one in the queue, and `gget` when it has taken the last.",
    blind_spot: None,
    checks: &[
        Check::new("main starts five goroutines, and waits", || fan_out(5, |_| ()))
            .expect(|run| run.begins_in_order(&[1, 2, 3, 4, 5])),
        Check::new("main starts eight jobs, and waits", || fan_out(8, |_| work(micros(500))))
            .procs(3)
            .seeds(4)
            .expect(|run| run.peaks_at(3)),
        WORK_BEHIND_A_CALL,
        Check::new("main is locked to its thread, and sleeps", || {
            let _locked = lock_os_thread();
            time::sleep(millis(1));
        })
        .expect(skips_the_queue),
        Check::new("main is locked to its thread, starts a goroutine, and yields", || {
            let _locked = lock_os_thread();
            go(|| ());
            gosched();
        })
        .expect(|run| run.begins_in_order(&[1])),
    ],
};

fn skips_the_queue(run: &Run) -> Verdict {
    let mut woken = false;
    run.each(|_, step| {
        woken |= step.event == Event::Ready(MAIN);
        expect!(
            !woken || step.event != Event::Enqueue(MAIN, Queue::Global),
            "main goes straight to its own M when it wakes",
            "it was queued"
        );
        Ok(())
    })
}
