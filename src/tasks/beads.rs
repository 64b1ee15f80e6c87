//! beads' `issues.jsonl`: one issue a line. It is an export of beads' database, so it gets no ticks.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::{Form, Item, State, TaskList};
use crate::sys::{Error, Result, text};

/// beads follows parents no further either.
const DEEPEST: usize = 50;

#[derive(Deserialize)]
struct Issue {
    id: String,
    title: String,
    status: Option<String>,
    priority: Option<i64>,
    #[serde(rename = "issue_type")]
    kind: Option<String>,
    description: Option<String>,
    design: Option<String>,
    acceptance_criteria: Option<String>,
    notes: Option<String>,
    dependencies: Option<Vec<Link>>,
}

#[derive(Deserialize)]
struct Link {
    depends_on_id: String,
    #[serde(rename = "type")]
    kind: String,
}

impl Issue {
    fn linked(&self, kinds: &'static [&str]) -> impl Iterator<Item = &str> {
        let links = self.dependencies.iter().flatten().filter(|link| kinds.contains(&link.kind.as_str()));
        links.map(|link| link.depends_on_id.as_str())
    }

    fn parent(&self) -> Option<&str> {
        self.linked(&["parent-child"]).next()
    }

    fn blockers(&self) -> impl Iterator<Item = &str> {
        self.linked(&["blocks", "waits-for"])
    }

    fn state(&self) -> State {
        let status = self.status.as_deref().map(str::trim).filter(|status| !status.is_empty());
        match status.unwrap_or("open").to_lowercase().as_str() {
            "closed" => State::Done,
            "tombstone" => State::Dropped("it is deleted".to_owned()),
            "open" | "in_progress" if self.linked(&["conditional-blocks"]).next().is_some() => {
                State::Held("it runs only if another issue fails".to_owned())
            }
            "open" | "in_progress" => State::Open,
            other => State::Held(format!("it is marked {other}")),
        }
    }

    fn full_description(&self) -> String {
        let titled = |title: &str, part: Option<&str>| {
            let part = part.filter(|part| !part.trim().is_empty());
            part.map(|part| format!("{title}:\n{part}")).unwrap_or_default()
        };
        text::paragraphs(&[
            self.description.as_deref().unwrap_or_default(),
            &titled("Design", self.design.as_deref()),
            &titled("Acceptance criteria", self.acceptance_criteria.as_deref()),
            &titled("Notes", self.notes.as_deref()),
        ])
    }
}

pub(super) fn recognizes(text: &str, file: &Path) -> bool {
    let first = text.trim_start().lines().next().unwrap_or_default();
    file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("jsonl"))
        || serde_json::from_str::<Value>(first).is_ok_and(|issue| issue.get("issue_type").is_some())
}

pub(super) fn parse(text: &str) -> Result<TaskList> {
    let issues = read(text)?;
    let family = Family::new(&issues);
    let mut list = TaskList { form: Form::Beads, ..TaskList::default() };
    let mut missing = BTreeSet::new();
    for issue in &issues {
        let state = family.state(issue);
        let awaited = if state == State::Open { family.awaited(issue) } else { BTreeSet::new() };
        let (known, unknown): (Vec<_>, Vec<_>) =
            awaited.into_iter().partition(|id| family.issues.contains_key(id));
        missing.extend(unknown.into_iter().map(str::to_owned));
        list.push(Item {
            label: issue.title.clone(),
            description: issue.full_description(),
            depends_on: known.into_iter().map(str::to_owned).collect(),
            priority: issue.priority,
            state,
            ..Item::titled(issue.id.clone(), issue.title.clone())
        })?;
    }
    if !missing.is_empty() {
        let ids = text::listed(&Vec::from_iter(missing), 5);
        list.warnings.push(format!("no task waits for these issues, which are not in the file: {ids}"));
    }
    Ok(list)
}

/// Of two lines with one id, which a merge can leave, the later one counts.
fn read(text: &str) -> Result<Vec<Issue>> {
    let (mut issues, mut places) = (Vec::new(), HashMap::new());
    for (line, number) in text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty()) {
        let refuse = |cause: serde_json::Error| {
            let cause = cause.to_string().replace("at line 1 column", "at column");
            Error::usage(format!("line {number} is not an issue of beads: {cause}"))
        };
        let record: Value = serde_json::from_str(line).map_err(refuse)?;
        if record.get("_type").is_some_and(|kind| kind != "issue") {
            continue;
        }
        let issue = Issue::deserialize(record).map_err(refuse)?;
        let place = *places.entry(issue.id.clone()).or_insert(issues.len());
        match issues.get_mut(place) {
            Some(earlier) => *earlier = issue,
            None => issues.push(issue),
        }
        TaskList::check_length(issues.len())?;
    }
    Ok(issues)
}

/// The issues by id, with their parents and children.
struct Family<'a> {
    issues: HashMap<&'a str, &'a Issue>,
    children: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Family<'a> {
    fn new(issues: &'a [Issue]) -> Self {
        let mut children = HashMap::<_, Vec<_>>::new();
        for issue in issues {
            if let Some(parent) = issue.parent() {
                children.entry(parent).or_default().push(issue.id.as_str());
            }
        }
        Self { issues: issues.iter().map(|issue| (issue.id.as_str(), issue)).collect(), children }
    }

    /// The issue, its parent, and so on.
    fn lineage(&self, id: &str) -> impl Iterator<Item = &'a Issue> {
        let first = self.issues.get(id).copied();
        std::iter::successors(first, |issue| self.issues.get(issue.parent()?).copied()).take(DEEPEST)
    }

    fn children_of(&self, id: &str) -> impl Iterator<Item = &'a str> {
        self.children.get(id).into_iter().flatten().copied()
    }

    /// An open epic whose work is in its children.
    fn is_group(&self, id: &str) -> bool {
        let is_epic = |issue: &&Issue| issue.kind.as_deref() == Some("epic") && issue.state() == State::Open;
        self.children.contains_key(id) && self.issues.get(id).is_some_and(is_epic)
    }

    fn state(&self, issue: &Issue) -> State {
        let held = self.lineage(&issue.id).find(|above| matches!(above.state(), State::Held(_)));
        match (issue.state(), held) {
            (State::Open, Some(above)) => State::Held(format!("its parent {} is on hold", above.id)),
            _ if self.is_group(&issue.id) => {
                State::Dropped("it is an epic, whose children are the tasks".to_owned())
            }
            (state, _) => state,
        }
    }

    /// Its children, its blockers and those of its parents. An epic stands for its children.
    fn awaited(&self, issue: &Issue) -> BTreeSet<&'a str> {
        let is_within = |id: &str, outer: &str| self.lineage(id).any(|above| above.id == outer);
        let mut unseen: Vec<_> = self.children_of(&issue.id).collect();
        for above in self.lineage(&issue.id).filter(|above| above.state() == State::Open) {
            // A link between a parent and its own child would make a cycle.
            let is_outside = |id: &&str| !is_within(id, &above.id) && !is_within(&issue.id, id);
            unseen.extend(above.blockers().filter(is_outside));
        }
        let mut awaited = BTreeSet::new();
        while let Some(id) = unseen.pop() {
            if awaited.insert(id) && self.is_group(id) {
                unseen.extend(self.children_of(id));
            }
        }
        awaited
    }
}
