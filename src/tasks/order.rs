//! Gives a list's tasks their ids and their order.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::{Form, Item, State, TaskList, check_id, levels};
use crate::sys::{Error, Result, text};

impl TaskList {
    pub(super) fn settle(mut self) -> Result<Self> {
        if self.items.is_empty() {
            return Err(Error::usage("it holds no task")
                .with_hint("write one a line, such as `- [ ] Add a --quiet flag`"));
        }
        self.number()?;
        self.items.iter_mut().filter(|item| !item.is_open()).for_each(|item| item.depends_on.clear());
        self.follow_headings()?;
        levels(self.items.iter().map(|item| (item.id.as_str(), item.depends_on.as_slice())))?;
        self.items.sort_by_key(|item| item.priority.unwrap_or(i64::MAX));
        self.items = dependencies_first(self.items);
        self.free_from_skipped();
        match self.form {
            Form::SpecKit | Form::Kiro | Form::Ralphy => self.chain(),
            Form::Prd if self.items.iter().all(|item| item.group.is_none()) => self.chain(),
            Form::Numbered | Form::OpenSpec | Form::Bmad => self.chain_unless_said(),
            Form::Checklist | Form::Structured | Form::TaskMaster | Form::Prd => {
                self.point_out_dependencies_in_prose();
            }
            Form::Backlog | Form::Beads => {}
        }
        Ok(self)
    }

    /// A dependency on task 3 means the heading with that number, wherever it stands.
    fn follow_headings(&mut self) -> Result<()> {
        if self.items.iter().all(|item| item.heading_number.is_none()) {
            return Ok(());
        }
        let written = |item: &Item| item.heading_number.clone().unwrap_or_else(|| item.id.clone());
        let mut numbered = HashMap::<_, Vec<_>>::new();
        for item in &self.items {
            numbered.entry(written(item)).or_default().push(item.id.clone());
        }
        for Item { subject, depends_on, .. } in &mut self.items {
            for number in depends_on.iter_mut().filter(|id| id.starts_with(char::is_numeric)) {
                let Some([id]) = numbered.get(number).map(Vec::as_slice) else {
                    return Err(Error::usage(format!(
                        "{subject:?} depends on task {number}, and no heading or more than one has that number"
                    )));
                };
                id.clone_into(number);
            }
        }
        Ok(())
    }

    /// A sentence may deny a dependency or speak of other tasks, so it is not followed.
    fn point_out_dependencies_in_prose(&mut self) {
        let speaks_of_one = |item: &&Item| {
            let words = format!("{} {}", item.subject, item.description).to_lowercase();
            item.depends_on.is_empty()
                && ["depends on task", "depends on step"].iter().any(|said| words.contains(said))
        };
        let ids: Vec<_> = self.open().filter(speaks_of_one).map(|item| item.id.as_str()).collect();
        if !ids.is_empty() {
            self.warnings.push(format!(
                "a sentence in task {} names a dependency, which is not followed: write a line such as `depends on: 1, 2`",
                ids.join(", ")
            ));
        }
    }

    /// Ticked tasks are counted, so that ticking one changes no other's id.
    fn number(&mut self) -> Result<()> {
        let (mut ids, is_own) = (HashSet::new(), self.form.is_own());
        let fixed_id = |id: &str| {
            text::head(id, 50)
                .chars()
                .map(|c| if c.is_ascii_alphanumeric() || c == '_' { c } else { '-' })
                .collect::<String>()
        };
        for (item, number) in self.items.iter_mut().zip(1..) {
            item.heading_number.take_if(|_| item.id.starts_with(char::is_numeric));
            if item.id.is_empty() {
                item.id = format!("{number}");
            }
            if !is_own {
                item.id = fixed_id(&item.id);
                item.depends_on = item.depends_on.iter().map(|id| fixed_id(id)).collect();
                while ids.contains(&item.id.to_lowercase()) {
                    item.id = format!("{}_{number}", item.id);
                }
            }
            check_id(&item.id)?;
            // Ids name files and branches, and some file systems ignore letter case.
            if !ids.insert(item.id.to_lowercase()) {
                return Err(Error::usage(format!("two tasks have the id {}", item.id)));
            }
            if item.subject.trim().is_empty() {
                return Err(Error::usage(format!("task {} has no subject", item.id)));
            }
        }
        Ok(())
    }

    fn free_from_skipped(&mut self) {
        let (mut held, mut open) = (HashSet::new(), HashSet::new());
        for item in &mut self.items {
            if let Some(id) = item.depends_on.iter().find(|id| held.contains(*id)) {
                item.state = State::Held(format!("it waits for task {id}"));
            }
            item.depends_on.retain(|id| open.contains(id));
            match item.state {
                State::Open => open.insert(item.id.clone()),
                State::Held(_) => held.insert(item.id.clone()),
                _ => false,
            };
        }
    }

    /// Has each task, or group of neighbours, wait for all before it, unless it names its own dependencies.
    fn chain_unless_said(&mut self) {
        let mut open: Vec<_> = self.items.iter_mut().filter(|item| item.is_open()).collect();
        // The tasks that none waits for yet. To wait for them is to wait for all so far.
        let mut last = BTreeSet::<String>::new();
        for stage in open.chunk_by_mut(|one, next| one.group.is_some() && one.group == next.group) {
            for item in stage.iter_mut().filter(|item| !item.names_dependencies) {
                item.depends_on = last.iter().cloned().collect();
            }
            last.extend(stage.iter().map(|item| item.id.clone()));
            for id in stage.iter().flat_map(|item| &item.depends_on) {
                last.remove(id);
            }
        }
    }

    /// Has each task, or group of neighbours, wait for the one before.
    fn chain(&mut self) {
        let mut open: Vec<_> = self.items.iter_mut().filter(|item| item.is_open()).collect();
        let mut before = Vec::new();
        for stage in open.chunk_by_mut(|one, next| one.group.is_some() && one.group == next.group) {
            for item in stage.iter_mut() {
                item.depends_on.retain(|id| !before.contains(id));
                item.depends_on.extend(before.clone());
            }
            before = stage.iter().map(|item| item.id.clone()).collect();
        }
    }
}

/// Otherwise in the order given. There is no cycle.
fn dependencies_first(items: Vec<Item>) -> Vec<Item> {
    let mut dependants = HashMap::<_, Vec<_>>::new();
    for (place, item) in items.iter().enumerate() {
        item.depends_on.iter().for_each(|id| dependants.entry(id.clone()).or_default().push(place));
    }
    let mut awaited: Vec<_> = items.iter().map(|item| item.depends_on.len()).collect();
    let mut ready: BTreeSet<_> = (0..items.len()).filter(|place| awaited[*place] == 0).collect();
    let (mut left, mut sorted) = (items.into_iter().map(Some).collect::<Vec<_>>(), Vec::new());
    while let Some(item) = ready.pop_first().and_then(|place| left[place].take()) {
        for place in dependants.remove(&item.id).unwrap_or_default() {
            awaited[place] -= 1;
            ready.extend((awaited[place] == 0).then_some(place));
        }
        sorted.push(item);
    }
    sorted
}
