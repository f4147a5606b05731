//! Lets code that has been carried reach what it reached before, wherever that now is.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use gmp_outline::{Import, Kind, Outline, identifiers};

use super::Report;
use super::moves::module;
use crate::rebuild::Sources;
use crate::rebuild::fingerprints::Fingerprints;

/// The names used by the code that went from one old file to one new file.
pub type Arrivals = BTreeMap<(String, String), BTreeSet<String>>;

pub struct Linker<'a> {
    /// The learner's files, with the names that things have in the new crate.
    pub theirs: &'a Sources,
    /// The same, as they left them.
    pub original: &'a Sources,
    pub old: &'a Fingerprints,
    pub new: &'a Sources,
    pub successors: &'a BTreeMap<String, String>,
    pub merged: Sources,
    pub report: &'a mut Report,
}

impl Linker<'_> {
    pub fn link(mut self, arrivals: &Arrivals) -> Result<Sources> {
        let mut arrivals = arrivals.clone();
        for (from, to) in self.successors {
            arrivals.entry((from.clone(), to.clone())).or_default();
        }
        for ((from, to), names) in &arrivals {
            if self.new.contains_key(to) {
                self.carry_imports(from, to, names)?;
            } else if self.successors[from] == *to {
                self.redirect_imports(from, to)?;
            }
            self.import_neighbours(from, to, names)?;
            self.redirect_paths(to)?;
            self.expose(from, to, names)?;
            self.expose_modules(to)?;
        }
        Ok(self.merged)
    }

    /// Carries the learner's own imports, and those of ours on which their code relies.
    fn carry_imports(&mut self, from: &str, to: &str, names: &BTreeSet<String>) -> Result<()> {
        let file = &self.theirs[from];
        let in_use =
            BTreeSet::from_iter(file.pieces.iter().flat_map(|it| names_in(&file.text[it.head()])));
        for (import, as_left) in file.imports.iter().zip(&self.original[from].imports) {
            let is_own = self.old.get(from, &as_left.key()).is_none();
            let import = Import { path: self.redirect(&import.path, from), ..import.clone() };
            let ours = || self.new.values().flat_map(|file| &file.imports);
            let is_current = ours().any(|it| it.path == import.path);
            // A trait or a glob is used without being named.
            let may_be_used = is_current && !names.is_empty() && !in_use.contains(&import.name);
            if !is_own && !names.contains(&import.name) && !may_be_used {
                continue;
            }
            // Another crate of ours may have moved it, and then the skeleton knows where to.
            let krate =
                import.path.split("::").next().filter(|it| !["std", "core", "crate"].contains(it));
            let moved =
                ours().find(|it| it.name == import.name && it.path.split("::").next() == krate);
            let moved = moved.filter(|_| !is_own && !is_current).map(|it| it.path.clone());
            let import = Import { path: moved.unwrap_or(import.path), ..import };

            let merged = &self.merged[to];
            if merged.imports.iter().any(|it| it.key() == import.key())
                || import.path == format!("{}::{}", module(to), import.name)
            {
                continue;
            }
            if ["*", "_"].contains(&&*import.name) || !merged.binds(&import.name) {
                let prefix = if is_own { &import.prefix } else { "" };
                self.declare(to, &format!("{prefix}{};", import.key()))?;
                if is_own {
                    self.report.carry(to, import.key());
                }
            } else if is_own {
                self.report.leave(from, &import.key(), &format!("src/{to} already has that name"));
            }
        }
        Ok(())
    }

    /// Rewrites the declarations in a file of the learner's own that name something that has moved.
    fn redirect_imports(&mut self, from: &str, to: &str) -> Result<()> {
        let imports = self.merged[to].imports.clone();
        for declaration in imports.chunk_by(|a, b| a.place == b.place).rev() {
            let paths = Vec::from_iter(declaration.iter().map(|it| self.redirect(&it.path, from)));
            if declaration.iter().zip(&paths).any(|(it, path)| absolute(&it.path, to) != *path) {
                let lines = declaration.iter().zip(paths).map(|(it, path)| {
                    format!("{}{};", it.prefix, Import { path, ..it.clone() }.key())
                });
                self.file(to)
                    .replace(declaration[0].place.clone(), &Vec::from_iter(lines).join("\n"))?;
            }
        }
        Ok(())
    }

    /// Imports the items that were in the same file as the code, and now are not.
    fn import_neighbours(&mut self, from: &str, to: &str, names: &BTreeSet<String>) -> Result<()> {
        for piece in self.theirs[from].pieces.iter().filter(|it| it.is_free()) {
            if names.contains(&piece.name)
                && !self.merged[to].binds(&piece.name)
                && let Some(home) = self.home(&piece.name, from)
            {
                self.declare(to, &format!("use {}::{};", module(home), piece.name))?;
            }
        }
        Ok(())
    }

    /// Corrects the paths from `crate` that are written out in the code, and lead nowhere now.
    fn redirect_paths(&mut self, file: &str) -> Result<()> {
        let roots =
            identifiers(&self.merged[file].text).into_iter().filter(|(name, _)| name == "crate");
        for (_, root) in roots.rev() {
            let merged = &self.merged[file];
            let rest = &merged.text[root.start..];
            let path = rest.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).next();
            let path = path.unwrap_or_default().trim_end_matches(':');
            let is_import = merged.imports.iter().any(|it| it.place.contains(&root.start));
            let leads_on = split(path, &self.merged)
                .is_some_and(|(file, name, _)| name.is_empty() || self.merged[file].binds(name));
            let (place, redirected) =
                (root.start..root.start + path.len(), self.redirect(path, file));
            if !is_import && !leads_on && redirected != path {
                self.file(file).replace(place, &redirected)?;
            }
        }
        Ok(())
    }

    /// Makes visible to the crate whatever the code could see before, and now is private to another file.
    fn expose(&mut self, from: &str, to: &str, names: &BTreeSet<String>) -> Result<()> {
        let could_see = |key: &str| {
            self.theirs.iter().any(|(file, outline)| {
                outline.get(key).is_some_and(|it| it.private_at.is_none() || is_within(from, file))
            })
        };
        for (_, merged) in self.merged.iter_mut().filter(|(file, _)| !is_within(to, file)) {
            let used =
                merged.pieces.iter().filter(|it| names.contains(&it.name) && could_see(&it.key()));
            for at in Vec::from_iter(used.filter_map(|it| it.private_at).rev()) {
                merged.replace(at..at, "pub(crate) ")?;
            }
        }
        Ok(())
    }

    /// The same for the modules through which the paths in `to` now lead.
    fn expose_modules(&mut self, to: &str) -> Result<()> {
        let text = self.merged[to].text.clone();
        for (file, merged) in self.merged.iter_mut().filter(|(file, _)| !is_within(to, file)) {
            let modules = merged.pieces.iter().filter(|it| it.kind == Kind::Module);
            let used =
                modules.filter(|it| text.contains(&format!("{}::{}", module(file), it.name)));
            for at in Vec::from_iter(used.filter_map(|it| it.private_at).rev()) {
                merged.replace(at..at, "pub(crate) ")?;
            }
        }
        Ok(())
    }

    /// Where `path`, as it was written in the old file `from`, leads now.
    fn redirect(&self, path: &str, from: &str) -> String {
        let path = absolute(path, from);
        let Some((file, name, rest)) = split(&path, self.theirs) else { return path };
        let home = self.home(name, file).unwrap_or(&self.successors[file]);
        module(home) + rest
    }

    /// The new file that defines what the old file `from` called `name`.
    fn home(&self, name: &str, from: &str) -> Option<&str> {
        let defines = |file: &Outline| {
            file.pieces
                .iter()
                .any(|it| it.name == name && matches!(it.kind, Kind::Item | Kind::Module))
        };
        let homes = self.merged.iter().filter(|(_, file)| defines(file)).map(|(name, _)| name);
        homes.max_by_key(|home| **home == self.successors[from]).map(String::as_str)
    }

    fn declare(&mut self, file: &str, declaration: &str) -> Result<()> {
        let merged = self.file(file);
        let (at, space) = match merged.imports.last() {
            Some(last) => (last.place.end, "\n"),
            None => (merged.pieces[0].place.end, "\n\n"),
        };
        merged.replace(at..at, &format!("{space}{declaration}"))
    }

    fn file(&mut self, name: &str) -> &mut Outline {
        self.merged.get_mut(name).expect("every successor is in the new crate")
    }
}

/// `path` from `crate`, if it begins with `self` or `super` in `file`.
fn absolute(path: &str, file: &str) -> String {
    let (mut base, mut rest) = (module(file), path.trim_start_matches("self::"));
    while let Some(further) = rest.strip_prefix("super::") {
        base.truncate(base.rfind("::").unwrap_or(base.len()));
        rest = further;
    }
    if rest == path { path.to_owned() } else { format!("{base}::{rest}") }
}

/// The innermost of `files` that `path` leads into, the name that it picks there, and all of `path`
/// after that file's module.
fn split<'a>(path: &'a str, files: &'a Sources) -> Option<(&'a str, &'a str, &'a str)> {
    let ways = files.keys().filter_map(|file| Some((file, path.strip_prefix(&module(file))?)));
    let ways = ways.filter(|(_, rest)| rest.is_empty() || rest.starts_with("::"));
    let (file, rest) = ways.min_by_key(|(_, rest)| rest.len())?;
    Some((file, rest.split("::").nth(1).unwrap_or_default(), rest))
}

/// Whether code in `file` can see what is private to `other`.
fn is_within(file: &str, other: &str) -> bool {
    (module(file) + "::").starts_with(&(module(other) + "::"))
}

/// The names that `code` uses, with those in its format strings.
pub fn names_in(code: &str) -> BTreeSet<String> {
    let captured = code.split('{').filter_map(|rest| Some(rest.split_once(['}', ':'])?.0));
    let captured = captured.filter(|name| name.chars().all(|c| c == '_' || c.is_alphanumeric()));
    identifiers(code).into_iter().map(|(name, _)| name).chain(captured.map(str::to_owned)).collect()
}
