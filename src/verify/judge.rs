//! Decides whether work is done: first by what omghc can see itself, then by a review. Any error means that it is not.

use super::inspection::Inspection;
use super::judge_state::JudgeState;
use super::review::Reviewer;
use super::ruling::{Claim, Ruling};
use super::{CheckRun, CheckTarget, Contract};
use crate::sys::{Error, Result};

impl Contract {
    /// Without a claim, work is at best sent on.
    pub(crate) fn judge<E: From<Error>>(
        &self,
        check_target: &dyn CheckTarget,
        check_run: &CheckRun,
        claim: Option<&Claim>,
        judge_state: &mut JudgeState,
        reviewer: Reviewer<E>,
    ) -> Result<Ruling, E> {
        match (self.inspect(check_target, check_run, claim, judge_state)?, claim) {
            (Inspection::Refused(ruling), _) => Ok(ruling),
            (Inspection::Passed(_), None) => unreachable!("work passes only with a claim"),
            (Inspection::Passed(work), Some(claim)) => work.rule(claim, judge_state, reviewer),
        }
    }
}
