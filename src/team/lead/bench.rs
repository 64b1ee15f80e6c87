//! Making the team's copies, and running commands in them.

use std::time::Instant;

use super::crew::Crew;

use crate::run::RunEvent;
use crate::sys::{Error, ErrorKind, Result, text};
use crate::team::git::{BENCH, Worktree};
use crate::verify::{Checks, Report, Runner};
use crate::workspace::Recipe;

impl Crew<'_> {
    /// Makes a worktree that is new or gone, and runs the set-up command there.
    pub(super) fn prepare(&self, worktree: &Worktree) -> Result<()> {
        if !worktree.is_unprepared() {
            return Ok(());
        }
        let (context, options, started) = (self.run.context, &self.options, Instant::now());
        let commands: Vec<_> =
            options.contract.checks.commands.iter().chain(&options.setup).cloned().collect();
        let env =
            context.env.clone().with_dir(context.project.checkout.join(&options.contract.checks.subdir));
        worktree.remove()?;
        worktree.copy.create(
            &Recipe { env: &env, project: &context.project, commands: &commands, files: &options.copy },
            &self.tip(),
        )?;
        self.run
            .emit(&RunEvent::CopyMade { name: worktree.name(), seconds: started.elapsed().as_secs_f64() });
        self.set_up(worktree)
    }

    pub(super) fn set_up(&self, worktree: &Worktree) -> Result<()> {
        if let Some(command) = &self.options.setup
            && let Some(failed) =
                self.run_in(worktree, &self.options.contract.checks.at_root(command))?.failed().next()
        {
            let detail =
                format!("the set-up command `{command}` failed in a new copy:\n{}", failed.output.trim_end());
            let hint = format!("correct the setting team.setup, then `omghc team resume {}`", self.team.name);
            return Err(Error::new(ErrorKind::Io, detail).with_hint(hint));
        }
        worktree.mark_prepared()
    }

    /// The copy that no agent touches. It is the queue's, unless that is drained.
    pub(super) fn bench(&self) -> Result<Option<Worktree<'_>>> {
        let Some(repo) = &self.repo else { return Ok(None) };
        let bench = repo.worktree(BENCH);
        self.prepare(&bench)?;
        Ok(Some(bench))
    }

    /// Runs commands without announcing them.
    pub(super) fn run_in(&self, worktree: &Worktree, commands: &Checks) -> Result<Report> {
        self.run_announcing(worktree, commands, &|_, _| {})
    }

    pub(super) fn run_announcing(
        &self,
        worktree: &Worktree,
        commands: &Checks,
        on_progress: &dyn Fn(&str, Option<&str>),
    ) -> Result<Report> {
        let owner = self.run.record().owner();
        commands.run_in_copy(
            Runner { env: &self.run.context.env, owner: Some(&owner), cancel: &self.run.cancel, on_progress },
            &worktree.copy,
        )
    }

    /// Removes the copies, and says where what only they had is kept.
    pub(in crate::team) fn retire_worktrees(&self) -> Result<()> {
        let kept = self.repo.as_ref().map_or(Ok(Vec::new()), crate::team::git::Repo::retire_worktrees)?;
        if !kept.is_empty() {
            self.run.notice(format!(
                "only a worker's copy had these, so they were not merged and are kept: {}",
                text::abridge(&kept.join(", "), 4000)
            ));
        }
        Ok(())
    }
}
