use gmp_core::{go, set_gomaxprocs, work};

use crate::check::Check;
use crate::steps::programs::{LOCKED_AND_FREE, ROUNDS_WITH_PAUSES, fan_out, micros, millis};
use crate::{Gap, Step};

pub const STEP: Step = Step {
    name: "matching",
    title: "Matching goroutines to threads",
    chapter: "stage1/threads.md",
    gaps: &[Gap {
        file: "global.rs",
        function: "Locked::matchmg",
        tools: "The idle Ms are `self.state.idle_ms`. `gget`, `mnextg` and `newm` do the rest, and \
            emit the events.",
    }],
    hint: "`gget` returns nothing once the queue or the slots have run out, so loop on it. Ask \
        `g.locked_m()` before you pop an idle M, or that M is lost.",
    blind_spot: None,
    checks: &[
        Check::new("main starts eight jobs, and waits", || fan_out(8, |_| work(micros(500))))
            .procs(3)
            .expect(|run| run.peaks_at(3)),
        Check::new("main starts six jobs, raises GOMAXPROCS to 4, and computes", || {
            (0..6).for_each(|_| go(|| work(millis(1))));
            set_gomaxprocs(4);
            work(millis(1));
        })
        .expect(|run| run.peaks_at(4)),
        ROUNDS_WITH_PAUSES,
        LOCKED_AND_FREE.procs(2).seeds(4),
    ],
};
