//! Carries a stored job from its start, or from where it stopped, to its end.

use serde_json::json;

use super::resuming::START;
use super::{Job, Workflow};
use crate::catalog::{Catalog, prompt};
use crate::project::trace;
use crate::run::{Audience, Checkpoints, Done, Run, RunEvent, Stop, StopReason, Summary, UsersEdits};
use crate::sys::{Cancel, Error, Result, text};

/// How many of `omghc tell`'s messages an agent has been given.
const HEARD: &str = "heard";

/// Puts a question to the user. `None` when there will be no answer.
pub(crate) type AskUser<'a> = &'a dyn Fn(&str, &Cancel) -> Option<String>;

pub(crate) struct Flow<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) job: Job,
    /// The user's words, then whatever came with them.
    pub(super) task: String,
    pub(super) catalog: Catalog,
    pub(super) checkpoints: Checkpoints,
    pub(super) users_edits: UsersEdits,
    /// `None` with no terminal.
    pub(super) ask_user: Option<AskUser<'a>>,
}

impl<'a> Flow<'a> {
    pub(crate) fn drive(run: Run<'_>, ask_user: Option<AskUser<'_>>) -> Result<Summary> {
        let (context, record) = (run.context, run.record());
        let job: Job = run
            .load(Job::KEY)?
            .ok_or_else(|| Error::corrupt(&run.folder.join("run.json"), "it names no workflow"))?;
        let session = job.session.clone();
        run.announce();
        trace::record(
            &context.project,
            "run.start",
            json!({ "run": record.id, "task": text::one_line(&record.task, 200) }),
        );
        let task = format!("{}\n\n{}", record.task, job.background.trim()).trim_end().to_owned();
        let checkpoints = Checkpoints::of(context, &record);
        let (catalog, users_edits) = (Catalog::open(context), UsersEdits::default());
        let mut flow = Flow { run: &run, job, task, catalog, checkpoints, users_edits, ask_user };
        let ending = flow.carry_out();
        if ending.is_ok() && flow.has_unheard().unwrap_or(false) {
            run.notice("the last message from `omghc tell` came too late, and no agent has heard it");
        }

        let note = &|task: &str, reason: StopReason, detail: &str| {
            prompt!("workflow/outcome", run = record.id, task = task, reason = reason, detail = detail)
        };
        Ok(run.conclude(ending, &Audience { title: &record.id, session: Some(&session), note }))
    }

    fn carry_out(&mut self) -> Result<Done, Stop> {
        if !self.job.workflow.edits() {
            return self.work().map(Done::without_code);
        }
        self.run.show_checks(&self.job.contract.checks);
        if !self.checkpoints.are_kept() {
            self.run.notice(
                "this folder is not in a git repository, so the run has no checkpoints and can't be undone",
            );
        }
        self.catch_up()?;
        let ending = self.work().and_then(|detail| Ok(Done::proven(detail, self.evidence()?)));
        if let Err(error) = self.checkpoints.save_end() {
            self.run.notice(format!("the last checkpoint was not saved: {error}"));
        }
        ending
    }

    fn work(&self) -> Result<String, Stop> {
        match &self.job.workflow {
            Workflow::Ralph { prd: None } => self.ralph(),
            Workflow::Ralph { prd: Some(file) } => self.build_stories(file),
            Workflow::RalphInit => self.write_stories(),
            Workflow::Plan { direct } => self.plan(*direct),
            Workflow::Review { plan } => self.review_plan(plan),
            Workflow::Ralplan => self.ralplan(),
            Workflow::DeepInterview => self.deep_interview(),
            Workflow::Ultraqa => self.ultraqa(),
            Workflow::Ultrawork => self.ultrawork(),
            Workflow::Autopilot { team } => self.autopilot(*team),
            Workflow::Pipeline { stages } => self.pipeline(stages),
            Workflow::Autoresearch { metric } => self.autoresearch(metric),
            Workflow::Tdd => self.tdd(),
            Workflow::BuildFix => self.build_fix(),
        }
    }

    /// The role that the user chose, else the workflow's own.
    pub(super) fn main_role(&self, default: &'a str) -> &str {
        self.job.role.as_deref().unwrap_or(default)
    }

    /// The tree before the run.
    pub(super) fn start_tree(&self) -> Result<String> {
        Ok(self.run.load(START)?.unwrap_or_default())
    }

    /// Shows the run's result.
    pub(super) fn answer(&self, text: impl Into<String>) {
        self.run.emit(&RunEvent::Answer { text: text.into() });
    }

    /// Counts a round and stores the progress that it made, in one write, so that a kill keeps both or neither.
    pub(super) fn count_round(&self, key: &str, progress: &impl serde::Serialize) -> Result<()> {
        self.run.update(|record| {
            record.spent.iterations += 1;
            record.state.insert(key.to_owned(), json!(progress));
        })
    }

    /// What `omghc tell` has sent, for a prompt.
    pub(super) fn told(&self) -> Result<String> {
        Ok(listed(&self.run.record().told()?))
    }

    /// The same, for an agent that can act on it.
    pub(super) fn hear(&self) -> Result<String> {
        self.heard_messages().map(|messages| listed(&messages))
    }

    /// The same without those that an agent has heard before.
    pub(super) fn news(&self) -> Result<String> {
        let heard = self.run.load(HEARD)?.unwrap_or(0);
        Ok(listed(self.run.record().told()?.get(heard..).unwrap_or_default()))
    }

    pub(super) fn heard_messages(&self) -> Result<Vec<String>> {
        let messages = self.run.record().told()?;
        if !messages.is_empty() {
            self.run.save(HEARD, &messages.len())?;
        }
        Ok(messages)
    }

    pub(super) fn has_unheard(&self) -> Result<bool> {
        Ok(self.run.record().told()?.len() > self.run.load(HEARD)?.unwrap_or(0))
    }
}

fn listed(messages: &[String]) -> String {
    if messages.is_empty() {
        return String::new();
    }
    prompt!("workflow/told", messages = format!("- {}", messages.join("\n- ")))
}

/// The parts that are not empty, a paragraph each.
pub(super) fn paragraphs(parts: &[&str]) -> String {
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}
