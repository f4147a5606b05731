//! Reading and writing, with errors that name the file.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use walkdir::WalkDir;

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_toml<T: DeserializeOwned>(path: &Path) -> Result<T> {
    toml::from_str(&read(path)?).with_context(|| format!("in {}", path.display()))
}

/// Makes the file's directory too.
pub fn write(path: &Path, text: &str) -> Result<()> {
    let made = path.parent().map_or(Ok(()), fs::create_dir_all);
    let written = made.and_then(|()| fs::write(path, text));
    written.with_context(|| format!("cannot write {}", path.display()))
}

/// The files at any depth, in order; none if there is no such directory.
pub fn all_under(directory: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = WalkDir::new(directory).sort_by_file_name().into_iter().flatten();
    entries.filter(|entry| !entry.file_type().is_dir()).map(walkdir::DirEntry::into_path)
}

/// Those that have this extension.
pub fn under(directory: &Path, extension: &str) -> Vec<PathBuf> {
    all_under(directory)
        .filter(|path| path.extension().is_some_and(|its| its == extension))
        .collect()
}
