//! A race's winner arrives in the user's checkout, as the work of a loop there would have.

use std::path::PathBuf;

use super::committing::{self, Change};
use super::flow::Flow;
use super::proof::BASELINE;
use super::stories;
use crate::delivery::commits;
use crate::run::{Checkpoints, Record, Stop, StopReason};
use crate::sys::text;
use crate::verify::{Baseline, CheckTarget};
use crate::workspace::Delta;

pub(crate) const ARRIVED: &str = "arrived";

pub(super) fn land(flow: &Flow, base: &str, winner: &Record) -> Result<(), Stop> {
    let (run, check_target) = (flow.run, flow.run.check_target());
    if run.load::<()>(ARRIVED)?.is_none() {
        flow.timeline.keep_progress(0)?;
    }
    run.step(ARRIVED, || run.as_own_work(|| write(flow, winner)))?;
    let mut contract = flow.job.contract.clone();
    contract.baseline = Some(Baseline::at(commits::tree_of(flow.timeline.checkpoints.git()?, base)?));
    run.save(BASELINE, &contract.baseline)?;
    if let Some(fault) = contract.fault(&check_target)? {
        let detail =
            format!("the winner's work passed in its copy and is now in your checkout, where {fault}");
        return Err(Stop::new(StopReason::ChecksFailed, detail).with_hint(
            "it may clash with your edits or need something installed: mend that, or `omghc undo`",
        ));
    }
    winner
        .delivered
        .commit
        .as_ref()
        .map_or(Ok(()), |last| commit_like(flow, base, last, &check_target.tree()?))
}

/// All or nothing.
fn write(flow: &Flow, winner: &Record) -> Result<(), Stop> {
    let (context, checkpoints) = (flow.run.context, &flow.timeline.checkpoints);
    let (git, theirs) = (checkpoints.git()?, Checkpoints::of(context, winner));
    let (from, now) = (theirs.round(0)?, checkpoints.snapshots.take()?);
    let outputs = winner.load::<Baseline>(BASELINE).ok().flatten().unwrap_or_default().outputs;
    let work = Delta::between(git, &from, &theirs.end(context)?)?;
    let mut merged = work.graft(git, &from, &now)?;
    // The checks write those again.
    merged.conflicts.retain(|path| !outputs.contains(path));
    merged.conflicts.extend(checkpoints.ignored_in_the_way(&merged.tree, &now)?);
    if !merged.conflicts.is_empty() {
        let detail = format!(
            "{} has won, but would overwrite what you changed meanwhile in {}. Your files are as you left them",
            winner.id,
            text::listed(&merged.conflicts, 8)
        );
        return Err(Stop::new(StopReason::NotMerged, detail)
            .with_hint(format!("see `omghc diff {}`, and set those edits of yours aside", winner.id)));
    }
    checkpoints.restore(&merged.tree, checkpoints.snapshots.changed(&now, &merged.tree)?)?;
    Ok(flow
        .job
        .workflow
        .get::<Option<PathBuf>>("prd")?
        .map_or(Ok(()), |file| stories::tick_as(&file, winner))?)
}

/// Makes each of the winner's commits again, without the user's uncommitted work that it started from.
fn commit_like(flow: &Flow, base: &str, last: &str, checked: &str) -> Result<(), Stop> {
    let git = flow.timeline.checkpoints.git()?;
    for commit in git.run(&["rev-list", "--reverse", &format!("{base}..{last}"), "--"])?.lines() {
        flow.run.step(&format!("commit.{commit}"), || {
            let from = format!("{commit}^");
            let (delta, message) = (Delta::between(git, &from, commit)?, commits::message_of(git, commit)?);
            let change =
                Change { from, delta, message, checked: (commit == last).then(|| checked.to_owned()) };
            committing::make(flow, &change)?.map_or(Ok(()), |refusal| Err(committing::refused(refusal)))
        })?;
    }
    Ok(())
}
