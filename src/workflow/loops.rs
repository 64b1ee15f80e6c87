//! The workflows that are the loop with one or two objectives.

use super::flow::Flow;
use super::job::Job;
use super::objective::{Objective, Until};
use super::options::Options;
use super::rounds::converge;
use crate::catalog::prompt;
use crate::config::Context;
use crate::run::Stop;
use crate::sys::Result;

pub(super) fn ultraqa(flow: &Flow) -> Result<String, Stop> {
    flow.answer(converge(
        flow,
        &Objective { diagnose: true, ..Objective::new(flow, "fix", flow.task.clone(), Until::Green) },
    )?);
    Ok(flow.proof.evidence()?.verdict())
}

#[derive(Debug, Default)]
pub(super) struct UltraworkOptions;

impl Options for UltraworkOptions {
    fn apply(&self, _: &Context, job: &mut Job, _: &mut String) -> Result<()> {
        job.ultrawork = true;
        Ok(())
    }
}

pub(super) fn ultrawork(flow: &Flow) -> Result<String, Stop> {
    flow.answer(converge(flow, &Objective::new(flow, "build", flow.task.clone(), Until::WorkedAndGreen))?);
    Ok(flow.proof.evidence()?.verdict())
}

pub(super) fn build_fix(flow: &Flow) -> Result<String, Stop> {
    let objective =
        Objective::new(flow, "fix", prompt!("workflow/build-fix", task = flow.task), Until::Green);
    flow.answer(converge(flow, &Objective { role: flow.agents.main_role("build-fixer"), ..objective })?);
    Ok(flow.proof.evidence()?.verdict())
}

pub(super) fn tdd(flow: &Flow) -> Result<String, Stop> {
    let tests = flow.run.step("tests", || {
        flow.run.phase("red")?;
        let red = Objective::new(
            flow,
            "red",
            prompt!(
                "workflow/tdd-red",
                task = flow.task,
                checks = flow.job.contract.checks.commands.join("`, `")
            ),
            Until::Red,
        );
        converge(
            flow,
            &Objective { role: "test-engineer", contract: red.contract.clone().without_scripts(), ..red },
        )?;
        let snapshots = &flow.timeline.checkpoints.snapshots;
        Ok(snapshots.changed(&flow.timeline.start_tree()?, &snapshots.take()?)?)
    })?;
    flow.run.phase("green")?;
    let green = Objective::new(
        flow,
        "green",
        prompt!("workflow/tdd-green", task = flow.task, files = tests.join(", ")),
        Until::Promised,
    );
    let mut contract = green.contract.clone().protecting_tests(&tests);
    contract.review_from = Some(flow.timeline.start_tree()?);
    flow.answer(converge(flow, &Objective { contract, ..green })?);
    flow.proof.add_files(&tests)?;
    Ok(format!("the new test failed first, then {}", flow.proof.evidence()?.verdict()))
}
