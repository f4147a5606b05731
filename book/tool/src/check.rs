//! `cargo book check`: expands every page, and then checks what the pages refer to.

use std::collections::HashSet;

use anyhow::{Result, anyhow};

use crate::blocks::Sources;
use crate::book::Pass;
use crate::links::{self, Pages};
use crate::{commands, files};

pub fn execute(sources: &Sources) -> Result<()> {
    let src = sources.src().canonicalize()?;
    let mut pass = Pass::new(sources)?;
    let mut pages = Pages::new();
    for path in files::under(&src, "md") {
        let page = pass.expand(path.strip_prefix(&src)?, &files::read(&path)?);
        pages.insert(path, page);
    }
    pass.save()?;

    let summary = src.join("SUMMARY.md");
    let chapters = links::local_links(&files::read(&summary)?);
    let chapters: HashSet<_> = chapters.iter().map(|(_, link)| src.join(link)).collect();
    for (path, page) in &pages {
        let name = path.strip_prefix(&src)?;
        let mut problems = links::broken(&src, &pages, path);
        problems.extend(commands::refused(&sources.gmp, &page.text));
        pass.report(name, problems.into_iter().map(|(line, error)| (page.origin(line), error)));
        if *path != summary && !chapters.contains(path) {
            pass.report(name, [(1, anyhow!("is not in SUMMARY.md, so it is not built"))]);
        }
    }
    pass.finish()
}
