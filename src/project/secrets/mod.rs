//! The one filter that takes secrets out of text that is about to be stored or sent.
//!
//! It uses no regular expressions: compiling them would cost a hook more than all its other work.

mod dotenv;
mod fingerprints;
mod key_files;
mod names;
mod shapes;
#[cfg(test)]
mod tests;
mod tool_output;
mod values;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub(crate) use names::is_secret_name;
use serde_json::Value;
pub(crate) use tool_output::{PLACEHOLDER, ToolFilter};
use values::KnownValue;

use crate::config::Context;
use crate::sys::{Env, Project};

pub(crate) const MARK: &str = "[redacted]";

/// Knows the values that were secret when it was made, and the shapes of all others.
pub(crate) struct Secrets {
    known: Vec<KnownValue>,
}

impl Secrets {
    pub(crate) fn of(context: &Context) -> Self {
        Self::of_project(&context.env, &context.project)
    }

    /// For work in a checkout or a copy.
    pub(crate) fn of_dir(env: &Env, dir: &Path) -> Self {
        Self::of_project(env, &Project::find(dir))
    }

    fn of_project(env: &Env, project: &Project) -> Self {
        Self::with_files(env, project, &dotenv::files_of(project))
    }

    /// For a hook's records, which are not worth a search: the `.env` files in the root and the working directory.
    pub(crate) fn nearby(context: &Context) -> Self {
        let Context { env, project, .. } = context;
        let mut folders = vec![project.root.as_path(), project.checkout.as_path(), env.cwd()];
        folders.dedup();
        let files: Vec<_> = folders.into_iter().flat_map(dotenv::files_in).collect();
        Self::with_files(env, project, &files)
    }

    pub(crate) fn of_vars(env: &Env) -> Self {
        Self { known: values::collect(env, &[], "") }
    }

    fn with_files(env: &Env, project: &Project, files: &[PathBuf]) -> Self {
        let project_name = project.root.file_name().unwrap_or_default().to_string_lossy();
        Self { known: values::collect(env, files, &project_name) }
    }

    /// For what is logged or published: also takes out what is only likely to be a secret.
    pub(crate) fn redact(&self, text: &str) -> String {
        let mut spans = value_spans(self.known.iter(), text);
        spans.extend(shapes::tokens(text));
        spans.extend(shapes::likely_passwords(text));
        blank(text, spans)
    }

    /// For what is worked from, such as a task or a diff, where a wrong guess would hide code.
    pub(crate) fn redact_certain(&self, text: &str) -> String {
        let mut spans = value_spans(self.certain(), text);
        spans.extend(shapes::tokens(text));
        blank(text, spans)
    }

    /// For a test's name, in which a token's shape is only an example that tells it from its neighbours.
    pub(crate) fn redact_values(&self, text: &str) -> String {
        blank(text, value_spans(self.certain(), text))
    }

    /// Redacts every string, and the whole of a field with a secret's name.
    pub(crate) fn redact_json(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.redact(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.redact_json(item)),
            Value::Object(fields) => {
                for (name, field) in fields {
                    if is_secret_name(name) { *field = MARK.into() } else { self.redact_json(field) }
                }
            }
            _ => {}
        }
    }

    /// The name and the lower-case value of each variable that is certainly secret.
    pub(crate) fn variables(&self) -> impl Iterator<Item = (&str, &str)> {
        self.certain().map(|known| (known.name.as_str(), known.value.as_str()))
    }

    fn certain(&self) -> impl Iterator<Item = &KnownValue> {
        self.known.iter().filter(|known| known.is_certain)
    }
}

/// Applies `redact` to the strings and keys of one of omghc's own formats, but not to the fields that are `kept`.
pub(crate) fn redact_fields(value: &mut Value, kept: &[&str], redact: &dyn Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = redact(text),
        Value::Array(items) => items.iter_mut().for_each(|item| redact_fields(item, kept, redact)),
        Value::Object(fields) => {
            for (name, mut field) in std::mem::take(fields) {
                if !kept.contains(&name.as_str()) {
                    redact_fields(&mut field, kept, redact);
                }
                // Any other key is data, such as a test's name.
                let is_field_name = name.chars().all(|c| c.is_ascii_lowercase() || c == '_');
                fields.insert(if is_field_name { name } else { redact(&name) }, field);
            }
        }
        _ => {}
    }
}

fn value_spans<'a>(known: impl Iterator<Item = &'a KnownValue>, text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    known.flat_map(|known| known.spans(&lower)).collect()
}

fn blank(text: &str, spans: Vec<Range<usize>>) -> String {
    blank_with(text, spans, MARK)
}

fn blank_with(text: &str, mut spans: Vec<Range<usize>>, mark: &str) -> String {
    spans.sort_by_key(|span| span.start);
    let mut redacted = String::new();
    let mut done = 0;
    for span in spans.into_iter().filter(|span| !span.is_empty()) {
        if span.start >= done {
            redacted.extend([&text[done..span.start], mark]);
        }
        done = done.max(span.end);
    }
    redacted + &text[done..]
}
