//! One runtime's process.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{self, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::build::Entrant;
use super::roster::Peer;

/// Every runtime is to have its default settings.
const SETTINGS: [&str; 4] = ["GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT"];

/// A child's answer for a workload.
#[derive(Serialize, Deserialize)]
pub struct Timing {
    pub operations: f64,
    pub nanoseconds: f64,
}

/// A peer's answer for a scenario.
pub type Figures = HashMap<String, f64>;

/// Dropping it kills the process.
pub struct Child {
    pub peer: Peer,
    process: process::Child,
    replies: BufReader<ChildStdout>,
}

impl Child {
    pub fn start(entrant: &Entrant, name: &str, procs: usize) -> Result<Child> {
        let mut command = Command::new(&entrant.program);
        if entrant.peer == Peer::Stage4 {
            command.arg("as-peer");
        }
        command.args([name, &procs.to_string()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        for setting in SETTINGS {
            command.env_remove(setting);
        }
        for (constant, value) in gmp_suite::shape() {
            command.env(format!("GMP_{constant}"), value.to_string());
        }
        #[cfg(target_os = "linux")]
        die_with_us(&mut command);
        let mut process =
            command.spawn().with_context(|| format!("cannot start {}", entrant.peer))?;
        let replies = BufReader::new(process.stdout.take().expect("it is piped"));
        Ok(Child { peer: entrant.peer, process, replies })
    }

    /// Has it make one run at `size`.
    pub fn ask<T: DeserializeOwned>(&mut self, size: u64) -> Result<T> {
        // If the process has ended, reading says how.
        let _ = writeln!(self.process.stdin.as_ref().expect("it is piped"), "{size}");
        Ok(serde_json::from_str(&self.read_line()?)?)
    }

    pub fn read_line(&mut self) -> Result<String> {
        let mut line = String::new();
        if self.replies.read_line(&mut line)? == 0 {
            bail!("the process of {} ended with {}", self.peer, self.process.wait()?);
        }
        Ok(line)
    }

    /// Stops every thread. An idle runtime would still poll, collect garbage or give memory back.
    pub fn pause(&self) -> Result<()> {
        Ok(kill_process(Pid::from_child(&self.process), Signal::STOP)?)
    }

    pub fn resume(&self) -> Result<()> {
        Ok(kill_process(Pid::from_child(&self.process), Signal::CONT)?)
    }
}

/// A stopped child would not notice that this process had been killed. Only Linux has a remedy.
#[cfg(target_os = "linux")]
pub fn die_with_us(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    let arrange = || Ok(rustix::process::set_parent_process_death_signal(Some(Signal::KILL))?);
    // SAFETY: the closure makes one system call, and neither allocates nor takes a lock.
    unsafe { command.pre_exec(arrange) };
}

impl Drop for Child {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
