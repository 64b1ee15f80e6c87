//! Stages from the settings, each given the previous one's handoff file.

use std::path::PathBuf;

use super::flow::Flow;
use super::job::Job;
use super::objective::{Objective, Until, unless_blocked};
use super::options::Options;
use super::rounds::converge;
use crate::catalog::{Catalog, prompt};
use crate::config::Context;
use crate::config::sections::run::Stage;
use crate::run::{Stop, StopReason};
use crate::sys::text::paragraphs;
use crate::sys::{Error, Result, fs, text};
use crate::verify::{Claim, Evidence, Expected, Report};

const HANDOFF_BYTES: usize = 24 << 10;

/// The named pipeline, else the only one, else `default`. Its roles and skills all exist.
fn stages(context: &Context, name: Option<&str>) -> Result<Vec<Stage>> {
    let pipelines = &context.settings.run.pipelines;
    let only = pipelines.keys().next().filter(|_| pipelines.len() == 1).map(String::as_str);
    let name = name.or(only).unwrap_or("default").to_lowercase();
    let stages = pipelines.get(&name).filter(|stages| !stages.is_empty()).ok_or_else(|| {
        let hint = if pipelines.is_empty() {
            "list its stages in .omghc/config.toml, each as `[[run.pipelines.default]]` with a `name` and a `role`, `skill` or `prompt`".to_owned()
        } else {
            format!("choose one with `--name`: {}", pipelines.keys().cloned().collect::<Vec<_>>().join(", "))
        };
        Error::usage(format!("the settings have no pipeline `{name}`")).with_hint(hint)
    })?;
    let catalog = Catalog::open(context);
    for stage in stages {
        stage.role.iter().try_for_each(|role| catalog.role(role, &mut drop).map(drop))?;
        stage.skill.iter().try_for_each(|skill| catalog.skill(skill, &mut drop).map(drop))?;
    }
    Ok(stages.clone())
}

#[derive(Debug, Default)]
pub(crate) struct PipelineOptions {
    /// `None` is the only pipeline, else `default`.
    pub(crate) name: Option<String>,
}

impl Options for PipelineOptions {
    fn apply(&self, context: &Context, job: &mut Job, _: &mut String) -> Result<()> {
        let stages = stages(context, self.name.as_deref())?;
        if !stages.iter().any(|stage| stage.check) {
            job.refuse_round_flags()?;
        }
        job.workflow.set("stages", stages)
    }
}

pub(super) fn pipeline(flow: &Flow) -> Result<String, Stop> {
    let stages: Vec<Stage> = flow.job.workflow.get("stages")?;
    let mut contract = flow.proof.pinned(&flow.job.contract)?;
    if contract.baseline.is_none() && stages.first().is_some_and(|stage| !stage.check) {
        flow.proof.examine(&mut contract)?;
    }
    let mut handoff: Option<PathBuf> = None;
    for (stage, number) in stages.iter().zip(1..) {
        let key = format!("stage.{number}");
        let file = flow.run.folder.join(format!("handoffs/{number}-{}.md", text::slug(&stage.name, "stage")));
        flow.run.step(&format!("{key}.done"), || {
            flow.run.phase(&stage.name)?;
            Ok(fs::write(&file, run_stage(flow, &key, stage, handoff.as_ref())? + "\n")?)
        })?;
        handoff = Some(file);
    }
    let answer = handoff.map(|file| fs::read_text(&file)).transpose()?.flatten().unwrap_or_default();
    flow.answer(answer.trim_end());
    let evidence = judge_all(flow, &stages, &answer)?;
    Ok(format!("{} ran and {}", text::count(stages.len(), "stage"), evidence.verdict()))
}

/// Judges what no checked stage has had judged. A refusal goes to a loop.
fn judge_all(flow: &Flow, stages: &[Stage], answer: &str) -> Result<Evidence, Stop> {
    let refusal: Option<String> = flow.run.step("pipeline.refusal", || {
        let expected = if flow.proof.accepted()?.is_some() {
            Expected::PassingChecks
        } else if stages.iter().all(|stage| is_read_only(flow, stage)) {
            Expected::Answer
        } else {
            Expected::Changes
        };
        match flow.proof.prove_claim(&Claim { task: &flow.inbox.amend(&flow.task)?, answer, expected }) {
            Err(stop) if stop.reason == StopReason::NotApproved && expected != Expected::Answer => {
                Ok(Some(stop.detail))
            }
            proven => proven.map(|_| None),
        }
    })?;
    if let Some(findings) = refusal {
        flow.run.phase("fix")?;
        converge(
            flow,
            &Objective::new(flow, "pipeline.fix", paragraphs(&[&flow.task, &findings]), Until::Promised),
        )?;
    }
    flow.proof.evidence()
}

fn is_read_only(flow: &Flow, stage: &Stage) -> bool {
    let catalog = &flow.agents.catalog;
    let role = stage.role.as_deref().unwrap_or(flow.agents.main_role("executor"));
    catalog.role(role, &mut drop).is_ok_and(|role| role.entry.read_only)
        || stage
            .skill
            .as_ref()
            .is_some_and(|skill| catalog.skill(skill, &mut drop).is_ok_and(|skill| skill.read_only))
}

fn run_stage(flow: &Flow, key: &str, stage: &Stage, handoff: Option<&PathBuf>) -> Result<String, Stop> {
    let skill = stage
        .skill
        .as_ref()
        .map(|skill| flow.agents.catalog.skill(skill, &mut |warning| flow.run.notice(warning)))
        .transpose()?;
    let received = match handoff {
        Some(file) => {
            let contents = text::abridge(&fs::read_text(file)?.unwrap_or_default(), HANDOFF_BYTES);
            prompt!("workflow/handoff", file = file.display(), contents = text::fenced(&contents))
        }
        None => String::new(),
    };
    let task = skill.as_ref().map_or_else(|| flow.task.clone(), |skill| skill.render(&flow.task));
    let brief = paragraphs(&[
        &task,
        &prompt!("workflow/stage", name = stage.name),
        stage.prompt.as_deref().unwrap_or_default(),
        &received,
    ]);
    let role = stage.role.as_deref().unwrap_or(flow.agents.main_role("executor"));
    if stage.check {
        // A later stage may rightly find nothing left to change.
        let expected = if flow.proof.has_changes()? { Expected::Answer } else { Expected::Changes };
        return converge(
            flow,
            &Objective { role, expected, ..Objective::new(flow, key, brief, Until::Promised) },
        );
    }
    let before = flow.run.spent();
    let round = flow.timeline.begin_round()?;
    let mut agent = if skill.is_some_and(|skill| skill.read_only) {
        flow.agents.reader(role)?
    } else {
        flow.agents.agent(role)?
    };
    let tree = flow.timeline.checkpoints.snapshots.take()?;
    let answer = agent.say(&paragraphs(&[&brief, &prompt!("workflow/blocked"), &flow.inbox.hear()?]))?;
    flow.timeline.count_round(key, &())?;
    let changed =
        flow.timeline.checkpoints.snapshots.changed(&tree, &flow.timeline.checkpoints.save_round(round)?)?;
    flow.timeline.end_round(before, &Report::default(), changed.len(), &stage.name);
    unless_blocked(&answer).map(|()| answer)
}
