//! Making the team's copies, and running commands in them.

use std::path::PathBuf;
use std::time::Instant;

use super::crew::Crew;
use crate::run::{Checks, Report, RunEvent, Stop, StopReason};
use crate::sys::{Result, text};
use crate::team::event::TeamEvent;
use crate::team::git::{BENCH, Worktree};
use crate::workspace::{Recipe, Scratch};

impl Crew<'_> {
    /// Makes a worktree that is new or gone, and runs the set-up command there.
    pub(super) fn prepare(&self, worktree: &Worktree) -> Result<(), Stop> {
        if !worktree.is_unprepared() {
            return Ok(());
        }
        let (context, options, started) = (self.run.context, &self.options, Instant::now());
        let commands: Vec<_> = options.checks.commands.iter().chain(&options.setup).cloned().collect();
        let env = context.env.clone().with_dir(context.project.checkout.join(&options.checks.subdir));
        worktree.remove()?;
        worktree.copy.create(
            &Recipe { env: &env, project: &context.project, commands: &commands, files: &options.copy },
            &self.tip(),
        )?;
        self.emit(&TeamEvent::CopyMade { name: worktree.name(), seconds: started.elapsed().as_secs_f64() });
        self.set_up(worktree)
    }

    pub(super) fn set_up(&self, worktree: &Worktree) -> Result<(), Stop> {
        if let Some(command) = &self.options.setup
            && let Some(failed) = self.run_in(worktree, &self.at_root(command))?.failed().next()
        {
            let detail =
                format!("the set-up command `{command}` failed in a new copy:\n{}", failed.output.trim_end());
            let hint = format!("correct the setting team.setup, then `omghc team resume {}`", self.team.name);
            return Err(Stop::new(StopReason::Error, detail).with_hint(hint));
        }
        Ok(worktree.mark_prepared()?)
    }

    /// The copy that no agent touches. Whoever uses it holds `merging`, or knows that no worker is at work.
    pub(super) fn bench(&self) -> Result<Option<Worktree<'_>>, Stop> {
        let Some(repo) = &self.repo else { return Ok(None) };
        let bench = repo.worktree(BENCH);
        self.prepare(&bench)?;
        Ok(Some(bench))
    }

    /// One command for a copy's root, with the time that a check has.
    pub(super) fn at_root(&self, command: &str) -> Checks {
        Checks { commands: vec![command.to_owned()], subdir: PathBuf::new(), ..self.options.checks.clone() }
    }

    /// Runs the checks on the bench, and says that it does.
    pub(super) fn check_in(&self, bench: &Worktree, checks: &Checks) -> Result<Report> {
        self.run_commands(bench, checks, true)
    }

    pub(super) fn run_in(&self, worktree: &Worktree, commands: &Checks) -> Result<Report> {
        self.run_commands(worktree, commands, false)
    }

    /// They use the copy's own code. The report names them as the user wrote them.
    fn run_commands(&self, worktree: &Worktree, commands: &Checks, announced: bool) -> Result<Report> {
        let scratch = Scratch::new(&self.run.context.env, &worktree.dir.join("checks"))?;
        // They keep the user's port, as they do in the user's checkout.
        let there = scratch
            .temp_vars()
            .into_iter()
            .fold(worktree.copy.env(&self.run.context.env)?, |env, (name, value)| env.with_var(name, value));

        let redirected =
            commands.commands.iter().map(|command| worktree.copy.redirect(command)).collect::<Result<_>>()?;
        let redirected = Checks { commands: redirected, ..commands.clone() };
        let on_start = |command: &str| {
            let mut pairs = redirected.commands.iter().zip(&commands.commands);
            if announced && let Some((_, typed)) = pairs.find(|(run, _)| *run == command) {
                self.run.emit(&RunEvent::CheckStart { command: typed.clone() });
            }
        };
        let mut report = redirected.run(
            &there,
            &worktree.dir,
            Some(&self.run.record().owner()),
            &self.run.cancel,
            &on_start,
        )?;
        for (result, command) in report.0.iter_mut().zip(&commands.commands) {
            result.command.clone_from(command);
            // Paths from the project's root hold in a worker's copy too.
            result.output = result
                .output
                .replace(&format!("{}{}", worktree.dir.display(), std::path::MAIN_SEPARATOR), "");
        }
        Ok(report)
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
