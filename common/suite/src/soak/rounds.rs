//! The life of one runtime, which is a series of rounds.
//!
//! Each round draws a handful of activities and runs them side by side. Whatever they pass around
//! is entered in a ledger, which must balance when the round is over.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use gmp_core::sync::WaitGroup;
use gmp_core::{Error, Outcome};
use serde::{Deserialize, Serialize};

use super::activities::{Activity, THREADS_PER_ACTIVITY, Turn};
use super::crowd::Crowd;
use super::ledger::Ledger;
use super::mix::Mix;
use super::{Report, Tally};
use crate::Stage;

/// How long the rounds go on after the first, which has the crowd.
const LATER_ROUNDS: Duration = Duration::from_millis(700);

/// What the watchdog is told, as a line of JSON on standard output.
#[derive(Serialize, Deserialize)]
pub enum Progress {
    Began(Round),
    Ended(Report),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Round {
    pub number: u64,
    /// The names of its activities, and a description of its crowd.
    pub parts: Vec<String>,
    /// How many of its goroutines can put their threads to sleep.
    pub blockers: usize,
}

impl Progress {
    fn announce(&self) {
        println!("{}", serde_json::to_string(self).expect("it has no map"));
    }
}

pub fn play(stage: Stage, mix: Mix, menu: &'static [Activity]) -> Result<(), Error> {
    let Outcome { value: (rounds, values), stats } = stage.run(mix.config(), move || {
        let mut rng = Rng::with_seed(mix.seed).fork();
        let mut values = play_round(1, &mix, mix.crowd.as_ref(), menu, &mut rng);
        let (mut rounds, end) = (1, Instant::now() + LATER_ROUNDS);
        while Instant::now() < end {
            rounds += 1;
            values += play_round(rounds, &mix, None, menu, &mut rng);
        }
        (rounds, values)
    })?;
    let report = Report {
        runtimes: 1,
        rounds,
        values,
        goroutines: stats.goroutines_started,
        threads: stats.threads,
        steals: stats.steals,
        preemptions: stats.preemptions,
    };
    Progress::Ended(report).announce();
    Ok(())
}

fn play_round(
    number: u64,
    mix: &Mix,
    crowd: Option<&Crowd>,
    menu: &[Activity],
    rng: &mut Rng,
) -> Tally {
    let count = rng.usize(1..=mix.most_activities());
    let drawn: Vec<_> = (0..count).map(|_| menu[rng.usize(..menu.len())]).collect();
    let names = drawn.iter().map(|&(name, _)| name.to_owned());
    let parts = crowd.map(Crowd::to_string).into_iter().chain(names).collect();
    let blockers = count * THREADS_PER_ACTIVITY + crowd.map_or(0, Crowd::blockers);
    Progress::Began(Round { number, parts, blockers }).announce();

    let (ledger, group) = (Arc::new(Ledger::default()), WaitGroup::new());
    for (_, activity) in drawn {
        let turn = Turn { rng: rng.fork(), ledger: ledger.clone(), procs: mix.procs };
        group.go(move || activity(turn));
    }
    if let Some(crowd) = crowd {
        crowd.run(rng.fork());
    }
    group.wait();
    ledger.balance()
}
