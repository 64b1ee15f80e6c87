//! `--commit`: the run's own changes become a commit, through the repository's hooks and signing.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::commit_message::MESSAGE;
use super::flow::Flow;
use super::job::Job;
use super::objective::{Objective, Until};
use super::rounds::converge;
use crate::delivery::hooks::{self, Refusal, Stage};
use crate::delivery::{commits, message};
use crate::run::{Checkpoints, Stop, StopReason};
use crate::sys::{Cancel, Git, Result, text};
use crate::verify::{CheckTarget, Expected};
use crate::workspace::{self, Delta, NO_HOOKS};

const TIP: &str = "commit.tip";
const REPAIRS: &str = "commit.repairs";
const DONE_BUT: &str = "the work is done, but ";
/// How often an agent hears a hook's refusal of one commit.
const MOST_REPAIRS: u32 = 2;

/// An attempt's last commit, and its copy's files then. Its agent may have moved HEAD anywhere.
#[derive(Serialize, Deserialize)]
struct Tip {
    commit: String,
    files: String,
}

/// What is to be committed.
pub(super) struct Change {
    /// The snapshot that it began at.
    pub(super) from: String,
    pub(super) delta: Delta,
    pub(super) message: String,
    /// The snapshot that has passed the checks. `None` for work that is unfinished.
    pub(super) checked: Option<String>,
}

pub(super) fn begin(flow: &Flow) -> Result<(), Stop> {
    if flow.job.delivery.commits && flow.run.part_of().is_some() {
        let commit = flow.timeline.checkpoints.git()?.run(&["rev-parse", "HEAD"])?;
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
        flow.run.notice("a commit hook refuses the commit, so it goes back to the agent");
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
                    text::paragraphs(&[brief, &format!("That is done, but {complaint}")]),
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
    let is_wanted = flow.run.part_of().is_some_and(|parent_run| parent_run.record().edits.is_none());
    if !is_wanted
        || [StopReason::Interrupted, StopReason::Cancelled, StopReason::Disturbed, StopReason::NotMerged]
            .contains(&stop.reason)
    {
        return;
    }
    let attempt = || {
        let change = own_change(flow, flow.job.delivery.title(&flow.run.record().task))?;
        let message =
            format!("{}\n\nUnfinished: the run stopped as {}.\n", change.message.trim_end(), stop.reason);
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

pub(super) fn refused(refusal: Refusal) -> Stop {
    // Its last paragraph is for an agent.
    let said = refusal
        .into_text()
        .rsplit_once("\n\n")
        .map(|(said, _)| text::abridge(said, 3000))
        .unwrap_or_default();
    Stop::new(StopReason::NotMerged, format!("{DONE_BUT}{said}"))
        .with_hint("see it with `omghc diff`. If the hook is at fault, mend it; on a branch, one that git tracks is the agent's to mend, so `omghc tell` it to")
}

fn parent(flow: &Flow) -> Result<String> {
    match flow.run.load::<Tip>(TIP)? {
        Some(tip) => Ok(tip.commit),
        None => flow.timeline.checkpoints.git()?.run(&["rev-parse", "HEAD"]),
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
    let list =
        flow.job.workflow.get::<Option<PathBuf>>("prd")?.and_then(|file| dunce::canonicalize(file).ok());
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

/// Commits `change` on top of the run's checkout, unless a hook refuses.
pub(super) fn make(flow: &Flow, change: &Change) -> Result<Option<Refusal>, Stop> {
    let (run, checkpoints) = (flow.run, &flow.timeline.checkpoints);
    // The user's repository has the say on hooks and signing, and not a copy that an agent has had.
    let owner = run.root_run();
    let (git, users) = (checkpoints.git()?, commits::repository(owner.context)?);
    let (parent, cancel) =
        (parent(flow)?, if change.checked.is_some() { run.cancel.clone() } else { run.overtime() });
    let mut grafted = change.delta.graft(git, &change.from, &parent)?;
    let changed = checkpoints.snapshots.changed(&parent, &grafted.tree)?;
    if run.part_of().is_none() {
        commits::require_calm(git)?;
        grafted.conflicts.extend(checkpoints.mixed()?.into_iter().filter(|path| changed.contains(path)));
    }
    if !grafted.conflicts.is_empty() {
        let detail = format!(
            "{DONE_BUT}its changes to {} can't be parted from uncommitted ones of yours",
            text::listed(&grafted.conflicts, 8)
        );
        return Err(Stop::new(StopReason::NotMerged, detail).with_hint("commit those files yourself"));
    }
    if changed.is_empty() {
        return Ok(None);
    }
    let mut work = commits::carrier(git, &grafted.tree, &parent)?;
    if run.part_of().is_some() {
        workspace::fetch(&users, git.dir(), &work)?;
    }
    let mut message = change.message.clone();
    if !hooks::installed(&owner.context.env, &users)?.is_empty() {
        match through_hooks(flow, &users, [&parent, &work], &message, &cancel)? {
            Ok(fixed) => (work, message) = fixed,
            Err(refusal) => return Ok(Some(refusal)),
        }
    }
    let tree = commits::tree_of(&users, &work)?;
    if change.checked.as_ref().is_some_and(|checked| *checked != tree) {
        recheck(flow, &tree)?;
    }
    let commit = commits::create_as_set(&users, &tree, &parent, &message, &cancel)?;
    Checkpoints::of(owner.context, &owner.record()).keep_commit(&run.record().id, &commit)?;
    advance(flow, &parent, &grafted.tree, &commit)?;
    run.notice(format!(
        "committed {}: {}",
        text::head(&commit, 7),
        text::one_line(message.lines().next().unwrap_or_default(), 100)
    ));
    Ok(None)
}

/// The commit and the message as the hooks leave them.
fn through_hooks(
    flow: &Flow,
    users: &Git,
    [parent, work]: [&str; 2],
    message: &str,
    cancel: &Cancel,
) -> Result<Result<(String, String), Refusal>> {
    let target = flow.run.root_run().load::<Job>(Job::KEY)?.and_then(|job| job.delivery.branch);
    let branch = &target.map_or_else(|| users.run(&["branch", "--show-current"]), Ok)?;
    Stage { run: flow.run, checks: &flow.job.contract.checks, branch, cancel }.at(work, |there, shell| {
        let passed = hooks::pass(there, parent, message, shell)?;
        let fixed = there.run(&["rev-parse", "HEAD"])?;
        workspace::fetch(users, there.dir(), &fixed)?;
        Ok(passed.map(|message| (fixed, message)))
    })
}

/// The commit lacks the user's uncommitted work, and a hook may have changed it, so it has not been checked as it is.
fn recheck(flow: &Flow, tree: &str) -> Result<(), Stop> {
    let (contract, check_target) = (flow.proof.pinned(&flow.job.contract)?, flow.run.check_target());
    let Some(fault) = contract.fault_of(&check_target, &check_target.hold(tree.to_owned())?)? else {
        return Ok(());
    };
    let detail = format!(
        "nothing is committed: the checks pass with the files as they are, but on the commit alone, {fault}"
    );
    Err(Stop::new(StopReason::NotMerged, detail)
        .with_hint("it may need changes of yours that are not committed: commit those first"))
}

/// Moves the files, the index and then HEAD, so that doing it again after a kill does no harm.
fn advance(flow: &Flow, parent: &str, before_hooks: &str, commit: &str) -> Result<(), Stop> {
    let (run, checkpoints) = (flow.run, &flow.timeline.checkpoints);
    let (own, snapshots) = (checkpoints.git()?, &checkpoints.snapshots);
    let git = Git::new(&run.context.env, own.dir()).with_settings(&[("core.hooksPath", NO_HOOKS)]);
    let fixes = Delta::between(&git, before_hooks, commit)?;
    if !fixes.is_empty() {
        run.as_own_work(|| {
            let now = snapshots.take()?;
            let fixed = fixes.graft(&git, before_hooks, &now)?.tree;
            Ok(checkpoints.restore(&fixed, snapshots.changed(&now, &fixed)?)?)
        })?;
    }
    let why = format!("{} commit", run.record().mark());
    if run.part_of().is_some() {
        git.run(&["update-ref", "--no-deref", "-m", &why, "HEAD", commit])?;
        git.run(&["read-tree", commit])?;
        run.save(TIP, &Tip { commit: commit.to_owned(), files: checkpoints.hold(snapshots.take()?)? })?;
    } else {
        // What the user has staged stays staged.
        let committed = Delta::between(&git, parent, commit)?;
        let staged = committed.graft(&git, parent, &git.run(&["write-tree"])?)?;
        git.run_on_paths(
            &["reset", "--quiet", &staged.tree],
            &committed.paths().cloned().collect::<Vec<_>>(),
        )?;
        git.run_on_paths(&["reset", "--quiet", commit], &staged.conflicts)?;
        git.run(&["update-ref", "-m", &why, "HEAD", commit, parent])?;
        checkpoints.note_committed(&run.settle_authors()?)?;
    }
    Ok(run.update(|record| record.delivered.commit = Some(commit.to_owned()))?)
}
