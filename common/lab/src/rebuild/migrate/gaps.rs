//! Fits what a learner wrote for a step into the new skeleton's function.

use anyhow::{Context, Result};
use gmp_outline::{Function, Outline, Piece, hash_of_code, hash_of_text};

use crate::rebuild::fingerprints::notes;
use crate::rebuild::record::{Record, Reference};

/// Each function of a step as it was and as it is: the one of the same name, or else the one that
/// has taken its place.
pub fn pairs<'a>(old: &'a Record, new: &'a Record) -> Vec<(&'a Reference, &'a Reference)> {
    let named = |record: &'a Record, like: &Reference| {
        let all = record.steps.iter().flat_map(|step| &step.functions);
        let namesakes = all.filter(|it| it.short_name() == like.short_name());
        namesakes.max_by_key(|it| it.name == like.name)
    };
    let mut pairs = Vec::new();
    for step in &old.steps {
        let now = new.steps.iter().filter(|it| it.name == step.name).flat_map(|it| &it.functions);
        let mut fresh = now.filter(|function| named(old, function).is_none());
        let pair = |was| Some((was, named(new, was).or_else(|| fresh.next())?));
        pairs.extend(step.functions.iter().filter_map(pair));
    }
    pairs
}

/// A function, and the text in which its places are.
pub struct Version<'a> {
    text: &'a str,
    piece: &'a Piece,
    function: &'a Function,
}

impl<'a> Version<'a> {
    pub fn new(file: &'a Outline, piece: &'a Piece) -> Result<Self> {
        let function = piece.function.as_ref().context("a step's gap is not a function")?;
        Ok(Self { text: &file.text, piece, function })
    }

    pub fn signature(&self) -> &str {
        &self.text[self.function.signature.clone()]
    }

    /// The doc comment and attributes.
    pub fn heading(&self) -> &str {
        let heading = &self.text[self.piece.place.start..self.function.signature.start];
        heading.trim_end().trim_end_matches("pub(crate)").trim_end_matches("pub")
    }

    /// Whether the signatures differ in the names of their parameters at most.
    pub fn has_types_of(&self, other: &Self) -> bool {
        let types = |it: &Self| hash_of_code(&it.signature_with(|_| Some("_")));
        types(self) == types(other)
    }

    fn signature_with(&self, pattern: impl Fn(usize) -> Option<&'a str>) -> String {
        let (mut signature, start) = (self.signature().to_owned(), self.function.signature.start);
        for (index, place) in self.function.patterns.iter().enumerate().rev() {
            if let Some(pattern) = pattern(index) {
                signature.replace_range(place.start - start..place.end - start, pattern);
            }
        }
        signature
    }
}

/// The text to put in place of `new`. `old_note` is the hash of the note that `theirs` began with.
///
/// Their heading and signature stay wherever this release has not changed its own.
pub fn fill(theirs: &Version, old: &Version, new: &Version, old_note: Option<&str>) -> String {
    let heading =
        if hash_of_text(old.heading()) == hash_of_text(new.heading()) { theirs } else { new };
    let visibility = new.piece.place.start + new.heading().len()..new.function.signature.start;
    let signature = if old.has_types_of(new) {
        theirs.signature().to_owned()
    } else {
        new.signature_with(|index| {
            let place = theirs.function.patterns.get(former_index(index, old, new)?)?;
            Some(&theirs.text[place.clone()])
        })
    };

    let mut body = theirs.text[theirs.function.signature.end..theirs.piece.place.end].to_owned();
    let stale = notes(&body).find(|note| Some(&*hash_of_text(note)) == old_note);
    if let (Some(stale), Some(note)) = (stale, notes(&new.text[new.function.body.clone()]).last()) {
        body = body.replacen(stale, note, 1);
    }
    let space = &new.heading()[new.heading().trim_end().len()..];
    format!("{}{space}{}{signature}{body}", heading.heading().trim_end(), &new.text[visibility])
}

/// Which of the old parameters the new one at `index` is: that of the same name, or else one in
/// the same position whose name has gone.
fn former_index(index: usize, old: &Version, new: &Version) -> Option<usize> {
    let (before, after) = (&old.function.parameters, &new.function.parameters);
    let by_name = before.iter().position(|name| name.is_some() && *name == after[index]);
    by_name.or_else(|| (!after.contains(before.get(index)?)).then_some(index))
}
