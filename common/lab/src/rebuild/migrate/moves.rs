//! Works out the new names of files and types, from the names of what is in them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gmp_outline::{Kind, Outline, Piece, identifiers};

use crate::rebuild::Sources;
use crate::rebuild::fingerprints::Fingerprints;

pub const ROOT: &str = "lib.rs";

/// The file that takes the place of each of `theirs`. For one of ours, that is whichever has the
/// most of its pieces. One of the learner's stays where it is, or moves with its parent module.
pub fn successors(theirs: &Sources, old: &Fingerprints, new: &Sources) -> BTreeMap<String, String> {
    let mut successors = BTreeMap::new();
    for (file, outline) in theirs.iter().filter(|(file, _)| old.has_file(file)) {
        let pieces = outline.pieces.iter().filter(|piece| piece.kind != Kind::Preamble);
        let keys = BTreeSet::from_iter(pieces.map(Piece::key));
        let shared =
            |new: &Outline| new.pieces.iter().filter(|it| keys.contains(&it.key())).count();
        let best = new.iter().max_by_key(|(name, new)| (shared(new), *name == file, *name == ROOT));
        let best = best.filter(|_| file != ROOT).map_or(ROOT, |(name, _)| name);
        successors.insert(file.clone(), best.to_owned());
    }
    let directory =
        |file: &str| String::from_iter(module(file).split("::").skip(1).map(|it| format!("{it}/")));
    let moved = successors.iter().filter(|(file, _)| *file != ROOT);
    let moved = Vec::from_iter(moved.map(|(from, to)| (directory(from), directory(to))));
    for file in theirs.keys().filter(|file| !old.has_file(file)) {
        let follow = |(from, to): &(String, String)| Some(to.clone() + file.strip_prefix(from)?);
        let place = moved.iter().rev().find_map(follow).unwrap_or_else(|| file.clone());
        // The skeleton may now have a module of that name, in a file of either style.
        let ours = new.keys().find(|ours| module(ours) == module(&place));
        successors.insert(file.clone(), ours.cloned().unwrap_or(place));
    }
    successors
}

/// The path of the module that `file` holds, as in `crate::steal`.
pub fn module(file: &str) -> String {
    let path = file.trim_end_matches(".rs").trim_end_matches("/mod").replace('/', "::");
    if file == ROOT { "crate".to_owned() } else { format!("crate::{path}") }
}

/// The new name of each type of ours that has gone, if a new one has most of its members.
pub fn renamed_types(
    theirs: &Sources,
    old: &Fingerprints,
    new: &Sources,
) -> BTreeMap<String, String> {
    let ours = theirs.iter().flat_map(|(file, outline)| {
        outline.pieces.iter().filter(move |piece| old.get(file, &piece.key()).is_some())
    });
    let (before, after) = (members(ours), members(new.values().flat_map(|file| &file.pieces)));
    let is_in = |files: &Sources, name: &str| files.values().any(|file| file.binds(name));
    let renamed = before.iter().filter(|(name, _)| !is_in(new, name)).filter_map(|(name, had)| {
        let fresh = after.iter().filter(|(name, _)| !is_in(theirs, name));
        let (shared, successor) =
            fresh.map(|(name, has)| (had.intersection(has).count(), name)).max()?;
        (2 * shared > had.len()).then(|| (name.to_string(), successor.to_string()))
    });
    renamed.collect()
}

fn members<'a>(pieces: impl Iterator<Item = &'a Piece>) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    let mut members = BTreeMap::<_, BTreeSet<_>>::new();
    for piece in pieces.filter(|piece| piece.of_trait.is_none()) {
        if let Some(owner) = &piece.owner {
            members.entry(owner.as_str()).or_default().insert(piece.name.as_str());
        }
    }
    members
}

/// New names for those of the learner's helpers whose names this release has taken.
pub fn clashes(
    theirs: &Sources,
    old: &Fingerprints,
    new: &Sources,
    successors: &BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    let mut names = BTreeMap::new();
    for (file, outline) in theirs {
        for piece in outline.pieces.iter().filter(|it| it.of_trait.is_none()) {
            let (key, name) = (piece.key(), &piece.name);
            let is_taken = match piece.kind {
                Kind::Item if !new.contains_key(&successors[file]) => false,
                Kind::Item | Kind::Associated | Kind::Field => {
                    new.values().any(|it| it.get(&key).is_some())
                }
                _ => false,
            };
            if is_taken && old.files().all(|file| old.get(file, &key).is_none()) {
                let prefix = match name.chars().next() {
                    _ if *name == name.to_uppercase() => "MY_",
                    Some('A'..='Z') => "My",
                    _ => "my_",
                };
                names.insert(name.clone(), format!("{prefix}{name}"));
            }
        }
    }
    names
}

/// `code`, with each identifier that is a key of `names` replaced.
pub fn rename(code: &str, names: &BTreeMap<String, String>) -> String {
    let mut renamed = code.to_owned();
    for (name, place) in identifiers(code).into_iter().rev() {
        if let Some(new) = names.get(&name) {
            renamed.replace_range(place, new);
        }
    }
    renamed
}

/// The same for whole files. Each piece keeps its index.
pub fn rename_all(files: &Sources, names: &BTreeMap<String, String>) -> Result<Sources> {
    let rename = |(file, it): (&String, &Outline)| {
        Ok((file.clone(), Outline::new(rename(&it.text, names))?))
    };
    files.iter().map(rename).collect()
}
