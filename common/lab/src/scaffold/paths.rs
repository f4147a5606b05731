//! The paths by which a learner's crate names our crates and its target directory.
//!
//! They are relative, so that a checkout can be moved with its `learn` directory.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item};

use super::{CONFIG, MANIFEST, home, read, replace, sources};

/// The way from the directory `from` to `to`. Both must exist.
pub fn relative(to: &Path, from: &Path) -> Result<String> {
    // A `..` leads out of where a directory really is, and not back along a link.
    let way = pathdiff::diff_paths(to.canonicalize()?, from.canonicalize()?);
    let way = way.expect("both are absolute");
    let text = way.to_str().with_context(|| format!("{} is not UTF-8", way.display()))?;
    Ok(text.to_owned())
}

/// Whether the crate in `directory` looks for our crates where they are not.
pub fn are_broken(directory: &Path) -> bool {
    core_of(directory).is_some_and(|core| !directory.join(core).is_dir())
}

/// Points the crate in `directory` at this program's sources, and says so if that changes it.
pub fn mend(directory: &Path) -> Result<()> {
    let mut manifest = document(&directory.join(MANIFEST))?;
    if point_at_sources(&mut manifest, directory)? {
        let files = mended_config(directory)?.into_iter();
        for (name, text) in files.chain([(MANIFEST.to_owned(), manifest.to_string())]) {
            replace(&directory.join(name), &text)?;
        }
        eprintln!("Pointed {} at the project in {}.", directory.display(), sources()?.display());
    }
    Ok(())
}

/// Sets the `path` of each dependency on one of our crates, and says whether any has changed.
pub fn point_at_sources(manifest: &mut DocumentMut, directory: &Path) -> Result<bool> {
    let workspace: DocumentMut = read(MANIFEST)?.parse()?;
    let ours = &workspace["workspace"]["dependencies"];
    let lists = manifest.iter_mut().filter(|(name, _)| name.ends_with("dependencies"));
    let lists = lists.filter_map(|(_, list)| list.as_table_like_mut());
    let mut has_changed = false;
    for (name, dependency) in lists.flat_map(|list| list.iter_mut()) {
        let place = ours.get(name.get()).and_then(|it| it.get("path")?.as_str());
        let path = dependency.as_table_like_mut().and_then(|it| it.get_mut("path"));
        if let (Some(place), Some(path)) = (place, path) {
            has_changed |= set(path, &relative(&sources()?.join(place), directory)?);
        }
    }
    Ok(has_changed)
}

/// The name and new text of the crate's Cargo settings, if they give our target directory by its
/// full path. A directory that the learner has chosen is left alone.
pub fn mended_config(directory: &Path) -> Result<Option<(String, String)>> {
    let Ok(mut config) = document(&directory.join(CONFIG)) else { return Ok(None) };
    let target = config.get("build").and_then(|build| build.get("target-dir")?.as_str());
    let target = target.map(Path::new).filter(|it| it.is_absolute() && it.ends_with("target"));
    let Some(former_home) = target.and_then(Path::parent) else { return Ok(None) };
    let was_ours = !former_home.exists()
        || former_home.canonicalize()? == home()?
        || core_of(directory).is_some_and(|core| core == former_home.join("common/core"));
    if !was_ours {
        return Ok(None);
    }
    set(&mut config["build"]["target-dir"], &(relative(&home()?, directory)? + "/target"));
    Ok(Some((CONFIG.to_owned(), config.to_string())))
}

/// A TOML file, with its comments and layout.
pub fn document(path: &Path) -> Result<DocumentMut> {
    let parse = || anyhow::Ok(fs::read_to_string(path)?.parse()?);
    parse().with_context(|| format!("cannot read {}", path.display()))
}

fn core_of(directory: &Path) -> Option<PathBuf> {
    let manifest = document(&directory.join(MANIFEST)).ok()?;
    Some(manifest.get("dependencies")?.get("gmp-core")?.get("path")?.as_str()?.into())
}

/// Keeps any comment beside the value, and says whether the value has changed.
fn set(item: &mut Item, text: &str) -> bool {
    let Some(value) = item.as_value_mut().filter(|value| value.as_str() != Some(text)) else {
        return false;
    };
    let decor = value.decor().clone();
    *value = text.into();
    *value.decor_mut() = decor;
    true
}
