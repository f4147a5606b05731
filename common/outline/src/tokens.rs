//! What can be told of some code from its tokens alone.

use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use siphasher::sip::SipHasher13;

/// Each identifier in `code`, with its place.
pub fn identifiers(code: &str) -> Vec<(String, Range<usize>)> {
    let is_name = |(token, _): &(String, _)| token.chars().all(|c| c == '_' || c.is_alphanumeric());
    tokens(code).into_iter().filter(is_name).collect()
}

/// A short hash of `code` that layout, comments and `pub(crate)` do not change.
///
/// Learners' crates record this and [`hash_of_text`], so neither may ever change.
pub fn hash_of_code(code: &str) -> String {
    let tokens = tokens(&code.replace("pub(crate) ", "")).into_iter().map(|(token, _)| token);
    hash(&Vec::from_iter(tokens.filter(|token| token != ",")).join(" "))
}

/// A short hash of `text` that comments do change.
pub fn hash_of_text(text: &str) -> String {
    hash(&text.replace("pub(crate) ", "").replace(|c: char| c.is_whitespace() || c == ',', ""))
}

fn hash(text: &str) -> String {
    format!("{:08x}", SipHasher13::new().hash(text.as_bytes()) as u32)
}

fn tokens(code: &str) -> Vec<(String, Range<usize>)> {
    let mut tokens = Vec::new();
    flatten(code, code.parse().unwrap_or_default(), &mut tokens);
    tokens
}

fn flatten(code: &str, stream: TokenStream, tokens: &mut Vec<(String, Range<usize>)>) {
    for tree in stream {
        let place = tree.span().byte_range();
        // A doc comment becomes the tokens of an attribute, each with the place of the comment.
        if ["///", "//!", "/**", "/*!"].iter().any(|it| code[place.clone()].starts_with(it)) {
            continue;
        }
        let TokenTree::Group(group) = tree else {
            tokens.push((tree.to_string(), place));
            continue;
        };
        let (open, close) = match group.delimiter() {
            Delimiter::Brace => ("{", "}"),
            Delimiter::Bracket => ("[", "]"),
            Delimiter::Parenthesis | Delimiter::None => ("(", ")"),
        };
        tokens.push((open.to_owned(), place.clone()));
        flatten(code, group.stream(), tokens);
        tokens.push((close.to_owned(), place));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_hash_of_text_sees_comments_and_neither_sees_layout() {
        let plain = "fn f(a: u8) { g(a) }";
        let (laid_out, explained) = ("fn f(\n a: u8,\n) {\n g(a)\n}", format!("/// Why.\n{plain}"));
        assert_eq!(hash_of_text(plain), hash_of_text(laid_out));
        assert_ne!(hash_of_text(plain), hash_of_text(&explained));
        assert_eq!(hash_of_code(laid_out), hash_of_code(&explained));
        assert_ne!(hash_of_code(plain), hash_of_code("fn f(a: u8) { g(a); }"));
    }
}
