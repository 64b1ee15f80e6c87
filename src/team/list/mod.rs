//! Task lists as people and planners write them.

mod checklist;
mod graph;
mod structured;

use std::collections::HashSet;
use std::path::Path;

pub(crate) use graph::{check_dependencies, levels};

use super::store::{Status, Task, check_id};
use crate::catalog::Catalog;
use crate::sys::{Error, Result, text};

const MAX_TASKS: usize = 10_000;

/// Tasks that can all be done: every id is unique, every dependency known, and there is no cycle.
#[derive(Debug, Clone, Default)]
pub(crate) struct TaskList {
    /// Text that belongs to no one task. Every worker is given it.
    pub(crate) goal: String,
    pub(crate) tasks: Vec<Task>,
    /// How many were ticked already.
    pub(crate) skipped: usize,
    pub(crate) warnings: Vec<String>,
}

impl TaskList {
    /// The ending of `file` names the format. With an unknown one, the text itself does.
    pub(crate) fn parse(saved: &str, file: &Path) -> Result<Self> {
        let text = text::normalize(saved);
        let ending = file.extension().map(|ending| ending.to_string_lossy().to_lowercase());
        let list = match ending.as_deref() {
            Some("json" | "jsonc") => structured::json(&text),
            Some("toml") => structured::toml(&text),
            Some("yaml" | "yml") => structured::yaml(&text),
            _ if structured::looks_like_json(&text) => structured::json(&text),
            Some("md" | "markdown") => checklist::parse(&text),
            _ if structured::looks_like_toml(&text) => structured::toml(&text),
            _ => checklist::parse(&text),
        };
        list.and_then(Self::settle).map_err(|cause| {
            let error = Error::usage(format!("{}: {cause}", file.display()));
            cause.hint().into_iter().fold(error, Error::with_hint)
        })
    }

    /// Whether text that came without a file's name is a list, and not a request for the planner.
    pub(crate) fn is_list(saved: &str) -> bool {
        let text = text::normalize(saved);
        structured::looks_like_json(&text) || structured::looks_like_toml(&text) || checklist::is_list(&text)
    }

    fn push(&mut self, task: Task) -> Result<()> {
        if self.tasks.len() == MAX_TASKS {
            return Err(Error::usage(format!("it has more than {MAX_TASKS} tasks")).with_hint("split it"));
        }
        self.tasks.push(task);
        Ok(())
    }

    /// Numbers the tasks, checks them and drops the ticked ones.
    fn settle(mut self) -> Result<Self> {
        let mut ids = HashSet::new();
        // Ticked tasks are counted, so that ticking one changes no other's id.
        for (index, task) in self.tasks.iter_mut().enumerate() {
            if task.id.is_empty() {
                task.id = (index + 1).to_string();
            }
            check_id(&task.id)?;
            // Ids name files and branches, and some file systems ignore letter case.
            if !ids.insert(task.id.to_lowercase()) {
                return Err(Error::usage(format!("two tasks have the id {}", task.id)));
            }
            if task.subject.trim().is_empty() {
                return Err(Error::usage(format!("task {} has no subject", task.id)));
            }
        }
        if self.tasks.is_empty() {
            return Err(Error::usage("it holds no task")
                .with_hint("write one a line, such as `- [ ] Add a --quiet flag`"));
        }
        check_dependencies(&self.tasks)?;
        let ticked = self.tasks.extract_if(.., |task| task.status == Status::Completed);
        let ticked: HashSet<_> = ticked.map(|task| task.id).collect();
        for task in &mut self.tasks {
            task.depends_on.retain(|id| !ticked.contains(id));
        }
        self.skipped = ticked.len();
        Ok(self)
    }

    pub(crate) fn check_roles(&self, catalog: &Catalog) -> Result<()> {
        let roles: HashSet<_> = self.tasks.iter().filter_map(|task| task.role.as_ref()).collect();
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
    let is_filler =
        |word: &str| ["", "-", "and", "task", "tasks", "none", "nothing"].contains(&&*word.to_lowercase());
    words.filter(|word| !is_filler(word)).map(str::to_owned).collect()
}

#[cfg(test)]
mod tests;
