//! Which programs, workloads and cases a simulation can run.

/// What a job relies on besides the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    /// The job waits and tells the time only through the runtime, so a simulation can run it.
    RuntimeOnly,
    /// The job uses sockets, processes, ordinary threads, std's blocking calls or a spin on an atomic.
    RealOs,
}
