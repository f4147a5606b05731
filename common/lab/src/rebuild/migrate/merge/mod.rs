//! Carries the learner's pieces into the new skeleton's files.
//!
//! | A piece of their crate | Becomes |
//! |---|---|
//! | A step's function | Their body, in the new function |
//! | Ours, as it was | The new one. If there is none, it stays only if their code uses it |
//! | Ours, but edited | Theirs, unless this release has changed it too |
//! | Their own | Theirs, in the file of the code that uses it |

mod helpers;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Context, Result};
use gmp_outline::{Kind, Outline, Piece, hash_of_text};

use super::gaps::{self, Version};
use super::links::{Arrivals, Linker, names_in};
use super::{Report, moves, spelling};
use crate::rebuild::blank::Skeleton;
use crate::rebuild::fingerprints::{self, Fingerprints, LOOSE_COMMENTS, same_code};
use crate::rebuild::record::{Record, Reference};
use crate::rebuild::{Sources, function_in};

const CHANGED_TOO: &str = "you edited it, and so has this release";

/// A piece of the learner's crate.
#[derive(Clone, Copy)]
struct Theirs<'a> {
    file: &'a str,
    /// Its file and itself, with the names that things have in the new crate.
    outline: &'a Outline,
    piece: &'a Piece,
    /// The same two, as the learner left them.
    original: (&'a Outline, &'a Piece),
    /// The fingerprint that it had in the old skeleton, unless it is the learner's own.
    was: Option<&'a str>,
}

struct Merge<'a> {
    all: Vec<Theirs<'a>>,
    old: &'a Fingerprints,
    new: &'a Sources,
    successors: &'a BTreeMap<String, String>,
    merged: Sources,
    arrivals: Arrivals,
    report: &'a mut Report,
}

/// The new skeleton's files with the learner's work in them, and their own files.
pub fn sources(
    original: &Sources,
    record: &Record,
    skeleton: &Skeleton,
    report: &mut Report,
) -> Result<Sources> {
    let (old, new) = (&record.skeleton, &skeleton.sources);
    let mut names = moves::renamed_types(original, old, new);
    let pairs = gaps::pairs(record, &skeleton.record);
    let functions = pairs.iter().map(|(was, is)| (was.short_name().into(), is.short_name().into()));
    names.extend(functions.filter(|(was, is): &(String, String)| was != is));
    let successors = &moves::successors(&moves::rename_all(original, &names)?, old, new);
    names.extend(moves::clashes(original, old, new, successors));
    report.to_review.extend(names.iter().map(|(was, is)| format!("{was} is now called {is}")));
    let theirs = &spelling::update(moves::rename_all(original, &names)?)?;

    let (all, merged, arrivals) = (Vec::new(), new.clone(), Arrivals::new());
    let mut merge = Merge { all, old, new, successors, merged, arrivals, report };
    for (file, outline) in theirs {
        merge.add_file(file, outline, &original[file]);
    }
    merge.report_removals(original);
    let mut spare = Vec::new();
    for it in merge.all.clone() {
        let is_it = |(was, _): &&(&Reference, _)| {
            it.piece.function.is_some() && was.file == it.file && was.name == it.original.1.path()
        };
        match pairs.iter().find(is_it) {
            Some((was, is)) => merge.fill_gap(it, &moves::rename(&was.code, &names), is)?,
            None if it.was.is_some() && merge.counterpart(it).is_some() => merge.carry_edit(it)?,
            None => spare.push(it),
        }
    }
    merge.carry_helpers(spare)?;
    merge.initialize_fields()?;
    let Merge { merged, arrivals, report, .. } = merge;
    Linker { theirs, original, old, new, successors, merged, report }.link(&arrivals)
}

impl<'a> Merge<'a> {
    fn add_file(&mut self, file: &'a str, outline: &'a Outline, original: &'a Outline) {
        let successor = &self.successors[file];
        if !self.new.contains_key(successor) {
            self.merged.insert(successor.clone(), outline.clone());
            self.arrive(file, successor, &outline.text);
            return self.report.carry(successor, "the whole file");
        }
        for (piece, as_left) in outline.pieces.iter().zip(&original.pieces) {
            let was = self.old.get(file, &as_left.key());
            // Once the learner has added an `impl` block, keys no longer tell the type's blocks
            // apart. Their members are carried one by one.
            let is_inherent = piece.kind == Kind::Impl && piece.of_trait.is_none();
            let is_alike = |it: &&Piece| {
                it.kind == Kind::Impl && it.name == piece.name && it.of_trait.is_none()
            };
            let last = original.pieces.iter().zip(&outline.pieces).rfind(|(_, it)| is_alike(it));
            if is_inherent
                && last.is_some_and(|(last, _)| self.old.get(file, &last.key()).is_none())
            {
                continue;
            }
            self.all.push(Theirs { file, outline, piece, original: (original, as_left), was });
        }
        let comments = original.loose_comments();
        if !comments.is_empty()
            && self.old.get(file, LOOSE_COMMENTS) != Some(&hash_of_text(&comments))
        {
            self.report.leave(file, LOOSE_COMMENTS, "they belong to no item");
        }
    }

    fn report_removals(&mut self, theirs: &Sources) {
        for file in self.old.files() {
            for key in self.old.keys(file) {
                let has = |file: &Outline| file.get(key).is_some();
                if !theirs.get(file).is_some_and(has) && self.new.values().any(has) {
                    self.report.leave(file, key, "you removed or moved it, and ours is back");
                }
            }
        }
    }

    /// The file of the new skeleton that has a piece of the same name, and that piece.
    fn counterpart(&self, it: Theirs) -> Option<(&'a str, &'a Piece)> {
        let (key, successor) = (it.piece.key(), &self.successors[it.file]);
        let found = self.new.iter().filter_map(|(file, new)| Some((file.as_str(), new.get(&key)?)));
        found.max_by_key(|(file, _)| file == successor)
    }

    /// Its fingerprint, less the values for the learner's own fields, which are carried apart.
    fn fingerprint(&self, it: Theirs) -> String {
        let ((file, piece), mut cuts) = (it.original, Vec::new());
        for literal in file.literals.iter().filter(|it| piece.head().contains(&it.inside)) {
            let is_own = |name: &str| {
                self.own_fields()
                    .any(|it| it.original.1.key() == format!("{}.{name}", literal.owner))
            };
            cuts.extend(literal.fields.iter().filter(|(name, _)| is_own(name)).map(|it| &it.1));
        }
        let is_kept = |at: &usize| !cuts.iter().any(|cut| cut.contains(&(piece.place.start + at)));
        let kept = file.text[piece.head()].char_indices().filter(|(at, _)| is_kept(at));
        fingerprints::of_piece(&String::from_iter(kept.map(|(_, c)| c)))
    }

    fn is_edited(&self, it: Theirs) -> bool {
        it.was.is_some_and(|was| was != self.fingerprint(it))
    }

    fn own_fields(&self) -> impl Iterator<Item = Theirs<'a>> {
        self.all.iter().copied().filter(|it| it.was.is_none() && it.piece.kind == Kind::Field)
    }

    fn fill_gap(&mut self, it: Theirs, old_code: &str, new: &Reference) -> Result<()> {
        if !self.is_edited(it) {
            return Ok(());
        }
        let (file, name, reference) = (&new.file, &new.name, Outline::new(old_code.to_owned())?);
        let old = reference.pieces.last().context("the record has no reference")?;
        let blank = function_in(&self.new[file], name).context("the skeleton has no such gap")?;
        let (theirs, old) = (Version::new(it.outline, it.piece)?, Version::new(&reference, old)?);
        let new = Version::new(&self.new[file], blank)?;

        if !old.has_types_of(&new) {
            let signature = Vec::from_iter(new.signature().split_whitespace()).join(" ");
            self.report.to_review.insert(format!("src/{file}: {name} is now `{signature}`"));
            if !theirs.has_types_of(&old) {
                self.report.leave(it.file, &format!("the signature of {name}"), CHANGED_TOO);
            }
        }
        let [by_them, was, by_us] = [&theirs, &old, &new].map(|it| hash_of_text(it.heading()));
        if by_them != was && by_us != was {
            self.report.leave(it.file, &format!("what stands above {name}"), CHANGED_TOO);
        }
        let note = self.old.get(it.file, &fingerprints::key_of_note(it.original.1));
        self.overwrite(it, file, blank, &gaps::fill(&theirs, &old, &new, note), name)
    }

    fn carry_edit(&mut self, it: Theirs) -> Result<()> {
        let (Some(was), Some((file, piece))) = (it.was, self.counterpart(it)) else {
            return Ok(());
        };
        let (theirs, key) = (self.fingerprint(it), it.piece.key());
        let ours = fingerprints::of_piece(&self.new[file].text[piece.head()]);
        if theirs == was || theirs == ours {
            return Ok(());
        }
        // A change of theirs to the code outweighs one of ours to the comments.
        let is_free = ours == was || same_code(&ours, was) && !same_code(&theirs, was);
        if is_free && it.piece.braces.is_some() == piece.braces.is_some() {
            return self.overwrite(
                it,
                file,
                piece,
                &it.text_of(it.piece.head()),
                &format!("your edit of {key}"),
            );
        }
        self.report.leave(it.file, &key, CHANGED_TOO);
        Ok(())
    }

    fn overwrite(
        &mut self,
        it: Theirs,
        file: &str,
        piece: &Piece,
        text: &str,
        what: &str,
    ) -> Result<()> {
        let merged = self.merged.get_mut(file).expect("it is a file of the skeleton");
        let place = merged.get(&piece.key()).context("a piece has gone missing")?.head();
        merged.replace(place, text).with_context(|| format!("cannot carry {what}"))?;
        self.arrive(it.file, file, text);
        self.report.carry(file, what);
        Ok(())
    }

    fn arrive(&mut self, from: &str, to: &str, code: &str) {
        self.arrivals.entry((from.to_owned(), to.to_owned())).or_default().extend(names_in(code));
    }
}

impl Theirs<'_> {
    /// The text at `place`, with the comma that a last field may lack.
    fn text_of(&self, place: Range<usize>) -> String {
        let text = &self.outline.text[place];
        let last_line = text.lines().last().unwrap_or_default();
        let lacks_comma =
            self.piece.kind == Kind::Field && !text.ends_with(',') && !last_line.contains("//");
        format!("{text}{}", if lacks_comma { "," } else { "" })
    }

    fn holds(&self, other: &Piece) -> bool {
        self.piece.braces.as_ref().is_some_and(|braces| braces.contains(&other.place.start))
    }
}
