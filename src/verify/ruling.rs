//! What the judge is asked, and what it answers.

use super::Evidence;

/// An agent's word that its task is finished.
#[derive(Clone, Copy)]
pub(crate) struct Claim<'a> {
    pub(crate) task: &'a str,
    pub(crate) answer: &'a str,
    pub(crate) expected: Expected,
}

/// What a task is meant to produce. It decides what becomes of work that changed nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Expected {
    /// Changed files. Without any, only a reviewer can find that the task was already met.
    Changes,
    /// An answer, as from a role that can only read.
    Answer,
    /// Only that the checks pass. Without changes there is nothing to review.
    PassingChecks,
}

pub(crate) enum Ruling {
    Done(Box<Evidence>),
    Again(Feedback),
    Stop(Halt),
}

/// Why work goes back to its agent.
pub(crate) struct Feedback {
    pub(crate) cause: Cause,
    /// A few words for the user.
    pub(crate) label: String,
    /// What the agent should hear besides the checks' failures.
    pub(crate) remarks: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    ChecksFail,
    /// The checks pass, and the agent has not said that it is done.
    NotClaimed,
    /// The work weakens the checks.
    Objection,
    /// The checks pass, and the task is not done.
    Refusal,
}

#[derive(Clone)]
pub(crate) enum Halt {
    /// With the objections, the tests' diff and the agent's reason.
    NeedsReview(String),
    /// With the reviewer's last findings. Work that changed nothing can't be accepted without one.
    NotApproved { detail: String, is_unchanged: bool },
    /// With a hint, where there is a better one than the usual.
    Stalled(String, Option<&'static str>),
    /// The checks run an installed copy of the code. `check` would renew that first.
    StaleCode { detail: String, check: String },
}

impl Ruling {
    pub(super) fn again(cause: Cause, label: &str, remarks: String) -> Self {
        Self::Again(Feedback { cause, label: label.to_owned(), remarks })
    }
}
