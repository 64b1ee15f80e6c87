//! `--branch` and `--pr`: the leading attempt's commits go on a branch, which only ever moves forward.

use super::flow::Flow;
use crate::delivery::{Proposal, commits};
use crate::run::{Done, Stop, StopReason};
use crate::sys::{Git, text};

pub(super) fn deliver(flow: &Flow, name: &str, base: &str, ending: Result<Done, Stop>) -> Result<Done, Stop> {
    let (run, delivery) = (flow.run, &flow.job.delivery);
    if run.overtime().check().is_err() {
        run.notice(format!(
            "nothing more goes to {name} until the run is resumed; `omghc diff {}` shows the work",
            run.record().id
        ));
        return ending.and(Err(crate::sys::Error::interrupted().into()));
    }
    let Some(work) = run.record().leading_attempt()?.and_then(|attempt| attempt.delivered.commit) else {
        if ending.is_ok() {
            run.notice(format!("nothing was changed, so there is no branch {name}"));
        }
        return ending;
    };
    let git = commits::repository(run.context)?;
    let tip = match advance(flow, &git, name, &work) {
        Ok(tip) => tip,
        Err(stop) if ending.is_ok() => return Err(stop),
        Err(stop) => {
            run.notice(stop.detail);
            return ending;
        }
    };
    let Some(request) = &delivery.pull_request else { return ending };
    let subjects =
        git.run(&["log", "--no-show-signature", "--format=%s", &format!("{base}..{tip}"), "--"])?;
    let task = run.record().task;
    let title = if subjects.lines().count() == 1 { &subjects } else { delivery.title(&task) };
    request.deliver(
        run,
        &Proposal { commit: &tip, title, issue: delivery.issue.as_ref(), checks: &flow.job.contract.checks },
        ending,
    )
}

/// Returns the branch's commit.
fn advance(flow: &Flow, git: &Git, name: &str, work: &str) -> Result<String, Stop> {
    let (run, full) = (flow.run, format!("refs/heads/{name}"));
    let (ours, now) = (run.record().delivered.commit, git.resolve(&full)?);
    let contains =
        |commit: &str, earlier: &str| git.succeeds(&["merge-base", "--is-ancestor", earlier, commit]);
    let mut tip = work.to_owned();
    match &ours {
        Some(ours) if commits::tree_of(git, ours)? == commits::tree_of(git, work)? => tip.clone_from(ours),
        // Another attempt's unfinished work may have been pushed.
        Some(ours) if !contains(work, ours)? => {
            tip = commits::create_as_set(git, work, ours, &commits::message_of(git, work)?, &run.overtime())?;
        }
        _ => {}
    }
    flow.timeline.checkpoints.keep_commit("branch", &tip)?;
    let refuse = |reason: &str| {
        let commit = text::head(&tip, 12);
        Stop::new(
            StopReason::NotMerged,
            format!("{name} {reason}, so it was not moved, and the work is in the commit {commit}"),
        )
        .with_hint(format!("take it with `git merge {commit}` on {name}"))
    };
    match &now {
        Some(now) if contains(now, &tip)? => {}
        Some(_) if ours.is_none() => return Err(refuse("was made by someone else meanwhile")),
        Some(now) if !contains(&tip, now)? => return Err(refuse("has commits that the run did not make")),
        Some(_) if !git.run(&["for-each-ref", "--format=%(worktreepath)", &full])?.is_empty() => {
            return Err(refuse("is checked out"));
        }
        _ => drop(git.run(&[
            "update-ref",
            "-m",
            &run.record().mark(),
            &full,
            &tip,
            now.as_deref().unwrap_or_default(),
        ])?),
    }
    run.update(|record| {
        (record.delivered.branch, record.delivered.commit) = (Some(name.to_owned()), Some(tip.clone()));
    })?;
    Ok(tip)
}
