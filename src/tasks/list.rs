//! A list of tasks, and what the user is shown of it.

use serde_json::{Value, json};

use super::item::{Form, Item, State};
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
    pub(super) fn check_length(tasks: usize) -> Result<()> {
        if tasks > MAX_TASKS {
            return Err(Error::usage(format!("it has more than {MAX_TASKS} tasks")).with_hint("split it"));
        }
        Ok(())
    }

    pub(super) fn push(&mut self, item: Item) -> Result<()> {
        Self::check_length(self.items.len() + 1)?;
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
}
