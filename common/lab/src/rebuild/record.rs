//! What a learner's crate remembers of the release that made it.
//!
//! The reference functions fit the files from which they were cut, and may not fit a later
//! release's. So the crate keeps them. It also keeps fingerprints of those files, by which a later
//! release tells the learner's work from ours.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::fingerprints::Fingerprints;
use super::{read, shown};

pub const FILE: &str = ".reference.toml";

/// It covers this file, the manifest, and the arguments of the judge. A release that changes any of
/// them must go on reading the older formats.
pub const FORMAT: i64 = 2;

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Record {
    pub format: i64,
    pub steps: Vec<RecordedStep>,
    /// Format 1 has none; see [`Fingerprints::of_format_1`].
    #[serde(default)]
    pub skeleton: Fingerprints,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct RecordedStep {
    pub name: String,
    pub functions: Vec<Reference>,
}

/// A function as the stage had it.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub file: String,
    /// As `name` or `Owner::name`.
    pub name: String,
    /// Those of its file, which the learner is free to change.
    pub imports: String,
    pub code: String,
}

impl Record {
    pub fn read(directory: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Label {
            format: i64,
        }

        let path = directory.join(FILE);
        let (text, damaged) = (read(&path)?, || format!("{} is damaged", shown(&path)));
        let Label { format } = toml::from_str(&text).with_context(damaged)?;
        ensure!(
            (1..=FORMAT).contains(&format),
            "{} has format {format}, but this release reads formats 1 to {FORMAT}; update gmp",
            shown(directory)
        );
        let record: Self = toml::from_str(&text).with_context(damaged)?;
        ensure!(format == 1 || record.skeleton.has_file("lib.rs"), damaged());
        Ok(record)
    }

    pub fn text(&self) -> Result<String> {
        let warning = "# The solutions. `gmp check` and `gmp solution` need this file as it is.";
        Ok(format!("{warning}\n{}", toml::to_string(self)?))
    }
}

impl Reference {
    /// What it is called in [`Self::code`], where it has no owner.
    pub fn short_name(&self) -> &str {
        self.name.rsplit("::").next().unwrap_or_default()
    }
}
