//! Enough of GraphQL for `gh`, which refuses a reply with a field that it did not ask for.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::state::word;
use super::{State, objects};

enum Selection {
    Field { alias: String, name: String, arguments: Value, inner: Vec<Selection> },
    OnType(String, Vec<Selection>),
    Fragment(String),
}

type Fragments = BTreeMap<String, Vec<Selection>>;

pub(super) fn answer(state: &mut State, request: &Value) -> Value {
    let token = regex::Regex::new(r#"\.\.\.|"(?:\\.|[^"\\])*"|[\w$]+|[^\s,]"#).unwrap();
    let mut tokens: Vec<_> = token.find_iter(word(&request["query"])).map(|found| found.as_str()).collect();
    tokens.reverse();
    let mut parser = Parser { tokens, variables: &request["variables"] };
    let (mut operation, mut fragments) = (Vec::new(), Fragments::new());
    while !parser.tokens.is_empty() {
        let fragment = parser.takes("fragment").then(|| parser.next());
        while parser.tokens.last() != Some(&"{") {
            parser.next();
        }
        match fragment {
            Some(name) => drop(fragments.insert(name, parser.selections())),
            None => operation = parser.selections(),
        }
    }
    match select(state, &json!({ "__typename": "Root" }), &operation, &fragments) {
        Ok(data) => json!({ "data": data }),
        Err(message) => json!({ "errors": [{ "type": "UNPROCESSABLE", "message": message }] }),
    }
}

fn select(
    state: &mut State,
    value: &Value,
    wanted: &[Selection],
    fragments: &Fragments,
) -> Result<Value, String> {
    if value.is_null() || wanted.is_empty() {
        return Ok(value.clone());
    }
    if let Some(items) = value.as_array() {
        let is_connection = wanted.iter().any(|selection| {
            matches!(selection, Selection::Field { name, .. } if name == "nodes" || name == "totalCount")
        });
        if is_connection {
            let page =
                json!({ "nodes": items, "totalCount": items.len(), "pageInfo": { "hasNextPage": false } });
            return select(state, &page, wanted, fragments);
        }
        return items.iter().map(|item| select(state, item, wanted, fragments)).collect();
    }
    let mut fields = Map::new();
    for selection in wanted {
        let more = match selection {
            Selection::Field { alias, name, arguments, inner } => {
                let field = objects::field(state, value, name, arguments)?;
                json!({ alias: select(state, &field, inner, fragments)? })
            }
            Selection::OnType(kind, inner) if value.get("__typename").is_none_or(|own| own == kind) => {
                select(state, value, inner, fragments)?
            }
            Selection::OnType(..) => continue,
            Selection::Fragment(name) => select(state, value, &fragments[name], fragments)?,
        };
        fields.extend(more.as_object().cloned().unwrap_or_default());
    }
    Ok(fields.into())
}

struct Parser<'a> {
    /// The next one is last.
    tokens: Vec<&'a str>,
    variables: &'a Value,
}

impl Parser<'_> {
    fn next(&mut self) -> String {
        self.tokens.pop().expect("the query ends early").to_owned()
    }

    fn takes(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    fn selections(&mut self) -> Vec<Selection> {
        let mut all = Vec::new();
        if self.takes("{") {
            while !self.takes("}") {
                all.push(self.selection());
            }
        }
        all
    }

    fn selection(&mut self) -> Selection {
        if self.takes("...") {
            return if self.takes("on") {
                Selection::OnType(self.next(), self.selections())
            } else {
                Selection::Fragment(self.next())
            };
        }
        let alias = self.next();
        let name = if self.takes(":") { self.next() } else { alias.clone() };
        let arguments = if self.takes("(") { self.pairs(")") } else { Value::Null };
        Selection::Field { alias, name, arguments, inner: self.selections() }
    }

    fn pairs(&mut self, end: &str) -> Value {
        let mut pairs = Map::new();
        while !self.takes(end) {
            let name = self.next();
            self.takes(":");
            pairs.insert(name, self.value());
        }
        pairs.into()
    }

    fn value(&mut self) -> Value {
        let token = self.next();
        match token.as_str() {
            "{" => self.pairs("}"),
            "[" => std::iter::from_fn(|| (!self.takes("]")).then(|| self.value())).collect(),
            variable if variable.starts_with('$') => self.variables[&variable[1..]].clone(),
            literal => serde_json::from_str(literal).unwrap_or_else(|_| literal.into()),
        }
    }
}
