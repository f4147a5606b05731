//! `cargo book preprocess`: takes the chapters from mdBook, and gives them back expanded.

use std::io::{self, Write};

use anyhow::Result;

use crate::blocks::Sources;
use crate::book::Pass;

pub fn execute(sources: &Sources) -> Result<()> {
    let (_, mut book) = mdbook_preprocessor::parse_input(io::stdin().lock())?;
    let mut pass = Pass::new(sources)?;
    book.for_each_chapter_mut(|chapter| {
        if let Some(name) = &chapter.source_path {
            chapter.content = pass.expand(name, &chapter.content).text;
        }
    });
    pass.save()?;
    pass.finish()?;
    Ok(io::stdout().write_all(&serde_json::to_vec(&book)?)?)
}
