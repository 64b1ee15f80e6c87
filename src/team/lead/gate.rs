//! What a task's work must pass on the bench, where only its commit counts: the commit hooks, then the checks.

use super::crew::locked;
use crate::verify::{Checks, Site};

use super::worker::{HeldTask, Setback, Worker};
use crate::catalog::prompt;
use crate::sys::{ErrorKind, Result, fs, text};
use crate::team::git::{BENCH, Repo, Worktree};
use crate::verify::{Claim, Evidence, Halt, Report, Ruling, Standing};
use crate::workspace::dependencies;

impl Worker<'_> {
    /// Returns `work` as one commit on top of the team's branch.
    pub(super) fn gate(
        &self,
        job: &HeldTask,
        repo: &Repo,
        worktree: &Worktree,
        work: &str,
    ) -> Result<(String, Evidence), Setback> {
        let crew = self.crew;
        if dependencies::changed(&repo.git, &crew.tip(), work)?.is_empty() {
            return self.commit_and_check(job, repo, worktree, work);
        }
        let bench = self.bench(repo)?;
        bench.copy.borrow_installations(&worktree.copy)?;
        if crew.manifest().on_runner {
            // The worker may have installed them in another job.
            bench.detach_at(work)?;
            crew.set_up(&bench)?;
        }
        let passed = self.commit_and_check(job, repo, worktree, work);
        match &passed {
            Ok((commit, _)) => {
                bench.copy.keep_borrowed()?;
                [&bench, worktree].iter().try_for_each(|installed| installed.mark_installed(commit))?;
            }
            Err(_) => bench.copy.return_borrowed()?,
        }
        passed
    }

    /// Gives a worker the dependencies that its teammates have added.
    pub(super) fn catch_up_installations(&self, repo: &Repo, worktree: &Worktree) -> Result<()> {
        let bench = repo.worktree(BENCH);
        if bench.installed_for()?.is_none() || bench.installed_for()? == worktree.installed_for()? {
            return Ok(());
        }
        let _one_at_a_time = locked(&self.crew.merging);
        worktree.copy.borrow_installations(&bench.copy)?;
        worktree.copy.keep_borrowed()?;
        worktree.mark_installed(&bench.installed_for()?.unwrap_or_default())
    }

    fn bench<'r>(&self, repo: &'r Repo) -> Result<Worktree<'r>, Setback> {
        let bench = repo.worktree(BENCH);
        self.crew.prepare(&bench)?;
        Ok(bench)
    }

    fn commit_and_check(
        &self,
        job: &HeldTask,
        repo: &Repo,
        worktree: &Worktree,
        work: &str,
    ) -> Result<(String, Evidence), Setback> {
        let (crew, tip) = (self.crew, self.crew.tip());
        let (tree, message) = if crew.hooks.is_empty() {
            (work.to_owned(), self.message(job))
        } else {
            self.run_hooks(job, &self.bench(repo)?, work)?
        };
        let commit = crew.commit(repo, &tree, &[&tip], &message)?;
        let evidence = self.judge(job, repo, worktree, &commit)?;
        Self::refuse_ignored_sources(worktree).map(|()| (commit, evidence))
    }

    fn judge(
        &self,
        job: &HeldTask,
        repo: &Repo,
        worktree: &Worktree,
        commit: &str,
    ) -> Result<Evidence, Setback> {
        let (crew, task) = (self.crew, &job.task);
        let mut site = crew.site_at(repo, BENCH, commit);
        site.is_announced = false;
        let mut contract = crew.contract_at_tip(repo, &crew.options.contract.checks)?;
        contract = contract.with_own_checks(crew.run.context, &crew.own_checks(task));
        contract.is_interim = true;
        if !contract.checks.is_empty() {
            self.show(job, "running the checks");
        }
        let trial = startable(contract.examine(&site))?;
        let asked = format!(
            "{}\n\n{}\n\n{}",
            task.subject,
            task.description,
            text::abridge(&crew.manifest().goal, 4000)
        );
        let claim = Claim { task: asked.trim_end(), answer: task.handoff.as_deref().unwrap_or_default() };
        let mut standing = Standing::after(task.needs_review);
        match contract.judge(&site, &trial, Some(&claim), &mut standing, &mut |question| {
            crew.ask_reviewer(&worktree.dir, question)
        })? {
            Ruling::Done(evidence) => Ok(contract.advance(&site, &trial).map(|()| *evidence)?),
            Ruling::Stop(Halt::NeedsReview(detail) | Halt::Stalled(detail, _)) => {
                Err(Setback::Guarded(detail))
            }
            Ruling::Again { label, remarks } if standing.warned => {
                Err(Setback::Guarded(format!("{label}\n\n{remarks}")))
            }
            Ruling::Again { .. } => {
                let own = text::one_line(&worktree.own_files()?.join(", "), 1000);
                let own = if own.is_empty() { own } else { prompt!("team/own-files", files = own) };
                Err(Setback::Failed(prompt!(
                    "team/checks-failed",
                    failing = trial.report.failing(),
                    failures = trial.report.feedback(),
                    own = own
                )))
            }
        }
    }

    /// For a task that makes no commit to judge.
    pub(super) fn pass_own_checks(&self, job: &HeldTask, repo: Option<&Repo>) -> Result<(), Setback> {
        let crew = self.crew;
        let checks = Checks { commands: crew.own_checks(&job.task), ..crew.options.contract.checks.clone() };
        let report = startable(match repo {
            Some(repo) => crew.site_at(repo, BENCH, &crew.tip()).run(&checks),
            None => crew.run.site().run(&checks),
        })?;
        if report.passed() {
            return Ok(());
        }
        Err(Setback::Failed(prompt!(
            "team/checks-failed",
            failing = report.failing(),
            failures = report.feedback(),
            own = ""
        )))
    }

    /// Returns the tree and the message as the hooks leave them.
    fn run_hooks(&self, job: &HeldTask, bench: &Worktree, work: &str) -> Result<(String, String), Setback> {
        self.show(job, "running the commit hooks");
        let message = self.message(job);
        let file = bench.stage_for_hooks(&job.branch, &self.crew.tip(), work, &message)?;
        let run = |hook: &str| {
            startable(
                self.crew.run_in(bench, &self.crew.at_root(&format!("git hook run --ignore-missing {hook}"))),
            )
        };
        let output =
            |report: &Report| text::fenced(report.failed().next().map_or("", |failed| &failed.output));
        let mut report = run("pre-commit")?;
        // A formatter refuses the commit that it has just mended.
        if bench.restage(work)? && !report.passed() {
            report = run("pre-commit")?;
            bench.restage(work)?;
        }
        if !report.passed() {
            return Err(Setback::Failed(prompt!("team/pre-commit", output = output(&report))));
        }
        let report = run("commit-msg -- .git/COMMIT_EDITMSG")?;
        if !report.passed() {
            return Err(Setback::Failed(prompt!(
                "team/commit-msg",
                message = text::fenced(&message),
                output = output(&report)
            )));
        }
        let message = fs::read_text(&file)?.unwrap_or(message);
        Ok((bench.deliver_index()?, message))
    }

    /// The checks may pass without such a file only because no test needs it.
    pub(super) fn refuse_ignored_sources(worktree: &Worktree) -> Result<(), Setback> {
        match worktree.untold_sources()?.join(", ") {
            files if files.is_empty() => Ok(()),
            files => Err(Setback::Failed(prompt!("team/ignored", files = text::one_line(&files, 500)))),
        }
    }

    fn message(&self, job: &HeldTask) -> String {
        let task = &job.task;
        let own = [text::one_line(&task.subject, 100), task.handoff.clone().unwrap_or_default()];
        let mut parts = task.commit_message.clone().map_or(own.to_vec(), |asked| vec![asked]);
        parts.retain(|part| !part.is_empty());
        format!(
            "{}\n\nOmghc-Task: {}/{}\n",
            text::printable(&parts.join("\n\n")),
            self.crew.team.name,
            task.id
        )
    }
}

/// A command could start before, so the task has broken it if it can't now.
fn startable<T>(ran: Result<T>) -> Result<T, Setback> {
    ran.map_err(|error| {
        if error.kind() == ErrorKind::CheckUnusable {
            Setback::Failed(error.to_string())
        } else {
            error.into()
        }
    })
}
