//! A team as one step of another workflow.

use super::TeamEvent;
use super::prepare::Work;
use super::staffing::Staffing;
use super::store::{Options, Phase, Team};
use crate::config::ModelRequest;
use crate::run::{Checks, Guard, Run, RunEvent, Stop};
use crate::sys::text;

pub(crate) struct Assignment {
    pub(crate) task: String,
    pub(crate) executors: u8,
    pub(crate) checks: Checks,
    pub(crate) guard: Option<Guard>,
    pub(crate) model: ModelRequest,
}

/// Plans the task, runs a team to its end within `run` and moves the user's branch. Says what was achieved.
///
/// Called again in the same run, it resumes that team and gives its failed tasks their attempts back.
pub(crate) fn build(run: &Run, assignment: Assignment) -> Result<String, Stop> {
    let Assignment { task, executors, checks, guard, model } = assignment;
    let (context, record) = (run.context, run.record());
    let team = Team::named(&context.project, &format!("{}-{}", record.id, &text::digest(&record.refs)[..4]))?;
    let leadership = team.take_lead(context)?;
    let mut manifest = match team.manifest()? {
        Some(_) if team.phase()?.current_phase == Phase::Done => {
            return Ok(format!("team {} is done", team.name));
        }
        Some(stored) => stored,
        None => team.new_manifest(context, Work::Goal(task))?,
    };
    if guard.is_none() {
        team.accept_reviewed()?;
    }
    team.retry(&[])?;
    executors.to_string().parse::<Staffing>()?.apply(&mut manifest);
    let options = manifest.options.insert(Options::new(context, checks, guard));
    options.model = model;
    options.max_fix_loops += team.phase()?.fix_loop_count;
    team.prepare(context, &mut manifest)?.into_iter().for_each(|warning| run.notice(warning));
    leadership.attach(run, &mut manifest)?;
    let on_event = |event: &TeamEvent| match event {
        TeamEvent::Activity { worker, activity, .. } => {
            run.emit(&RunEvent::Tool { name: format!("{worker}:"), detail: activity.clone() });
        }
        _ if event.is_fleeting() => {}
        _ => run.notice(event.to_string()),
    };
    leadership.direct(run, manifest, &on_event)
}
