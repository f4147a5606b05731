//! The table of the steps by which a reader rebuilds each stage.

use anyhow::{Context, Result};
use serde::Deserialize;

use super::Page;
use crate::files;

#[derive(Deserialize)]
struct Step {
    number: String,
    title: String,
    chapter: String,
    functions: Vec<String>,
}

pub fn table(page: &mut Page) -> Result<String> {
    let listed = page.with_gmp("steps", |gmp| gmp.call(&["steps", "--json"]))?;
    let mut table = "| Step | Subject | You write | Chapter |\n|---|---|---|---|\n".to_owned();
    for Step { number, title, chapter, functions } in serde_json::from_str::<Vec<_>>(&listed)? {
        let text = files::read(&page.sources.src().join(&chapter))?;
        let heading = text.lines().find_map(|line| line.strip_prefix("# "));
        let heading = heading.with_context(|| format!("{chapter} has no title"))?;
        let names = functions.iter().filter_map(|function| function.rsplit("::").next());
        let (names, up) = (Vec::from_iter(names).join("`, `"), &page.up);
        table += &format!("| {number} | {title} | `{names}` | [{heading}]({up}{chapter}) |\n");
    }
    Ok(table)
}
