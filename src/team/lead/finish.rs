//! The final checks, their fix tasks, and the move of the user's branch.

use std::collections::HashSet;

use super::crew::{Crew, locked};
use super::merge::failing;
use super::start::{FIRST_SNAPSHOT, Obstacle};
use crate::catalog::prompt;
use crate::run::{Checkpoints, Checks, Guard, Purpose, Stop, StopReason};
use crate::sys::{Project, Result, text};
use crate::team::git::Repo;
use crate::team::store::{Phase, Status, Task};

const FIX_PREFIX: &str = "fix-";
const GUARD_TASK: &str = "fix-guard";

/// How often the work is merged again with a branch that keeps moving.
const MAX_LANDINGS: usize = 5;

/// The final tree has passed.
pub(in crate::team) struct Verified {
    pub(super) checks: Checks,
    pub(super) clash: Option<Obstacle>,
}

impl Crew<'_> {
    /// The whole of a team's life on this machine.
    pub(super) fn lead(&self) -> Result<String, Stop> {
        self.start()?;
        self.enter(Phase::Exec, "working")?;
        self.work_off(None)?;
        let Some(repo) = &self.repo else {
            return self.account(&self.verify(true)?, "the work is in your directory");
        };
        for _ in 0..MAX_LANDINGS {
            let verified = self.verify(true)?;
            if let Some(place) = self.land(repo, &verified)? {
                let achieved = self.account(&verified, &place)?;
                self.tidy(repo)?;
                return Ok(achieved);
            }
            self.run.notice("your branch has moved meanwhile, so the work is merged and checked again");
        }
        Err(self.not_merged(&format!("it moved during each of {MAX_LANDINGS} tries"), None)?)
    }

    /// Runs the checks on the final tree, and fix tasks until they pass. `takes_new`: tasks added meanwhile are done too.
    pub(in crate::team) fn verify(&self, takes_new: bool) -> Result<Verified, Stop> {
        loop {
            self.enter(Phase::Verify, "checking the merged tree")?;
            let journal = self.team.journal_length();
            let clash = self.catch_up()?.err();
            let (checks, fault) = self.inspect()?;
            let fix = match fault {
                Some(fix) => Some(self.add_fix(fix)?),
                None if takes_new && self.team.journal_length() != journal => None,
                None => return Ok(Verified { checks, clash }),
            };
            self.work_off(fix.filter(|_| !takes_new).map(|id| HashSet::from([id])).as_ref())?;
        }
    }

    /// The checks, and the task that would fix what is wrong.
    fn inspect(&self) -> Result<(Checks, Option<Task>), Stop> {
        let (mut checks, tip) = (self.options.checks.clone(), self.tip());
        if locked(&self.passed).as_ref() == Some(&tip) {
            return Ok((checks, None));
        }
        let bench = self.bench()?;
        match &bench {
            Some(bench) => bench.detach_at(&tip)?,
            None => {
                if let Some(fix) = self.guard_in_place()? {
                    return Ok((checks, Some(fix)));
                }
            }
        }
        let checkout = bench.as_ref().map_or(&self.run.context.project.checkout, |bench| &bench.dir);
        if checks.is_empty() {
            // The team may have created the project.
            let mut there = self.run.context.clone();
            there.env = there.env.with_dir(checkout.join(&self.manifest().subdir));
            there.project = Project { checkout: checkout.clone(), ..there.project };
            checks = Checks::resolve(&there, &[], Purpose::Test);
            if !checks.is_empty() {
                self.run.show_checks(&checks);
            }
        }
        let report = match &bench {
            Some(bench) => self.check_in(bench, &checks)?,
            None => self.run.check(&checks, checkout)?,
        };
        let fix = || Task {
            subject: format!("Make the checks pass: {}", failing(&report)),
            description: prompt!("team/fix", failures = report.feedback()),
            failure: Some(failing(&report)),
            ..Task::default()
        };
        Ok((checks, (!report.passed()).then(fix)))
    }

    /// In a shared directory a change can't be laid at one task's door, so the guard looks at the whole.
    fn guard_in_place(&self) -> Result<Option<Task>, Stop> {
        let (Some(guard), Some(first)) = (&self.options.guard, self.run.load::<String>(FIRST_SNAPSHOT)?)
        else {
            return Ok(None);
        };
        let snapshots = Checkpoints::of(self.run.context, &self.run.record()).snapshots;
        let violations = guard.violations(&snapshots, &first, &snapshots.take()?)?;
        if violations.is_empty() {
            return Ok(None);
        }
        if self.team.task(GUARD_TASK)?.is_some() {
            return Err(Stop::new(StopReason::NeedsReview, violations.join("; ")).with_hint(format!(
                "undo that, or accept it with `omghc team resume {} --allow-test-changes`",
                self.team.name
            )));
        }
        let (id, subject) = (GUARD_TASK.to_owned(), "Restore the checks".to_owned());
        Ok(Some(Task { id, subject, description: Guard::feedback(&violations), ..Task::default() }))
    }

    fn add_fix(&self, mut fix: Task) -> Result<String, Stop> {
        let (loops, name) = (self.team.phase()?.fix_loop_count, &self.team.name);
        let is_blocked_here =
            |task: &Task| task.status == Status::Failed && task.blocked_at == Some(self.tip());
        if let Some(Task { id, failure, .. }) = self.team.tasks()?.flatten().find(is_blocked_here) {
            let detail =
                format!("the checks fail, and task {id} can't mend them: {}", failure.unwrap_or_default());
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
            let taken = self.team.task_ids()?;
            let mut ids = (1..=taken.len() + 1).map(|number| format!("{FIX_PREFIX}{number}"));
            fix.id = ids.find(|id| !taken.contains(id)).unwrap_or_default();
            self.enter(Phase::Fix, &failure)?;
        }
        fix.fixes_checks = true;
        Ok(self.team.lock_tasks()?.create(fix)?.id)
    }

    /// What was achieved, or else what is left.
    pub(in crate::team) fn account(&self, verified: &Verified, place: &str) -> Result<String, Stop> {
        let (mut completed, mut failed, mut blocked, mut review) = (0, Vec::new(), Vec::new(), false);
        let mut unchanged = 0;
        for task in self.team.tasks()? {
            let task = task?;
            unchanged += usize::from(task.status == Status::Completed && task.merged_commit.is_none());
            match task.status {
                Status::Completed => completed += 1,
                Status::Cancelled => {}
                // The checks pass, so a later one has done its job.
                Status::Failed if task.fixes_checks => {}
                Status::Failed => {
                    review |= task.needs_review;
                    failed.push(task.id);
                }
                _ => blocked.push(task.id),
            }
        }
        let checks = if verified.checks.is_empty() {
            "no check was found, so nothing has verified the result"
        } else {
            "the checks pass"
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
            return Ok(achieved);
        }
        let name = &self.team.name;
        let (reason, hint) = match (review, failed.is_empty()) {
            (true, _) => (
                StopReason::NeedsReview,
                format!(
                    "see `omghc team diff {name} --task ID`, and accept it with `omghc team resume {name} --allow-test-changes`"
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
        Err(Stop::new(reason, format!("{}; {achieved}", left.join("; "))).with_hint(hint))
    }

    fn tidy(&self, repo: &Repo) -> Result<()> {
        self.retire_worktrees()?;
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
