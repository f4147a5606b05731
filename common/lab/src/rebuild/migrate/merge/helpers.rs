//! Finds places for the pieces that the new skeleton does not have.

use anyhow::{Context, Result};
use gmp_outline::{Kind, Outline, Piece, hash_of_text};

use super::{Merge, Theirs, names_in};

impl<'a> Merge<'a> {
    /// Carries those of the pieces with no counterpart that are the learner's, or that they use.
    pub(super) fn carry_helpers(&mut self, mut spare: Vec<Theirs<'a>>) -> Result<()> {
        loop {
            let used =
                spare.iter().enumerate().find_map(|(index, it)| Some((index, self.user_of(*it)?)));
            let own = || spare.iter().position(|it| it.was.is_none());
            let next = used
                .or_else(|| own().map(|index| (index, self.successors[spare[index].file].clone())));
            let Some((index, file)) = next else { break };
            let it = spare.remove(index);
            spare.retain(|other| other.file != it.file || !it.holds(other.piece));
            self.add(it, &file).with_context(|| format!("cannot carry {}", it.piece.key()))?;
        }
        for it in spare {
            if self.is_edited(it) {
                self.report.leave(
                    it.file,
                    &it.piece.key(),
                    "you edited it, and this release has none",
                );
            }
        }
        Ok(())
    }

    /// The new file of the carried code that uses `it`, if `it` should follow that code.
    fn user_of(&self, it: Theirs) -> Option<String> {
        let Piece { kind, name, owner, of_trait, .. } = it.piece;
        let exists = |name: &String| self.merged.values().any(|file| file.binds(name));
        let is_ours = |name: &String| self.new.values().any(|file| file.binds(name));
        let can_follow = match kind {
            Kind::Item => it.was.is_none() || !is_ours(name),
            Kind::Impl => {
                of_trait.is_some() && exists(name) && (it.was.is_none() || !is_ours(name))
            }
            Kind::Associated => of_trait.is_none() && owner.as_ref().is_some_and(exists),
            _ => false,
        };
        let users = self.arrivals.iter().filter(|(_, names)| can_follow && names.contains(name));
        let mut elsewhere = None;
        for ((from, to), _) in users {
            if from == it.file {
                return Some(to.clone());
            }
            elsewhere = it.was.map(|_| self.successors[it.file].clone());
        }
        elsewhere
    }

    /// Adds `it` to `file`, or to the block that it must be in.
    fn add(&mut self, it: Theirs, file: &str) -> Result<()> {
        let (key, mut text) = (it.piece.key(), it.text_of(it.piece.place.clone()));
        let (mut file, mut at) = (file.to_owned(), self.merged[file].text.trim_end().len());
        let end_of = |file: &Outline, block: &Piece| {
            Some(file.text[..block.braces.as_ref()?.end - 1].trim_end().len())
        };
        match (it.piece.kind, it.outline.block_of(it.piece)) {
            (Kind::Preamble, _) if text.is_empty() => return Ok(()),
            (Kind::Preamble, _) => (at, text) = (0, text + "\n"),
            (Kind::Module, _) if self.merged[&file].get(&key).is_some() => return Ok(()),
            (Kind::Impl, _) if self.counterpart(it).is_some() => {
                self.report.leave(it.file, &key, "this release has its own");
                return Ok(());
            }
            (Kind::Associated, Some(block)) if block.of_trait.is_none() => {
                let (merged, head) = (&self.merged[&file], it.text_of(block.head()));
                let is_alike =
                    |it: &&Piece| hash_of_text(&merged.text[it.head()]) == hash_of_text(&head);
                self.arrivals
                    .entry((it.file.into(), file.clone()))
                    .or_default()
                    .extend(names_in(&head));
                match merged.pieces.iter().filter(is_alike).find_map(|it| end_of(merged, it)) {
                    Some(end) => at = end,
                    None => {
                        text = format!(
                            "\n\n{}{{\n{}\n}}",
                            head.trim_start(),
                            text.trim_start_matches('\n')
                        )
                    }
                }
            }
            (_, Some(block)) => {
                let mut blocks = self.merged.iter().filter_map(|(name, merged)| {
                    Some((name.clone(), end_of(merged, merged.get(&block.key())?)?))
                });
                let is_taken = self.counterpart(it).is_some();
                let Some(found) = blocks.next().filter(|_| !is_taken) else {
                    self.report.leave(it.file, &key, "this release has no place for it");
                    return Ok(());
                };
                (file, at) = found;
            }
            // A macro can be used only below its definition.
            _ if text.contains("macro_rules!") || text.contains("#[macro_use]") => {
                let pieces = &self.merged[&file].pieces;
                at = pieces.get(1).map_or(at, |first| first.place.start);
            }
            _ => {}
        }
        let merged = self.merged.get_mut(&file).expect("it was found there");
        // The last field need not have had a comma.
        merged.replace(at..at, &text).or_else(|_| merged.replace(at..at, &format!("\n,{text}")))?;
        self.arrive(it.file, &file, &text);
        let remark = if it.was.is_some() { " (once ours)" } else { "" };
        self.report.carry(&file, key + remark);
        Ok(())
    }

    /// Gives each of the learner's fields its value wherever our code makes the struct.
    pub(super) fn initialize_fields(&mut self) -> Result<()> {
        let within = |file: &Outline, at| {
            file.pieces.iter().rfind(|it| it.place.contains(&at)).map(Piece::key)
        };
        for field in Vec::from_iter(self.own_fields()) {
            let (key, name) = (field.piece.key(), &field.piece.name);
            let is_of_owner = |owner: &String| field.piece.owner.as_ref() == Some(owner);
            let mut values = Vec::new();
            for it in self.all.iter().filter(|it| it.piece.kind == Kind::Preamble) {
                for literal in it.outline.literals.iter().filter(|it| is_of_owner(&it.owner)) {
                    let places = literal.fields.iter().filter(|(field, _)| field == name);
                    let function = within(it.outline, literal.inside);
                    values.extend(places.map(|(_, place)| {
                        (function.clone(), it.file, &it.outline.text[place.clone()])
                    }));
                }
            }
            let is_field = self.merged.values().any(|file| file.get(&key).is_some());
            for (file, merged) in self.merged.iter_mut().filter(|_| is_field) {
                for literal in
                    merged.literals.clone().iter().rev().filter(|it| is_of_owner(&it.owner))
                {
                    let function = within(merged, literal.inside);
                    let same = values.iter().find(|(theirs, ..)| *theirs == function);
                    if literal.fields.iter().any(|it| it.0 == *name)
                        || literal.has_rest && same.is_none()
                    {
                        continue;
                    }
                    let default = format!("{name}: Default::default()");
                    let (from, value) =
                        same.or(values.first()).map_or((field.file, &*default), |it| (it.1, it.2));
                    let rest = &merged.text[literal.inside..];
                    let space = &rest[..rest.len() - rest.trim_start().len()];
                    merged.replace(literal.inside..literal.inside, &format!("{space}{value},"))?;
                    self.arrivals
                        .entry((from.into(), file.clone()))
                        .or_default()
                        .extend(names_in(value));
                }
            }
        }
        Ok(())
    }
}
