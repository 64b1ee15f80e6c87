use std::fmt::{self, Display};

use serde::Serialize;

use super::StopReason;

/// Who does a run's work, and where.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum RunKind {
    /// A workflow such as `ralph` or `plan`.
    Workflow,
    /// A team on this machine.
    Team,
    /// A team on GitHub Actions.
    Actions,
    /// A background task.
    Task,
    /// A mode such as `$ralph` inside a Copilot session.
    Mode,
    /// A session's goal.
    Goal,
}

/// Where a run stands.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum RunStatus {
    /// It is at work, or holds a session to its work.
    Running,
    /// It ended without recording why.
    Killed,
    /// It has ended for this reason.
    Stopped(StopReason),
}

impl Display for RunStatus {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Running => formatter.write_str("running"),
            Self::Killed => formatter.write_str("killed"),
            Self::Stopped(reason) => reason.fmt(formatter),
        }
    }
}
