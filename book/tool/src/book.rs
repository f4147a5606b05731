//! One pass over the book's pages, which goes on past every problem so as to report them all.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::blocks::{ASSETS, Assets, Page, Recordings, Sources};
use crate::cache::Cache;
use crate::directives::{Expanded, Problem};
use crate::files;

pub struct Pass<'a> {
    sources: &'a Sources,
    cache: Cache,
    recordings: Recordings,
    assets: Assets,
    problems: Vec<String>,
}

impl<'a> Pass<'a> {
    pub fn new(sources: &'a Sources) -> Result<Self> {
        Ok(Self {
            sources,
            cache: Cache::open(sources.root.join("target/book-cache.json"))?,
            recordings: Recordings::new(sources.data.clone()),
            assets: Assets::new(),
            problems: Vec::new(),
        })
    }

    /// `name` is the page's path in `book/src`.
    pub fn expand(&mut self, name: &Path, source: &str) -> Expanded {
        let Self { sources, cache, recordings, assets, .. } = self;
        let up = "../".repeat(name.components().count() - 1);
        let (page, problems) = Page { sources, cache, recordings, assets, up }.expand(source);
        self.report(name, problems);
        page
    }

    /// Saves the cache, and leaves the assets of the pages, and no others, for mdBook to copy.
    pub fn save(&self) -> Result<()> {
        self.cache.save()?;
        let src = self.sources.src();
        let wanted = |path: &PathBuf| {
            path.strip_prefix(&src).is_ok_and(|name| self.assets.contains_key(name))
        };
        let present = files::all_under(&src.join(ASSETS));
        present.filter(|path| !wanted(path)).try_for_each(fs::remove_file)?;
        for (name, text) in &self.assets {
            let path = src.join(name);
            // A needless write could set off a watcher, and with it another build.
            if !files::read(&path).is_ok_and(|old| old == *text) {
                files::write(&path, text)?;
            }
        }
        Ok(())
    }

    pub fn report(&mut self, name: &Path, problems: impl IntoIterator<Item = Problem>) {
        for (line, error) in problems {
            self.problems.push(format!("book/src/{}:{line}: {error:#}", name.display()));
        }
    }

    /// Fails with every problem that was reported.
    pub fn finish(self) -> Result<()> {
        ensure!(self.problems.is_empty(), "problems in the book:\n{}", self.problems.join("\n"));
        Ok(())
    }
}
