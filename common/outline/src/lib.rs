//! Finds the items of a Rust file by name, so that the book's listings and the exercises follow the
//! code as it changes.

mod literals;
mod pieces;
mod tokens;

use std::ops::Range;

use anyhow::{Result, bail};
use syn::spanned::Spanned;
use syn::{Block, FnArg, Ident, ImplItem, Pat, ReturnType, Signature, TraitItem, Type};

pub use literals::Literal;
pub use pieces::{Import, Kind, Outline, Piece};
pub use tokens::{hash_of_code, hash_of_text, identifiers};

/// One item of a file. Its places are byte offsets into that file.
#[derive(Clone, Debug)]
pub struct Item {
    /// `name`, or `Owner::name`.
    pub path: String,
    /// All of it, with its doc comment and attributes.
    pub place: Range<usize>,
    /// More about it, if it is a function with a body.
    pub function: Option<Function>,
}

/// What the exercises need to know of a function.
#[derive(Clone, Debug)]
pub struct Function {
    /// From `fn`, or a qualifier before that, to the end of any `where` clause.
    pub signature: Range<usize>,
    /// The patterns of the parameters after `self`.
    pub patterns: Vec<Range<usize>>,
    /// The body, with its braces.
    pub body: Range<usize>,
    /// The names of the parameters after `self`. Any other pattern is `None`.
    pub parameters: Vec<Option<String>>,
    /// Whether it returns an `impl Trait`.
    pub returns_impl: bool,
}

/// The item called `name` or `Owner::name`. A free item wins over a method of the same name, since
/// only the method has a longer one.
pub fn find(source: &str, name: &str) -> Result<Item> {
    let all: Vec<_> = syn::parse_file(source)?.items.iter().flat_map(named).collect();
    let mut found: Vec<_> = all.iter().filter(|item| item.path == name).collect();
    if found.is_empty() {
        found.extend(all.iter().filter(|item| item.path.ends_with(&format!("::{name}"))));
    }
    let list = |items: Vec<&Item>| Vec::from_iter(items.iter().map(|it| &*it.path)).join(", ");
    match found[..] {
        [item] => Ok(item.clone()),
        [] => bail!("there is no {name}; the file has {}", list(all.iter().collect())),
        _ => bail!("{name} could be any of {}", list(found)),
    }
}

/// The text of that item, moved to the left margin.
pub fn extract(source: &str, name: &str) -> Result<String> {
    let place = find(source, name)?.place;
    let line_start = source[..place.start].rfind('\n').map_or(0, |end| end + 1);
    Ok(textwrap::dedent(&source[line_start..place.end]))
}

/// The file's `use` declarations.
pub fn imports(source: &str) -> Result<Vec<&str>> {
    let file = syn::parse_file(source)?;
    let imports = file.items.iter().filter(|item| matches!(item, syn::Item::Use(_)));
    Ok(imports.map(|item| &source[item.span().byte_range()]).collect())
}

fn named(item: &syn::Item) -> Vec<Item> {
    let (ident, function) = match item {
        syn::Item::Const(it) => (Some(&it.ident), None),
        syn::Item::Enum(it) => (Some(&it.ident), None),
        syn::Item::Fn(it) => (Some(&it.sig.ident), Some(Function::new(&it.sig, &it.block))),
        syn::Item::Macro(it) => (it.ident.as_ref(), None),
        syn::Item::Mod(it) => (Some(&it.ident), None),
        syn::Item::Static(it) => (Some(&it.ident), None),
        syn::Item::Struct(it) => (Some(&it.ident), None),
        syn::Item::Trait(it) => (Some(&it.ident), None),
        syn::Item::Type(it) => (Some(&it.ident), None),
        _ => (None, None),
    };
    let own = ident.map(|ident| Item::new(ident, item, function));
    own.into_iter().chain(members(item).unwrap_or_default()).collect()
}

fn members(item: &syn::Item) -> Option<Vec<Item>> {
    let (owner, members): (_, Vec<_>) = match item {
        syn::Item::Impl(block) => {
            let Type::Path(owner) = &*block.self_ty else { return None };
            let members = block.items.iter().filter_map(|item| match item {
                ImplItem::Fn(it) => {
                    Some(Item::new(&it.sig.ident, it, Some(Function::new(&it.sig, &it.block))))
                }
                ImplItem::Const(it) => Some(Item::new(&it.ident, it, None)),
                _ => None,
            });
            (&owner.path.segments.last()?.ident, members.collect())
        }
        syn::Item::Trait(owner) => {
            let members = owner.items.iter().filter_map(|item| match item {
                TraitItem::Fn(it) => Some(Item::new(&it.sig.ident, it, None)),
                _ => None,
            });
            (&owner.ident, members.collect())
        }
        syn::Item::Mod(module) => {
            (&module.ident, module.content.as_ref()?.1.iter().flat_map(named).collect())
        }
        _ => return None,
    };
    Some(
        members
            .into_iter()
            .map(|it| Item { path: format!("{owner}::{}", it.path), ..it })
            .collect(),
    )
}

impl Item {
    fn new(name: &Ident, syntax: &impl Spanned, function: Option<Function>) -> Self {
        Self { path: name.to_string(), place: syntax.span().byte_range(), function }
    }
}

impl Function {
    fn new(signature: &Signature, body: &Block) -> Self {
        let patterns = signature.inputs.iter().filter_map(|input| match input {
            FnArg::Receiver(_) => None,
            FnArg::Typed(typed) => Some(&*typed.pat),
        });
        let parameters = patterns.clone().map(|pattern| match pattern {
            Pat::Ident(name) => Some(name.ident.to_string()),
            _ => None,
        });
        let returns_impl = match &signature.output {
            ReturnType::Type(_, returned) => matches!(**returned, Type::ImplTrait(_)),
            ReturnType::Default => false,
        };
        Self {
            signature: signature.span().byte_range(),
            patterns: patterns.map(|pattern| pattern.span().byte_range()).collect(),
            body: body.span().byte_range(),
            parameters: parameters.collect(),
            returns_impl,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "fn put() {}\nimpl P {\n    /// Takes.\n    #[inline]\n    fn get() {\n        \
                          // Why.\n    }\n    fn put() {}\n}\nimpl<T> M<T> { fn get() {} }";

    #[test]
    fn a_method_comes_dedented_with_its_comments() {
        let expected = "/// Takes.\n#[inline]\nfn get() {\n    // Why.\n}";
        assert_eq!(extract(SOURCE, "P::get").unwrap(), expected);
        assert_eq!(extract(SOURCE, "put").unwrap(), "fn put() {}");
    }

    #[test]
    fn a_name_must_pick_one_item() {
        let error = |name| extract(SOURCE, name).unwrap_err().to_string();
        assert_eq!(error("get"), "get could be any of P::get, M::get");
        assert_eq!(error("et"), "there is no et; the file has put, P::get, P::put, M::get");
    }

    #[test]
    fn places_are_counted_in_bytes() {
        let source = "use a::b;\n/// 3 µs…\nfn f(mut n: u8, _: u8) -> impl Copy { n }";
        let function = find(source, "f").unwrap().function.unwrap();
        assert_eq!(&source[function.body], "{ n }");
        assert_eq!(function.parameters, [Some("n".to_owned()), None]);
        assert!(function.returns_impl);
        assert_eq!(imports(source).unwrap(), ["use a::b;"]);
    }
}
