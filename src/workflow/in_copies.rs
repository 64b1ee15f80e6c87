//! A job whose attempts work in true copies. The winner's work ends on a branch, or in the user's checkout.

use super::attempt::Work;
use super::flow::Flow;
use super::{arrival, branch, race};
use crate::delivery::commits;
use crate::run::{Done, Record, RunEvent, Stop};
use crate::sys::{Result, fs, text};
use crate::workspace::{self, dependencies};

/// The commit that the attempts start from.
const BASE: &str = "base";

pub(super) fn work(flow: &mut Flow, attempt: Work) -> Result<Done, Stop> {
    let (run, job) = (flow.run, flow.job);
    if job.delivery.branch.is_none() {
        flow.timeline.catch_up()?;
    }
    let base = run.step(BASE, || Ok(base(flow)?))?;
    let winner = race::winner(flow, &base, attempt);
    let mut ending = winner.clone().and_then(|winner| achievement(flow, &base, &winner));
    if let Some(name) = &job.delivery.branch {
        ending = branch::deliver(flow, name, &base, ending);
    } else if let Ok(winner) = &winner {
        ending = ending.and_then(|done| arrival::land(flow, &base, winner).map(|()| done));
    }
    run.end_editing(&mut ending);
    if let (Ok(winner), Ok(_)) = (&winner, &ending) {
        remove_copies(flow, winner)?;
    }
    ending
}

/// HEAD for a branch. Otherwise the files as they are, which is where a loop in the checkout would start.
fn base(flow: &Flow) -> Result<String> {
    let (git, checkpoints) = (commits::repository(flow.run.context)?, &flow.timeline.checkpoints);
    let mut base = git.run(&["rev-parse", "HEAD"])?;
    if flow.job.delivery.branch.is_none() {
        let files = checkpoints.start_tree()?;
        if files != commits::tree_of(&git, &base)? {
            base = commits::carrier(&git, &files, &base)?;
        }
    } else if !git.run(&["status", "--porcelain", "--", ":!.omghc"])?.is_empty() {
        flow.run.notice("the branch starts from your last commit, without what you have not committed");
    }
    flow.job.delivery.pull_request.iter().for_each(|request| request.notice_unpushed(flow.run, &base));
    checkpoints.keep_commit(BASE, &base).map(|()| base)
}

fn achievement(flow: &Flow, base: &str, winner: &Record) -> Result<Done, Stop> {
    let events = winner.events()?;
    if let Some(answer) = events.iter().rfind(|event| matches!(event, RunEvent::Answer { .. })) {
        flow.run.emit(answer);
    }
    let mut evidence = super::proof::evidence_of(winner)?;
    let mut detail = winner.stop.as_ref().map(|stop| stop.detail.clone()).unwrap_or_default();
    // As the user wrote them, with no path of a copy.
    for (own, users) in evidence.checks.iter_mut().zip(&flow.job.contract.checks.commands) {
        detail = detail.replace(&std::mem::replace(own, users.clone()), users);
    }
    let context = flow.run.context;
    let end = crate::run::Checkpoints::of(context, winner).end(context)?;
    let manifests = dependencies::changed(&commits::repository(context)?, base, &end)?;
    if !manifests.is_empty() {
        let command = dependencies::install_command(&context.project.checkout, &manifests);
        flow.run.notice(format!(
            "the work changes {}: `{command}` installs any new dependency",
            text::listed(&manifests, 5)
        ));
    }
    Ok(Done::proven(detail, evidence))
}

fn remove_copies(flow: &Flow, winner: &Record) -> Result<()> {
    let (context, large) = (flow.run.context, workspace::large_files(&winner.folder));
    if let (Some(copy), [_, ..]) = (&winner.edits, &large[..]) {
        flow.run.notice(format!(
            "too large to deliver, and kept in {} until the run is pruned: {}",
            copy.display(),
            text::listed(&large, 5)
        ));
        return Ok(());
    }
    flow.run.phase("removing the copies")?;
    fs::remove_dir_by_force(&workspace::copies_dir(&context.env, &context.project, &flow.run.record().refs)?)
}
