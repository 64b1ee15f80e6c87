//! An attempt's accepted changes become commits in its copy. What a hook refuses goes back to an agent.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::commit_message::MESSAGE;
use super::delivering::AcceptedWork;
use super::flow::Flow;
use super::job::Job;
use super::objective::{Objective, Until};
use super::rounds::converge;
use crate::catalog::prompt;
use crate::delivery::hooks::Refusal;
use crate::delivery::{Base, Committer, FreshHookCopy, NewCommit, commits, message};
use crate::run::{Checkpoints, Stop, StopReason};
use crate::sys::{CommitId, Error, Result, TreeId, text};
use crate::verify::Expected;
use crate::workspace::{self, Delta};

const TIP: &str = "commit.tip";
const REPAIRS: &str = "commit.repairs";
const DONE_BUT: &str = "the work is done, but ";
/// How often an agent hears a hook's refusal of one commit.
const MOST_REPAIRS: u32 = 2;

/// An attempt's last commit, and its copy's files then. Its agent may have moved HEAD anywhere.
#[derive(Serialize, Deserialize)]
struct Tip {
    commit: CommitId,
    files: TreeId,
}

/// What is to be committed.
struct Change {
    /// The snapshot that it began at.
    from: TreeId,
    delta: Delta,
    message: String,
    /// The snapshot that has passed the checks. `None` for work that is unfinished.
    checked: Option<TreeId>,
}

pub(super) fn begin(flow: &Flow) -> Result<(), Stop> {
    if flow.job.delivery.commits && flow.run.part_of().is_some() {
        let commit = flow.timeline.checkpoints.git()?.head()?;
        flow.run.step(TIP, || Ok(Tip { commit, files: flow.timeline.start_tree()? }))?;
    }
    Ok(())
}

/// Commits the accepted work since the last commit, if the job asks for that. A hook's refusal goes to an agent.
pub(super) fn commit(flow: &Flow, title: &str, brief: &str) -> Result<(), Stop> {
    if !flow.job.delivery.commits {
        return Ok(());
    }
    let mut last = None;
    for repairs in 0.. {
        let change = own_change(flow, title)?;
        let Some(refusal) = make(flow, &change)? else { break };
        let tried = Some((change.checked, change.message));
        if repairs == MOST_REPAIRS || std::mem::replace(&mut last, tried.clone()) == tried {
            return Err(refused(refusal));
        }
        flow.run.notice("the commit is refused, so it goes back to the agent");
        match refusal {
            Refusal::Message(complaint) => {
                let parse = |answer: &str| {
                    message::in_answer(answer).ok_or("it has no <commit>…</commit>".to_owned())
                };
                match flow.agents.reader("explore")?.without_role().ask_for(&complaint, parse) {
                    Err(stop) if stop.reason == StopReason::MalformedReply => {
                        return Err(refused(Refusal::Message(complaint)));
                    }
                    message => flow.run.save(MESSAGE, &message?)?,
                }
            }
            Refusal::Files(complaint) => {
                let done: u32 = flow.run.load(REPAIRS)?.unwrap_or(0);
                let (key, brief) = (
                    format!("commit.repair.{done}"),
                    text::paragraphs(&[brief, &prompt!("workflow/commit-refused", complaint = complaint)]),
                );
                let objective = Objective::new(flow, &key, brief, Until::WorkedAndGreen);
                converge(flow, &Objective { expected: Expected::PassingChecks, ..objective })?;
                flow.run.save(REPAIRS, &(done + 1))?;
            }
        }
    }
    Ok(flow.run.update(|record| drop(record.state.remove(MESSAGE)))?)
}

/// A copy's work should not be out of sight, so it is committed as far as it has come. The hooks still decide.
pub(super) fn commit_unfinished(flow: &Flow, stop: &Stop) {
    // A branch that has accepted work gets no other.
    let is_wanted = flow.job.revision.is_none() && new_branch(flow).is_ok_and(|branch| branch.is_some());
    if !is_wanted
        || [StopReason::Interrupted, StopReason::Cancelled, StopReason::Disturbed, StopReason::NotMerged]
            .contains(&stop.reason)
    {
        return;
    }
    let attempt = || {
        let change = own_change(flow, flow.job.delivery.title(&flow.run.record().task))?;
        let message = format!(
            "{}\n\nUnfinished when committed: the run had stopped as {}.\n",
            change.message.trim_end(),
            stop.reason
        );
        make(flow, &Change { message, checked: None, ..change })?
            .map_or(Ok(()), |refusal| Err(refused(refusal)))
    };
    if let Err(stop) = attempt() {
        flow.run.notice(format!(
            "the unfinished work is not committed: {}",
            stop.detail.trim_start_matches(DONE_BUT)
        ));
    }
}

fn refused(refusal: Refusal) -> Stop {
    // Its last paragraph is for an agent.
    let said = refusal
        .into_text()
        .rsplit_once("\n\n")
        .map(|(said, _)| text::abridge(said, 3000))
        .unwrap_or_default();
    Stop::new(StopReason::NotMerged, format!("{DONE_BUT}{said}"))
        .with_hint("see it with `omghc diff`. If a commit hook is broken, fix it. If git tracks the hook and the run has its own branch, ask the agent to fix it with `omghc tell`")
}

fn parent(flow: &Flow) -> Result<CommitId> {
    match flow.run.load::<Tip>(TIP)? {
        Some(tip) => Ok(tip.commit),
        None => flow.timeline.checkpoints.git()?.head(),
    }
}

fn own_change(flow: &Flow, title: &str) -> Result<Change, Stop> {
    let checkpoints = &flow.timeline.checkpoints;
    let git = checkpoints.git()?;
    let now = flow.run.settle_authors()?;
    let from =
        flow.run.load::<Tip>(TIP)?.map_or_else(|| checkpoints.last_committed(), |tip| Ok(tip.files))?;
    let tracked = BTreeSet::from_iter(git.fields(&["ls-tree", "-r", "-z", "--name-only", &parent(flow)?])?);
    let own = BTreeSet::from_iter(checkpoints.snapshots.changed(&checkpoints.round(0)?, &now)?);
    let outputs = flow.proof.pinned(&flow.job.contract)?.baseline.unwrap_or_default().outputs;
    // Ticks are no reason to start tracking a list, nor notes to start tracking omghc's own files.
    let list = flow.progress_file.path(flow.job)?.and_then(|file| dunce::canonicalize(file).ok());
    let is_work = |path: &String| {
        own.contains(path)
            && !outputs.contains(path)
            && !path.starts_with(".omghc/")
            && list != Some(git.dir().join(path))
    };
    let delta = Delta::between(git, &from, &now)?.only(|path| tracked.contains(path) || is_work(path));
    let message = flow.run.load(MESSAGE)?.map_or_else(|| message::from_title(git, title), Ok)?;
    Ok(Change { from, delta, message: message + "\n", checked: Some(now) })
}

/// The branch that the commits are for, unless that is the user's.
fn new_branch(flow: &Flow) -> Result<Option<String>> {
    Ok(flow.run.root_run().load::<Job>(Job::KEY)?.and_then(|job| job.delivery.branch))
}

/// Commits `change` on top of the run's last commit, unless a hook refuses.
fn make(flow: &Flow, change: &Change) -> Result<Option<Refusal>, Stop> {
    let (run, checkpoints) = (flow.run, &flow.timeline.checkpoints);
    let git = checkpoints.git()?;
    let parent = parent(flow)?;
    let mut grafted = change.delta.graft(git, &change.from, &parent)?;
    let changed = checkpoints.snapshots.changed(&parent, &grafted.tree)?;
    if run.part_of().is_none() {
        grafted.conflicts.extend(checkpoints.mixed()?.into_iter().filter(|path| changed.contains(path)));
    }
    if !grafted.conflicts.is_empty() {
        let files = text::listed(&grafted.conflicts, 8);
        let detail = format!("{DONE_BUT}its changes to {files} can't be separated from uncommitted ones");
        return Err(Stop::new(StopReason::NotMerged, detail).with_hint("commit those files yourself"));
    }
    if changed.is_empty() {
        return Ok(None);
    }

    let root_run = run.root_run();
    let users = commits::repository(root_run.context)?;
    let work = commits::carrier(git, &grafted.tree, &parent)?;
    workspace::fetch(&users, git.dir(), &work)?;
    let cancel = if change.checked.is_some() { run.cancel.clone() } else { run.overtime() };
    let branch = new_branch(flow)?.map_or_else(|| users.run(&["branch", "--show-current"]), Ok)?;
    let hook_copy =
        FreshHookCopy { run, checks: &flow.job.contract.checks, branch: &branch, cancel: &cancel };
    let committer = Committer::new(root_run.context)?.skipping_hooks_if(flow.job.delivery.no_commit_hooks);
    let new = NewCommit { tree: &work, parent: &parent, message: &change.message };
    let commit = match committer.commit(&new, &hook_copy, &cancel)? {
        Ok(commit) => commit,
        Err(refusal) => return Ok(Some(refusal)),
    };
    Checkpoints::of(root_run.context, &root_run.record()).keep_commit(&run.record().id, &commit)?;

    if run.part_of().is_some() {
        advance_copy(flow, &grafted.tree, &commit)?;
    } else {
        land_from_checkout(flow, &commit)?;
    }
    let subject =
        users.run(&["log", "--max-count=1", "--no-show-signature", "--format=%s", &commit, "--"])?;
    run.notice(format!("committed {}: {}", text::head(&commit, 7), text::one_line(&subject, 100)));
    Ok(None)
}

/// Moves the files, HEAD and the index, so that doing it again after a kill does no harm.
fn advance_copy(flow: &Flow, before_hooks: &str, commit: &CommitId) -> Result<(), Stop> {
    let (run, checkpoints) = (flow.run, &flow.timeline.checkpoints);
    let snapshots = &checkpoints.snapshots;
    let git = run.check_target().git()?;
    let by_hooks = Delta::between(&git, before_hooks, commit)?;
    if !by_hooks.is_empty() {
        run.as_own_work(|| {
            let now = snapshots.take()?;
            let fixed = by_hooks.graft(&git, before_hooks, &now)?.tree;
            Ok(checkpoints.restore(&fixed, snapshots.changed(&now, &fixed)?)?)
        })?;
    }
    git.run(&["update-ref", "--no-deref", "-m", &format!("{} commit", run.record().mark()), "HEAD", commit])?;
    // This keeps a sparse checkout sparse, and heeds no file that the agent has told git to overlook.
    git.run(&["read-tree", "--reset", "-i", commit])?;
    let tip = Tip { commit: commit.to_owned(), files: checkpoints.hold(snapshots.take()?)? };
    // In one write. With only the tip stored, a resume would find nothing to commit and nothing to deliver.
    Ok(run.update(|record| {
        record.state.insert(TIP.to_owned(), serde_json::json!(tip));
        record.delivered.commit = Some(commit.to_owned());
    })?)
}

/// For a run that release 1.1.0 began in the user's checkout. The files have the changes already.
fn land_from_checkout(flow: &Flow, commit: &CommitId) -> Result<(), Stop> {
    let run = flow.run;
    let base = Base::here(run.context)?.ok_or_else(|| Error::not_found("HEAD has no commit"))?;
    run.as_own_work(|| AcceptedWork { flow, base: &base, author: &run.record(), copy: None }.land(commit))?;
    Ok(flow.timeline.checkpoints.note_committed(&run.settle_authors()?)?)
}
