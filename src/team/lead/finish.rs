//! The final checks, their fix tasks, and the move of the user's branch.

use std::collections::HashSet;
use std::sync::atomic::Ordering;

use super::crew::Crew;
use super::plan_review::ReviewPlan;
use super::start::Obstacle;
use crate::catalog::prompt;
use crate::delivery::MOST_LANDING_TRIES;
use crate::run::{Done, Inbox, Stop, StopReason};
use crate::sys::{Project, Result, text};
use crate::team::git::{CHECK_COPY, Repo};
use crate::team::store::{Phase, Status, Task};
use crate::verify::{
    Cause, CheckRun, CheckTarget, Checks, Claim, Contract, Evidence, Expected, Halt, Purpose, Report, Ruling,
};

const FIX_PREFIX: &str = "fix-";
const REVIEW_PREFIX: &str = "fix-review-";
const GUARD_TASK: &str = "fix-guard";

/// The final tree has passed.
pub(in crate::team) struct Verified {
    pub(super) contract: Contract,
    evidence: Evidence,
    pub(super) clash: Option<Obstacle>,
}

impl Crew<'_> {
    /// The whole of a team's life on this machine.
    pub(super) fn lead(&self, review: Option<ReviewPlan>) -> Result<Done, Stop> {
        self.start(review).inspect_err(|_| {
            // After a no to the plan, nobody will go on with its copy and its branch.
            if let Some(repo) = self.repo.as_ref().filter(|_| self.run.record().dismissed) {
                self.run.clean_up(|| self.tidy(repo));
            }
        })?;
        self.enter(Phase::Exec, "working")?;
        self.work_off(None)?;
        let Some(repo) = &self.repo else {
            return self.summarize(&self.verify(true)?, "the work is in your directory");
        };
        for _ in 0..MOST_LANDING_TRIES {
            let verified = self.verify(true)?;
            if let Some(place) = self.land(repo, &verified)? {
                let achieved = self.summarize(&verified, &place)?;
                self.run.clean_up(|| self.tidy(repo));
                return Ok(achieved);
            }
            self.run.notice("your branch has moved meanwhile, so the work is merged and checked again");
        }
        let base = self.base()?;
        let reason = format!("it moved during each of {MOST_LANDING_TRIES} tries");
        Err(self.candidate(&base, &self.options.contract).not_merged(&reason))
    }

    /// Runs the checks on the final tree, and fix tasks until they pass. `takes_new`: tasks added meanwhile are done too.
    pub(in crate::team) fn verify(&self, takes_new: bool) -> Result<Verified, Stop> {
        loop {
            self.enter(Phase::Verify, "checking the merged tree")?;
            let journal = self.team.journal_length();
            let clash = self.catch_up()?.err();
            let fix = match self.inspect()? {
                Err(fix) => Some(self.add_fix(fix)?),
                Ok(_) if takes_new && self.team.journal_length() != journal => None,
                Ok((contract, evidence)) => {
                    let evidence = evidence.following(self.manifest().evidence.clone());
                    return Ok(Verified { contract, evidence, clash });
                }
            };
            self.work_off(fix.filter(|_| !takes_new).map(|id| HashSet::from([id])).as_ref())?;
        }
    }

    /// The judge's word on the final tree, or the task that would fix what is wrong.
    fn inspect(&self) -> Result<Result<(Contract, Evidence), Task>, Stop> {
        let checks = self.final_checks()?;
        let (contract, check_target, check_run): (_, Box<dyn CheckTarget>, _) = if let Some(repo) = &self.repo
        {
            let (contract, check_target) = (
                self.contract_at(repo, &self.tip(), &checks)?,
                self.check_target_at(repo, CHECK_COPY, &self.tip()),
            );
            let check_run = contract.recall(&check_target)?;
            (contract, Box::new(check_target), check_run)
        } else {
            let mut contract = self.options.contract.clone();
            contract.baseline =
                self.manifest().options.as_ref().and_then(|options| options.contract.baseline.clone());
            contract.checks = checks;
            let check_run = contract.examine(&self.run.check_target())?;
            (contract, Box::new(self.run.check_target()), check_run)
        };
        let ruling = self.rule_on_whole(&contract, &*check_target, &check_run)?;
        let feedback = match ruling {
            Ruling::Done(evidence) => return Ok(Ok((contract, *evidence))),
            Ruling::Stop(halt @ Halt::NeedsReview(_)) => {
                let name = &self.team.name;
                let hint =
                    format!("undo that, or accept it with `omghc team resume {name} --allow-test-changes`");
                return Err(Stop::from(halt).with_hint(hint));
            }
            Ruling::Stop(halt) => return Err(halt.into()),
            Ruling::Again(feedback) => feedback,
        };
        Ok(Err(match feedback.cause {
            Cause::Objection => Task {
                id: GUARD_TASK.to_owned(),
                subject: "Restore the checks".to_owned(),
                description: feedback.remarks,
                ..Task::default()
            },
            Cause::Refusal => Task {
                id: self.free_id(REVIEW_PREFIX)?,
                subject: "Finish the team's tasks".to_owned(),
                description: text::paragraphs(&[&feedback.remarks, &self.all_tasks_in_words()?]),
                ..Task::default()
            },
            Cause::ChecksFail | Cause::NotClaimed => {
                self.refuse_to_chase_old_failures(&check_run.report)?;
                Task {
                    subject: format!("Make the checks pass: {}", check_run.report.failing()),
                    description: prompt!("team/fix", failures = check_run.report.feedback()),
                    failure: Some(check_run.report.failing()),
                    ..Task::default()
                }
            }
        }))
    }

    /// With copies, each task has had its review, and nothing has changed since. In place, this is the review.
    fn rule_on_whole(
        &self,
        contract: &Contract,
        check_target: &dyn CheckTarget,
        check_run: &CheckRun,
    ) -> Result<Ruling, Stop> {
        let tasks: Vec<_> = self.team.tasks()?.flatten().collect();
        let notes =
            tasks.iter().filter_map(|task| Some(format!("Task {}: {}", task.id, task.handoff.as_ref()?)));
        let claim = Claim {
            task: &Inbox(self.run).amend(&self.all_tasks_in_words()?)?,
            answer: &notes.collect::<Vec<_>>().join("\n\n"),
            expected: Expected::PassingChecks,
        };
        let mut judge_state = self.manifest().judge_state.clone();
        judge_state.warned = tasks.iter().any(|task| task.id == GUARD_TASK);
        let reviewer =
            &mut |question: &str| self.ask_reviewer(None, &self.run.context.project.checkout, question);
        let ruling = contract.judge(check_target, check_run, Some(&claim), &mut judge_state, reviewer)?;
        judge_state.forget_false_claims();
        if judge_state != self.manifest().judge_state {
            self.update(|manifest| manifest.judge_state = judge_state)?;
        }
        Ok(ruling)
    }

    /// The goal, and the user's and the planner's tasks that are completed.
    fn all_tasks_in_words(&self) -> Result<String> {
        let (completed, others): (Vec<_>, Vec<_>) = self
            .team
            .tasks()?
            .flatten()
            .filter(|task| !task.fixes_checks)
            .partition(|task| task.status == Status::Completed);
        // Without all its tasks, the goal can't be met.
        let mut parts = vec![if others.is_empty() { self.manifest().goal.clone() } else { String::new() }];
        parts.extend(
            completed.iter().map(|task| format!("Task {}: {}\n{}", task.id, task.subject, task.description)),
        );
        Ok(text::paragraphs(&parts.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    fn free_id(&self, prefix: &str) -> Result<String> {
        let taken = self.team.task_ids()?;
        let mut ids = (1..=taken.len() + 1).map(|number| format!("{prefix}{number}"));
        Ok(ids.find(|id| !taken.contains(id)).unwrap_or_default())
    }

    /// The team may have created the project, and its checks with it.
    fn final_checks(&self) -> Result<Checks> {
        if !self.options.contract.checks.is_empty() {
            return Ok(self.options.contract.checks.clone());
        }
        let mut there = self.run.context.clone();
        if let Some(check_copy) = self.check_copy()? {
            check_copy.detach_at(&self.tip())?;
            there.env = there.env.with_dir(check_copy.dir.join(&self.manifest().subdir));
            there.project = Project { checkout: check_copy.dir, ..there.project };
        }
        let checks = Checks::resolve(&there, &[], Purpose::Test);
        if !checks.is_empty() {
            self.run.show_checks(&checks);
        }
        Ok(checks)
    }

    /// The tasks' claim and two fix tasks' make three. A resume tries again.
    fn refuse_to_chase_old_failures(&self, report: &Report) -> Result<(), Stop> {
        let failing: Vec<_> = report.results().failing().map(|(name, _)| name.clone()).collect();
        let is_old = !failing.is_empty() && failing == self.manifest().first_failing_tests;
        if !is_old
            || self.old_failures_seen.fetch_add(1, Ordering::SeqCst) < 2
                && self.team.phase()?.fix_loop_count < self.options.max_fix_loops
        {
            return Ok(());
        }
        let detail = format!("the tests that failed at the start still do: {}", text::listed(&failing, 8));
        let hint = format!(
            "if they are no part of the work, `omghc team resume {} --allow-old-failures` finishes",
            self.team.name
        );
        Err(Stop::new(StopReason::Stalled, detail).with_hint(hint))
    }

    fn add_fix(&self, mut fix: Task) -> Result<String, Stop> {
        let (loops, name) = (self.team.phase()?.fix_loop_count, &self.team.name);
        let is_blocked_here =
            |task: &Task| task.status == Status::Failed && task.blocked_at == Some(self.tip());
        if let Some(Task { id, failure, .. }) = self.team.tasks()?.flatten().find(is_blocked_here) {
            let detail =
                format!("the checks fail, and task {id} can't fix them: {}", failure.unwrap_or_default());
            return Err(Stop::new(StopReason::Blocked, detail).with_hint(format!(
                "give it what it lacks, then `omghc team retry --team {name}` and `omghc team resume {name}`"
            )));
        }
        if let Some(failure) = fix.failure.take() {
            if loops >= self.options.max_fix_loops {
                let place = self
                    .repo
                    .as_ref()
                    .map(|_| format!("; the work is on {}", self.team.branch()))
                    .unwrap_or_default();
                let detail = format!(
                    "{failure} on the final tree after {}{place}",
                    text::count(loops as usize, "fix loop")
                );
                return Err(Stop::new(StopReason::ChecksFailed, detail).with_hint(format!(
                    "allow more with `omghc team resume {name} --max-fix-loops {}`",
                    loops + 3
                )));
            }
            fix.id = self.free_id(FIX_PREFIX)?;
            self.enter(Phase::Fix, &failure)?;
        }
        fix.fixes_checks = true;
        Ok(self.team.lock_tasks()?.create(fix)?.id)
    }

    /// What was achieved, or else what is left.
    pub(in crate::team) fn summarize(&self, verified: &Verified, place: &str) -> Result<Done, Stop> {
        let (mut completed, mut failed, mut blocked, mut review) = (0, Vec::new(), Vec::new(), String::new());
        let mut unchanged = 0;
        self.restore_missing_tasks()?;
        for task in self.team.tasks()? {
            let task = task?;
            unchanged += usize::from(task.status == Status::Completed && task.merged_commit.is_none());
            match task.status {
                Status::Completed => completed += 1,
                Status::Cancelled => {}
                // The checks pass, so a later one has done its job.
                Status::Failed if task.fixes_checks => {}
                Status::Failed => {
                    if task.needs_review && review.is_empty() {
                        review = format!("\n\ntask {}: {}", task.id, task.failure.unwrap_or_default());
                    }
                    failed.push(task.id);
                }
                _ => blocked.push(task.id),
            }
        }
        let checks = match &verified.evidence {
            Evidence { checks, .. } if checks.is_empty() => {
                "no check was found, so nothing has verified the result"
            }
            Evidence { still_failing, .. } if still_failing.is_empty() => "the checks pass",
            _ => "only old failures are left",
        };
        let idle = if unchanged > 0 && self.repo.is_some() {
            format!(", {unchanged} with no changes")
        } else {
            String::new()
        };
        let achieved = format!("{} completed{idle}; {checks}; {place}", text::count(completed, "task"));
        let left =
            [("failed", &failed), ("blocked", &blocked)].into_iter().filter(|(_, ids)| !ids.is_empty());
        let left: Vec<_> = left
            .map(|(what, ids)| format!("{what}: task {}", text::one_line(&ids.join(", "), 100)))
            .collect();
        if left.is_empty() {
            self.update(|manifest| manifest.evidence = Some(verified.evidence.clone()))?;
            return Ok(Done::proven(achieved, verified.evidence.clone()));
        }
        let name = &self.team.name;
        let (reason, hint) = match (!review.is_empty(), failed.is_empty()) {
            (true, _) => (
                StopReason::NeedsReview,
                format!(
                    "see `omghc team diff {name} --task ID`, and accept it with `omghc team resume {name} --allow-test-changes`"
                ),
            ),
            (_, false) if self.team.task(&failed[0])?.is_some_and(|task| task.merges.is_some()) => (
                StopReason::TasksFailed,
                format!(
                    "see `omghc report {name}`, and revise it with `omghc continue {0} \"…\"` before `omghc merge {0}`; or have an agent adapt it with `omghc team retry --team {name}` and `omghc team resume {name}`",
                    failed[0]
                ),
            ),
            (_, false) => (
                StopReason::TasksFailed,
                format!(
                    "see `omghc team logs {name}`; then `omghc team retry --team {name}` and `omghc team resume {name}`"
                ),
            ),
            (_, true) => {
                (StopReason::Blocked, format!("`omghc team status {name}` shows what they wait for"))
            }
        };
        Err(Stop::new(reason, format!("{}; {achieved}{review}", left.join("; "))).with_hint(hint))
    }

    fn tidy(&self, repo: &Repo) -> Result<()> {
        self.retire_copies()?;
        if self.options.no_merge {
            return Ok(());
        }
        let base = self.base()?;
        let unmerged = repo.unmerged(Some(&base))?;
        let kept = if unmerged.is_empty() { repo.remove_branches(Some(&base))? } else { unmerged };
        if !kept.is_empty() {
            self.run.notice(format!("kept, for work that was not merged: {}", kept.join(", ")));
        }
        Ok(())
    }
}
