use gmp_core::trace::{Event, Queue};
use gmp_core::{gosched, work};

use crate::check::{Check, Verdict};
use crate::run::{Run, batch, queued};
use crate::steps::programs::{fan_out, micros};
use crate::{Gap, Step};

pub const STEP: Step = Step {
    name: "refill",
    title: "A share of the global queue",
    chapter: "stage2/global-queue.md",
    gaps: &[Gap {
        file: "global.rs",
        function: "Locked::globrunqget",
        tools: "The queue is `self.state.runq`; call `publish_runq_len` after changing it. `self.sched` \
            has `gomaxprocs()` and `tuning().local_queue_size`, and `p.refill` queues a batch. Emit \
            `Event::Refill(p.id(), Batch::of(…))` with the whole share, the first included.",
    }],
    hint: "The count is the least of three numbers: the share, the length, and half a local queue. \
        Drain that many into a `Vec`, announce it, keep the first and give `p` the rest.",
    blind_spot: None,
    checks: &[
        YIELDERS,
        YIELDERS.procs(4).seeds(3),
        YIELDERS.tune(|tuning| tuning.local_queue_size = 8),
        Check::new("main empties the global queue, and starts a goroutine", || fan_out(1, |_| ()))
            .procs(2)
            .tune(|tuning| tuning.global_queue_interval = None)
            .expect(publishes_the_length),
    ],
};

const YIELDERS: Check = Check::new("30 goroutines each compute and call gosched, twice", || {
    fan_out(30, |_| {
        for _ in 0..2 {
            work(micros(2));
            gosched();
        }
    });
})
.expect(takes_fair_shares);

fn takes_fair_shares(run: &Run) -> Verdict {
    run.each(|world, step| {
        let taken = match &step.event {
            Event::Refill(_, taken) => taken.clone(),
            &Event::Dequeue(g, Queue::Global) => batch([g]),
            _ => return Ok(()),
        };
        let queue = queued(world, Queue::Global);
        let (len, procs, size) = (queue.len(), world.procs, run.tuning.local_queue_size);
        let due = batch(queue.into_iter().take((len / procs + 1).min(size / 2)));
        expect!(
            taken == due,
            "of {len}, with GOMAXPROCS={procs} and local queues of {size}, a P takes {due}",
            "it took {taken}"
        );
        Ok(())
    })
}

fn publishes_the_length(run: &Run) -> Verdict {
    expect!(
        run.stats.thread_starts == 1,
        "the new length is published, so that everyone sees that the queue is empty",
        "a second M was started, for global work that was not there"
    );
    Ok(())
}
