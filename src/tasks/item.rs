use serde::Serialize;

use super::ticks::Place;

/// One task, as its list has it.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Item {
    pub(crate) id: String,
    pub(crate) subject: String,
    pub(crate) description: String,
    pub(crate) depends_on: Vec<String>,
    /// It says what it waits for, which may be nothing. In a numbered list that replaces the order.
    pub(super) names_dependencies: bool,
    pub(crate) role: Option<String>,
    pub(crate) files: Vec<String>,
    /// Commands that must pass for this task, besides the run's.
    pub(crate) verify: Vec<String>,
    pub(crate) state: State,
    /// Its title as it is written, by which it is known again after an edit of the file.
    pub(crate) label: String,
    /// An open box under a ticked one.
    pub(crate) is_left_over: bool,
    /// The lower, the sooner.
    pub(crate) priority: Option<i64>,
    /// In a form with an order, neighbours of one group run together.
    pub(super) group: Option<i64>,
    /// Where its tick goes, and then those of its steps.
    pub(super) places: Vec<Place>,
    /// The 3 of `## Task 3`, which need not be its place in the list.
    pub(super) heading_number: Option<String>,
    /// The lines of the boxes that stand for it and its siblings.
    pub(super) parents: Vec<usize>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) enum State {
    #[default]
    Open,
    Done,
    /// Skipped for this reason. Its dependants go ahead.
    Dropped(String),
    /// Skipped for this reason, with its dependants.
    Held(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Form {
    #[default]
    Checklist,
    /// A checklist or a plan whose tasks are numbered.
    Numbered,
    /// omghc's own JSON, TOML or YAML.
    Structured,
    SpecKit,
    Kiro,
    TaskMaster,
    Prd,
    Ralphy,
    #[serde(rename = "openspec")]
    OpenSpec,
    Bmad,
    Backlog,
    Beads,
}

impl Form {
    /// In another tool's list, omghc fixes an id and ignores a field where it would refuse or warn in its own.
    pub(super) fn is_own(self) -> bool {
        matches!(self, Self::Checklist | Self::Numbered | Self::Structured)
    }
}

impl std::fmt::Display for Form {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Item {
    pub(crate) fn titled(id: String, subject: String) -> Self {
        Self { id, subject, ..Self::default() }
    }

    pub(crate) fn is_open(&self) -> bool {
        self.state == State::Open
    }

    /// What stands in its tick's place, if it has one.
    pub(crate) fn mark(&self) -> Option<&str> {
        self.places.first().map(Place::mark)
    }
}
