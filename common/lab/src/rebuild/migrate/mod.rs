//! Brings a learner's crate up to this release's skeleton.
//!
//! It is a three-way merge of named pieces: the learner's crate, the new skeleton, and fingerprints
//! of the old one. Pieces are matched by name, in whichever file they are, so only `spelling` knows
//! what any release changed.
//!
//! | Module | Job |
//! |---|---|
//! | `moves` | Works out which files and types have new names |
//! | `spelling` | Rewrites the forms that an earlier release allowed in a body |
//! | `merge` | Carries the learner's pieces into the new files |
//! | `gaps` | Fits their body for a step to the new signature and note |
//! | `links` | Gives what was carried the imports and visibility that it needs |
//! | `manifest` | Merges `Cargo.toml` |
//! | `journal` | Copies the crate, and then changes it |

mod gaps;
mod journal;
mod links;
mod manifest;
mod merge;
mod moves;
mod spelling;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::Path;

use anyhow::{Context, Result};

use super::blank::Skeleton;
use super::fingerprints::Fingerprints;
use super::record::{self, Record};
use super::{directory, outlines, shown};
use crate::scaffold::{self, MANIFEST, paths};
use journal::Journal;

/// Migrates the crate of `stage` if it is out of date, and returns what to tell the learner.
pub fn migrate(stage: usize) -> Result<String> {
    let directory = directory(stage)?;
    // A check in another terminal waits here. Not every file system has locks.
    let _lock = File::open(&directory).inspect(|directory| _ = directory.lock());

    let mut said = match Journal::left_in(&directory)? {
        Some(interrupted) => interrupted.apply(&directory)?,
        None => String::new(),
    };
    let (record, skeleton) = (Record::read(&directory)?, Skeleton::of(stage)?);
    if record != skeleton.record {
        let journal = plan(&directory, stage, record, skeleton).with_context(|| {
            format!("{} needs migrating to this release, but is left as it is", shown(&directory))
        })?;
        said += &journal.apply(&directory)?;
    }
    paths::mend(&directory)?;
    Ok(said)
}

/// Works out every change, and makes none.
fn plan(directory: &Path, stage: usize, mut record: Record, new: Skeleton) -> Result<Journal> {
    if record.format == 1 {
        record.skeleton = Fingerprints::of_format_1(stage)?;
    }
    let theirs = outlines(&directory.join("src"), |text| text.replace("\r\n", "\n"))?;
    let mut report = Report::default();
    let merged = merge::sources(&theirs, &record, &new, &mut report)?;

    let mut manifest = paths::document(&directory.join(MANIFEST))?;
    let has_own_dependencies =
        manifest::merge(&mut manifest, &record.skeleton, &new, &merged, &mut report)?;
    paths::point_at_sources(&mut manifest, directory)?;

    let mut write = BTreeMap::from([
        (MANIFEST.to_owned(), manifest.to_string()),
        (record::FILE.to_owned(), new.record.text()?),
    ]);
    write.extend(paths::mended_config(directory)?);
    if !has_own_dependencies || !directory.join("Cargo.lock").exists() {
        write.insert("Cargo.lock".to_owned(), scaffold::read("Cargo.lock")?);
    }
    let gone = theirs.keys().filter(|file| !merged.contains_key(*file));
    let remove = gone.map(|file| format!("src/{file}")).collect();
    let changed = merged
        .into_iter()
        .filter(|(file, merged)| theirs.get(file).is_none_or(|theirs| theirs.text != merged.text));
    write.extend(changed.map(|(file, merged)| (format!("src/{file}"), merged.text)));
    Ok(Journal { report: report.text(), remove, write })
}

/// What the learner is told.
#[derive(Default)]
struct Report {
    /// By the file that now has them.
    carried: BTreeMap<String, Vec<String>>,
    to_review: BTreeSet<String>,
    not_carried: BTreeSet<String>,
}

impl Report {
    fn carry(&mut self, file: &str, what: impl Into<String>) {
        self.carried.entry(format!("src/{file}")).or_default().push(what.into());
    }

    fn leave(&mut self, file: &str, what: &str, why: &str) {
        self.not_carried.insert(format!("src/{file}: {what}: {why}"));
    }

    fn text(self) -> String {
        let carried = self.carried.iter().map(|(file, all)| format!("{file}: {}", all.join(", ")));
        let sections = [
            ("Carried over:", carried.collect()),
            ("Look these over:", self.to_review),
            ("Not carried over, and so only in the old crate:", self.not_carried),
        ];
        let layout = textwrap::Options::new(100).initial_indent("  ").subsequent_indent("      ");
        let mut text = String::new();
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            text += &format!("{title}\n");
            text.extend(lines.iter().map(|line| textwrap::fill(line, &layout) + "\n"));
        }
        text
    }
}
