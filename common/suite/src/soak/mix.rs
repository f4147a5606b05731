//! The settings and the load of one runtime, and what may fairly be asked of it under them.

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use gmp_core::{Config, MAX_PROCS, Tuning};

use super::Soak;
use super::activities::{EXTRA_PROCS, THREADS_PER_ACTIVITY};
use super::crowd::Crowd;
use crate::machine;

/// Go's, and a tenth of it, with which preemption lands everywhere.
const TIME_SLICES: [Duration; 2] = [Duration::from_millis(10), Duration::from_millis(1)];
/// The lowest thread limit, besides two threads for each P.
const FEW_THREADS: usize = 32;
const MOST_ACTIVITIES: usize = 12;

/// Far more than a round takes without a crowd, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(20);
/// The longest that a loop keeps its P, whatever the time slice.
const LONGEST_TURN: Duration = Duration::from_millis(30);
/// How often goroutine 1 may have to queue behind the whole crowd before it can end the round.
const TRIPS: u32 = 3;

#[derive(Clone, Debug)]
pub struct Mix {
    pub seed: u64,
    pub procs: usize,
    pub time_slice: Duration,
    pub max_threads: Option<usize>,
    /// Whether threads of another process want every core meanwhile.
    pub busy_machine: bool,
    /// The loops that run beside the first round.
    pub crowd: Option<Crowd>,
    /// The time after which a round has stalled.
    pub patience: Duration,
}

impl Mix {
    pub fn draw(&Soak { seed, procs, preemptive, .. }: &Soak) -> Mix {
        let (mut rng, cores) = (Rng::with_seed(seed), machine::cores());
        // Everything is drawn even if it is not used, so that one choice does not shift the others.
        let procs = procs.unwrap_or([1, cores, 4 * cores][rng.usize(..3)].min(MAX_PROCS));
        let time_slice = TIME_SLICES[rng.usize(..TIME_SLICES.len())];
        let low_limit = FEW_THREADS + 2 * (procs + EXTRA_PROCS) + rng.usize(..FEW_THREADS);
        // The stages that do not preempt also take a thread for each wait on a socket.
        let max_threads = (rng.u8(..3) == 0 && preemptive).then_some(low_limit);
        let busy_machine = rng.u8(..4) == 0;
        let crowd = (rng.u8(..4) > 0).then_some(Crowd::draw(&mut rng, preemptive));

        let loops = crowd.as_ref().map_or(0, |crowd| crowd.loops);
        let trip = LONGEST_TURN * loops.div_ceil(procs.min(cores)) as u32;
        let patience = PATIENCE + TRIPS * if busy_machine { 2 * trip } else { trip };
        Mix { seed, procs, time_slice, max_threads, busy_machine, crowd, patience }
    }

    pub fn config(&self) -> Config {
        let tuning = Tuning { time_slice: Some(self.time_slice), ..Tuning::default() };
        let config = Config::default().procs(self.procs).tuning(tuning).isolated(true);
        match self.max_threads {
            Some(limit) => config.max_threads(limit),
            None => config,
        }
    }

    /// Blocking calls and locked goroutines can count on only a quarter of a thread limit.
    pub fn most_activities(&self) -> usize {
        let room = self.max_threads.map_or(usize::MAX, |limit| limit / 4 / THREADS_PER_ACTIVITY);
        room.min(MOST_ACTIVITIES)
    }
}

impl fmt::Display for Mix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "GOMAXPROCS={}, time slice {:?}", self.procs, self.time_slice)?;
        if let Some(limit) = self.max_threads {
            write!(f, ", at most {limit} threads")?;
        }
        if self.busy_machine {
            write!(f, ", busy machine")?;
        }
        Ok(())
    }
}
