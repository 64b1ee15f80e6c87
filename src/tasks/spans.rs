//! Where a document's fields stand in its text, so that one can be changed and nothing else.

use std::ops::Range;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_saphyr::granit_parser::{Event, Parser, Span};
use toml::de::{DeTable, DeValue};

use super::syntax::Syntax;

#[derive(Default)]
pub(super) struct Node {
    /// A field's name, or an element's index.
    pub(super) key: String,
    pub(super) key_start: usize,
    pub(super) value: Range<usize>,
    pub(super) children: Vec<Node>,
}

impl Node {
    pub(super) fn parse(syntax: Syntax, text: &str) -> Option<Self> {
        match syntax {
            Syntax::Json => Some(json(
                &jsonc_parser::parse_to_ast(
                    text,
                    &jsonc_parser::CollectOptions::default(),
                    &jsonc_parser::ParseOptions::default(),
                )
                .ok()?
                .value?,
            )),
            Syntax::Toml => Some(toml(&DeValue::Table(DeTable::parse(text).ok()?.into_inner()), 0..0)),
            Syntax::Yaml => yaml(&mut Parser::new_from_str(text).map_while(Result::ok)),
        }
    }

    pub(super) fn child(&self, key: &str) -> Option<&Self> {
        self.children.iter().find(|child| child.key == key)
    }

    fn named(self, key: &impl ToString, key_start: usize) -> Self {
        Self { key: key.to_string(), key_start, ..self }
    }
}

fn indexed(elements: impl Iterator<Item = Node>) -> Vec<Node> {
    elements.enumerate().map(|(index, element)| element.named(&index, 0)).collect()
}

fn json(value: &ast::Value) -> Node {
    let children = match value {
        ast::Value::Object(object) => object
            .properties
            .iter()
            .map(|field| json(&field.value).named(&field.name.as_str(), field.start()))
            .collect(),
        ast::Value::Array(array) => indexed(array.elements.iter().map(json)),
        _ => Vec::new(),
    };
    Node { value: value.start()..value.end(), children, ..Node::default() }
}

fn toml(value: &DeValue, span: Range<usize>) -> Node {
    let children = match value {
        DeValue::Table(table) => table
            .iter()
            .map(|(key, value)| toml(value.get_ref(), value.span()).named(&key.get_ref(), key.span().start))
            .collect(),
        DeValue::Array(array) => indexed(array.iter().map(|value| toml(value.get_ref(), value.span()))),
        _ => Vec::new(),
    };
    Node { value: span, children, ..Node::default() }
}

/// The next value, with a scalar's text as its key. `None` at the end of a mapping or sequence.
fn yaml(events: &mut dyn Iterator<Item = (Event<'_>, Span)>) -> Option<Node> {
    let (event, span) = events.next()?;
    let mut node = Node { value: span.byte_range().unwrap_or_default(), ..Node::default() };
    match event {
        Event::Scalar { value, .. } => node.key = value.into_owned(),
        Event::Alias { .. } => {}
        Event::SequenceStart { .. } => node.children = indexed(std::iter::from_fn(|| yaml(events))),
        Event::MappingStart { .. } => {
            while let Some(key) = yaml(events) {
                node.children.push(yaml(events)?.named(&key.key, key.value.start));
            }
        }
        Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return None,
        _ => return yaml(events),
    }
    Some(node)
}
