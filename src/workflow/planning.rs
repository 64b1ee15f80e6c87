//! Writing a plan, and having the critic review one.

use std::path::{Path, PathBuf};

use super::documents::{self, Document};
use super::flow::Flow;
use super::interview::interview;
use super::job::Job;
use super::options::Options;
use crate::catalog::prompt;
use crate::config::Context;
use crate::run::{Stop, StopReason};
use crate::sys::text::paragraphs;
use crate::sys::{Error, Result, fs, text};

const MAX_PLAN_BYTES: usize = 100 << 10;

/// The named file, else the project's newest plan.
fn plan_to_review(context: &Context, named: Option<&Path>) -> Result<PathBuf> {
    let folder = context.project.dir().join("plans");
    let modified = |file: &PathBuf| file.metadata().and_then(|metadata| metadata.modified()).ok();
    let found = match named {
        Some(name) => {
            [context.env.cwd().join(name), folder.join(name), folder.join(name).with_extension("md")]
                .into_iter()
                .find(|file| file.is_file())
        }
        None => fs::list(&folder)?.into_iter().filter(|file| file.is_file()).max_by_key(modified),
    };
    let missing = named.map_or("this project has no plan to review".to_owned(), |name| {
        format!("there is no plan {}", name.display())
    });
    let file = found.ok_or_else(|| {
        Error::usage(missing)
            .with_hint("name a file, or write a plan with `omghc plan`; `__ $code-review` reviews code")
    })?;
    read_plan(&file).map(|_| file)
}

fn read_plan(file: &Path) -> Result<String> {
    match fs::read_text(file)?.unwrap_or_default() {
        plan if plan.trim().is_empty() => Err(Error::usage(format!("{} is empty", file.display()))),
        plan if plan.len() > MAX_PLAN_BYTES => {
            Err(Error::usage(format!("{} is larger than {} KB", file.display(), MAX_PLAN_BYTES >> 10)))
        }
        plan => Ok(plan),
    }
}

#[derive(Debug, Default)]
pub(crate) struct PlanOptions {
    /// No interview comes first.
    pub(crate) direct: bool,
}

impl Options for PlanOptions {
    fn apply(&self, _: &Context, job: &mut Job, _: &mut String) -> Result<()> {
        job.workflow.set("direct", self.direct)
    }
}

#[derive(Debug, Default)]
pub(crate) struct ReviewOptions {
    /// Without it, the whole task is the plan's name.
    pub(crate) plan: Option<String>,
}

impl Options for ReviewOptions {
    fn apply(&self, context: &Context, job: &mut Job, task: &mut String) -> Result<()> {
        let named = self.plan.clone().or((!task.is_empty()).then(|| task.clone()));
        let plan = plan_to_review(context, named.as_ref().map(Path::new))?;
        if task.is_empty() {
            *task = format!("Review {}.", plan.display());
        }
        job.workflow.set("plan", plan)
    }
}

pub(super) fn plan(flow: &Flow) -> Result<String, Stop> {
    let direct: bool = flow.job.workflow.get("direct")?;
    let (role, form) = (flow.agents.main_role("planner"), prompt!("workflow/plan"));
    let plan = if direct {
        draft(flow, role, Document::Plan, &form)?
    } else {
        interview(flow, role, Document::Plan, &form)?
    };
    flow.answer(documents::shown(flow.run, &documents::save(flow.run, Document::Plan, &plan)?));
    Ok("the plan is written".to_owned())
}

/// A document written with no questions asked.
pub(super) fn draft(flow: &Flow, role: &str, document: Document, form: &str) -> Result<String, Stop> {
    flow.run.step(document.name(), || {
        let prompt = paragraphs(&[
            &prompt!("workflow/task", task = flow.task),
            &flow.inbox.hear()?,
            &prompt!("workflow/interview-end"),
            form,
        ]);
        flow.agents.reader(role)?.for_fixed_format().ask_for(&prompt, |answer| document.parse(answer))
    })
}

pub(super) fn review_plan(flow: &Flow) -> Result<String, Stop> {
    let file: &PathBuf = &flow.job.workflow.get("plan")?;
    let prompt = prompt!(
        "workflow/review-plan",
        task = paragraphs(&[&flow.task, &flow.inbox.hear()?]),
        plan = text::fenced(&read_plan(file)?),
        verdict = prompt!("workflow/verdict")
    );
    let verdict = flow.agents.ask_reviewer(flow.agents.main_role("critic"), &prompt)?;
    flow.answer(verdict.findings);
    if verdict.approved {
        return Ok(format!("the critic approves {}", documents::shown(flow.run, file)));
    }
    Err(Stop::new(
        StopReason::NotApproved,
        format!("the critic asks for changes to {}", documents::shown(flow.run, file)),
    )
    .with_hint("edit the plan, then run `omghc continue`"))
}
