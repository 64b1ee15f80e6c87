//! Task lists in every form, as people, planners and other tools write them: for teams and for stories.

mod file;
mod graph;
mod item;
mod markdown;
mod order;
mod spans;
mod structured;
mod ticks;

use std::path::Path;

pub(crate) use file::ListFile;
pub(crate) use graph::levels;
pub(crate) use item::{Form, Item, State};
pub(crate) use order::{check_id, id_order};
use serde_json::{Value, json};
use structured::Syntax;

use crate::catalog::Catalog;
use crate::sys::{Error, Result, text};

const MAX_TASKS: usize = 10_000;

/// Tasks that can all be done: every id is unique, every dependency known, and there is no cycle.
#[derive(Debug, Clone, Default)]
pub(crate) struct TaskList {
    pub(crate) form: Form,
    /// Text that belongs to no one task. Every worker is given it.
    pub(crate) goal: String,
    /// In the order of work. An open one depends only on open ones.
    pub(crate) items: Vec<Item>,
    pub(crate) warnings: Vec<String>,
}

impl TaskList {
    /// The ending of `file` names the syntax. With an unknown one, the text itself does.
    pub(crate) fn parse(saved: &str, file: &Path) -> Result<Self> {
        Self::parse_tagged(saved, file, None)
    }

    fn parse_tagged(saved: &str, file: &Path, tag: Option<&str>) -> Result<Self> {
        let text = text::normalize(saved);
        let list = match Syntax::of(&text, file) {
            Some(syntax) => structured::parse(syntax, &text, tag),
            None => markdown::parse(&text, file),
        };
        list.and_then(Self::settle).map_err(|cause| {
            let error = Error::usage(format!("{}: {cause}", file.display()));
            cause.hint().into_iter().fold(error, Error::with_hint)
        })
    }

    /// Whether text that came without a file's name is a list, and not a request for the planner.
    pub(crate) fn is_list(saved: &str) -> bool {
        let text = text::normalize(saved);
        Syntax::of(&text, Path::new("")).is_some() || markdown::is_list(&text)
    }

    fn push(&mut self, item: Item) -> Result<()> {
        if self.items.len() == MAX_TASKS {
            return Err(Error::usage(format!("it has more than {MAX_TASKS} tasks")).with_hint("split it"));
        }
        self.items.push(item);
        Ok(())
    }

    pub(crate) fn open(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_open())
    }

    pub(crate) fn ticked(&self) -> usize {
        self.items.iter().filter(|item| item.state == State::Done).count()
    }

    fn skipped(&self) -> impl Iterator<Item = (&Item, &str)> {
        self.items.iter().filter_map(|item| match &item.state {
            State::Open => None,
            State::Done => Some((item, "ticked")),
            State::Dropped(reason) | State::Held(reason) => Some((item, reason.as_str())),
        })
    }

    /// What the user must hear before the work. The commands may come from a cloned repository.
    pub(crate) fn notices(&self) -> Vec<String> {
        let named = |item: &Item| format!("task {} ({})", item.id, text::one_line(&item.subject, 60));
        let skipped = self.skipped().filter(|(item, _)| item.state != State::Done);
        let skipped: Vec<_> = skipped.collect();
        let skipped = skipped.chunk_by(|one, next| one.1 == next.1).flat_map(|alike| match alike {
            [(item, reason), others @ ..] if others.len() > 2 => {
                vec![format!("{} is skipped, and {} more: {reason}", named(item), others.len())]
            }
            few => few.iter().map(|(item, reason)| format!("{} is skipped: {reason}", named(item))).collect(),
        });

        let checks = self.open().flat_map(|item| {
            item.verify
                .iter()
                .map(move |command| format!("{} has a check of its own: {command}", named(item)))
        });
        self.warnings.iter().cloned().chain(skipped).chain(checks).collect()
    }

    /// For `--dry-run`.
    pub(crate) fn outline(&self) -> Value {
        let open = self.open().map(|item| json!({ "id": item.id, "subject": item.subject, "depends_on": item.depends_on, "verify": item.verify }));
        let skipped = self
            .skipped()
            .map(|(item, reason)| json!({ "id": item.id, "subject": item.subject, "reason": reason }));
        json!({ "form": self.form, "order": open.collect::<Vec<_>>(), "skipped": skipped.collect::<Vec<_>>() })
    }

    /// The same as a table.
    pub(crate) fn rows(&self) -> Vec<[String; 4]> {
        let row = |item: &Item, note: String| {
            [item.id.clone(), item.subject.clone(), item.role.clone().unwrap_or_default(), note]
        };
        let after = |item: &Item| {
            if item.depends_on.is_empty() {
                String::new()
            } else {
                format!("after {}", item.depends_on.join(", "))
            }
        };
        let skipped = self.skipped().map(|(item, reason)| row(item, format!("skipped: {reason}")));
        self.open().map(|item| row(item, after(item))).chain(skipped).collect()
    }

    pub(crate) fn check_roles(&self, catalog: &Catalog) -> Result<()> {
        let roles: std::collections::HashSet<_> = self.open().filter_map(|item| item.role.as_ref()).collect();
        roles.into_iter().try_for_each(|role| catalog.role(role, &mut drop).map(drop))
    }

    /// TOML that [`Self::parse`] reads back.
    pub(crate) fn to_toml(&self) -> String {
        structured::write(self)
    }
}

/// A field's name, whatever its letter case and separators.
fn field_name(key: &str) -> String {
    key.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

const DEPENDENCY_FIELDS: [&str; 5] = ["dependson", "depends", "deps", "dependencies", "blockedby"];

/// The ids in `1, #2 and task 3`.
fn ids_in(text: &str) -> Vec<String> {
    let words =
        text.split([',', ';', ' ', '\t', '&']).map(|word| word.trim_matches(['#', '`', '.', '[', ']', '"']));
    let is_filler = |word: &str| {
        ["", "-", "and", "task", "tasks", "step", "steps", "none", "nothing"].contains(&&*word.to_lowercase())
    };
    words.filter(|word| !is_filler(word)).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests;
