use gmp_core::trace::{Event, Queue};
use gmp_core::{Tuning, go, gosched, time, work};

use crate::check::{Check, Verdict};
use crate::run::Run;
use crate::steps::programs::{fan_out, micros, millis};
use crate::{Gap, Step};

pub const STEP: Step = Step {
    name: "time_slice",
    title: "The shared time slice",
    chapter: "stage4/preemption.md",
    gaps: &[Gap {
        file: "preempt.rs",
        function: "Stage4::within_time_slice",
        tools: "`next` is `Next::Inherited(g)` or `Next::Fresh(g)`. Sysmon's request is \
            `m.preempt_requested()`, and `m.clear_preempt()` cancels it. To preempt, \
            `emit!(Event::Preempt(g.id()))` and call `requeue_preempted`. `m.p().begin(next)` counts \
            the turn of a goroutine that does run, and returns it.",
    }],
    hint: "There are three cases. Inherited, with a request standing: preempt it, and return `None`. \
        Inherited, without: leave the flag alone. Fresh: clear the flag, which was meant for an earlier \
        goroutine. The last two end in `begin`.",
    blind_spot: None,
    checks: &[
        Check::new("a goroutine starts an heir, and ends within its time slice", || {
            bystander_and_heir(|| work(micros(100)));
        })
        .tune(short_slice)
        .expect(|run| run.begins_in_order(&[2, 3, 1])),
        Check::new("a goroutine starts an heir, and overruns its slice; a bystander waits", || {
            bystander_and_heir(|| work(millis(4)));
        })
        .tune(short_slice)
        .expect(|run| run.begins_in_order(&[2, 1, 3]).and(sends_the_heir_away(run))),
        Check::new("a goroutine overruns its time slice and ends, and another follows it", || {
            go(gosched);
            go(|| work(millis(4)));
            time::sleep(millis(5));
        })
        .tune(short_slice)
        .expect(|run| {
            let expected = "a fresh goroutine is not preempted for the last one's time";
            run.never(expected, |event| matches!(event, Event::Preempt(_)))
        }),
        Check::new("twenty goroutines each compute for a fifth of a time slice", || {
            fan_out(20, |_| work(micros(200)));
        })
        .tune(short_slice)
        .expect(|run| {
            let expected = "each begins a slice of its own, so none is asked to yield";
            run.never(expected, |event| matches!(event, Event::RequestPreempt(_)))
        }),
    ],
};

/// Without signals, a goroutine that makes no calls ends with the request still standing.
fn short_slice(tuning: &mut Tuning) {
    tuning.time_slice = Some(millis(1));
    tuning.async_preempt = false;
}

fn bystander_and_heir(job: fn()) {
    go(|| ());
    go(move || {
        go(|| ());
        job();
    });
    time::sleep(millis(8));
}

fn sends_the_heir_away(run: &Run) -> Verdict {
    let heir = run.goroutines().pop().unwrap_or_default();
    expect!(
        run.events().any(|event| *event == Event::Enqueue(heir, Queue::Global)),
        "{heir} goes to the global queue, as any preempted goroutine does",
        "it stayed on its P"
    );
    Ok(())
}
