//! Carries a stored job from its start, or from where it stopped, to its end.

use serde_json::json;

use super::cast::Cast;
use super::flow::{AskUser, Flow};
use super::job::Job;
use super::proof::Proof;
use super::table::Row;
use super::timeline::Timeline;
use crate::catalog::{Catalog, prompt};
use crate::project::trace;
use crate::run::{ActiveRun, Audience, Done, Inbox, Stop, StopReason, Summary};
use crate::sys::{Error, Result, text};

pub(crate) fn drive(run: ActiveRun<'_>, ask_user: Option<AskUser<'_>>) -> Result<Summary> {
    let (context, record) = (run.context, run.record());
    let job = run.load::<Job>(Job::KEY)?.and_then(|job| Some((Row::find(&job.workflow.name)?, job)));
    let (row, job) =
        job.ok_or_else(|| Error::corrupt(&run.folder.join("run.json"), "it names no workflow"))?;
    run.announce();
    trace::record(
        &context.project,
        "run.start",
        json!({ "run": record.id, "task": text::one_line(&record.task, 200) }),
    );

    let task = format!("{}\n\n{}", record.task, job.background.trim()).trim_end().to_owned();
    let cast = &Cast { run: &run, job: &job, catalog: Catalog::open(context) };
    let (proof, timeline, inbox) = (Proof::new(cast, &task), Timeline::of(&run), Inbox(&run));
    let mut flow = Flow { run: &run, job: &job, task: task.clone(), cast, proof, timeline, inbox, ask_user };
    let ending = if row.edits { edit(&mut flow, row) } else { (row.body)(&flow).map(Done::without_code) };
    if ending.is_ok() && inbox.has_unheard().unwrap_or(false) {
        run.notice("the last message from `omghc tell` came too late, and no agent has heard it");
    }
    let note = &|task: &str, reason: StopReason, detail: &str| {
        prompt!("workflow/outcome", run = record.id, task = task, reason = reason, detail = detail)
    };
    Ok(run.conclude(ending, &Audience { title: &record.id, session: Some(&job.session), note }))
}

fn edit(flow: &mut Flow, row: &Row) -> Result<Done, Stop> {
    flow.run.show_checks(&flow.job.contract.checks);
    if !flow.timeline.checkpoints.are_kept() {
        flow.run.notice(
            "this folder is not in a git repository, so the run has no checkpoints and can't be undone",
        );
    }
    flow.timeline.catch_up()?;
    flow.proof.update_baseline(&flow.timeline)?;
    let mut ending = (row.body)(flow).and_then(|detail| Ok(Done::proven(detail, flow.proof.evidence()?)));
    flow.run.end_editing(&mut ending);
    ending
}
