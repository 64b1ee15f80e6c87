//! Finds the items of a Rust file, where each stands, and which of them are tests.
//!
//! `syn` recurses without a limit. So it is given one item at a time, with its brackets emptied.

use std::ops::Range;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

/// Of modules in modules, and of `all(..)` in `all(..)`.
const MAX_DEPTH: usize = 64;
/// Outside an item's brackets.
const MAX_ITEM_TOKENS: usize = 512;
/// How many `{..}` that don't end an item may stand in it.
const MAX_ITEM_BLOCKS: usize = 64;
/// Enough for an item whose every token nests, in an unoptimized build. Only what is used takes memory.
const STACK_BYTES: usize = 128 << 20;
/// Besides those that end in `_test`.
const TEST_ATTRIBUTES: [&str; 8] =
    ["test", "rstest", "test_case", "test_matrix", "quickcheck", "proptest", "parameterized", "bench"];

/// A file, or what stands between the braces of a module, an impl or a trait.
#[derive(Default)]
pub(super) struct Scope {
    /// The bytes after its inner attributes.
    pub(super) range: Range<usize>,
    /// It has `#![cfg(test)]`.
    pub(super) is_test: bool,
    pub(super) items: Vec<Item>,
}

pub(super) struct Item {
    /// With its attributes and documentation.
    pub(super) range: Range<usize>,
    /// What it is known by in another version of the file, such as `mod parser`.
    pub(super) name: String,
    /// A second item of this name in its scope would not compile.
    pub(super) is_unique: bool,
    pub(super) is_test: bool,
    /// Only the items after it can use these macros.
    pub(super) defines_macros: bool,
    /// Of a module, an impl or a trait that is not itself a test.
    pub(super) body: Option<Scope>,
}

#[derive(Clone, Copy)]
enum Parent {
    Module,
    Impl,
    Trait,
}

enum Kind {
    Named(String),
    Module(String),
    Trait(String),
    Impl { is_of_trait: bool },
    Use,
    MacroDefinition(String),
    MacroCall,
    Other,
}

/// `None` if it is not Rust.
pub(super) fn parse(text: &str) -> Option<Scope> {
    // The lexer keeps every text that it has read for as long as its thread lives.
    std::thread::scope(|threads| {
        let builder = std::thread::Builder::new().stack_size(STACK_BYTES);
        builder.spawn_scoped(threads, || parse_file(text)).ok()?.join().ok()?
    })
}

fn parse_file(text: &str) -> Option<Scope> {
    let start = preamble_length(text);
    // Spaces keep the offsets true.
    let source = " ".repeat(start) + &text[start..];
    parse_scope(text, source.parse().ok()?, start..text.len(), Parent::Module, 0)
}

/// Of the byte order mark and the shebang line.
fn preamble_length(text: &str) -> usize {
    let rest = text.trim_start_matches('\u{feff}');
    let mark = text.len() - rest.len();
    let has_shebang = rest.strip_prefix("#!").is_some_and(|after| !after.trim_start().starts_with('['));
    if has_shebang { mark + rest.find('\n').unwrap_or(rest.len()) } else { mark }
}

fn parse_scope(
    text: &str,
    stream: TokenStream,
    range: Range<usize>,
    parent: Parent,
    depth: usize,
) -> Option<Scope> {
    if depth > MAX_DEPTH {
        return None;
    }
    let tokens: Vec<_> = stream.into_iter().collect();
    let mut scope = Scope { range, ..Scope::default() };
    let mut rest = tokens.as_slice();
    while let [hash, bang, TokenTree::Group(attribute), after @ ..] = rest
        && is_punct(hash, '#')
        && is_punct(bang, '!')
    {
        scope.is_test |= marks_test(attribute);
        scope.range.start = attribute.span().byte_range().end;
        rest = after;
    }
    while !rest.is_empty() {
        scope.items.push(take_item(text, &mut rest, parent, depth)?);
    }
    Some(scope)
}

fn take_item(text: &str, rest: &mut &[TokenTree], parent: Parent, depth: usize) -> Option<Item> {
    let start = rest.first()?.span().byte_range().start;
    let attributes = take_attributes(rest);
    let (kind, tokens) = take_declaration(rest, parent)?;
    let declaration_start = tokens.first()?.span().byte_range().start;
    let last = tokens.last()?.span().byte_range();
    let block = tokens.iter().rev().find_map(|token| match token {
        TokenTree::Group(group) => Some(group),
        _ => None,
    });

    let mut is_test = attributes.iter().any(|attribute| marks_test(attribute));
    is_test |= matches!(kind, Kind::MacroCall) && block.is_some_and(holds_test);
    let inner = match kind {
        Kind::Module(_) => Some(Parent::Module),
        Kind::Impl { .. } => Some(Parent::Impl),
        Kind::Trait(_) => Some(Parent::Trait),
        _ => None,
    };
    let mut body = None;
    if !is_test && let (Some(inner), Some(TokenTree::Group(block))) = (inner, tokens.last()) {
        let scope = parse_scope(text, block.stream(), last.start + 1..last.end - 1, inner, depth + 1)?;
        if scope.is_test {
            is_test = true;
        } else {
            body = Some(scope);
        }
    }

    let has_attribute = |name| attributes.iter().any(|attribute| attribute_name(attribute) == name);
    let defines_macros = matches!(kind, Kind::MacroDefinition(_)) || has_attribute("macro_use");
    let may_repeat = matches!(
        kind,
        Kind::Impl { is_of_trait: false } | Kind::MacroDefinition(_) | Kind::MacroCall | Kind::Other
    );
    let name = match kind {
        Kind::Named(name) | Kind::Module(name) | Kind::Trait(name) | Kind::MacroDefinition(name) => name,
        _ => text[declaration_start..last.start].split_whitespace().collect(),
    };
    let is_unique = !may_repeat && !has_attribute("cfg");
    Some(Item { range: start..last.end, name, is_unique, is_test, defines_macros, body })
}

fn take_attributes<'a>(rest: &mut &'a [TokenTree]) -> Vec<&'a Group> {
    let mut attributes = Vec::new();
    while let [hash, TokenTree::Group(attribute), after @ ..] = *rest
        && is_punct(hash, '#')
    {
        attributes.push(attribute);
        *rest = after;
    }
    attributes
}

/// An item ends at the first `;` or `{..}` at which `syn` accepts it.
fn take_declaration<'a>(rest: &mut &'a [TokenTree], parent: Parent) -> Option<(Kind, &'a [TokenTree])> {
    let tokens = *rest;
    let may_end = |token: &TokenTree| match token {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => is_punct(token, ';'),
    };
    let ends = tokens.iter().enumerate().filter(|(_, token)| may_end(token));
    for (end, _) in ends.take(MAX_ITEM_BLOCKS) {
        let (declaration, after) = tokens.split_at(end + 1);
        // One that is too long for `syn`, such as a sum of many terms, must not hide the file's tests.
        let kind =
            if end < MAX_ITEM_TOKENS { kind_of(emptied(declaration), parent) } else { Some(Kind::Other) };
        if let Some(kind) = kind {
            *rest = after;
            return Some((kind, declaration));
        }
    }
    None
}

/// The same item, with as little in its brackets as still parses.
fn emptied(tokens: &[TokenTree]) -> TokenStream {
    let mut kept = Vec::new();
    for token in tokens {
        let TokenTree::Group(group) = token else {
            kept.push(token.clone());
            continue;
        };
        // As in `pub(crate)`.
        if kept.last().is_some_and(|last| is_word(last, "pub")) {
            continue;
        }
        let content = match group.delimiter() {
            Delimiter::Bracket => TokenTree::from(Ident::new("_", group.span())).into(),
            _ => TokenStream::new(),
        };
        kept.push(Group::new(group.delimiter(), content).into());
    }
    kept.into_iter().collect()
}

fn kind_of(tokens: TokenStream, parent: Parent) -> Option<Kind> {
    let named = |keyword: &str, name: &Ident| {
        if name == "_" { Kind::Other } else { Kind::Named(format!("{keyword} {name}")) }
    };
    Some(match parent {
        Parent::Module => match syn::parse2(tokens).ok()? {
            syn::Item::Mod(item) => Kind::Module(format!("mod {}", item.ident)),
            syn::Item::Trait(item) => Kind::Trait(format!("trait {}", item.ident)),
            syn::Item::Impl(item) => Kind::Impl { is_of_trait: item.trait_.is_some() },
            syn::Item::Macro(item) => match item.ident {
                Some(name) => Kind::MacroDefinition(format!("macro {name}")),
                None => Kind::MacroCall,
            },
            syn::Item::Use(_) | syn::Item::ExternCrate(_) => Kind::Use,
            syn::Item::Fn(item) => named("fn", &item.sig.ident),
            syn::Item::Const(item) => named("const", &item.ident),
            syn::Item::Static(item) => named("static", &item.ident),
            syn::Item::Struct(item) => named("struct", &item.ident),
            syn::Item::Enum(item) => named("enum", &item.ident),
            syn::Item::Type(item) => named("type", &item.ident),
            _ => Kind::Other,
        },
        Parent::Impl => match syn::parse2(tokens).ok()? {
            syn::ImplItem::Fn(item) => named("fn", &item.sig.ident),
            syn::ImplItem::Const(item) => named("const", &item.ident),
            _ => Kind::Other,
        },
        Parent::Trait => match syn::parse2(tokens).ok()? {
            syn::TraitItem::Fn(item) => named("fn", &item.sig.ident),
            _ => Kind::Other,
        },
    })
}

/// The last word of its path: `test` for `#[tokio::test(..)]`.
fn attribute_name(attribute: &Group) -> String {
    let is_in_path = |token: &TokenTree| matches!(token, TokenTree::Ident(_)) || is_punct(token, ':');
    attribute
        .stream()
        .into_iter()
        .take_while(is_in_path)
        .last()
        .map_or(String::new(), |word| word.to_string())
}

fn is_test_attribute(attribute: &Group) -> bool {
    let name = attribute_name(attribute);
    TEST_ATTRIBUTES.contains(&name.as_str()) || name.ends_with("_test")
}

fn marks_test(attribute: &Group) -> bool {
    let tokens: Vec<_> = attribute.stream().into_iter().collect();
    is_test_attribute(attribute) || needs_test(&tokens, 0)
}

/// Whether a `cfg` condition can hold only in a test build.
fn needs_test(condition: &[TokenTree], depth: usize) -> bool {
    match condition {
        [word] => is_word(word, "test"),
        [operator, TokenTree::Group(list)] if depth < MAX_DEPTH => {
            let tokens: Vec<_> = list.stream().into_iter().collect();
            let mut parts = tokens.split(|token| is_punct(token, ',')).filter(|part| !part.is_empty());
            if is_word(operator, "cfg") || is_word(operator, "all") {
                parts.any(|part| needs_test(part, depth + 1))
            } else {
                is_word(operator, "any")
                    && !tokens.is_empty()
                    && parts.all(|part| needs_test(part, depth + 1))
            }
        }
        _ => false,
    }
}

/// As `proptest!` does. A macro with tests only further down, as in a module, wraps code too.
fn holds_test(arguments: &Group) -> bool {
    let tokens: Vec<_> = arguments.stream().into_iter().collect();
    tokens.windows(2).any(|pair| match pair {
        [hash, TokenTree::Group(attribute)] => is_punct(hash, '#') && is_test_attribute(attribute),
        _ => false,
    })
}

fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

fn is_word(token: &TokenTree, wanted: &str) -> bool {
    matches!(token, TokenTree::Ident(word) if word == wanted)
}
