use serde::{Deserialize, Serialize};

use super::{Budget, Spent, StopReason};
use crate::sys::Error;
use crate::verify::review::Verdict;
use crate::verify::{CheckResult, Checks, Evidence, Report};

/// Hears a run's events, from any of its threads.
pub(crate) type Sink<'a> = &'a (dyn Fn(&RunEvent) + Sync);

/// The sink of a run that only its log hears.
pub(crate) fn unheard(_: &RunEvent) {}

/// Something that happened in a run. It serializes as `--json` streams it, and [`RunEvent::line`] words it.
///
/// Its text may come from a model: clean it before it meets a terminal.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields' names explain themselves")]
pub enum RunEvent {
    /// The work begins, or goes on.
    #[non_exhaustive]
    Start { run: String, mode: String, task: String, resumed: bool, budget: Budget },
    /// The commands that will judge the work, before any of them runs.
    #[non_exhaustive]
    Checks {
        commands: Vec<String>,
        source: String,
        /// For each command, the file that asks for it, or else `source`.
        #[serde(default)]
        sources: Vec<String>,
        /// Says so if they leave out the detected tests.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        note: Option<String>,
    },
    /// The checks before any work, if they fail.
    #[non_exhaustive]
    Baseline { checks: Vec<CheckResult> },
    /// A reviewer has decided. In a team, `task_id` says on which task.
    #[non_exhaustive]
    Review {
        role: String,
        approved: bool,
        findings: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        task_id: Option<String>,
    },
    /// The run enters another phase.
    #[non_exhaustive]
    Phase { name: String },
    /// A round begins.
    #[non_exhaustive]
    RoundStart { round: u32 },
    /// An agent is asked.
    #[non_exhaustive]
    Turn { role: String, model: String, model_reason: String },
    /// The agent uses a tool.
    #[non_exhaustive]
    Tool { name: String, detail: String },
    /// What the agent said at the end of its turn.
    #[non_exhaustive]
    Reply { text: String },
    /// A check begins.
    #[non_exhaustive]
    CheckStart { command: String },
    /// The latest line of a check that takes long.
    #[non_exhaustive]
    CheckOutput { command: String, line: String },
    /// Sent each second of the wait after a rate limit or an outage.
    #[non_exhaustive]
    Waiting {
        seconds_left: u64,
        seconds: u64,
        #[serde(default)]
        is_outage: bool,
    },
    /// The run's result.
    #[non_exhaustive]
    Answer { text: String },
    /// Something that the user should know.
    #[non_exhaustive]
    Notice { message: String },
    /// A round has been judged. Inside Copilot, its files are not counted.
    #[non_exhaustive]
    RoundEnd {
        round: u32,
        checks: Vec<CheckResult>,
        files_changed: Option<usize>,
        credits: f64,
        seconds: f64,
        remark: String,
    },
    /// A team's worker takes a task.
    #[non_exhaustive]
    TaskStart { task_id: String, worker: String, subject: String },
    /// A tool that a worker uses, or a step that omghc takes for it.
    #[non_exhaustive]
    Activity { task_id: String, worker: String, activity: String },
    /// A task's work conflicts with what is merged.
    #[non_exhaustive]
    TaskConflict { task_id: String, worker: String, files: String },
    /// A task goes back to its worker.
    #[non_exhaustive]
    TaskRetry { task_id: String, worker: String, attempts: u32, reason: String },
    /// A task is accepted, with its commit if it made one.
    #[non_exhaustive]
    TaskCompleted { task_id: String, worker: String, commit: Option<String> },
    /// A task has used its attempts.
    #[non_exhaustive]
    TaskFailed { task_id: String, worker: String, attempts: u32, reason: String },
    /// The team stopped, or the task was cancelled or changed hands.
    #[non_exhaustive]
    TaskReleased { task_id: String, worker: String },
    /// A true copy of the project is ready.
    #[non_exhaustive]
    CopyMade { name: String, seconds: f64 },
    /// How far a team has come.
    #[non_exhaustive]
    Progress { tasks: TaskCounts, credits: f64 },
    /// Something happened in one attempt of a race. They are counted from 1.
    #[non_exhaustive]
    Attempt { attempt: u32, event: Box<Self> },
    /// The last event.
    End(Box<Summary>),
}

impl RunEvent {
    pub(crate) fn of_checks(checks: &Checks) -> Self {
        Self::Checks {
            commands: checks.commands.clone(),
            source: checks.source.clone(),
            sources: checks.sources(),
            note: checks.omission(),
        }
    }

    /// `None` if all have passed.
    pub(crate) fn of_baseline(report: &Report) -> Option<Self> {
        report.0.iter().any(|check| !check.passed).then(|| Self::Baseline { checks: report.0.clone() })
    }

    /// For a check that begins, or its latest line.
    pub(crate) fn of_check(command: &str, latest_line: Option<&str>) -> Self {
        let command = command.to_owned();
        match latest_line {
            Some(line) => Self::CheckOutput { command, line: line.to_owned() },
            None => Self::CheckStart { command },
        }
    }

    pub(crate) fn of_review(role: &str, task_id: Option<&str>, verdict: &Verdict) -> Self {
        Self::Review {
            role: role.to_owned(),
            approved: verdict.approved,
            findings: verdict.findings.clone(),
            task_id: task_id.map(str::to_owned),
        }
    }

    /// Whether it only changes a live view, and is not logged.
    pub(super) fn is_fleeting(&self) -> bool {
        match self {
            Self::Waiting { seconds_left, seconds, .. } => seconds_left != seconds,
            Self::Attempt { event, .. } => event.is_fleeting(),
            other => {
                matches!(other, Self::CheckOutput { .. } | Self::Activity { .. } | Self::Progress { .. })
            }
        }
    }
}

/// How a run ended.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Summary {
    /// The run's id.
    pub run: String,
    /// Its workflow's name, or `team`, `task` or `goal`.
    pub mode: String,
    /// A team's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub team: Option<String>,
    /// Why it ended.
    pub stop_reason: StopReason,
    /// What was achieved, or what is in the way.
    pub detail: String,
    /// The next step for the user.
    pub hint: Option<String>,
    /// What the user must not miss, such as an ignored file that was overwritten.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// The proof of work on the code that is done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Evidence>,
    /// The last commit that it made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
    /// The branch that it left.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The URL of its pull request.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pull_request: Option<String>,
    /// The error that ended it. It is not stored.
    #[serde(skip)]
    pub error: Option<Error>,
    /// The totals over all its resumes.
    #[serde(flatten)]
    pub spent: Spent,
}

/// A team's tasks, by their status.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the fields' names explain themselves")]
pub struct TaskCounts {
    pub pending: usize,
    pub claimed: usize,
    pub in_progress: usize,
    pub completed: usize,
    pub failed: usize,
    pub cancelled: usize,
    pub total: usize,
}
