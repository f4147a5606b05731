//! Finds the directives of a page, `{{#KIND ARGUMENTS}}`, and puts what they stand for in their place.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, Tag};
use regex::{Captures, Regex};

use crate::markdown;

/// The start of a directive and, if it is closed on its line, its words.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{\{#(?:(.*?)\}\})?").unwrap());

/// What a directive stands for.
pub enum Content {
    /// Whole lines.
    Block(String),
    /// Part of a sentence.
    Inline(String),
}

/// Something wrong, and the line that it is on.
pub type Problem = (usize, anyhow::Error);

/// A page with its directives replaced.
pub struct Expanded {
    pub text: String,
    /// For each line of `text`, the line of the source that it comes from.
    origins: Vec<usize>,
}

/// Replaces each directive with what `content` makes of its words. One that fails is left out.
pub fn expand(
    source: &str,
    mut content: impl FnMut(&str) -> Result<Content>,
) -> (Expanded, Vec<Problem>) {
    let mut page = Expanded { text: String::new(), origins: vec![1] };
    let (mut copied, mut problems) = (0, Vec::new());
    for directive in find(source) {
        let whole = directive.get_match();
        page.copy(&source[copied..whole.start()]);
        copied = whole.end();
        let words = directive.get(1).context("there is no }} on this line to close it");
        let text = words.and_then(|words| match content(words.as_str())? {
            Content::Inline(text) => Ok(text),
            Content::Block(text) => set_apart(&text, &source[..whole.start()], &source[copied..]),
        });
        match text {
            Ok(text) => page.insert(&text),
            Err(error) => problems.push((page.line(), error.context(whole.as_str().to_owned()))),
        }
    }
    page.copy(&source[copied..]);
    (page, problems)
}

/// A directive that is quoted as code is only text.
fn find(source: &str) -> Vec<Captures<'_>> {
    let code: Vec<_> = markdown::parse(source)
        .into_offset_iter()
        .filter(|(event, _)| matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))))
        .map(|(_, range)| range)
        .collect();
    let is_quoted = |offset| code.iter().any(|code| code.contains(&offset));
    DIRECTIVE.captures_iter(source).filter(|it| !is_quoted(it.get_match().start())).collect()
}

/// `block` between blank lines, as deep in lists and quotations as its directive is.
fn set_apart(block: &str, before: &str, after: &str) -> Result<String> {
    let margin = before.rsplit('\n').next().unwrap_or_default();
    let rest = after.lines().next().unwrap_or_default();
    let alone = margin.chars().all(|c| matches!(c, ' ' | '>')) && rest.trim().is_empty();
    ensure!(alone, "this needs a line of its own");
    Ok(format!("\n{}\n{margin}", textwrap::indent(block.trim_end(), margin)))
}

impl Expanded {
    /// The line of the source from which `line` of the text comes. Both count from 1.
    pub fn origin(&self, line: usize) -> usize {
        self.origins[line - 1]
    }

    /// The line of the source that has been reached.
    fn line(&self) -> usize {
        self.origin(self.origins.len())
    }

    fn copy(&mut self, written: &str) {
        let next = self.line() + 1;
        self.origins.extend(next..next + written.matches('\n').count());
        self.text += written;
    }

    fn insert(&mut self, generated: &str) {
        let line = self.line();
        self.origins.extend(generated.matches('\n').map(|_| line));
        self.text += generated;
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    /// The page as HTML on one line, and the lines of its problems.
    fn echo(source: &str) -> (String, Vec<usize>) {
        let (page, problems) = expand(source, |words| match words {
            "block" => Ok(Content::Block("a\n\nb".to_owned())),
            "inline" => Ok(Content::Inline("7".to_owned())),
            _ => bail!("unknown"),
        });
        let lines = problems.into_iter().map(|(line, _)| line).collect();
        (markdown::to_html(&page.text).replace('\n', ""), lines)
    }

    #[test]
    fn a_block_stays_in_its_list_or_quotation_and_apart_from_its_neighbours() {
        let inside = "<p>x</p><p>a</p><p>b</p><p>y</p>";
        assert_eq!(echo("- x\n  {{#block}}\n  y").0, format!("<ul><li>{inside}</li></ul>"));
        assert_eq!(echo("> x\n> {{#block}}\n> y").0, format!("<blockquote>{inside}</blockquote>"));
    }

    #[test]
    fn a_figure_stays_in_its_paragraph() {
        assert_eq!(echo("From \n{{#inline}} to {{#inline}}.").0, "<p>From7 to 7.</p>");
    }

    #[test]
    fn every_bad_directive_is_reported_at_its_line_of_the_source() {
        let source = "{{#block}}\n{{#what}}\n{{#inline\n}}\nso {{#block}}\n{{#block}} so";
        assert_eq!(echo(source).1, [2, 3, 5, 6]);
    }

    #[test]
    fn a_directive_in_code_is_only_text() {
        let (html, problems) = echo("`{{#block}}`\n\n```\n{{#what}}\n```\n");
        assert_eq!((html.matches("{{#").count(), problems.len()), (2, 0));
    }
}
