//! Revisions of work that is on its branch. Each is one more attempt of the run, and adds to the branch once accepted.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::attempt::{self, Attempt, JobRunner};
use super::delivering::{self, AcceptedWork};
use super::flow::Flow;
use super::in_copies;
use super::job::Revision;
use crate::delivery::{Base, Committer, Conversation, RevisedBranch, commits};
use crate::run::accepted::{ACCEPTED, PENDING};
use crate::run::{Checkpoints, Done, Inbox, Record, Stop};
use crate::sys::{CommitId, Error, Result, text};
use crate::verify::{Amendment, Evidence};

const REPLY_BYTES: usize = 600;
const CI_FILES: &[&str] = &[
    ".github/workflows/**",
    ".github/actions/**",
    ".circleci/**",
    ".buildkite/**",
    ".gitlab-ci.yml",
    ".travis.yml",
    ".cirrus.yml",
    ".drone.yml",
    "appveyor.yml",
    ".appveyor.yml",
    "azure-pipelines*.yml",
    "Jenkinsfile",
    "codecov.yml",
    ".codecov.yml",
];

/// The work that the branch has so far.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Accepted {
    pub(super) detail: String,
    pub(super) evidence: Option<Evidence>,
    /// The last commit of the branch that is not the work's.
    pub(super) since: CommitId,
    /// The attempt whose conversation goes on.
    pub(super) author: Option<u32>,
    /// How many of the user's messages it has dealt with.
    pub(super) heard: usize,
    /// The ids of the pull request's comments that have had their reply.
    pub(super) answered: Vec<String>,
}

impl Accepted {
    pub(super) fn of(flow: &Flow) -> Result<Self> {
        flow.run.load(ACCEPTED)?.ok_or_else(|| Error::corrupt(&flow.run.folder, "it has no accepted work"))
    }

    pub(super) fn into_done(self) -> Done {
        match self.evidence {
            Some(evidence) => Done::proven(self.detail, evidence),
            None => Done::without_code(self.detail),
        }
    }
}

/// The revision that is under way.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Pending {
    pub(super) revision: Revision,
    attempt: u32,
    /// The commit that its copy starts from.
    pub(super) start: CommitId,
    /// Whether the CI's own files must stay as they are.
    pub(super) protects_ci: bool,
    pub(super) merge: Option<Merge>,
    /// Each gets a reply once the revision is pushed.
    pub(super) conversations: Vec<Conversation>,
}

/// The revision becomes a merge of the base into the branch.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Merge {
    pub(super) ours: CommitId,
    pub(super) theirs: CommitId,
}

impl Pending {
    pub(super) fn new(flow: &Flow, start: CommitId, request: String) -> Result<Self> {
        let record = flow.run.record();
        let author = Accepted::of(flow)?.author.map(|number| record.attempt(number)).transpose()?.flatten();
        let last = record.attempts()?.last().map_or(0, |(number, _)| *number);
        let revision = Revision::new(&flow.run.context.env, record.task.clone(), request, author.as_ref());
        Ok(Self {
            revision: Revision { rounds_before: record.spent.iterations, ..revision },
            attempt: last + 1,
            start,
            protects_ci: false,
            merge: None,
            conversations: Vec::new(),
        })
    }

    pub(super) fn store(&self, flow: &Flow) -> Result<()> {
        Checkpoints::of(flow.run.context, &flow.run.record()).keep_commit("revision", &self.start)?;
        flow.run.save(PENDING, self)
    }
}

/// For work that has just reached its branch.
pub(super) fn accept_first(flow: &Flow, base: &Base, done: Done) -> Result<()> {
    let record = flow.run.record();
    let (detail, evidence) = done.into_parts();
    let heard = record.leading_attempt()?.map_or(Ok(0), |winner| Inbox::count_heard(&winner))?;
    let since = base.commit.clone();
    flow.run.save(
        ACCEPTED,
        &Accepted { detail, evidence, since, author: record.leader, heard, answered: Vec::new() },
    )
}

/// The commits that the branch of a revised run lies between.
pub(crate) fn revised_range(record: &Record) -> Result<Option<(CommitId, CommitId)>> {
    let accepted = record.load::<Accepted>(ACCEPTED)?.filter(|accepted| accepted.author != record.leader);
    Ok(accepted.map(|accepted| accepted.since).zip(record.delivered.commit.clone()))
}

pub(super) fn branch<'a>(flow: &'a Flow<'a>) -> Result<RevisedBranch<'a>> {
    let delivery = &flow.job.delivery;
    let name =
        delivery.branch.as_deref().ok_or_else(|| Error::corrupt(&flow.run.folder, "it names no branch"))?;
    Ok(RevisedBranch { run: flow.run, name, pull_request: delivery.pull_request.as_ref() })
}

/// What the user has said since the last accepted work.
pub(super) fn new_words(flow: &Flow) -> Result<Option<String>> {
    let told = flow.run.record().told()?;
    let new = told.get(Accepted::of(flow)?.heard..).unwrap_or_default();
    Ok((!new.is_empty()).then(|| new.join("\n\n")))
}

/// Carries out the revision that is under way, and then whatever the user has asked for since.
pub(super) fn catch_up(flow: &Flow, work: JobRunner) -> Result<(), Stop> {
    loop {
        if let Some(pending) = flow.run.load::<Pending>(PENDING)? {
            carry_out(flow, &pending, work)?;
        }
        let Some(words) = new_words(flow)? else { return Ok(()) };
        Pending::new(flow, branch(flow)?.newest()?, words)?.store(flow)?;
    }
}

fn carry_out(flow: &Flow, pending: &Pending, work: JobRunner) -> Result<(), Stop> {
    let run = flow.run;
    let author = accepted_attempt(flow, pending, work)?;
    let branch = branch(flow)?;
    let own = own_commit(flow, pending, &author)?;
    let mut accepted = Accepted::of(flow)?;
    let (detail, evidence) = in_copies::achievement(flow, &author)?.into_parts();
    if let Some(own) = &own {
        let tip = branch.with_newest(own)?;
        let base = Base { branch: None, commit: pending.start.clone(), landed: None };
        let copy = attempt::copy_of(run, &author)?;
        in_copies::check_for_branch(
            &AcceptedWork { flow, base: &base, author: &author, copy: copy.as_ref() },
            &tip,
        )?;
        branch.advance(&tip)?;
        accepted.detail = detail;
        accepted.evidence = evidence.map(|evidence| evidence.following(accepted.evidence.take()));
        if let Some(merge) = &pending.merge {
            accepted.since = merge.theirs.clone();
        }
        let whole = Base { commit: accepted.since.clone(), ..base };
        delivering::to_new_branch(flow, branch.name, &whole, Some(&tip), Ok(accepted.clone().into_done()))?;
    } else {
        run.notice(format!("nothing was changed, so {} stays as it is", branch.name));
    }
    accepted.answered = reply(flow, &pending.conversations, own.as_ref())?;
    accepted.author = Some(pending.attempt);
    accepted.heard = accepted.heard.max(Inbox::count_heard(&author)?);
    run.update(|record| {
        record.state.insert(ACCEPTED.to_owned(), json!(accepted));
        record.state.remove(PENDING);
    })?;
    Ok(in_copies::remove_copies(flow)?)
}

/// Runs the revision's attempt, unless that is done.
fn accepted_attempt(flow: &Flow, pending: &Pending, work: JobRunner) -> Result<Record, Stop> {
    let (run, number) = (flow.run, pending.attempt);
    if !run.record().attempt(number)?.is_some_and(|attempt| attempt.is_done()) {
        run.phase("revising")?;
        let mut job = pending.revision.clone().into_job(flow.job);
        if pending.protects_ci {
            let protect = CI_FILES.iter().map(|&glob| glob.to_owned()).collect();
            job.contract.amend(run.context, &Amendment { protect, ..Amendment::default() })?;
        }
        Attempt { run, job: &job, progress_file: flow.progress_file, number, cancel: &run.cancel }
            .make(&pending.start, work)?;
    }
    let attempt = run.record().attempt(number)?.ok_or_else(Error::interrupted)?;
    if attempt.is_done() {
        return Ok(attempt);
    }
    run.cancel.check()?;
    run.notice(format!("the revision is not on the branch yet; `omghc diff {}` shows it", attempt.id));
    Err(attempt.stop.unwrap_or_else(|| Error::interrupted().into()))
}

/// `None` if the revision changed nothing.
fn own_commit(flow: &Flow, pending: &Pending, author: &Record) -> Result<Option<CommitId>, Stop> {
    let (run, made) = (flow.run, author.delivered.commit.clone());
    let Some(Merge { ours, theirs }) = &pending.merge else { return Ok(made) };
    let merge = || {
        let files = made.as_ref().unwrap_or(&pending.start);
        let message = format!("{}\n", pending.revision.title);
        let commit = Committer::new(run.context)?.sign(files, &[ours, theirs], &message, &run.cancel)?;
        Checkpoints::of(run.context, &run.record()).keep_commit("merge", &commit)?;
        Ok(commit)
    };
    run.step(&format!("merge.{}", pending.attempt), merge).map(Some)
}

/// Gives the ids of all comments that are answered by now.
fn reply(flow: &Flow, conversations: &[Conversation], commit: Option<&CommitId>) -> Result<Vec<String>> {
    let mut accepted = Accepted::of(flow)?;
    for conversation in conversations {
        if conversation.comments.iter().all(|id| accepted.answered.contains(id)) {
            continue;
        }
        let words = match commit {
            Some(commit) => {
                let message = commits::message_of(&commits::repository(flow.run.context)?, commit)?;
                let message = text::fenced(&text::abridge(text::printable(&message).trim(), REPLY_BYTES));
                format!("omghc revised the work for this in {}:\n\n{message}", text::head(commit, 12))
            }
            None => "omghc read this, and made no change.".to_owned(),
        };
        branch(flow)?.open_pull_request()?.reply(conversation, &words)?;
        accepted.answered.extend(conversation.comments.iter().cloned());
        flow.run.save(ACCEPTED, &accepted)?;
    }
    Ok(accepted.answered)
}
