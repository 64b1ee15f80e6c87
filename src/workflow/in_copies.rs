//! A job whose attempts work in true copies, from their start to the removal of those.

use super::attempt::{self, JobRunner};
use super::delivering::{self, AcceptedWork};
use super::flow::Flow;
use super::race;
use super::timeline::BRANCH;
use crate::delivery::{Base, Checked, Leftovers, commits};
use crate::run::{ActiveRun, Done, Record, RunEvent, Stop, StopReason};
use crate::sys::{CommitId, Error, Git, Result, both, text};
use crate::workspace;

/// The commit that the attempts start from.
pub(super) const BASE: &str = "base";

pub(super) fn work(flow: &mut Flow, attempt: JobRunner) -> Result<Done, Stop> {
    if flow.run.record().edits.is_some() {
        flow.timeline.catch_up()?;
    }
    let flow = &*flow;
    let base = base(flow)?;
    let (run, commits) = (flow.run, flow.job.delivery.commits);
    let is_new = run.record().attempts()?.is_empty();
    // Looking at a large checkout takes time, which the attempts need not wait for.
    let (noticed, winner) = both(
        || if commits && is_new { notice_uncommitted(run) } else { Ok(()) },
        || race::winner(flow, &base.commit, attempt),
    );
    noticed?;
    let mut ending = match winner {
        Ok(winner) => deliver_winner(flow, &base, &winner),
        Err(stop) => deliver_unfinished(flow, &base, stop),
    };
    flow.run.end_editing(&mut ending);
    if ending.is_ok() {
        remove_copies(flow)?;
    }
    ending
}

pub(super) fn base(flow: &Flow) -> Result<Base, Stop> {
    let run = flow.run;
    let here = Base::here(run.context)?.ok_or_else(|| Error::not_found("HEAD has no commit"))?;
    let branch: String = run.step(BRANCH, || Ok(here.branch.unwrap_or_default()))?;
    let commit = run.step(BASE, || Ok(first_commit(flow, here.commit)?))?;
    Ok(Base { branch: Some(branch).filter(|name| !name.is_empty()), commit, landed: None })
}

/// Work that is to be committed starts from the delivery's start, else from `head`.
/// Any other starts from the files as they are, as a loop would.
fn first_commit(flow: &Flow, head: CommitId) -> Result<CommitId> {
    let (git, checkpoints) = (commits::repository(flow.run.context)?, &flow.timeline.checkpoints);
    let mut commit = flow.job.delivery.start.clone().unwrap_or(head);
    if !flow.job.delivery.commits {
        let files = checkpoints.start_tree()?;
        if files != git.tree_of(&commit)? {
            commit = commits::carrier(&git, &files, &commit)?;
        }
    }
    // A pull request must not publish the user's own commits.
    if let (Some(request), None) = (&flow.job.delivery.pull_request, &flow.job.delivery.start) {
        commit = request.start.clone().unwrap_or(commit);
        if let Some(notice) = &request.start_notice {
            flow.run.notice(notice.clone());
        }
    }
    checkpoints.keep_commit(BASE, &commit)?;
    Ok(commit)
}

fn notice_uncommitted(run: &ActiveRun) -> Result<()> {
    if !commits::repository(run.context)?.run(&["status", "--porcelain", "--", ":!.omghc"])?.is_empty() {
        run.notice("the work starts from your last commit, without what you have not committed");
    }
    Ok(())
}

fn deliver_winner(flow: &Flow, base: &Base, winner: &Record) -> Result<Done, Stop> {
    let done = achievement(flow, winner)?;
    let copy = attempt::copy_of(flow.run, winner)?;
    let work = AcceptedWork { flow, base, author: winner, copy: copy.as_ref() };
    let tip = winner.delivered.commit.as_ref();
    let deliver = || match (tip, &flow.job.delivery.branch) {
        _ if !flow.job.delivery.commits => work.write_files(),
        (Some(tip), Some(_)) => work.check(tip),
        (Some(tip), None) => work.land(tip),
        // The checks may have passed only with what no commit can hold.
        (None, _) => work.check(&base.commit),
    };
    keeping_leftovers(&work, deliver)?;
    match &flow.job.delivery.branch {
        Some(name) => delivering::to_new_branch(flow, name, base, tip, Ok(done)),
        None => Ok(done),
    }
}

/// The last check of a revision.
pub(super) fn check_for_branch(work: &AcceptedWork, tip: &CommitId) -> Result<(), Stop> {
    keeping_leftovers(work, || work.check(tip))
}

/// Runs `deliver`, and keeps the files that only the work's copy has.
fn keeping_leftovers(
    work: &AcceptedWork,
    deliver: impl FnOnce() -> Result<Checked, Stop>,
) -> Result<(), Stop> {
    let Some(copy) = work.copy else { return deliver().map(drop) };
    let git = work.flow.run.check_target().git()?.inside(&copy.dir);
    let since = attempt::working_time(copy, work.author)?;
    let (written, checked) = both(|| workspace::ignored_since(&git, &[], since), deliver);
    Ok(keep_leftovers(work.flow, &git, written?, &checked?)?)
}

/// A new branch gets the work as far as it has come. The user's own gets only what was accepted, such as the first stories.
fn deliver_unfinished(flow: &Flow, base: &Base, stop: Stop) -> Result<Done, Stop> {
    let leader = flow.run.record().leading_attempt()?;
    let tip = leader.as_ref().and_then(|attempt| attempt.delivered.commit.as_ref());
    if let Some(name) = &flow.job.delivery.branch {
        return delivering::to_new_branch(flow, name, base, tip, Err(stop));
    }
    let is_stopped_by_person = [StopReason::Interrupted, StopReason::Cancelled].contains(&stop.reason);
    // Another attempt of a race may yet win.
    if let (Some(leader), Some(tip), 1, false) =
        (&leader, tip, flow.job.race.attempts(), is_stopped_by_person)
    {
        let copy = attempt::copy_of(flow.run, leader)?;
        let work = AcceptedWork { flow, base, author: leader, copy: copy.as_ref() };
        if work.landed_up_to()? != *tip
            && let Err(refusal) = work.land(tip)
        {
            flow.run.notice(refusal.detail);
        }
    }
    Err(stop)
}

pub(super) fn achievement(flow: &Flow, winner: &Record) -> Result<Done> {
    let events = winner.events()?;
    if let Some(answer) = events.iter().rfind(|event| matches!(event, RunEvent::Answer { .. })) {
        flow.run.emit(answer);
    }
    let mut evidence = super::proof::evidence_of(winner)?;
    let mut detail = winner.stop.as_ref().map(|stop| stop.detail.clone()).unwrap_or_default();
    // As the user wrote them, with no path of a copy.
    let checks = &flow.job.contract.checks;
    let required = evidence.checks.iter_mut().filter(|command| !checks.is_optional(command));
    for (own, users) in required.zip(&checks.only(|command| !checks.is_optional(command)).commands) {
        detail = detail.replace(&std::mem::replace(own, users.clone()), users);
    }
    Ok(Done::proven(detail, evidence))
}

/// `written` are the ignored files that were written in the copy where `git` runs.
fn keep_leftovers(flow: &Flow, git: &Git, written: Vec<String>, checked: &Checked) -> Result<()> {
    let context = flow.run.context;
    let users = commits::repository(context)?;

    let name = flow.run.record().refs.rsplit('/').next().unwrap_or_default().to_owned();
    let place = context.env.state_dir().join("kept").join(name);
    let mut kept = Leftovers::among(written, &checked.outputs, git, &users).keep_in(&place)?;
    kept.extend(workspace::keep_nested_repositories(git, &place)?);
    if !kept.is_empty() {
        flow.run.notice(format!(
            "only the work's copy had these, so they were not delivered and are kept: {}",
            text::abridge(&kept.join(", "), 4000)
        ));
    }
    Ok(())
}

pub(super) fn remove_copies(flow: &Flow) -> Result<()> {
    flow.run.phase("removing the copies")?;
    flow.run.clean_up(|| workspace::remove_copies(&flow.run.record().copies(flow.run.context)?));
    Ok(())
}
