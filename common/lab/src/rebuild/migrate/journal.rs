//! Changes a learner's crate so that nothing is lost, wherever it is interrupted.
//!
//! The crate is copied, and then the list of changes is saved in it. Only then is any made, and the
//! list is deleted last. A check that finds a list does all this again, copy included, since the
//! learner may have gone on working.
//!
//! The crate is changed where it is, and not swapped for another, because a shell that was inside it
//! would follow the old one.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::rebuild::{read, shown};
use crate::scaffold;

const FILE: &str = ".migration.toml";

/// Files are named from the crate's directory.
#[derive(Serialize, Deserialize)]
pub struct Journal {
    pub report: String,
    pub remove: Vec<String>,
    pub write: BTreeMap<String, String>,
}

impl Journal {
    pub fn left_in(directory: &Path) -> Result<Option<Self>> {
        let path = directory.join(FILE);
        let damaged = || format!("{} is damaged", shown(&path));
        path.exists().then(|| toml::from_str(&read(&path)?).with_context(damaged)).transpose()
    }

    /// Returns what to tell the learner.
    pub fn apply(mut self, directory: &Path) -> Result<String> {
        let (place, path) = (shown(directory), directory.join(FILE));
        let copy = self.back_up(directory).with_context(|| format!("cannot copy {place}"))?;
        let copy = shown(&copy);
        self.report = if path.exists() {
            format!(
                "{}It was interrupted. Anything that you changed since is in {copy}.\n",
                self.report
            )
        } else {
            format!(
                "Migrated {place} to this release. The old crate is in {copy}.\n{}",
                self.report
            )
        };
        scaffold::replace(&path, &toml::to_string(&self)?)?;
        self.make_changes(directory).with_context(|| {
            format!("the migration of {place} is unfinished, and the next check goes on with it")
        })?;
        fs::remove_file(path)?;
        Ok(self.report + "\n")
    }

    fn make_changes(&self, directory: &Path) -> Result<()> {
        for (name, text) in &self.write {
            scaffold::replace(&directory.join(name), text)?;
        }
        for path in self.remove.iter().map(|name| directory.join(name)) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                removed => removed.with_context(|| format!("cannot remove {}", shown(&path)))?,
            }
        }
        Ok(())
    }

    /// Copies `stage3` to `stage3.old`, or `stage3.old2` and so on. Only a whole copy gets that name.
    fn back_up(&self, directory: &Path) -> io::Result<PathBuf> {
        let draft = directory.with_extension("gmp-draft");
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        self.copy(directory, &draft, Path::new(""))?;
        let names = ["old".to_owned()].into_iter().chain((2..).map(|n| format!("old{n}")));
        let mut places = names.map(|name| directory.with_extension(name));
        let copy = places.find(|it| it.symlink_metadata().is_err()).expect("there is no last name");
        fs::rename(draft, &copy)?;
        Ok(copy)
    }

    fn copy(&self, original: &Path, copy: &Path, name: &Path) -> io::Result<()> {
        let (from, to) = (original.join(name), copy.join(name));
        // A link would not preserve what is about to be changed through it.
        let will_change =
            self.write.keys().chain(&self.remove).any(|it| Path::new(it).starts_with(name));
        if from.is_symlink() && !will_change {
            symlink(fs::read_link(from)?, to)?;
        } else if from.is_file() {
            fs::copy(from, &to)?;
            if will_change {
                File::open(to)?.sync_all()?;
            }
        } else if from.is_dir() && name != "target" {
            fs::create_dir(to)?;
            for entry in fs::read_dir(from)? {
                self.copy(original, copy, &name.join(entry?.file_name()))?;
            }
        }
        Ok(())
    }
}
