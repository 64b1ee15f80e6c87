use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use crate::sys::{Error, ErrorKind};
use crate::verify::Evidence;

/// Why a run ended. Every reason but `Done` leaves it resumable.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum StopReason {
    /// The work is finished.
    Done,
    /// Its rounds are used up.
    MaxIterations,
    /// Its time, or that of one turn, ran out.
    Timeout,
    /// Its credits are spent.
    MaxCredits,
    /// It makes no progress.
    Stalled,
    /// The agent says that it can't go on.
    Blocked,
    /// Only a person can accept what it did to the tests.
    NeedsReview,
    /// It has questions.
    NeedsInput,
    /// A reviewer still asks for changes.
    NotApproved,
    /// The checks fail on the final tree.
    ChecksFailed,
    /// A team has tasks that failed.
    TasksFailed,
    /// The work is finished, but could not be brought where it should go.
    NotMerged,
    /// The model's reply was unusable twice.
    MalformedReply,
    /// A rate limit outlasted the waits.
    RateLimit,
    /// An outage of the model's provider outlasted the waits.
    Outage,
    /// The checkout changed under it: its branch, its place or the files that the user had there.
    Disturbed,
    /// Copilot has no valid login.
    Login,
    /// The account's quota is spent.
    Quota,
    /// It was cancelled.
    Cancelled,
    /// A signal, or the end of its session, stopped it.
    Interrupted,
    /// Something failed.
    #[serde(other)]
    Error,
}

impl Display for StopReason {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// What a run has achieved.
#[derive(Debug, Clone)]
pub(crate) struct Done {
    pub(super) detail: String,
    pub(super) evidence: Option<Evidence>,
}

impl Done {
    pub(crate) fn proven(detail: impl Display, evidence: Evidence) -> Self {
        Self { detail: detail.to_string(), evidence: Some(evidence) }
    }

    /// For a run that makes no claim about the code, such as one that writes a plan.
    pub(crate) fn without_code(detail: impl Display) -> Self {
        Self { detail: detail.to_string(), evidence: None }
    }

    /// With the evidence, for a place that has no field for that.
    pub(crate) fn summary(self) -> String {
        let Some(evidence) = self.evidence else { return self.detail };
        [evidence.strength(), self.detail].into_iter().chain(evidence.lines()).collect::<Vec<_>>().join("\n")
    }

    pub(crate) fn into_parts(self) -> (String, Option<Evidence>) {
        (self.detail, self.evidence)
    }
}

/// The end of a run, on its way up to [`super::ActiveRun::finish`].
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Stop {
    pub(crate) reason: StopReason,
    pub(crate) detail: String,
    pub(crate) hint: Option<String>,
    /// The error behind it, if there was one.
    #[serde(skip)]
    pub(crate) error: Option<Box<Error>>,
}

impl Stop {
    pub(crate) fn new(reason: StopReason, detail: impl Display) -> Self {
        Self { reason, detail: detail.to_string(), hint: None, error: None }
    }

    pub(crate) fn with_hint(self, hint: impl Display) -> Self {
        Self { hint: Some(hint.to_string()), ..self }
    }

    /// Whether one turn failed in a way that another try may not.
    pub(crate) fn is_transient(&self) -> bool {
        use ErrorKind::{ContextFull, EmptyAnswer, Killed, Model, SessionCorrupt};
        matches!(
            self.error.as_deref().map(Error::kind),
            Some(Model | ContextFull | EmptyAnswer | Killed | SessionCorrupt)
        )
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        let reason = match error.kind() {
            ErrorKind::Interrupted => StopReason::Interrupted,
            ErrorKind::Timeout => StopReason::Timeout,
            ErrorKind::Login => StopReason::Login,
            ErrorKind::Quota => StopReason::Quota,
            ErrorKind::RateLimit => StopReason::RateLimit,
            ErrorKind::Outage => StopReason::Outage,
            ErrorKind::Disturbed => StopReason::Disturbed,
            ErrorKind::Undelivered => StopReason::NotMerged,
            _ => StopReason::Error,
        };
        Self {
            reason,
            detail: error.to_string(),
            hint: error.hint().map(str::to_owned),
            error: Some(error.into()),
        }
    }
}
