//! Source code: a file, one item of it, or the difference between two files.

use std::path::Path;

use anyhow::{Result, bail};
use gmp_outline::extract;
use similar::TextDiff;

use super::Page;
use crate::{files, markdown};

pub fn file(root: &Path, path: &str) -> Result<String> {
    Ok(captioned(path, &files::read(&root.join(path))?))
}

pub fn item(page: &mut Page, path: &str, name: &str) -> Result<String> {
    let source = files::read(&page.sources.root.join(path))?;
    let code: String = page.cache.get(("item", &source, name), || extract(&source, name))?;
    Ok(captioned(path, &code))
}

pub fn diff(root: &Path, old: &str, new: &str) -> Result<String> {
    let (before, after) = (files::read(&root.join(old))?, files::read(&root.join(new))?);
    if before == after {
        bail!("the two files are the same");
    }
    let diff = TextDiff::from_lines(&before, &after).unified_diff().header(old, new).to_string();
    Ok(markdown::fenced("diff", &diff))
}

pub fn captioned(path: &str, code: &str) -> String {
    let language = match path.rsplit('.').next() {
        Some("rs") => "rust,ignore",
        Some(known @ ("go" | "toml")) => known,
        _ => "text",
    };
    let caption = maud::html! { p.listing-path { (path) } };
    format!("{}\n\n{}", caption.into_string(), markdown::fenced(language, code))
}
