//! What the judge remembers between its rulings, and what that makes of objections.

use serde::{Deserialize, Serialize};

use super::Report;
use super::review::{Approval, Refusal};
use super::ruling::{Cause, Halt, Ruling};
use crate::catalog::prompt;
use crate::sys::{Result, text};

const STALLED_AFTER: u32 = 3;

const SHOWN_DIFF_BYTES: usize = 4 << 10;

const OBJECTIONS_SHOWN: usize = 30;

/// What the judge remembers from one ruling on a task to the next.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct JudgeState {
    /// The last ruling was an objection.
    pub(crate) warned: bool,
    /// The last ruling left the decision to a person.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(super) needs_person: bool,
    /// The digest of the tests that failed at the last claim, and how many claims in a row had those.
    false_claims: (String, u32),
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) refusal: Option<Refusal>,
    /// With the digest of what was approved, for work that is kept going for another reason, such as a to-do list.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) approval: Option<(String, Approval)>,
}

/// Things that only a person can accept.
pub(super) struct Objections {
    pub(super) sentences: Vec<String>,
    /// The files whose diff that person is shown.
    pub(super) files: Vec<String>,
}

impl JudgeState {
    pub(crate) fn after(warned: bool) -> Self {
        Self { warned, ..Self::default() }
    }

    /// For a caller that counts those itself.
    pub(crate) fn forget_false_claims(&mut self) {
        self.false_claims = Default::default();
    }

    pub(super) fn note_false_claim(&mut self, report: &Report, first: Option<&Report>) -> Ruling {
        let failing: Vec<_> = report.results().failing().map(|(name, _)| name.clone()).collect();
        let digest = text::digest(failing.join("\n"));
        let claims = if self.false_claims.0 == digest { self.false_claims.1 + 1 } else { 1 };
        self.false_claims = (digest, claims % STALLED_AFTER);
        if failing.is_empty() || claims < STALLED_AFTER {
            let remarks = prompt!("workflow/false-claim");
            return Ruling::again(Cause::ChecksFail, "claimed done, but it is not", remarks);
        }
        let before = first.map(Report::results).unwrap_or_default();
        let are_old = failing.iter().all(|name| before.is_failing(name));
        let hint = are_old.then_some("they failed at the start too: if they are no part of the task, `omghc continue --allow-old-failures` finishes");
        let names = text::listed(&failing, 8);
        let detail = format!(
            "the agent said {STALLED_AFTER} times that it was done, with the same tests failing: {names}"
        );
        Ruling::Stop(Halt::Stalled(detail, hint))
    }
}

impl Objections {
    /// They go back to the agent once. If they stand, they go to a person.
    pub(super) fn ruling(
        &self,
        diff: impl FnOnce(&[String]) -> Result<String>,
        answer: &str,
        was_warned: bool,
        judge_state: &mut JudgeState,
    ) -> Result<Ruling> {
        if was_warned {
            return Ok(self.stop(&diff(&self.files)?, answer, judge_state));
        }
        judge_state.warned = true;
        let shown = &self.sentences[..self.sentences.len().min(OBJECTIONS_SHOWN)];
        let remarks = prompt!("run/guard", violations = format!("- {}", shown.join("\n- ")));
        Ok(Ruling::again(Cause::Objection, &text::one_line(&self.sentences[0], 200), remarks))
    }

    pub(super) fn stop(&self, diff: &str, answer: &str, judge_state: &mut JudgeState) -> Ruling {
        judge_state.needs_person = true;
        let reason = match answer.trim() {
            "" => String::new(),
            answer => format!("The agent says: {}", text::abridge(answer, 1500)),
        };
        let sentences = text::abridge(&self.sentences.join("; "), 1500);
        let diff = text::abridge(diff, SHOWN_DIFF_BYTES);
        Ruling::Stop(Halt::NeedsReview(text::paragraphs(&[&sentences, &diff, &reason])))
    }
}
