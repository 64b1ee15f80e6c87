//! A team as one step of another workflow.

use super::prepare::Work;
use super::staffing::Staffing;
use super::store::{Options, Team};
use crate::config::{Context, ModelRequest};
use crate::run::{Budget, Checks, Guard, RunEvent, Sink, Summary};
use crate::sys::Result;

pub(crate) struct Assignment {
    pub(crate) name: String,
    pub(crate) task: String,
    pub(crate) executors: u32,
    pub(crate) checks: Checks,
    pub(crate) guard: Option<Guard>,
    pub(crate) model: ModelRequest,
    pub(crate) budget: Budget,
}

/// Plans the task, runs the team to its end and moves the user's branch. With the same name, it resumes that team.
///
/// The caller holds the checkout's lock, and has a start and an end of its own: `sink` hears only what lies between.
pub(crate) fn build(context: &Context, assignment: Assignment, sink: Sink) -> Result<Summary> {
    let Assignment { name, task, executors, checks, guard, model, budget } = assignment;
    let staffing: Staffing = executors.to_string().parse()?;
    let team = Team::named(&context.project, &name)?;
    let leadership = team.take_lead(context)?;
    let mut manifest = match team.manifest()? {
        Some(stored) => {
            team.retry(&[])?;
            stored
        }
        None => team.new_manifest(context, Work::Goal(task))?,
    };
    staffing.apply(&mut manifest);
    manifest.options.insert(Options::new(context, checks, guard)).model = model;
    let notice = |message| sink(&RunEvent::Notice { message });
    team.prepare(context, &mut manifest)?.into_iter().for_each(notice);
    let between = |event: &RunEvent| {
        if !matches!(event, RunEvent::Start { .. } | RunEvent::End(_)) {
            sink(event);
        }
    };
    let leader = leadership.open(context, manifest, budget, false, &between)?;
    Ok(leader.lead(&|event| {
        if !event.is_fleeting() {
            notice(event.to_string());
        }
    }))
}
