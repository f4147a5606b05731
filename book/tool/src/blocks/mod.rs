//! The kinds of directive, and what each becomes. `book/README.md` gives the syntax of each.

mod diagram;
mod experiment;
mod listing;
mod program;
mod questions;
mod quiz;
mod recorded;
mod runs;
mod steps;

use std::collections::BTreeMap;
use std::hash::Hash;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::recorded::Recordings;
use crate::cache::{Cache, Stamp};
use crate::directives::{self, Content, Expanded, Problem};
use crate::gmp::Scratch;

/// The directory for the scripts, charts and deck that pages need. Git ignores it. It is in
/// `book/src` because a preprocessor cannot add files to the book, and mdBook copies what is there.
pub const ASSETS: &str = "build-assets";

const USAGE: &str = "expected one of: listing PATH [NAME], diff PATH PATH, program NAME, \
    puzzle NAME, run ARGS, trace ARGS, player ARGS, diagram NAME, quiz NAME, questions, \
    steps, figure NAME KEY=VALUE…, table NAME, chart NAME…, \
    experiment [NAME]";

/// What blocks are made from.
pub struct Sources {
    /// The repository.
    pub root: PathBuf,
    /// The directory of the recorded run.
    pub data: PathBuf,
    pub gmp: PathBuf,
}

impl Sources {
    /// The directory of the pages.
    pub fn src(&self) -> PathBuf {
        self.root.join("book/src")
    }
}

/// Generated files other than pages, by their paths in `book/src`.
pub type Assets = BTreeMap<PathBuf, String>;

/// A page whose directives are being expanded.
pub struct Page<'a> {
    pub sources: &'a Sources,
    pub cache: &'a mut Cache,
    pub recordings: &'a mut Recordings,
    pub assets: &'a mut Assets,
    /// The way from the page to `book/src`, as in `../`.
    pub up: String,
}

impl Page<'_> {
    pub fn expand(&mut self, source: &str) -> (Expanded, Vec<Problem>) {
        directives::expand(source, |words| self.content(words))
    }

    fn content(&mut self, words: &str) -> Result<Content> {
        let words = shlex::split(words).context("a quotation mark is not closed")?;
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let Sources { root, data, .. } = self.sources;
        let block = match words[..] {
            ["listing", path] => listing::file(root, path),
            ["listing", path, name] => listing::item(self, path, name),
            ["diff", old, new] => listing::diff(root, old, new),
            ["program", name] => program::twins(root, name),
            ["puzzle", name] => program::puzzle(root, name),
            ["run", ref args @ ..] => runs::output(self, args),
            ["trace", ref args @ ..] => runs::trace(self, args),
            ["player", ref args @ ..] => runs::player(self, args),
            ["diagram", name] => diagram::draw(self, name),
            ["quiz", name] => quiz::render(self, name),
            ["questions"] => questions::render(self),
            ["steps"] => steps::table(self),
            ["table", name] => recorded::tables(self.recordings, name),
            ["experiment"] => experiment::conditions(data),
            ["experiment", name] => experiment::render(data, name),
            ["chart", ref names @ ..] if !names.is_empty() => recorded::charts(self, names),
            ["figure", name, ref args @ ..] => {
                return recorded::figure(self, name, args).map(Content::Inline);
            }
            _ => bail!(USAGE),
        };
        block.map(Content::Block)
    }

    /// Expands Markdown that comes from a data file.
    fn expand_field(&mut self, source: &str) -> Result<String> {
        let (expanded, problems) = self.expand(source);
        let errors: Vec<_> = problems.iter().map(|(_, error)| format!("{error:#}")).collect();
        ensure!(errors.is_empty(), errors.join("; "));
        Ok(expanded.text.trim().to_owned())
    }

    /// What `make` gets from `gmp`. It is kept until `gmp` is rebuilt, or the `inputs` change.
    fn with_gmp<T: Serialize + DeserializeOwned>(
        &mut self,
        inputs: impl Hash,
        make: impl FnOnce(&Scratch) -> Result<T>,
    ) -> Result<T> {
        let gmp = &self.sources.gmp;
        self.cache.get((Stamp::of(gmp)?, inputs), || make(&Scratch::new(gmp)?))
    }

    /// Adds a file to [`ASSETS`], and returns its path in `book/src`.
    fn add_asset(&mut self, name: &str, text: String) -> String {
        let path = format!("{ASSETS}/{name}");
        self.assets.insert(PathBuf::from(&path), text);
        path
    }
}

/// Takes the words `KEY=VALUE` with these `keys` out of `args`, and returns the values and the rest.
fn options<'a, const N: usize>(
    args: &[&'a str],
    keys: [&str; N],
) -> ([Option<&'a str>; N], Vec<&'a str>) {
    let value = |arg: &'a str, key: &str| arg.strip_prefix(key)?.strip_prefix('=');
    let rest = args.iter().copied().filter(|arg| keys.iter().all(|key| value(arg, key).is_none()));
    (keys.map(|key| args.iter().find_map(|arg| value(arg, key))), rest.collect())
}
