//! Deterministic simulation: the real scheduler, with the operating system swapped out.
//!
//! Every M is still a thread, but only one thread has the *turn* at a time: the one whose virtual
//! clock is lowest. Runtime code costs virtual time from the table in [`costs`], and a sleep just
//! sets the sleeper's clock. So each thread behaves as if it had a core to itself, an hour passes in
//! no time, and nothing depends on the machine. The only chance in it comes from the seed.
//!
//! Each function of [the machine](super) asks [`player`] whether its thread is simulated. The program's own
//! code runs for real, and takes no virtual time unless it calls `work`.

pub(crate) mod costs;
mod player;
mod world;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

pub(crate) use player::Player;
pub(crate) use world::Simulation;

/// How many threads of this process are simulated.
static PLAYERS: AtomicUsize = AtomicUsize::new(0);

super::thread_slot!(Playing: Player);

/// The calling thread, if it is part of a simulation that is still running. The result
/// is good only until the next switch.
#[inline]
pub(crate) fn player() -> Option<&'static Player> {
    if PLAYERS.load(Relaxed) == 0 { None } else { look_up() }
}

#[cold]
fn look_up() -> Option<&'static Player> {
    Playing::get().filter(|player| !player.simulation.is_over())
}

impl Player {
    /// Waits for the first turn, runs `body` as this player, and passes the turn on for good.
    pub(crate) fn play<R>(self, body: impl FnOnce() -> R) -> R {
        // Only one runs at a time, and passing the turn is several times quicker within a core.
        let _pinned = super::sys::Pinned::to(self.simulation.cpu);
        PLAYERS.fetch_add(1, Relaxed);
        let _leave = scopeguard::guard((), |()| {
            PLAYERS.fetch_sub(1, Relaxed);
            self.leave();
        });
        Playing::with(&self, || {
            self.await_turn();
            body()
        })
    }
}
