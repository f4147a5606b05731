//! Checks that every link within the book leads to a file, and to an anchor in it.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use pulldown_cmark::{Event, Tag, TagEnd};
use regex::Regex;

use crate::directives::{Expanded, Problem};
use crate::markdown;

static TARGET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"<\w[^<>]*\s(?:href|src)="([^"]*)""#).unwrap());
static ID: LazyLock<Regex> = LazyLock::new(|| Regex::new(r#"<\w[^<>]*\sid="([^"]*)""#).unwrap());

/// The book's pages, by their canonical paths.
pub type Pages = BTreeMap<PathBuf, Expanded>;

/// The broken links of `page`, which is one of the `pages` in `src`.
pub fn broken(src: &Path, pages: &Pages, page: &Path) -> Vec<Problem> {
    let text = &pages[page].text;
    let problem = |(offset, link): (usize, String)| {
        let error = follow(src, pages, page, &link).err()?.context(format!("the link to {link}"));
        Some((markdown::line_at(text, offset), error))
    };
    local_links(text).into_iter().filter_map(problem).collect()
}

/// The links that name no other site, each with its offset.
pub fn local_links(text: &str) -> Vec<(usize, String)> {
    let mut links = Vec::new();
    for (event, place) in markdown::parse(text).into_offset_iter() {
        match event {
            Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                links.push((place.start, dest_url.into_string()));
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                links.extend(TARGET.captures_iter(&html).map(|it| (place.start, it[1].to_owned())));
            }
            _ => {}
        }
    }
    links.retain(|(_, link)| !link.contains("://"));
    links
}

fn follow(src: &Path, pages: &Pages, page: &Path, link: &str) -> Result<()> {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
    let target = target.canonicalize().ok().context("there is no such file")?;
    ensure!(target.starts_with(src.canonicalize()?), "the built book has only what is in book/src");
    let has_anchor = |page: &Expanded| anchors(&page.text).contains(anchor);
    ensure!(
        anchor.is_empty() || pages.get(&target).is_some_and(has_anchor),
        "there is no such anchor"
    );
    Ok(())
}

/// The ids that mdBook gives to the headings, and those written out in HTML.
fn anchors(text: &str) -> HashSet<String> {
    let (mut anchors, mut title) = (HashSet::new(), None::<String>);
    for event in markdown::parse(text) {
        match event {
            Event::Start(Tag::Heading { id: Some(id), .. }) => anchors.extend([id.into_string()]),
            Event::Start(Tag::Heading { .. }) => title = Some(String::new()),
            Event::Text(text) | Event::Code(text) => title.iter_mut().for_each(|it| *it += &text),
            Event::End(TagEnd::Heading(_)) => {
                let Some(slug) = title.take().map(|title| slug(&title)) else { continue };
                let numbered = (1..).map(|n| format!("{slug}-{n}"));
                let mut names = [slug.clone()].into_iter().chain(numbered);
                let free = names.find(|name| !anchors.contains(name));
                anchors.extend(free);
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                anchors.extend(ID.captures_iter(&html).map(|it| it[1].to_owned()));
            }
            _ => {}
        }
    }
    anchors
}

fn slug(title: &str) -> String {
    let words = title.trim().to_lowercase().replace(char::is_whitespace, "-");
    words.replace(|c: char| !c.is_alphanumeric() && c != '-' && c != '_', "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{directives, files};

    #[test]
    fn a_link_needs_its_file_and_its_anchor_inside_the_book() {
        let home = tempfile::tempdir().unwrap();
        let src = home.path().canonicalize().unwrap().join("src");
        let headings = "# Why `run_next`, then?\n## Quiz\n## Quiz\n## Own {#mine}";
        files::write(&src.join("b.md"), headings).unwrap();
        files::write(&home.path().join("outside.md"), "").unwrap();
        let text = "[a](../b.md#why-run_next-then) [a](../b.md#quiz-1) [a](../b.md#mine)\n\
                    [a](#here) <a id=\"here\"></a> [a](https://go.dev/#nothing) `[a](code.md)`\n\
                    [a](../b.md#quiz-2)\n[a](../b.md#own)\n<img src=\"c.svg\">\n[a](../../outside.md)";
        let page = src.join("part/a.md");
        files::write(&page, text).unwrap();
        let plain = |text| directives::expand(text, |_| unreachable!()).0;
        let pages = Pages::from([(src.join("b.md"), plain(headings)), (page.clone(), plain(text))]);
        let lines: Vec<_> = broken(&src, &pages, &page).iter().map(|(line, _)| *line).collect();
        assert_eq!(lines, [3, 4, 5, 6]);
    }
}
