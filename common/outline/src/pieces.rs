//! Cuts a file into the smallest pieces that have names, so that two versions can be merged.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::{Result, anyhow};
use proc_macro2::extra::DelimSpan;
use syn::spanned::Spanned;
use syn::{Fields, ImplItem, Item, Type, UseTree, Visibility};

use crate::Function;
use crate::literals::{self, Literal};

/// A file and its pieces. All places are byte offsets into its text.
#[derive(Clone)]
pub struct Outline {
    /// The whole file.
    pub text: String,
    /// In the order of the text, with each block before its members.
    pub pieces: Vec<Piece>,
    /// One for each name that a `use` declaration brings in.
    pub imports: Vec<Import>,
    /// The struct expressions.
    pub literals: Vec<Literal>,
}

/// An item, or a member of one.
#[derive(Clone)]
pub struct Piece {
    /// What sort of thing it is.
    pub kind: Kind,
    /// Its own name. That of an `impl` block is its type's.
    pub name: String,
    /// The type of which it is a member.
    pub owner: Option<String>,
    /// The trait that it implements, or helps to.
    pub of_trait: Option<String>,
    /// How many earlier pieces of the file it would otherwise share a key with.
    repeat: usize,
    /// All of it, from the end of the piece before, and so with its comments.
    pub place: Range<usize>,
    /// The opening brace, the members and the closing brace, if it has members.
    pub braces: Option<Range<usize>>,
    /// Where a `pub` would go, if it is private.
    pub private_at: Option<usize>,
    /// More about it, if it is a function.
    pub function: Option<Function>,
}

/// The sorts of [`Piece`].
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// The file's own doc comment and attributes.
    Preamble,
    /// A `mod` whose text is in another file.
    Module,
    /// An `impl` block.
    Impl,
    /// Any other item.
    Item,
    /// An item in an `impl` block.
    Associated,
    /// A named field, or a variant.
    Field,
}

/// One name from a `use` declaration.
#[derive(Clone)]
pub struct Import {
    /// The attributes and visibility of the declaration.
    pub prefix: String,
    /// As in `std::mem::take`, or `std::mem::*`.
    pub path: String,
    /// What the file calls it.
    pub name: String,
    /// The whole declaration.
    pub place: Range<usize>,
}

impl Outline {
    /// An error gives the line at which `text` stops being Rust.
    pub fn new(text: String) -> Result<Self> {
        let file = syn::parse_file(&text)
            .map_err(|error| anyhow!("line {}: {error}", error.span().start().line))?;
        let literals = literals::of(&file);
        let mut outline = Self { text, pieces: Vec::new(), imports: Vec::new(), literals };
        let mut end = file.attrs.last().map_or(0, |last| last.span().byte_range().end);
        outline.pieces.push(Piece { place: 0..end, ..Piece::new(Kind::Preamble, "", None) });
        file.items.iter().for_each(|item| outline.add_item(item, &mut end));

        let mut seen = HashMap::new();
        for piece in &mut outline.pieces {
            piece.repeat = *seen.entry(piece.key()).and_modify(|count| *count += 1).or_default();
        }
        Ok(outline)
    }

    /// Changes the text, unless it would then not parse.
    pub fn replace(&mut self, place: Range<usize>, with: &str) -> Result<()> {
        *self = Self::new([&self.text[..place.start], with, &self.text[place.end..]].concat())?;
        Ok(())
    }

    /// The piece with this [`Piece::key`].
    pub fn get(&self, key: &str) -> Option<&Piece> {
        self.pieces.iter().find(|piece| piece.key() == key)
    }

    /// The block of which `member` is one.
    pub fn block_of(&self, member: &Piece) -> Option<&Piece> {
        let holds = |braces: &Range<usize>| braces.contains(&(member.place.end - 1));
        member.owner.as_ref()?;
        self.pieces.iter().find(|block| block.braces.as_ref().is_some_and(holds))
    }

    /// Whether the file defines or imports `name`.
    pub fn binds(&self, name: &str) -> bool {
        self.pieces.iter().any(|piece| piece.is_free() && piece.name == name)
            || self.imports.iter().any(|import| import.name == name)
    }

    /// The words of the comments that belong to no piece.
    pub fn loose_comments(&self) -> String {
        let imports = self.imports.iter().map(|import| import.place.clone());
        let mut bytes = self.text.clone().into_bytes();
        for place in self.pieces.iter().map(Piece::head).chain(imports) {
            bytes[place].fill(b' ');
        }
        String::from_utf8_lossy(&bytes).chars().filter(|c| c.is_alphanumeric()).collect()
    }

    fn add_item(&mut self, item: &Item, end: &mut usize) {
        let named = |name: &syn::Ident, visibility, keyword: &dyn Spanned| {
            Piece::new(Kind::Item, name, None).visible(visibility, keyword)
        };
        let mut members = Vec::new();
        let piece = match item {
            Item::Use(it) => {
                let place = it.span().byte_range();
                let prefix = self.text[place.start..it.use_token.span.byte_range().start].into();
                let root = if it.leading_colon.is_some() { "::" } else { "" };
                let declaration = Import { prefix, path: root.into(), name: String::new(), place };
                self.add_imports(&it.tree, declaration);
                *end = self.end_of(it.span().byte_range());
                return;
            }
            Item::Impl(it) => {
                let owner = self.name_of(&it.self_ty);
                let of_trait = it.trait_.as_ref().and_then(|(_, path, _)| path.segments.last());
                let of_trait = of_trait.map(|last| self.text[last.span().byte_range()].to_owned());
                for item in &it.items {
                    let member = associated(item, &owner);
                    let private_at = member.private_at.filter(|_| of_trait.is_none());
                    let member = Piece { of_trait: of_trait.clone(), private_at, ..member };
                    members.push((member, item.span()));
                }
                Piece { of_trait, ..Piece::new(Kind::Impl, owner, None) }.with(it.brace_token.span)
            }
            Item::Struct(it) => {
                let piece = named(&it.ident, &it.vis, &it.struct_token);
                if let Fields::Named(fields) = &it.fields {
                    members.extend(fields.named.iter().filter_map(|field| {
                        let name = field.ident.as_ref()?;
                        let member = Piece::new(Kind::Field, name, Some(&piece.name));
                        Some((member.visible(&field.vis, name), field.span()))
                    }));
                    piece.with(fields.brace_token.span)
                } else {
                    piece
                }
            }
            Item::Enum(it) => {
                let piece = named(&it.ident, &it.vis, &it.enum_token);
                members.extend(it.variants.iter().map(|variant| {
                    (Piece::new(Kind::Field, &variant.ident, Some(&piece.name)), variant.span())
                }));
                piece.with(it.brace_token.span)
            }
            Item::Fn(it) => Piece {
                function: Some(Function::new(&it.sig, &it.block)),
                ..named(&it.sig.ident, &it.vis, &it.sig)
            },
            Item::Mod(it) if it.content.is_none() => {
                Piece { kind: Kind::Module, ..named(&it.ident, &it.vis, &it.mod_token) }
            }
            Item::Mod(it) => named(&it.ident, &it.vis, &it.mod_token),
            Item::Const(it) => named(&it.ident, &it.vis, &it.const_token),
            Item::Static(it) => named(&it.ident, &it.vis, &it.static_token),
            Item::Type(it) => named(&it.ident, &it.vis, &it.type_token),
            Item::Trait(it) if it.unsafety.is_none() => named(&it.ident, &it.vis, &it.trait_token),
            Item::Trait(it) => named(&it.ident, &it.vis, &it.unsafety),
            Item::Macro(it) => {
                let call = || format!("{}!", &self.text[it.mac.path.span().byte_range()]);
                Piece::new(Kind::Item, it.ident.as_ref().map_or_else(call, <_>::to_string), None)
            }
            _ => Piece::new(Kind::Item, "_", None),
        };
        let mut member_end = piece.braces.as_ref().map_or(0, |braces| braces.start + 1);
        self.add(piece, item.span().byte_range(), end);
        for (member, span) in members {
            self.add(member, span.byte_range(), &mut member_end);
        }
    }

    fn add(&mut self, piece: Piece, syntax: Range<usize>, end: &mut usize) {
        let start = std::mem::replace(end, self.end_of(syntax));
        self.pieces.push(Piece { place: start..*end, ..piece });
    }

    /// The end of `syntax`, after any comma and any comment on the same line.
    fn end_of(&self, syntax: Range<usize>) -> usize {
        let rest = &self.text[syntax.end..];
        let rest = rest.trim_start().strip_prefix(',').unwrap_or(rest);
        let line = rest.lines().next().filter(|line| line.trim_start().starts_with("//"));
        self.text.len() - rest.len() + line.map_or(0, str::len)
    }

    fn name_of(&self, owner: &Type) -> String {
        let last = if let Type::Path(it) = owner { it.path.segments.last() } else { None };
        self.text[last.map_or(owner.span(), |last| last.ident.span()).byte_range()].to_owned()
    }

    fn add_imports(&mut self, tree: &UseTree, mut import: Import) {
        let (last, alias) = match tree {
            UseTree::Path(it) => {
                import.path += &format!("{}::", it.ident);
                return self.add_imports(&it.tree, import);
            }
            UseTree::Group(it) => {
                return it.items.iter().for_each(|tree| self.add_imports(tree, import.clone()));
            }
            UseTree::Name(it) => (it.ident.to_string(), None),
            UseTree::Rename(it) => (it.ident.to_string(), Some(it.rename.to_string())),
            UseTree::Glob(_) => ("*".to_owned(), None),
        };
        import.path = (import.path + &last).trim_end_matches("::self").to_owned();
        import.name = alias.unwrap_or_else(|| import.last_segment().to_owned());
        self.imports.push(import);
    }
}

fn associated(item: &ImplItem, owner: &str) -> Piece {
    let named = |name: &dyn ToString| Piece::new(Kind::Associated, name.to_string(), Some(owner));
    match item {
        ImplItem::Fn(it) => Piece {
            function: Some(Function::new(&it.sig, &it.block)),
            ..named(&it.sig.ident).visible(&it.vis, &it.sig)
        },
        ImplItem::Const(it) => named(&it.ident).visible(&it.vis, &it.const_token),
        ImplItem::Type(it) => named(&it.ident),
        _ => named(&"_"),
    }
}

impl Piece {
    fn new(kind: Kind, name: impl ToString, owner: Option<&str>) -> Self {
        Self {
            kind,
            name: name.to_string(),
            owner: owner.map(str::to_owned),
            of_trait: None,
            repeat: 0,
            place: 0..0,
            braces: None,
            private_at: None,
            function: None,
        }
    }

    fn visible(self, visibility: &Visibility, keyword: &dyn Spanned) -> Self {
        let is_private = matches!(visibility, Visibility::Inherited);
        Self { private_at: is_private.then(|| keyword.span().byte_range().start), ..self }
    }

    fn with(self, braces: DelimSpan) -> Self {
        Self { braces: Some(braces.join().byte_range()), ..self }
    }

    /// A name that no other piece of its file has. Learners' crates record it, so it never changes.
    pub fn key(&self) -> String {
        let name = &self.name;
        let key = match (self.kind, &self.owner, &self.of_trait) {
            (Kind::Preamble, ..) => "the opening lines".to_owned(),
            (Kind::Module, ..) => format!("mod {name}"),
            (Kind::Impl, _, Some(of_trait)) => format!("impl {of_trait} for {name}"),
            (Kind::Impl, _, None) => format!("impl {name}"),
            (Kind::Field, Some(owner), _) => format!("{owner}.{name}"),
            (_, Some(owner), Some(of_trait)) => format!("<{owner} as {of_trait}>::{name}"),
            _ => self.path(),
        };
        if self.repeat == 0 { key } else { format!("{key} ({})", self.repeat + 1) }
    }

    /// `name`, or `Owner::name`.
    pub fn path(&self) -> String {
        self.owner.iter().map(|owner| format!("{owner}::")).chain([self.name.clone()]).collect()
    }

    /// Its place, less any members.
    pub fn head(&self) -> Range<usize> {
        self.place.start..self.braces.as_ref().map_or(self.place.end, |braces| braces.start)
    }

    /// Whether a `use` declaration could name it.
    pub fn is_free(&self) -> bool {
        matches!(self.kind, Kind::Item | Kind::Module)
    }
}

impl Import {
    /// What it is called where it comes from.
    pub fn last_segment(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }

    /// A declaration of this name alone, without the prefix or the semicolon.
    pub fn key(&self) -> String {
        let Self { path, name, .. } = self;
        if self.last_segment() == name {
            format!("use {path}")
        } else {
            format!("use {path} as {name}")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "//! Top.\nuse a::{self, b::{C as D, *}};\n\n// Why.\n\
        struct P { x: u8, // Mine.\n pub y: u8 }\nimpl P { fn x() {} }\n\
        impl P {}\nimpl Drop for P { fn drop(&mut self) {} }\n// The end.\n";

    #[test]
    fn every_piece_has_a_key_of_its_own() {
        let outline = Outline::new(SOURCE.to_owned()).unwrap();
        let keys = Vec::from_iter(outline.pieces.iter().map(Piece::key)).join(", ");
        let expected = "the opening lines, P, P.x, P.y, impl P, P::x, impl P (2), \
                        impl Drop for P, <P as Drop>::drop";
        assert_eq!(keys, expected);
        let imports = Vec::from_iter(outline.imports.iter().map(Import::key));
        assert_eq!(imports, ["use a", "use a::b::C as D", "use a::b::*"]);
    }

    #[test]
    fn a_comment_goes_with_its_piece() {
        let outline = Outline::new(SOURCE.to_owned()).unwrap();
        let head = |key| &SOURCE[outline.get(key).unwrap().head()];
        assert_eq!([head("P"), head("P.x")], ["\n\n// Why.\nstruct P ", " x: u8, // Mine."]);
        assert_eq!(outline.loose_comments(), "Theend");
    }
}
