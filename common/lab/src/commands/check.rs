//! `gmp check`: judges a learner's stage, step by step.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use anyhow::{Result, bail};
use notify::{EventKind, RecursiveMode, Watcher};

use super::steps::parse_stage_number;
use crate::rebuild::{self, Judge, Task, Workbook, shown};
use crate::{print, scaffold};

/// An editor saves in several steps. It has finished once it has been quiet for this long.
const SETTLING: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    /// The stage to check [default: the one that you edited last]
    #[arg(value_name = "N", value_parser = parse_stage_number, allow_negative_numbers = true)]
    stage: Option<usize>,
    /// Check again whenever a file is saved, until Ctrl-C
    #[arg(long)]
    watch: bool,
}

pub fn execute(args: &Args) -> Result<String> {
    let (stage, directory) = rebuild::locate(args.stage)?;
    if args.watch { watch(stage, &directory.join("src")) } else { check(stage) }
}

fn watch(stage: usize, src: &Path) -> Result<String> {
    let (sender, saves) = mpsc::channel();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        // Building reads the files, which must not start another build.
        let is_save = |event: notify::Event| {
            !matches!(event.kind, EventKind::Access(_))
                && event.paths.iter().any(|path| rebuild::is_rust(path))
        };
        if event.is_ok_and(is_save) {
            let _ = sender.send(());
        }
    })?;
    watcher.watch(src, RecursiveMode::Recursive)?;
    loop {
        let ending = check(stage).unwrap_or_else(|error| format!("error: {error:#}\n"));
        print(&format!("{ending}\nWatching {} for changes. Ctrl-C ends it.\n", shown(src)))?;
        saves.recv()?;
        while saves.recv_timeout(SETTLING).is_ok() {}
        print(&format!("\n{}\n", "-".repeat(72)))?;
    }
}

/// Prints each step's result as it comes, and returns the closing words if all pass.
fn check(stage: usize) -> Result<String> {
    print(&rebuild::migrate(stage)?)?;
    let workbook = &Workbook::open(Some(stage))?;
    let (tasks, gmp) = (&workbook.tasks, scaffold::command()?);
    let patience =
        if workbook.was_checked() { "" } else { " The first build takes a minute or so." };
    print(&format!("Checking {}.{patience}\n", shown(&workbook.directory)))?;
    let judge = Judge::build(workbook)?;
    for (passed, task) in tasks.iter().enumerate() {
        let ahead = &tasks[passed + 1..];
        let Some(failure) = judge.try_task(task, ahead)? else {
            print(&progress("ok", task))?;
            continue;
        };
        workbook.bookmark(Some(task))?;
        let rest = String::from_iter(ahead.iter().map(|task| progress("", task)));
        let directions = workbook.directions(task)?;
        print(&format!("{}{rest}\n{failure}{directions}", progress("->", task)))?;
        print(&format!("Stuck?    {gmp} hint, and then {gmp} solution\n\n"))?;
        bail!("step {} does not pass yet; {passed} of {} do", task.number, tasks.len());
    }
    workbook.bookmark(None)?;
    Ok(farewell(workbook, gmp))
}

fn progress(mark: &str, task: &Task) -> String {
    format!("  {mark:<2}  {}  {}\n", task.number, task.step.title)
}

fn farewell(Workbook { stage, tasks, .. }: &Workbook, gmp: &str) -> String {
    let unseen = tasks.iter().filter_map(|task| Some((&task.number, task.step.blind_spot?)));
    let unseen = unseen.map(|(number, mistake)| [number.clone(), mistake.to_owned()]);
    let title = format!("The checks cannot see these, so compare with `{gmp} solution STEP`:");
    let unseen = Some(Vec::from_iter(unseen)).filter(|rows| !rows.is_empty());
    let unseen = unseen.map(|rows| super::definitions(&title, rows)).unwrap_or_default();
    let next = match rebuild::stages().find(|next| next > stage) {
        Some(next) => format!("{gmp} start {next}"),
        None => format!("{gmp} new NAME, for a scheduler of your own"),
    };
    format!("\nAll {} steps pass.\n{unseen}Next: {next}\n", tasks.len())
}
