//! Removing old runs, and their checkpoints with them.

use super::{Checkpoints, Record};
use crate::config::Context;
use crate::sys::{Git, Lock, Result, records};
use crate::workspace;

/// How many finished runs a project keeps.
pub(crate) const KEPT_RUNS: usize = 20;

/// How many of `__`'s edits it keeps besides, which must not push those out.
const KEPT_ASKS: usize = 10;

pub(super) fn expire(context: &Context) -> Result<()> {
    if Record::folders(&context.project)?.len() > KEPT_ASKS {
        // A task stays for as long as its list does.
        let has_list =
            |run: &Record| run.list_id().is_some_and(|list| run.folder.with_file_name(list).exists());
        let mut runs = expired(context, 0, false)?;
        runs.retain(|run| !has_list(run));
        let (asks, others): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run.is_ask());
        let old = asks.into_iter().skip(KEPT_ASKS).chain(others.into_iter().skip(KEPT_RUNS));
        for run in old {
            remove(context, run)?;
        }
    }
    workspace::sweep(&context.env, &context.project)
}

/// The finished runs, or all that are not going, but for the `kept` that were last worked on.
pub(crate) fn expired(context: &Context, kept: usize, takes_unfinished: bool) -> Result<Vec<Record>> {
    let mut runs: Vec<_> = Record::list(&context.project)?.flatten().collect();
    runs.retain(|run| (takes_unfinished || run.is_done() || run.dismissed) && !run.is_live());
    runs.sort_by_key(|run| std::cmp::Reverse(run.updated_at));
    Ok(runs.split_off(kept.min(runs.len())))
}

pub(crate) fn remove(context: &Context, run: &Record) -> Result<()> {
    let Some(lock) = Lock::try_acquire(&run.folder.join("lock"))? else { return Ok(()) };
    if run.has_attempts() {
        workspace::remove_copies(&run.copies(context)?)?;
    }
    if run.edits.is_some() || run.has_attempts() {
        let checkpoints = Checkpoints::of(context, run);
        checkpoints.forget("**/")?;
        checkpoints.backups.remove()?;
    }
    drop(lock);
    records::remove_dir(&run.folder)
}

/// Deletes the copies that no run needs, and the checkpoints of runs whose records are gone.
pub(crate) fn remove_orphans(context: &Context) -> Result<()> {
    let project = &context.project;
    workspace::sweep(&context.env, project)?;
    workspace::remove_idle_copies(&context.env, project)?;
    // A record that can't be read may own some.
    let Ok(known) = Record::list(project)?.map(|run| Ok(run?.refs + "/")).collect::<Result<Vec<_>>>() else {
        return Ok(());
    };
    if !project.is_git {
        return Ok(());
    }
    let git = Git::new(&context.env, &project.checkout);
    let listed = git.run(&["for-each-ref", "--format=%(refname)", "refs/omghc/runs"])?;
    let orphans = listed.lines().filter(|name| !known.iter().any(|refs| name.starts_with(refs)));
    let deletions: String = orphans.flat_map(|name| ["delete ", name, "\n"]).collect();
    git.run_with_input(&["update-ref", "--stdin"], deletions.as_bytes()).map(drop)
}
