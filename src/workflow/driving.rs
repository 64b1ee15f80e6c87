//! Carries a stored job from its start, or from where it stopped, to its end.

use serde_json::json;

use super::agents::Agents;
use super::flow::{AskUser, Flow};
use super::job::Job;
use super::proof::Proof;
use super::table::WorkflowSpec;
use super::timeline::Timeline;
use super::{attempt, branch_revisions, committing, following, in_copies};
use crate::catalog::{Catalog, prompt};
use crate::project::trace;
use crate::run::{ActiveRun, Audience, Done, Inbox, Stop, StopReason, Summary};
use crate::sys::{Error, Result, text};
use crate::verify::CopySettings;

pub(crate) fn drive(run: ActiveRun<'_>, ask_user: Option<AskUser<'_>>) -> Result<Summary> {
    let (context, record) = (run.context, run.record());
    let job = run.load::<Job>(Job::KEY)?.and_then(|job| Some((WorkflowSpec::find(&job.workflow.name)?, job)));
    let (spec, job) =
        job.ok_or_else(|| Error::corrupt(&run.folder.join("run.json"), "it names no workflow"))?;
    run.announce();
    trace::record(
        context,
        "run.start",
        json!({ "run": record.id, "task": text::one_line(&record.task, 200) }),
    );

    context.about_ladder(&job.model).into_iter().for_each(|notice| run.notice(notice));
    let ending = work(&run, spec, &job, ask_user);
    if ending.is_ok() && Inbox::has_news_for(&run.record()).unwrap_or(false) {
        let next = if spec.edits { format!(": {}", record.revise_hint()) } else { String::new() };
        run.warn(&format!("your last message came too late, and no agent has received it{next}"));
    }
    let note = &|task: &str, reason: StopReason, detail: &str| {
        prompt!("workflow/outcome", run = record.id, task = task, reason = reason, detail = detail)
    };
    Ok(run.conclude(ending, &Audience { title: &record.id, session: Some(&job.session), note }))
}

/// The same for a run and for one of its attempts.
fn work(run: &ActiveRun, spec: &WorkflowSpec, job: &Job, ask_user: Option<AskUser>) -> Result<Done, Stop> {
    let task = format!("{}\n\n{}", run.record().task, job.background.trim()).trim_end().to_owned();
    let agents = &Agents { run, job, catalog: Catalog::open(run.context) };
    let (proof, timeline, inbox) = (Proof::new(agents, &task), Timeline::of(run), Inbox(run));
    let mut flow = Flow {
        run,
        job,
        progress_file: spec.progress_file,
        task: task.clone(),
        agents,
        proof,
        timeline,
        inbox,
        ask_user,
    };
    if spec.edits && run.part_of().is_none() {
        run.show_checks(&job.contract.checks);
    }
    if job.works_in_copies() {
        run.show_copy_setup(&CopySettings::of(run.context));
        return work_in_copies(&mut flow, &|attempt, job| work(attempt, spec, job, None));
    }
    if spec.edits { edit(&mut flow, spec) } else { (spec.body)(&flow).map(Done::without_code) }
}

/// Work that has reached its branch goes on with its revisions.
fn work_in_copies(flow: &mut Flow, attempt: attempt::JobRunner) -> Result<Done, Stop> {
    if flow.run.record().state.contains_key(crate::run::accepted::ACCEPTED) {
        return following::go_on(flow, attempt, None);
    }
    let done = in_copies::work(flow, attempt)?;
    let delivered = flow.run.record().delivered;
    if delivered.branch.is_none() {
        return Ok(done);
    }
    branch_revisions::accept_first(flow, &in_copies::base(flow)?, done)?;
    following::go_on(flow, attempt, delivered.commit)
}

fn edit(flow: &mut Flow, spec: &WorkflowSpec) -> Result<Done, Stop> {
    if !flow.timeline.checkpoints.are_kept() {
        flow.run.notice(
            "this folder is not in a git repository, so the run has no checkpoints and can't be undone",
        );
    }
    flow.timeline.catch_up()?;
    flow.proof.update_baseline(&flow.timeline)?;
    committing::begin(flow)?;
    let body = || match &flow.job.revision {
        Some(revision) => revision.work(flow),
        None => (spec.body)(flow),
    };
    let mut ending = attempt::require_true_copy(flow).and_then(|()| body()).and_then(|detail| {
        flow.proof.evidence()?;
        attempt::refuse_work_in_submodules(flow.run)?;
        let task = flow.run.record().task;
        let title =
            flow.job.revision.as_ref().map_or(flow.job.delivery.title(&task), |revision| &revision.title);
        committing::commit(flow, title, &flow.task)?;
        Ok(Done::proven(detail, flow.proof.evidence()?))
    });
    if let Err(stop) = &ending {
        committing::commit_unfinished(flow, stop);
    }
    flow.run.end_editing(&mut ending);
    ending
}
