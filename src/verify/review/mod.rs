//! The review before every "done": whether one is needed, and what its verdict means.

mod agent;
mod diff;
mod outcome;
mod prompt;
mod reviewing;
mod work;

pub(crate) use agent::{ROLE, Verdict, ask, ask_in, instructions, restrict};
pub(crate) use outcome::{Approval, Refusal};
pub(crate) use reviewing::Reviewing;
pub(crate) use work::InspectedWork;

use super::evidence::Review;
use super::judge_state::{JudgeState, Objections};
use super::ruling::{Cause, Claim, Expected, Halt, Ruling};
use super::{Contract, Evidence};
use crate::catalog::prompt;
use crate::sys::{Error, Result, TreeId, text};
use crate::workspace::Snapshots;

/// The work goes back to its agent after each refusal but the last.
const MOST_REFUSALS: u32 = 3;
const FINDINGS_BYTES: usize = 6000;

/// Gives a prompt to a fresh agent that can only read.
pub(crate) type Reviewer<'a, E> = &'a mut dyn FnMut(&str) -> Result<Verdict, E>;

impl InspectedWork {
    /// All the work between two snapshots, of which `evidence` has been accepted piece by piece.
    pub(crate) fn of_pieces(snapshots: &Snapshots, from: &TreeId, to: &TreeId, evidence: Evidence) -> Self {
        Self {
            snapshots: snapshots.clone(),
            from: from.to_owned(),
            to: to.to_owned(),
            reviewing: Reviewing::Always,
            questions: Vec::new(),
            hints: evidence.unreviewed.clone(),
            facts: Vec::new(),
            test_files: Vec::new(),
            silencing_files: Vec::new(),
            ran_new_tests_on_old_code: !evidence.tests_added.is_empty(),
            is_accepted_by_person: false,
            was_warned: false,
            evidence,
        }
    }

    /// For a turn that left the files as they were in the snapshot `tree`. No check was run for it.
    pub(crate) fn unchanged(contract: &Contract, snapshots: &Snapshots, tree: &TreeId) -> Self {
        let evidence = Evidence::of_nothing(contract);
        Self { reviewing: contract.reviewing, ..Self::of_pieces(snapshots, tree, tree, evidence) }
    }

    /// The share of one of several tasks that were checked together. Its work lies between the two commits.
    pub(crate) fn share(&self, from: &TreeId, to: &TreeId) -> Result<Self> {
        let files = self.snapshots.changed(from, to)?;
        let sources = self.snapshots.read(
            to,
            &files.iter().filter(|path| self.test_files.contains(path)).cloned().collect::<Vec<_>>(),
        )?;
        let is_about_its_files = |sentence: &String| files.iter().any(|path| sentence.starts_with(path));
        let mut share = Self { from: from.to_owned(), to: to.to_owned(), ..self.clone() };
        share.hints.retain(is_about_its_files);
        share.facts.push(prompt!("review/checked-together"));
        share.test_files.retain(|path| files.contains(path));
        share.evidence.keep_share(&files, &sources.concat());
        Ok(share)
    }

    /// Those whose diff a person is shown.
    fn disputed_files(&self) -> Vec<String> {
        [self.silencing_files.as_slice(), &self.test_files].concat()
    }

    pub(crate) fn has_questions(&self) -> bool {
        !self.questions.is_empty()
    }

    pub(crate) fn is_unchanged(&self) -> bool {
        self.evidence.files_changed.is_empty()
    }

    /// Whether an earlier approval of the same changes still holds.
    pub(crate) fn is_covered_by(&self, approval: &Approval) -> bool {
        match approval.review {
            Some(Review::Person) => true,
            Some(Review::Approved) => {
                !self.is_unchanged()
                    && self.questions.iter().all(|question| approval.covers.contains(question))
            }
            _ => false,
        }
    }

    pub(crate) fn rule<E: From<Error>>(
        self,
        claim: &Claim,
        judge_state: &mut JudgeState,
        reviewer: Reviewer<E>,
    ) -> Result<Ruling, E> {
        Ok(match self.review(claim, judge_state, reviewer)? {
            Ok(approval) => Ruling::Done(self.into_evidence([&approval]).into()),
            Err(ruling) => ruling,
        })
    }

    /// The approval, or the ruling against the work.
    pub(crate) fn review<E: From<Error>>(
        &self,
        claim: &Claim,
        judge_state: &mut JudgeState,
        reviewer: Reviewer<E>,
    ) -> Result<Result<Approval, Ruling>, E> {
        let covers = [self.questions.as_slice(), &self.hints].concat();
        if self.is_accepted_by_person {
            return Ok(Ok(Approval::by_person()));
        }
        if self.is_unchanged() && claim.expected == Expected::PassingChecks {
            return Ok(Ok(Approval::default()));
        }
        match self.reviewing {
            Reviewing::Later => {
                return Ok(Ok(Approval { review: Some(Review::Off), covers, ..Approval::default() }));
            }
            Reviewing::Off => return Ok(self.without_reviewer(claim, judge_state)?),
            Reviewing::WhereNeeded if covers.is_empty() && self.evidence.is_proven_by_assertion() => {
                return Ok(self.without_reviewer(claim, judge_state)?);
            }
            Reviewing::Always | Reviewing::WhereNeeded => {}
        }

        let digest = text::digest([&*self.to, claim.task, claim.answer].join("\0"));
        let work = text::digest([&*self.from, &self.to, claim.task].join("\0"));
        if let Some((_, approval)) = judge_state.approval.as_ref().filter(|(approved, _)| *approved == work) {
            return Ok(Ok(approval.clone()));
        }
        let earlier = judge_state.refusal.clone().unwrap_or_default();
        let is_repeated = earlier.digest == digest;
        let verdict = if is_repeated {
            Verdict { approved: false, findings: earlier.findings }
        } else if let Some(verdict) = self.ask(claim, &earlier.findings, reviewer)? {
            verdict
        } else {
            return Ok(Err(self.too_large(claim, judge_state)));
        };
        if verdict.approved {
            judge_state.refusal = None;
            let approval = Approval { review: Some(Review::Approved), findings: verdict.findings, covers };
            judge_state.approval = Some((work, approval.clone()));
            return Ok(Ok(approval));
        }
        let findings = text::abridge(&verdict.findings, FINDINGS_BYTES);
        let count = earlier.count + 1;
        judge_state.refusal =
            Some(Refusal { count: count % MOST_REFUSALS, findings: findings.clone(), digest });
        if count < MOST_REFUSALS {
            let remarks = prompt!("workflow/objections", findings = findings);
            let lead = if is_repeated {
                "nothing is new since the reviewer objected"
            } else {
                "the reviewer objects"
            };
            let label = format!("{lead}: {}", text::one_line(&findings, 300));
            return Ok(Err(Ruling::again(Cause::Refusal, &label, remarks)));
        }
        Ok(Err(self.refused_for_good(&findings, claim, judge_state)?))
    }

    /// One call, unless the diff is too long for one. Then each part must be approved. `None` for too many parts.
    pub(crate) fn ask<E: From<Error>>(
        &self,
        claim: &Claim,
        earlier_findings: &str,
        reviewer: Reviewer<E>,
    ) -> Result<Option<Verdict>, E> {
        let Some(parts) = diff::parts(&self.snapshots, &self.from, &self.to, &self.evidence.files_changed)?
        else {
            return Ok(None);
        };
        let mut findings = Vec::new();
        for at in 0..parts.len() {
            let verdict = reviewer(&prompt::write(self, claim, earlier_findings, &parts, at))?;
            if !verdict.approved {
                return Ok(Some(verdict));
            }
            findings.push(verdict.findings);
        }
        Ok(Some(Verdict { approved: true, findings: findings.join("\n\n") }))
    }

    /// What a reviewer would have decided about the tests is then for a person.
    fn without_reviewer(
        &self,
        claim: &Claim,
        judge_state: &mut JudgeState,
    ) -> Result<Result<Approval, Ruling>> {
        if self.has_questions() {
            let objections = Objections { sentences: self.questions.clone(), files: self.disputed_files() };
            let diff = |files: &[String]| self.snapshots.diff_of(&self.from, &self.to, files);
            return objections.ruling(diff, claim.answer, self.was_warned, judge_state).map(Err);
        }
        if !self.is_unchanged() || claim.expected != Expected::Changes {
            return Ok(Ok(Approval {
                review: Some(Review::Off),
                covers: self.hints.clone(),
                ..Approval::default()
            }));
        }
        let count = judge_state.refusal.as_ref().map_or(0, |refusal| refusal.count) + 1;
        judge_state.refusal = Some(Refusal { count: count % MOST_REFUSALS, ..Refusal::default() });
        if count < MOST_REFUSALS {
            return Ok(Err(Ruling::again(Cause::Refusal, "nothing changed", prompt!("run/nothing-changed"))));
        }
        let detail = "nothing changed, and only a reviewer can confirm that the task needed no change";
        let hint = "`omghc continue --review` has a reviewer decide";
        Ok(Err(Ruling::Stop(Halt::Stalled(detail.to_owned(), Some(hint)))))
    }

    fn too_large(&self, claim: &Claim, judge_state: &mut JudgeState) -> Ruling {
        let sentence =
            format!("the diff is longer than the {} KB that reviewers read", diff::MOST_BYTES >> 10);
        let sentences = [sentence].into_iter().chain(self.questions.clone()).collect();
        Objections { sentences, files: Vec::new() }.stop("", claim.answer, judge_state)
    }

    fn refused_for_good(
        &self,
        findings: &str,
        claim: &Claim,
        judge_state: &mut JudgeState,
    ) -> Result<Ruling> {
        if !self.has_questions() {
            let detail = format!("the reviewer still objects: {findings}");
            return Ok(Ruling::Stop(Halt::NotApproved { detail, is_unchanged: self.is_unchanged() }));
        }
        let mut sentences = self.questions.clone();
        sentences.push(format!("the reviewer refuses: {findings}"));
        let diff = self.snapshots.diff_of(&self.from, &self.to, &self.disputed_files())?;
        Ok(Objections { sentences, files: Vec::new() }.stop(&diff, claim.answer, judge_state))
    }

    /// With the approval of the whole, or of each task's share.
    pub(crate) fn into_evidence<'a>(self, approvals: impl IntoIterator<Item = &'a Approval>) -> Evidence {
        let mut evidence = self.evidence;
        for approval in approvals {
            evidence.review = evidence.review.max(approval.review);
            let list = if approval.review == Some(Review::Off) {
                &mut evidence.unreviewed
            } else {
                &mut evidence.reviewed
            };
            list.extend_from_slice(&approval.covers);
            if !approval.findings.is_empty() {
                evidence.reviews.push(approval.findings.clone());
            }
        }
        evidence
    }
}
