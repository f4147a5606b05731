//! A learner's copy of a stage, in which the functions of each step are theirs to write.
//!
//! | File in the crate | Holds |
//! |---|---|
//! | `src/` | The stage, with gaps. Only the learner and a migration change it. |
//! | `.reference.toml` | The format's version, the functions that were taken out, and fingerprints of the rest. |
//! | `.check/` | What `gmp check` builds, and what it leaves. It can be deleted. |
//! | `.migration.toml` | What a migration has yet to write. It is there only while one is under way. |

mod blank;
mod checked;
mod fingerprints;
mod migrate;
mod record;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use gmp_exercises::Step;
use gmp_outline::{Outline, Piece};

use blank::Skeleton;
pub use checked::Judge;
pub use migrate::migrate;
use record::{Record, Reference};

use crate::scaffold;

/// The name of the step at which the last check stopped.
const BOOKMARK: &str = ".check/stopped-at";

/// A crate's Rust files, by their paths from `src`.
type Sources = BTreeMap<String, Outline>;

/// A crate that `gmp start` has made.
pub struct Workbook {
    pub directory: PathBuf,
    pub stage: usize,
    /// The steps that both the crate and this release know.
    pub tasks: Vec<Task>,
}

/// A step, as one crate has it.
pub struct Task {
    /// As in `3.2`.
    pub number: String,
    pub step: &'static Step,
    pub functions: Vec<Reference>,
}

impl Workbook {
    pub fn create(stage: usize) -> Result<Self> {
        Skeleton::of(stage)?.create(&directory(stage)?)?;
        let workbook = Self::open(Some(stage))?;
        // The manifest names the copy, so without it `cargo fmt` would fail.
        checked::copy(&workbook)?;
        Ok(workbook)
    }

    /// The crate of `stage`, or else the one that was edited last.
    pub fn open(stage: Option<usize>) -> Result<Self> {
        let (stage, directory) = locate(stage)?;
        let place = shown(&directory);
        let recorded = Record::read(&directory)?.steps.into_iter();
        let tasks = recorded.filter_map(|recorded| {
            let (number, step) = numbered(stage).find(|(_, step)| step.name == recorded.name)?;
            Some(Task { number, step, functions: recorded.functions })
        });
        let tasks = Vec::from_iter(tasks);
        ensure!(!tasks.is_empty(), "{place} has none of stage {stage}'s steps");
        Ok(Self { directory, stage, tasks })
    }

    /// The task with this number, or else the one at which the last check stopped.
    pub fn task(&self, number: Option<&str>) -> Result<&Task> {
        let Some(number) = number else {
            let Ok(name) = fs::read_to_string(self.directory.join(BOOKMARK)) else {
                return Ok(&self.tasks[0]);
            };
            let (found, stage) =
                (self.tasks.iter().find(|task| task.step.name == name), self.stage);
            return found
                .with_context(|| format!("every step passes, so name one, as in {stage}.1"));
        };
        let found = self.tasks.iter().find(|task| task.number == number);
        found.with_context(|| format!("{} was made without step {number}", shown(&self.directory)))
    }

    pub fn was_checked(&self) -> bool {
        self.directory.join(BOOKMARK).exists()
    }

    pub fn bookmark(&self, stopped_at: Option<&Task>) -> Result<()> {
        scaffold::write(&self.directory, [(BOOKMARK, stopped_at.map_or("", |task| task.step.name))])
    }

    /// Where the functions of `task` are, and what explains them.
    pub fn directions(&self, task: &Task) -> Result<String> {
        let mut text = String::new();
        for Reference { file, name, .. } in &task.functions {
            let path = self.directory.join("src").join(file);
            // A file that does not parse is no reason to withhold a hint.
            let line = line_of(&path, name).map(|line| format!(":{line}")).unwrap_or_default();
            text += &format!("Write:    {name}, at {}{line}\n", shown(&path));
        }
        let chapter = scaffold::sources()?.join("book/src").join(task.step.chapter);
        Ok(text + &format!("Read:     {}\n", shown(&chapter)))
    }
}

/// The steps of `stage`, each with its number.
pub fn numbered(stage: usize) -> impl Iterator<Item = (String, &'static Step)> {
    let steps = (1..).zip(gmp_exercises::STAGES[stage - 1]);
    steps.map(move |(number, step)| (format!("{stage}.{number}"), step))
}

pub fn stages() -> impl Iterator<Item = usize> {
    1..=gmp_exercises::STAGES.len()
}

/// `path` as it is best typed from the current directory.
pub fn shown(path: &Path) -> String {
    let within = env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok());
    within.filter(|rest| rest.file_name().is_some()).unwrap_or(path).display().to_string()
}

/// The stage and directory of the crate of `stage`, or else of the one that was edited last.
pub fn locate(stage: Option<usize>) -> Result<(usize, PathBuf)> {
    let (stage, gmp) = (stage.map_or_else(last_edited, Ok)?, scaffold::command()?);
    let directory = directory(stage)?;
    let place = shown(&directory);
    ensure!(directory.is_dir(), "there is no {place}; make it with `{gmp} start {stage}`");
    Ok((stage, directory))
}

fn directory(stage: usize) -> Result<PathBuf> {
    Ok(scaffold::learn()?.join(format!("stage{stage}")))
}

fn last_edited() -> Result<usize> {
    let edited = |stage| {
        let files = rust_files(&directory(stage).ok()?.join("src")).ok()?;
        let times = files.iter().filter_map(|file| file.metadata().ok()?.modified().ok());
        Some((times.max()?, stage))
    };
    let (learn, gmp) = (shown(&scaffold::learn()?), scaffold::command()?);
    let latest = stages().filter_map(edited).max().map(|(_, stage)| stage);
    latest.with_context(|| format!("there is no stage in {learn}; begin with `{gmp} start 1`"))
}

/// The Rust files in and below `directory`, but for the hidden ones that editors leave.
fn rust_files(directory: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in walkdir::WalkDir::new(directory).sort_by_file_name() {
        files.extend(Some(entry?.into_path()).filter(|path| is_rust(path)));
    }
    Ok(files)
}

/// Reads the Rust files in and below `src`, and parses what `prepare` makes of each.
fn outlines(src: &Path, prepare: impl Fn(String) -> String) -> Result<Sources> {
    let outline = |path: PathBuf| {
        let outline = Outline::new(prepare(read(&path)?))
            .with_context(|| format!("{} does not parse", shown(&path)))?;
        Ok((path.strip_prefix(src)?.display().to_string(), outline))
    };
    rust_files(src)?.into_iter().map(outline).collect()
}

pub fn is_rust(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with(".rs") && !name.starts_with('.')
}

/// Without any byte-order mark, which the parser's offsets do not count.
fn read(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", shown(path)))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

fn function(source: &str, name: &str) -> Result<gmp_outline::Function> {
    gmp_outline::find(source, name)?.function.with_context(|| format!("{name} is not a function"))
}

/// The function called `name` or `Owner::name`.
fn function_in<'a>(file: &'a Outline, name: &str) -> Option<&'a Piece> {
    file.pieces.iter().find(|piece| piece.function.is_some() && piece.path() == name)
}

fn line_of(path: &Path, name: &str) -> Result<usize> {
    let source = read(path)?;
    Ok(source[..=function(&source, name)?.body.start].lines().count())
}
