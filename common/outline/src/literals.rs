//! Finds the expressions that make a struct, each of which must name any field that is added.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{ExprStruct, ItemImpl, Member, Type};

/// An expression such as `P { id, chain: 0 }`.
#[derive(Clone)]
pub struct Literal {
    /// The type's name, even where it is written `Self`.
    pub owner: String,
    /// The offset just after the opening brace.
    pub inside: usize,
    /// Each field's name, and the place of its name and value.
    pub fields: Vec<(String, Range<usize>)>,
    /// Whether it ends with `..`.
    pub has_rest: bool,
}

#[derive(Default)]
struct Finder {
    self_type: String,
    found: Vec<Literal>,
}

pub(crate) fn of(file: &syn::File) -> Vec<Literal> {
    let mut finder = Finder::default();
    finder.visit_file(file);
    finder.found
}

fn last_name(path: &syn::Path) -> String {
    path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

impl Visit<'_> for Finder {
    fn visit_item_impl(&mut self, block: &ItemImpl) {
        let name =
            if let Type::Path(it) = &*block.self_ty { last_name(&it.path) } else { "".into() };
        let outer = std::mem::replace(&mut self.self_type, name);
        visit::visit_item_impl(self, block);
        self.self_type = outer;
    }

    fn visit_expr_struct(&mut self, literal: &ExprStruct) {
        let name = last_name(&literal.path);
        let fields = literal.fields.iter().filter_map(|field| match &field.member {
            Member::Named(name) => Some((name.to_string(), field.span().byte_range())),
            Member::Unnamed(_) => None,
        });
        self.found.push(Literal {
            owner: if name == "Self" { self.self_type.clone() } else { name },
            inside: literal.brace_token.span.open().byte_range().end,
            fields: fields.collect(),
            has_rest: literal.rest.is_some(),
        });
        visit::visit_expr_struct(self, literal);
    }
}
