//! The final checks, their fix tasks, and the move of the user's branch.

use std::collections::HashSet;

use super::crew::Crew;
use super::merge::failing;
use super::start::{FIRST_SNAPSHOT, Obstacle};
use crate::catalog::prompt;
use crate::run::{Checkpoints, Checks, Guard, Purpose, Stop, StopReason};
use crate::sys::{Project, Result, text};
use crate::team::git::Repo;
use crate::team::store::{Phase, Status, Task};

const FIX_PREFIX: &str = "fix-";
const GUARD_TASK: &str = "fix-guard";

/// The final tree has passed.
pub(in crate::team) struct Verified {
    checked: bool,
    clash: Option<Obstacle>,
}

impl Crew<'_> {
    /// The whole of a team's life on this machine.
    pub(super) fn lead(&self) -> Result<String, Stop> {
        self.start()?;
        self.enter(Phase::Exec, "working")?;
        self.work_off(None)?;
        let verified = self.verify(true)?;
        let place = match &self.repo {
            Some(repo) => self.land(repo, &verified)?,
            None => "the work is in your directory".to_owned(),
        };
        let achieved = self.account(&verified, &place)?;
        if let Some(repo) = self.repo.as_ref().filter(|_| !self.options.no_merge) {
            self.tidy(repo)?;
        }
        Ok(achieved)
    }

    /// Runs the checks on the final tree, and fix tasks until they pass. `takes_new`: tasks added meanwhile are done too.
    pub(in crate::team) fn verify(&self, takes_new: bool) -> Result<Verified, Stop> {
        loop {
            self.enter(Phase::Verify, "checking the merged tree")?;
            let journal = self.team.journal_length();
            let clash = self.catch_up()?.err();
            let (checked, fault) = self.inspect()?;
            let fix = match fault {
                Some(fix) => Some(self.add_fix(fix)?),
                None if takes_new && self.team.journal_length() != journal => None,
                None => return Ok(Verified { checked, clash }),
            };
            self.work_off(fix.filter(|_| !takes_new).map(|id| HashSet::from([id])).as_ref())?;
        }
    }

    /// Whether there was a check to run, and the task that would fix what is wrong.
    fn inspect(&self) -> Result<(bool, Option<Task>), Stop> {
        let bench = self.bench()?;
        match &bench {
            Some(bench) => bench.detach_at(&self.tip())?,
            None => {
                if let Some(fix) = self.guard_in_place()? {
                    return Ok((true, Some(fix)));
                }
            }
        }
        let checkout = self.checkout(bench.as_ref());
        let mut checks = self.options.checks.clone();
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
        let report = self.run.check(&checks, &checkout);
        if let Some(bench) = bench.filter(|_| !checks.is_empty()) {
            bench.detach_at(&self.tip())?;
        }
        let report = report?;
        let fix = || Task {
            subject: format!("Make the checks pass: {}", failing(&report)),
            description: prompt!("team/fix", failures = report.feedback()),
            failure: Some(failing(&report)),
            ..Task::default()
        };
        Ok((!checks.is_empty(), (!report.passed()).then(fix)))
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

    /// Says where the work is now.
    fn land(&self, repo: &Repo, verified: &Verified) -> Result<String, Stop> {
        let (mut base, tip, branch) = (self.base()?, self.tip(), self.team.branch());
        if self.options.no_merge {
            return Ok(format!("the work is on {branch}, which `git merge {branch}` takes"));
        }
        self.run.cancel.check()?;
        let target = base.branch.clone().unwrap_or("HEAD".to_owned());
        let mut take = format!("git merge {branch}");
        let landed = match &verified.clash {
            Some(Obstacle::Conflict(files)) => Err(format!("your newer commits conflict in {files}")),
            Some(Obstacle::Rewritten) => {
                let start = text::head(&base.commit, 12);
                take = format!("git cherry-pick --grep=Omghc-Task: {start}..{branch}");
                Err(format!("{target} no longer has {start}, the commit that the team started from"))
            }
            None => repo.land(&base, &tip)?,
        };
        if let Err(reason) = landed {
            return Err(Stop::new(
                StopReason::NotMerged,
                format!("{target} was not moved, and the work is on {branch}: {reason}"),
            )
            .with_hint(format!("when you are ready, take it with `{take}` on {target}")));
        }
        base.landed = Some(tip);
        self.update(|manifest| manifest.base = Some(base))?;
        Ok(format!("the work is on {target}"))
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
        let checks = if verified.checked {
            "the checks pass"
        } else {
            "no check was found, so nothing has verified the result"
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
        let base = self.base()?;
        let unmerged = repo.unmerged(Some(&base))?;
        let kept = if unmerged.is_empty() { repo.remove_all(Some(&base))? } else { unmerged };
        if !kept.is_empty() {
            self.run.notice(format!("kept, for work that was not merged: {}", kept.join(", ")));
        }
        Ok(())
    }
}
