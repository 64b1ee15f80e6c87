//! Carries a stored job from its start, or from where it stopped, to its end.

use serde_json::json;

use super::agents::Agents;
use super::flow::{AskUser, Flow};
use super::job::Job;
use super::proof::Proof;
use super::table::WorkflowSpec;
use super::timeline::Timeline;
use super::{attempt, committing, in_copies};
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
        return in_copies::work(&mut flow, &|attempt, job| work(attempt, spec, job, None));
    }
    let ending = if spec.edits { edit(&mut flow, spec) } else { (spec.body)(&flow).map(Done::without_code) };
    if ending.is_ok() && inbox.has_unheard().unwrap_or(false) {
        run.notice("the last message from `omghc tell` came too late, and no agent has heard it");
    }
    ending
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
    let mut ending = attempt::require_true_copy(flow).and_then(|()| (spec.body)(flow)).and_then(|detail| {
        flow.proof.evidence()?;
        attempt::refuse_work_in_submodules(flow.run)?;
        committing::commit(flow, flow.job.delivery.title(&flow.run.record().task), &flow.task)?;
        Ok(Done::proven(detail, flow.proof.evidence()?))
    });
    if let Err(stop) = &ending {
        committing::commit_unfinished(flow, stop);
    }
    flow.run.end_editing(&mut ending);
    ending
}
