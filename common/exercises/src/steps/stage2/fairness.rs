use gmp_core::trace::Event;
use gmp_core::{go, gosched, yield_now};

use crate::check::{Check, Verdict};
use crate::run::Run;
use crate::steps::programs::fan_out;
use crate::{Gap, Step};

pub const STEP: Step = Step {
    name: "fairness",
    title: "The 61 rule",
    chapter: "stage2/global-queue.md",
    gaps: &[Gap {
        file: "global.rs",
        function: "Sched::check_global_for_fairness",
        tools: "The 61 is `self.tuning().global_queue_interval`, where `None` means never, and the tick \
            is `p.status.schedtick()`. `has_global_work` needs no lock. `self.lock()` has `state.runq` \
            and `publish_runq_len`. After taking a goroutine, `emit!(Event::FairnessCheck(g.id()))`.",
    }],
    hint: "This runs before every goroutine, so leave early and without the lock unless the tick is a \
        multiple of the interval and the queue seems to hold something. Under the lock it may be \
        empty after all.",
    blind_spot: None,
    checks: &[
        COMPETING.expect(takes_one_each_interval),
        COMPETING
            .tune(|tuning| tuning.global_queue_interval = Some(5))
            .expect(takes_one_each_interval),
        COMPETING.tune(|tuning| tuning.global_queue_interval = None).expect(|run| {
            let expected = "with no interval, the rule is off";
            run.never(expected, |event| matches!(event, Event::FairnessCheck(_)))
        }),
        Check::new("main yields locally 300 times, with an interval of 3", || {
            (0..300).for_each(|_| yield_now());
        })
        .tune(|tuning| tuning.global_queue_interval = Some(3))
        .expect(|run| run.seldom_locks()),
    ],
};

const COMPETING: Check =
    Check::new("one goroutine keeps the local queue busy, while two keep calling gosched", || {
        go(|| (0..400).for_each(|_| yield_now()));
        fan_out(2, |_| (0..2).for_each(|_| gosched()));
    });

fn takes_one_each_interval(run: &Run) -> Verdict {
    let interval = run.tuning.global_queue_interval.unwrap_or_default();
    let busy = run.goroutines().get(1).copied();
    // The first few turns come from `runnext`, and are no ticks.
    const SETTLED: usize = 2;
    let (mut checks, mut ticks) = (0, 0);
    run.each(|_, step| {
        match step.event {
            Event::Run(_) => ticks += 1,
            Event::FairnessCheck(_) => {
                expect!(
                    checks < SETTLED || ticks == interval,
                    "the global queue gets one turn in every {interval}",
                    "it got one after {ticks}"
                );
                (checks, ticks) = (checks + 1, 0);
            }
            Event::Exit(g) => expect!(
                Some(g) != busy,
                "the global queue gets one turn in every {interval}",
                "it was still waiting when the busy goroutine ended"
            ),
            _ => {}
        }
        Ok(())
    })
}
