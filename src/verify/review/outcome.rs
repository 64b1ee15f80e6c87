//! What is remembered of a review.

use serde::{Deserialize, Serialize};

use crate::verify::evidence::{Evidence, Review};

/// Who has accepted a piece of work.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Approval {
    /// `None` where there was nothing to review.
    pub(super) review: Option<Review>,
    pub(super) findings: String,
    /// The questions and hints that it covers.
    pub(super) covers: Vec<String>,
}

/// The last time that the work was refused.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Refusal {
    /// Since the work last stopped.
    pub(super) count: u32,
    pub(super) findings: String,
    /// Of the files and the claim. The same again get the same verdict, and cost no call.
    pub(super) digest: String,
}

impl Approval {
    /// That of work which another run has finished.
    pub(crate) fn of(evidence: &Evidence) -> Self {
        Self {
            review: evidence.review,
            findings: evidence.reviews.join("\n\n"),
            covers: evidence.reviewed.clone(),
        }
    }

    pub(crate) fn by_person() -> Self {
        Self { review: Some(Review::Person), ..Self::default() }
    }
}
