//! `team clean`, and what the team's run keeps so that `diff` and `undo` still work.

use std::process::Command;

use super::control::diff_command;
use super::git::Repo;
use super::lead::Leadership;
use super::store::Team;
use crate::config::Context;
use crate::delivery::RunLandings;
use crate::run::{Record, RunKind};
use crate::sys::{Error, ErrorKind, Git, Result, records};

/// The range of the team's merged commits, if it made any.
const RANGE: &str = "cleaned_range";

impl Team {
    /// Removes the team's files, copies and branches, and returns where its unmerged work is kept.
    pub(crate) fn clean(&self, context: &Context, force: bool) -> Result<Vec<String>> {
        let _lead = Leadership::take(self, context)?;
        let record =
            self.record(&context.project).or_else(|error| if force { Ok(None) } else { Err(error) })?;
        let record = record.filter(|record| record.mode == "team");
        if let Some(record) = &record {
            record.cancel(&context.cancel)?;
        }
        let base = self.manifest()?.and_then(|manifest| manifest.base);
        let repo = context.project.is_git.then(|| Repo::open(context, &context.env, self)).transpose()?;
        let mut unfinished =
            repo.as_ref().map(|repo| repo.unmerged(base.as_ref())).transpose()?.unwrap_or_default();
        let open =
            self.tasks()?.filter(|task| !task.as_ref().is_ok_and(|task| task.status.is_terminal())).count();
        unfinished.extend((open > 0).then(|| format!("{} not done", crate::sys::text::count(open, "task"))));
        if !force && !unfinished.is_empty() {
            return Err(Error::new(ErrorKind::Busy, format!("team {} has unmerged work: {}", self.name, unfinished.join(", ")))
                .with_hint("finish it with `omghc team resume`, or use `--force`, which keeps the changes under refs/omghc/kept/"));
        }
        if let Some(record) = &record {
            self.hand_over_to(context, record)?;
        }
        let remove = |repo: Repo| {
            Ok::<_, Error>([repo.retire_copies()?, repo.remove_branches(base.as_ref())?].concat())
        };
        let kept = repo.map(remove).transpose()?.unwrap_or_default();
        if let Some(record) = record {
            record.dismiss()?;
        }
        records::remove_dir(&self.dir)?;
        Ok(kept)
    }

    /// Call it while the team's branches are still there.
    fn hand_over_to(&self, context: &Context, record: &Record) -> Result<()> {
        let manifest = self.manifest()?.unwrap_or_default();
        let _lock = record.lock_stopped()?;
        let mut range = None;
        if let Some(base) = manifest.base {
            RunLandings::store(record, base.clone(), manifest.landings)?;
            let git = Git::new(&context.env, &context.project.checkout);
            range = Some(self.range(&git, base, manifest.actions, None)?);
        }
        record.save_stopped(RANGE, &range)
    }
}

/// Whether it is the run of a team that is removed. A later team may have the same name.
pub(crate) fn is_cleaned(context: &Context, record: &Record) -> bool {
    let is_gone = |name: &String| !Team::named(&context.project, name).is_ok_and(|team| team.exists());
    record.kind() == RunKind::Team
        && (record.state.contains_key(RANGE) || record.name.as_ref().is_some_and(is_gone))
}

pub(crate) fn diff(context: &Context, record: &Record, flags: &[&str]) -> Result<Command> {
    let range = record.load::<Option<String>>(RANGE)?.flatten().ok_or_else(|| {
        Error::not_found(format!(
            "`omghc team clean` has removed {}, and its list of commits",
            record.title()
        ))
        .with_hint("`git log --all --grep=Omghc-Task:` finds the commits of teams")
    })?;
    Ok(diff_command(&Git::new(&context.env, &context.project.checkout), &range, flags))
}

/// For one whose run has no landings.
pub(crate) fn nothing_to_undo(record: &Record) -> Error {
    let team = record.title();
    if record.state.contains_key(RANGE) {
        return Error::usage(format!("{team} is removed, and no move of your branch is recorded to undo"))
            .with_hint(format!("`omghc diff {}` shows its work", record.handle()));
    }
    Error::usage(format!("`omghc team clean` has removed {team}, and what `undo` needs"))
        .with_hint("`git log --grep=Omghc-Task:` finds its commits, for `git revert`")
}
