//! Where a task that depends on others starts.

use super::plan::{Plan, Task};
use crate::delivery::{Committer, commits};
use crate::run::ActiveRun;
use crate::sys::{CommitId, Error, ErrorKind, Git, Result, text};
use crate::workspace::Delta;

pub(super) struct StartPoint {
    pub(super) commit: CommitId,
    /// What the task's pull request is against. Of several, it is the first.
    pub(super) branch: String,
}

/// `None` if no task that it depends on has changed anything.
pub(super) fn of(list: &ActiveRun, plan: &Plan, task: &Task) -> Result<Option<StartPoint>> {
    let git = commits::repository(list.context)?;
    let mut merged: Option<StartPoint> = None;
    for next in branches(&git, plan, task)? {
        merged = Some(match merged {
            Some(so_far) if commits::contains(&git, &so_far.commit, &next.commit)? => so_far,
            Some(so_far) if !commits::contains(&git, &next.commit, &so_far.commit)? => {
                merge(list, &git, so_far, &next)?
            }
            _ => next,
        });
    }
    Ok(merged)
}

/// Each as it is now, with what the user has added. A task that changed nothing stands for those that it depends on.
fn branches(git: &Git, plan: &Plan, task: &Task) -> Result<Vec<StartPoint>> {
    let mut found = Vec::new();
    for needed in plan.dependencies(task) {
        let delivered = needed.standing.clone().and_then(|standing| standing.branch.zip(standing.commit));
        match delivered {
            Some((branch, commit)) => {
                let commit = git.find_commit(&commits::branch_ref(&branch))?.unwrap_or(commit);
                found.push(StartPoint { commit, branch });
            }
            None => found.extend(branches(git, plan, needed)?),
        }
    }
    Ok(found)
}

fn merge(list: &ActiveRun, git: &Git, ours: StartPoint, theirs: &StartPoint) -> Result<StartPoint> {
    let base = git.run(&["merge-base", &ours.commit, &theirs.commit])?;
    let merged = Delta::between(git, &base, &theirs.commit)?.graft(git, &base, &ours.commit)?;
    if !merged.conflicts.is_empty() {
        let files = text::listed(&merged.conflicts, 8);
        return Err(Error::new(
            ErrorKind::Git,
            format!(
                "{} conflicts in {files} with the other work that it needs: merge that branch into {}",
                theirs.branch, ours.branch
            ),
        ));
    }
    let message = format!("Merge branch '{}' into {}\n", theirs.branch, ours.branch);
    let parents = [&ours.commit, &theirs.commit];
    let commit = Committer::new(list.context)?.sign(&merged.tree, &parents, &message, &list.cancel)?;
    Ok(StartPoint { commit, ..ours })
}
