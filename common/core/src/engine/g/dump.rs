//! A goroutine as Go's dumps show it.

use std::fmt;
use std::sync::atomic::Ordering::Relaxed;

use super::{Function, Record, Status};

fn name_of(id: u64, function: &Function) -> &'static str {
    if id == 1 { "main.main" } else { function.name() }
}

/// It allocates nothing, since the report of a stack overflow uses it in a signal handler.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let status = self.status.load();
        write!(f, "goroutine {} [{status}", self.id().0)?;
        if self.locked_m().is_some() {
            f.write_str(", locked to thread")?;
        }
        self.with_options(|options| Some(write!(f, ", name {:?}", options.name.as_ref()?)))
            .transpose()?;
        writeln!(f, "]:\n{}()", name_of(self.id().0, self.function.load()))?;

        if let (Status::Waiting(_), Some(place)) = (status, self.stopped_at.load()) {
            writeln!(f, "\t{}:{}", place.file(), place.line())?;
        }
        if self.id().0 == 1 {
            return Ok(());
        }
        if let Some(parent) = self.parent_function.load() {
            let parent_id = self.parent.load(Relaxed);
            writeln!(f, "created by {} in goroutine {parent_id}", name_of(parent_id, parent))?;
        }
        let place = self.created_at.load();
        writeln!(f, "\t{}:{}", place.file(), place.line())
    }
}
