//! Rewrites the forms that an earlier release allowed in a body, and this one does not.

use anyhow::Result;
use gmp_outline::{Outline, identifiers};

use crate::rebuild::Sources;

/// `files`, as this release spells them. Each piece keeps its index.
pub fn update(files: Sources) -> Result<Sources> {
    let update = |(file, it): (_, Outline)| Ok((file, Outline::new(plain_emits(&it.text))?));
    files.into_iter().map(update).collect()
}

/// Turns `emit!(if observed, Event::…)` into `emit!(Event::…)`, which makes the same test itself.
fn plain_emits(code: &str) -> String {
    let mut plain = code.to_owned();
    for [(first, emit), (second, keyword)] in identifiers(code).array_windows().rev() {
        if first == "emit" && second == "if" && code[emit.end..].starts_with('!') {
            // An event that is chosen by an `if` expression has a block before any comma.
            if let Some((condition, event)) = code[keyword.start..].split_once(',')
                && !condition.contains('{')
                && event.trim_start().starts_with("Event::")
            {
                plain.replace_range(keyword.start..code.len() - event.trim_start().len(), "");
            }
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::plain_emits;

    #[test]
    fn the_condition_goes_however_it_is_laid_out() {
        for (old, new) in [
            ("emit!(if self.observed, Event::A(g, p));", "emit!(Event::A(g, p));"),
            ("emit!(if Event::are_wanted(), Event::A(g, p));", "emit!(Event::A(g, p));"),
            ("emit!(\n  if p.observed,\n  Event::A(g, p)\n);", "emit!(\n  Event::A(g, p)\n);"),
        ] {
            assert_eq!(plain_emits(&old.repeat(2)), new.repeat(2));
        }
    }

    #[test]
    fn other_code_stays() {
        for code in [
            "emit!(if full { Event::A(g) } else { Event::B(g) }); f(g, Event::C);",
            "emit(if full(g, Event::A) { a } else { b });",
            "// emit!(if self.observed, Event::A(g, p));",
        ] {
            assert_eq!(plain_emits(code), code);
        }
    }
}
