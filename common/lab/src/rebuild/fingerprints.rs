//! Enough of a skeleton to tell what a learner has added to it or changed, and none of its code.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use gmp_outline::{Outline, Piece, hash_of_code, hash_of_text};
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use super::Sources;
use crate::scaffold::MANIFEST;

/// The key of a file's comments that belong to no piece.
pub const LOOSE_COMMENTS: &str = "comments between items";

/// For each file, a fingerprint of each piece by its key. An import has a key alone.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprints(BTreeMap<String, BTreeMap<String, String>>);

impl Fingerprints {
    pub fn of(sources: &Sources, manifest: &Table) -> Self {
        let files = sources.iter().map(|(file, outline)| (file.clone(), of_file(outline)));
        let settings = settings(manifest).into_iter().map(|(key, it)| (key, of_setting(it)));
        Self(files.chain([(MANIFEST.to_owned(), settings.collect())]).collect())
    }

    /// Only one release wrote format 1, so what its crates do not record is known.
    pub fn of_format_1(stage: usize) -> Result<Self> {
        let mut stages: BTreeMap<String, Self> = toml::from_str(include_str!("format-1.toml"))?;
        stages.remove(&format!("stage{stage}")).context("format 1 has no such stage")
    }

    pub fn has_file(&self, file: &str) -> bool {
        self.0.contains_key(file)
    }

    pub fn get(&self, file: &str, key: &str) -> Option<&str> {
        Some(self.0.get(file)?.get(key)?)
    }

    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str).filter(|file| *file != MANIFEST)
    }

    pub fn keys(&self, file: &str) -> impl Iterator<Item = &str> {
        self.0.get(file).into_iter().flat_map(|keys| keys.keys().map(String::as_str))
    }
}

fn of_file(file: &Outline) -> BTreeMap<String, String> {
    let mut prints = BTreeMap::from_iter(file.imports.iter().map(|it| (it.key(), String::new())));
    prints.insert(LOOSE_COMMENTS.to_owned(), hash_of_text(&file.loose_comments()));
    for piece in &file.pieces {
        let text = &file.text[piece.head()];
        prints.insert(piece.key(), of_piece(text));
        prints.extend(notes(text).last().map(|note| (key_of_note(piece), hash_of_text(note))));
    }
    prints
}

/// A hash of the code, and then one that covers the comments too.
pub fn of_piece(text: &str) -> String {
    format!("{} {}", hash_of_code(text), hash_of_text(text))
}

/// Whether two pieces differ in their comments at most.
pub fn same_code(one: &str, other: &str) -> bool {
    one.split(' ').next() == other.split(' ').next()
}

pub fn key_of_note(function: &Piece) -> String {
    format!("note in {}", function.key())
}

/// What may be the task's note in `function`: its first line, its first two lines, and so on to the
/// end of the comment, to which a learner may have added.
pub fn notes(function: &str) -> impl Iterator<Item = &str> {
    let rest = function.find("// Step ").map_or("", |start| &function[start..]);
    let lines = rest.split_inclusive('\n').take_while(|line| line.trim_start().starts_with("//"));
    lines.scan(0, |end, line| {
        *end += line.len();
        Some(rest[..*end].trim_end())
    })
}

/// A manifest's entries, under keys such as `dependencies.mio`.
pub fn settings(manifest: &Table) -> BTreeMap<String, &Value> {
    let mut settings = BTreeMap::new();
    for (section, value) in manifest {
        match value.as_table() {
            Some(table) => {
                settings.extend(table.iter().map(|(name, it)| (format!("{section}.{name}"), it)));
            }
            None => _ = settings.insert(section.clone(), value),
        }
    }
    settings
}

/// It leaves out a dependency's path, which differs from one place to another.
pub fn of_setting(value: &Value) -> String {
    let mut value = value.clone();
    value.as_table_mut().map(|table| table.remove("path"));
    let mut json = serde_json::json!(value);
    json.sort_all_objects();
    hash_of_text(&json.to_string())
}
