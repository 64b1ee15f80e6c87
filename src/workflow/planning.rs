//! Writing a plan, and having the critic review one.

use std::path::{Path, PathBuf};

use super::Flow;
use super::documents::Document;
use super::flow::paragraphs;
use crate::catalog::prompt;
use crate::config::Context;
use crate::run::{Stop, StopReason};
use crate::sys::{Error, Result, fs, text};

const MAX_PLAN_BYTES: usize = 100 << 10;

/// The named file, else the project's newest plan.
pub(crate) fn plan_to_review(context: &Context, named: Option<&Path>) -> Result<PathBuf> {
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

impl Flow<'_> {
    pub(super) fn plan(&self, direct: bool) -> Result<String, Stop> {
        let (role, form) = (self.main_role("planner"), prompt!("workflow/plan"));
        let plan = if direct {
            self.draft(role, Document::Plan, &form)?
        } else {
            self.interview(role, Document::Plan, &form)?
        };
        self.answer(self.shown(&self.save_document(Document::Plan, &plan)?));
        Ok("the plan is written".to_owned())
    }

    /// A document written with no questions asked.
    pub(super) fn draft(&self, role: &str, document: Document, form: &str) -> Result<String, Stop> {
        self.run.step(document.name(), || {
            let prompt = paragraphs(&[
                &prompt!("workflow/task", task = self.task),
                &self.hear()?,
                &prompt!("workflow/interview-end"),
                form,
            ]);
            self.reader(role)?.ask_for(&prompt, |answer| document.parse(answer))
        })
    }

    pub(super) fn review_plan(&self, file: &Path) -> Result<String, Stop> {
        let prompt = prompt!(
            "workflow/review-plan",
            task = paragraphs(&[&self.task, &self.hear()?]),
            plan = text::fenced(&read_plan(file)?),
            verdict = prompt!("workflow/verdict")
        );
        let verdict = self.ask_reviewer(self.main_role("critic"), &prompt)?;
        self.answer(verdict.findings);
        if verdict.approved {
            return Ok(format!("the critic approves {}", self.shown(file)));
        }
        Err(Stop::new(
            StopReason::NotApproved,
            format!("the critic asks for changes to {}", self.shown(file)),
        )
        .with_hint("edit the plan, then run `omghc continue`"))
    }
}
