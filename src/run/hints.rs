//! The commands that a person can go on with. Each names its run, since a project may have several.

use super::{Record, RunKind, RunStatus, StopReason};

const COMMANDS: [&str; 6] = ["continue", "diff", "undo", "logs", "tell", "cancel"];

/// `hint` with the run's id in each command that names no run.
pub(super) fn naming(hint: &str, id: &str) -> String {
    let mut hint = hint.to_owned();
    for command in COMMANDS {
        for rest in ["`", " -", " \""] {
            hint = hint.replace(&format!("`omghc {command}{rest}"), &format!("`omghc {command} {id}{rest}"));
        }
    }
    hint
}

impl Record {
    /// What it stopped to ask.
    pub(crate) fn question(&self) -> Option<&str> {
        let asks = matches!(self.status(), RunStatus::Stopped(StopReason::Blocked | StopReason::NeedsInput));
        self.stop.as_ref().filter(|_| asks).map(|stop| stop.detail.as_str())
    }

    /// The likeliest first. `is_unmerged`: its branch is not in the current one.
    pub(crate) fn next_commands(&self, is_unmerged: bool) -> Vec<String> {
        let id = &self.id;
        let is_workflow = self.kind() == RunKind::Workflow;
        let with_words = format!("omghc continue {id} \"…\"");
        let resume = |flags: &str| format!("omghc continue {id}{flags}");
        let reason = match self.status() {
            RunStatus::Running if matches!(self.kind(), RunKind::Mode | RunKind::Goal) => return Vec::new(),
            RunStatus::Running => return vec![format!("omghc logs {id} -f")],
            _ if self.dismissed => return Vec::new(),
            RunStatus::Killed => return vec![resume("")],
            RunStatus::Stopped(reason) => reason,
        };
        match reason {
            StopReason::Done if self.is_undone => vec![format!("omghc undo {} --redo", self.handle())],
            StopReason::Done if is_unmerged => {
                [format!("omghc merge {id}")].into_iter().chain(is_workflow.then_some(with_words)).collect()
            }
            StopReason::Done => Vec::new(),
            StopReason::Blocked | StopReason::NeedsInput | StopReason::Stalled if is_workflow => {
                vec![with_words]
            }
            StopReason::NeedsReview => vec![format!("omghc diff {id}"), resume(" --allow-test-changes")],
            StopReason::TasksFailed => vec![format!("omghc report {id}")],
            StopReason::MaxIterations => {
                vec![resume(&format!(" --max-iterations {}", self.spent.iterations.max(1) * 2))]
            }
            StopReason::MaxCredits => {
                vec![resume(&format!(" --max-credits {}", (self.spent.usage.credits.max(1.0) * 2.0).ceil()))]
            }
            StopReason::Timeout => {
                vec![resume(&format!(" --timeout {}m", (self.spent.seconds.max(1.0) / 30.0).ceil()))]
            }
            _ => vec![resume("")],
        }
    }
}
