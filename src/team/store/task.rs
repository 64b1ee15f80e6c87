use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::sys::{CommitId, TreeId};
use crate::tasks::id_order;
use crate::verify::review::{Approval, Refusal};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    #[default]
    Pending,
    Claimed,
    InProgress,
    Completed,
    Failed,
    Cancelled,
}

impl Status {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Pending => "pending",
            Self::Claimed => "claimed",
            Self::InProgress => "in_progress",
            Self::Completed => "completed",
            Self::Failed => "failed",
            Self::Cancelled => "cancelled",
        }
    }

    pub(crate) fn is_terminal(self) -> bool {
        matches!(self, Self::Completed | Self::Failed | Self::Cancelled)
    }

    pub(crate) fn is_held(self) -> bool {
        matches!(self, Self::Claimed | Self::InProgress)
    }
}

/// `tasks/ID.json`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Task {
    pub(crate) id: String,
    pub(crate) team_name: String,
    pub(crate) subject: String,
    pub(crate) description: String,
    pub(crate) owner: String,
    pub(crate) status: Status,
    pub(crate) version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) claim_token: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) depends_on: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) role: Option<String>,
    /// The files that it will probably touch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) files: Vec<String>,
    /// Its place among the tasks that are ready, where its list has priorities.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) rank: Option<u64>,
    /// Attempts that came to an end. One that was interrupted is not counted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) attempts: u32,
    /// How often `team retry` has given it its attempts back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) retries: u32,
    /// Why the last attempt failed. The next one is told.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<String>,
    /// The guard objected to the last attempt.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) needs_review: bool,
    /// For a team in place: the snapshot of the files before its first turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) files_before: Option<TreeId>,
    /// Who has accepted its work as it is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) approval: Option<Approval>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) refusal: Option<Refusal>,
    /// The leader added it because the final tree was not accepted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) fixes_checks: bool,
    /// For such a task whose worker answered BLOCKED: the team's commit at that time, or nothing for a team in place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) blocked_at: Option<CommitId>,
    /// The message that the worker asked for, in place of the subject and its note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) commit_message: Option<String>,
    /// The worker's closing note.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) handoff: Option<String>,
    /// Finished work that waits to be merged, so that a resumed team does not ask for it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) built_commit: Option<CommitId>,
    /// For `omghc merge`: the tip of the branch that it takes in, which becomes its commit's second parent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) merges: Option<CommitId>,
    /// Its commit on the team's branch. A task that changed nothing has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) merged_commit: Option<CommitId>,
    #[serde(flatten)]
    pub(crate) extra: Map<String, Value>,
}

impl Task {
    pub(crate) fn order(&self) -> (u64, String) {
        self.rank.map_or_else(|| id_order(&self.id), |rank| (rank, self.id.clone()))
    }

    /// For [`crate::tasks::levels`].
    pub(crate) fn node(&self) -> (&str, &[String]) {
        (&self.id, &self.depends_on)
    }

    /// Gives the task up, to be claimed again.
    pub(crate) fn release(&mut self) {
        self.set_status(Status::Pending);
        self.owner.clear();
    }

    pub(crate) fn set_status(&mut self, status: Status) {
        self.status = status;
        if !status.is_held() {
            self.claim_token = None;
        }
    }

    pub(crate) fn claim(&mut self, worker: &str, status: Status) {
        worker.clone_into(&mut self.owner);
        self.status = status;
        self.claim_token = Some(uuid::Uuid::new_v4().to_string());
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
