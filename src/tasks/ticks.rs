//! Writing a task's tick in its list's own form.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::spans::Node;
use super::syntax::Syntax;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Place {
    /// Lines count from 0.
    Box { line: usize, mark: String },
    /// The `status` in the front matter.
    Status { mark: String },
    /// The field `key` of the object at `path`, which may lack it.
    Field { path: Vec<String>, key: String, mark: String, done: &'static str },
}

impl Place {
    pub(super) fn mark(&self) -> &str {
        let (Self::Box { mark, .. } | Self::Status { mark } | Self::Field { mark, .. }) = self;
        mark
    }

    /// The part of `text` to replace, and with what. A `mark` of `None` ticks it.
    pub(super) fn edit(
        &self,
        text: &str,
        syntax: Option<Syntax>,
        mark: Option<&str>,
    ) -> Option<(Range<usize>, String)> {
        match self {
            Self::Box { line, .. } => mark_box(text, *line, mark.unwrap_or("x")),
            Self::Status { .. } => set_status(text, mark.unwrap_or("Done")),
            Self::Field { path, key, done, .. } => set_field(text, syntax?, path, key, mark.unwrap_or(done)),
        }
    }
}

fn mark_box(text: &str, line: usize, mark: &str) -> Option<(Range<usize>, String)> {
    static STARTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?:\r\n|\r|\n)(?:[^\S\r\n]|\x1b\[[0-9;]*m)*(?:[-*+•–]|[0-9]+[.)])?[^\S\r\n]*(?:\[([ xX/~✓✔-]*)\])?").expect("the pattern is valid")
    });
    // Then every line has a line end before it.
    let padded = format!("\n{text}");
    let start = STARTS
        .captures_iter(&padded)
        .nth(line)
        .map(|start| (start.get(1).map(|inside| inside.range()), start.get_match().end()))?;
    Some(match start {
        (Some(inside), _) => (inside.start - 1..inside.end - 1, mark.to_owned()),
        (None, end) => (end - 1..end - 1, format!("[{mark}] ")),
    })
}

fn set_status(text: &str, mark: &str) -> Option<(Range<usize>, String)> {
    static STATUS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"[\r\n](?i-u:status) *:[ \t]*["']?([^"'\r\n]*)"#).expect("the pattern is valid")
    });
    Some((STATUS.captures(text)?.get(1)?.range(), mark.to_owned()))
}

fn set_field(
    text: &str,
    syntax: Syntax,
    path: &[String],
    key: &str,
    mark: &str,
) -> Option<(Range<usize>, String)> {
    let document = Node::parse(syntax, text)?;
    let task = path.iter().try_fold(&document, |node, key| node.child(key))?;
    let is_bare = syntax == Syntax::Yaml || mark.parse::<bool>().is_ok() || mark.parse::<u8>().is_ok();
    let written = |old: &str| match old.chars().next() {
        Some(quote @ ('"' | '\'')) => format!("{quote}{mark}{quote}"),
        _ if is_bare => mark.to_owned(),
        _ => format!("\"{mark}\""),
    };
    if let Some(field) = task.child(key) {
        if !field.value.is_empty() {
            return Some((field.value.clone(), written(&text[field.value.clone()])));
        }
        // YAML's `key:` with nothing after it.
        let at = field.key_start + text[field.key_start..].find(':')? + 1;
        return Some((at..at, format!(" {mark}")));
    }
    // It goes before the last field, and is laid out as that is.
    let at = task.children.iter().map(|field| field.key_start).max()?;
    let before = text[..at].rsplit(['\n', '\r']).next()?;
    let is_inline = before.contains(['{', ','])
        || syntax != Syntax::Json && text.get(task.value.start..)?.starts_with('{');
    let indent: String = before.chars().map(|c| if c == '\t' { c } else { ' ' }).collect();
    let gap = if is_inline {
        " ".to_owned()
    } else {
        format!("{}{indent}", if text.contains("\r\n") { "\r\n" } else { "\n" })
    };
    let (value, comma) = (written(""), if is_inline { "," } else { "" });
    Some((
        at..at,
        match syntax {
            Syntax::Json => format!("\"{key}\": {value},{gap}"),
            Syntax::Toml => format!("{key} = {value}{comma}{gap}"),
            Syntax::Yaml => format!("{key}: {value}{comma}{gap}"),
        },
    ))
}
