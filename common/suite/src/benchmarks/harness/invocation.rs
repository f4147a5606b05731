//! The `cargo bench` command that started this process.
//!
//! Cargo tells a benchmark nothing about the others that it runs, so this looks at cargo itself.

use std::os::unix::process::parent_id;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use crate::Stage;

/// The package pattern that selects every stage.
const EVERY_STAGE: &str = "stage*";
/// Cargo runs them in the order of their names.
const EARLIER_STAGES: [&str; 3] = ["stage1-", "stage2-", "stage3-"];

pub(super) struct Invocation {
    /// The same for all the benchmarks of one command, and for no others.
    pub(super) id: String,
    runs_every_stage: bool,
}

impl Invocation {
    pub(super) fn current() -> Invocation {
        Invocation::of_cargo().unwrap_or_else(|| Invocation {
            id: format!("{:?}", std::time::SystemTime::now()),
            runs_every_stage: false,
        })
    }

    /// `None` if something else started this process, such as a shell or a profiler.
    fn of_cargo() -> Option<Invocation> {
        let pid = Pid::from_u32(parent_id());
        let mut system = System::new().ok()?;
        let command_line = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, command_line);
        let cargo = system.process(pid).filter(|p| p.name() == "cargo")?;
        let mut arguments = cargo.cmd().iter().take_while(|&argument| argument != "--");
        Some(Invocation {
            id: format!("{pid}@{}", cargo.start_time()),
            runs_every_stage: arguments.any(|a| a.to_string_lossy().ends_with(EVERY_STAGE)),
        })
    }

    /// Whether another stage is sure to follow. If in doubt, a table too many beats none.
    pub(super) fn goes_on_after(&self, stage: Stage) -> bool {
        let earlier = EARLIER_STAGES.map(|prefix| stage.name().starts_with(prefix));
        self.runs_every_stage && earlier.contains(&true)
    }
}
