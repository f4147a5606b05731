//! Makes this release's changes in a learner's `Cargo.toml`, and keeps theirs.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item, TableLike};

use super::Report;
use crate::rebuild::Sources;
use crate::rebuild::blank::Skeleton;
use crate::rebuild::fingerprints::{Fingerprints, of_setting, settings};
use crate::scaffold::MANIFEST;

/// Says whether the learner has dependencies of their own.
pub fn merge(
    manifest: &mut DocumentMut,
    old: &Fingerprints,
    new: &Skeleton,
    merged: &Sources,
    report: &mut Report,
) -> Result<bool> {
    let theirs = manifest.to_string().parse()?;
    let (theirs, ours) = (settings(&theirs), settings(&new.manifest));
    let is_used = |key: &str| {
        let name = key.strip_prefix("dependencies.").map(|name| name.replace('-', "_") + "::");
        name.is_some_and(|name| merged.values().any(|file| file.text.contains(&name)))
    };
    let mut kept = Vec::new();
    for key in BTreeSet::from_iter(theirs.keys().chain(ours.keys())) {
        let [their_print, our_print] =
            [&theirs, &ours].map(|it| it.get(key).map(|it| of_setting(it)));
        let old_print = old.get(MANIFEST, key);
        if their_print == our_print {
            continue;
        }
        if their_print.as_deref() == old_print && (our_print.is_some() || !is_used(key)) {
            set(manifest, key, ours.get(key).copied())?;
        } else if our_print.is_some() && our_print.as_deref() != old_print {
            let ours = ours[key];
            report
                .to_review
                .insert(format!("{MANIFEST}: {key} is as you had it; ours is now {ours}"));
        } else if their_print.is_some() {
            kept.push(key.clone());
        }
    }
    let has_own_dependencies = kept.iter().any(|key| key.contains("dependencies."));
    if !kept.is_empty() {
        report.carried.insert(MANIFEST.to_owned(), kept);
    }
    Ok(has_own_dependencies)
}

fn set(manifest: &mut DocumentMut, key: &str, value: Option<&toml::Value>) -> Result<()> {
    let (table, name): (&mut dyn TableLike, _) = match key.split_once('.') {
        Some((section, name)) => {
            let table = manifest.entry(section).or_insert(toml_edit::table()).as_table_like_mut();
            (table.with_context(|| format!("{section} in {MANIFEST} is not a table"))?, name)
        }
        None => (manifest.as_table_mut(), key),
    };
    table.remove(name);
    if let Some(value) = value {
        table.insert(name, Item::Value(value.to_string().parse()?));
    }
    Ok(())
}
