//! Checks that `gmp` still takes every `cargo gmp` command that the book quotes.

use std::path::Path;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use pulldown_cmark::Event;
use regex::Regex;

use crate::directives::Problem;
use crate::gmp::Scratch;
use crate::markdown;

/// A command's arguments, as far as the first thing that the shell would keep for itself.
static COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"cargo gmp ([^\n|&;#<>\\`]*)").unwrap());
/// What stands for an argument, as `NAME` does.
static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[A-Z]+\b|…").unwrap());

/// The commands in `text` that `gmp` refuses. None is run: with `--help` at the end, `gmp` checks
/// the options and names before it, and stops.
pub fn refused(gmp: &Path, text: &str) -> Vec<Problem> {
    let problem = |(offset, args): (usize, String)| {
        let error = parse(gmp, &args).err()?.context(format!("cargo gmp {args}"));
        Some((markdown::line_at(text, offset), error))
    };
    quoted(text).into_iter().filter_map(problem).collect()
}

fn parse(gmp: &Path, args: &str) -> Result<String> {
    let words = shlex::split(args).context("a quotation mark is not closed")?;
    let words = words.iter().map(String::as_str).chain(["--help"]);
    Scratch::new(gmp)?.call(&Vec::from_iter(words))
}

/// The arguments of each command that can be typed as it stands, with its offset.
fn quoted(text: &str) -> Vec<(usize, String)> {
    let mut commands = Vec::new();
    for (event, place) in markdown::parse(text).into_offset_iter() {
        if let Event::Code(code) | Event::Text(code) = event {
            let found = COMMAND.captures_iter(&code);
            commands.extend(found.map(|it| (place.start, it[1].trim().to_owned())));
        }
    }
    commands.retain(|(_, args)| !PLACEHOLDER.is_match(args));
    commands
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_found_in_sentences_and_in_blocks() {
        let text = "Try `GODEBUG=x cargo gmp run\na --set b=1`, or `cargo gmp view NAME`.\n\n\
                    ```sh\ncargo gmp list  # all\ncargo gmp trace t | head\n```";
        let found = Vec::from_iter(quoted(text).into_iter().map(|(_, args)| args));
        assert_eq!(found, ["run a --set b=1", "list", "trace t"]);
    }
}
