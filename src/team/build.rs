//! A team as one step of another workflow.

use super::lead::Leadership;
use super::staffing::Staffing;
use super::store::{Manifest, Options, Phase, Team};
use super::validate::{self, Work};
use crate::config::ModelRequest;
use crate::run::{ActiveRun, Done, Stop};
use crate::sys::text;
use crate::verify::Contract;

pub(crate) struct Assignment {
    pub(crate) task: String,
    pub(crate) executors: u8,
    pub(crate) contract: Contract,
    pub(crate) model: ModelRequest,
}

/// Plans the task, runs a team to its end within `run` and moves the user's branch. Says what was achieved.
///
/// Called again in the same run, it resumes that team and gives its failed tasks their attempts back.
pub(crate) fn build(run: &ActiveRun, assignment: Assignment) -> Result<Done, Stop> {
    let Assignment { task, executors, mut contract, model } = assignment;
    let (context, record) = (run.context, run.record());
    let team = Team::named(&context.project, &format!("{}-{}", record.id, &text::digest(&record.refs)[..4]))?;
    let leadership = Leadership::take(&team, context)?;
    let mut manifest = match team.manifest()? {
        Some(Manifest { evidence: Some(evidence), .. }) if team.phase()?.current_phase == Phase::Done => {
            return Ok(Done::proven(format!("team {} is done", team.name), evidence));
        }
        Some(stored) => stored,
        None => validate::new_manifest(&team, context, Work::Goal(task))?,
    };
    if contract.allows_test_changes() {
        team.accept_reviewed()?;
    }
    team.retry(&[])?;
    executors.to_string().parse::<Staffing>()?.apply(&mut manifest);
    contract.baseline = manifest.options.take().and_then(|options| options.contract.baseline);
    let options = manifest.options.insert(Options::new(context, contract));
    options.model = model;
    options.max_fix_loops += team.phase()?.fix_loop_count;
    validate::validate_manifest(&team, context, &mut manifest)?
        .into_iter()
        .for_each(|warning| run.notice(warning));
    leadership.attach(run, &mut manifest)?;
    leadership.direct(run, manifest, None)
}
