//! From a file or a label to a list that can start. Every task is checked before any model call.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::deadline::Deadline;
use super::plan::{Plan, Task};
use crate::catalog::prompt;
use crate::config::Context;
use crate::copilot::Copilot;
use crate::delivery::{DeliveryOptions, LabelledIssue, commits, unused_name};
use crate::project::secrets::Secrets;
use crate::run::{ActiveRun, Budget, NewRun, Record, Sink};
use crate::sys::{Error, Result, text};
use crate::tasks::{Item, ListFile};
use crate::workflow::{Job, Options, Request, WorkflowSpec};

const DEFAULT_JOBS: usize = 1;
const MOST_TASKS: usize = 200;
const SHARED_TEXT_BYTES: usize = 16_000;

#[derive(Debug, Clone)]
pub(crate) enum ListSource {
    File(PathBuf),
    Label(String),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct ListOptions {
    /// `None` for a run that is no list.
    pub(crate) source: Option<ListSource>,
    pub(crate) jobs: Option<usize>,
    pub(crate) until: Option<Timestamp>,
}

/// Nothing of it is stored or spent yet.
pub(crate) struct PreparedList {
    title: String,
    budget: Budget,
    plan: Plan,
    /// What is skipped, and which checks the tasks bring.
    pub(crate) notices: Vec<String>,
}

/// The open tasks of a file or a label.
#[derive(Default)]
struct Found {
    title: String,
    /// What every task is told.
    shared_text: String,
    items: Vec<Item>,
    are_issues: bool,
    notices: Vec<String>,
}

impl ListOptions {
    /// `request` is what each task starts from, and its words add to each. `None` if no list is asked for.
    pub(crate) fn prepare(
        &self,
        context: &Context,
        spec: &WorkflowSpec,
        request: &mut Request,
    ) -> Result<Option<PreparedList>> {
        if self.until.is_some_and(|until| until <= Timestamp::now()) {
            return Err(Error::usage("the list's deadline is in the past"));
        }
        let found = match &self.source {
            None if self.jobs.is_none() && self.until.is_none() => return Ok(None),
            None => {
                return Err(Error::usage("--jobs and --until are for a list of tasks")
                    .with_hint("add `--each FILE` or `--label NAME`; `--timeout` limits one run"));
            }
            Some(ListSource::File(file)) => Found::in_file(context, file)?,
            Some(ListSource::Label(label)) => Found::with_label(context, label)?,
        };
        self.refuse_unfit(&request.delivery, &found)?;
        let head = commits::repository(context)?.head()?;
        let secrets = Secrets::of(context);
        let options = request.options.take().map(Rc::<dyn Options>::from);
        let (mut tasks, mut budget) = (Vec::new(), Budget::default());
        for item in &found.items {
            let mut own = found.request_for(context, item, request);
            own.options = options.clone().map(|options| Box::new(Shared(options)) as _);
            let mut prepared = own.prepare(context, spec)?;
            if prepared.job.task_list()?.is_some() {
                return Err(Error::usage("--prd builds a list in one run, so it can't go with another list"));
            }
            if !request.delivery.pr {
                // The user may commit, or switch branches, while the list is going.
                prepared.job.delivery.start = Some(head.clone());
            }
            prepared.job.background = secrets.redact_certain(&prepared.job.background);
            budget = prepared.run.budget;
            tasks.push(Task {
                id: item.id.clone(),
                subject: secrets.redact(&text::one_line(&item.subject, 60)),
                text: secrets.redact_certain(&prepared.run.task),
                depends_on: item.depends_on.clone(),
                verify: item.verify.clone(),
                job: prepared.job,
                standing: None,
                obstacle: None,
            });
        }
        let jobs = self.jobs.unwrap_or(DEFAULT_JOBS);
        let plan = Plan { workflow: spec.name.to_owned(), jobs, until: self.until, tasks };
        let title = format!("{} for each {}", spec.name, found.title);
        Ok(Some(PreparedList { title, budget, plan, notices: found.notices }))
    }

    fn refuse_unfit(&self, delivery: &DeliveryOptions, found: &Found) -> Result<()> {
        if delivery.commit || delivery.branch.is_some() || delivery.issue.is_some() {
            return Err(Error::usage("each task of a list gets a branch of its own, which omghc names")
                .with_hint("leave out `--commit`, `--branch` and `--issue`"));
        }
        if self.jobs == Some(0) {
            return Err(Error::usage("jobs must be a number above 0"));
        }
        match found.items.len() {
            0 => {
                let refusal = format!("there is no open {} to do", found.title);
                Err(Error::usage(text::paragraphs(&[&refusal, &found.notices.join("\n")])))
            }
            1..=MOST_TASKS => Ok(()),
            count => {
                Err(Error::usage(format!("a list takes up to {MOST_TASKS} tasks, and this has {count}"))
                    .with_hint("split it"))
            }
        }
    }
}

impl Found {
    fn in_file(context: &Context, file: &Path) -> Result<Self> {
        let list = ListFile::open(&context.env.cwd().join(file))?.list;
        Ok(Self {
            title: format!("task in {}", file.display()),
            shared_text: text::abridge(list.goal.trim(), SHARED_TEXT_BYTES),
            items: list.open().cloned().collect(),
            are_issues: false,
            notices: list.notices(),
        })
    }

    fn with_label(context: &Context, label: &str) -> Result<Self> {
        if label.trim().is_empty() {
            return Err(Error::usage("the label is empty"));
        }
        let mut found =
            Self { title: format!("issue with the label {label}"), are_issues: true, ..Self::default() };
        for LabelledIssue { number, title, pull_request } in LabelledIssue::all(context, label)? {
            match pull_request {
                Some(url) => found.notices.push(format!("issue #{number} is skipped: it has {url}")),
                None => found.items.push(Item::titled(number.to_string(), title)),
            }
        }
        Ok(found)
    }

    fn request_for(&self, context: &Context, item: &Item, common: &Request) -> Request {
        let mut delivery = common.delivery.clone();
        delivery.branch = Some(unused_name(context, &item.subject));
        delivery.issue = self.are_issues.then(|| item.id.clone());
        // A stranger may have written an issue's title, so it reaches the agent only as data.
        let subject = if self.are_issues { "" } else { &item.subject };
        let files = if item.files.is_empty() {
            String::new()
        } else {
            prompt!("workflow/list-files", files = item.files.join(", "))
        };
        let mut attached = common.attached.clone();
        if !self.shared_text.is_empty() {
            let shared = prompt!("workflow/list-text", text = self.shared_text);
            attached.text = text::paragraphs(&[&attached.text, &shared]);
        }
        Request {
            task: text::paragraphs(&[subject, &item.description, &files, &common.task]),
            terms: common.terms.clone(),
            rounds: common.rounds.clone(),
            delivery,
            race: common.race.clone(),
            role: item.role.clone().or_else(|| common.role.clone()),
            eco: common.eco,
            session: common.session.clone(),
            here: common.here,
            attached,
            ..Request::default()
        }
    }
}

/// A workflow's own options, for every task.
#[derive(Debug)]
struct Shared(Rc<dyn Options>);

impl Options for Shared {
    fn apply(&self, context: &Context, job: &mut Job, task: &mut String) -> Result<()> {
        self.0.apply(context, job, task)
    }
}

impl Plan {
    /// Says which limit covers what.
    pub(super) fn terms(&self, budget: Budget) -> String {
        let together = Budget { max_iterations: None, ..budget };
        let each = Budget { max_iterations: budget.max_iterations, ..Budget::default() };
        let until = self.until.map(|until| format!(", until {}", Deadline(until))).unwrap_or_default();
        format!(
            "{}, {} at a time; all together: {together}{until}; each: {each}",
            text::count(self.tasks.len(), "task"),
            self.jobs
        )
    }
}

impl PreparedList {
    /// Records the list, without doing any of it yet.
    pub(in crate::control) fn start<'a>(
        &self,
        context: &'a Context,
        sink: Sink<'a>,
    ) -> Result<ActiveRun<'a>> {
        Copilot::find(context)?;
        let plan = serde_json::to_value(&self.plan)
            .map_err(|cause| Error::usage(format!("the list can't be stored: {cause}")))?;
        let new = NewRun {
            mode: Record::LIST.to_owned(),
            task: self.title.clone(),
            budget: self.budget,
            state: [(Plan::KEY.to_owned(), plan)].into_iter().collect(),
            ..NewRun::default()
        };
        let run = ActiveRun::start(context, new, sink)?;
        // They are not logged: a run that has a log counts as resumed.
        for notice in &self.notices {
            sink(&crate::run::RunEvent::Notice { message: run.secrets.redact(notice) });
        }
        Ok(run)
    }

    /// For `--dry-run`.
    pub(crate) fn outline(&self) -> Value {
        let Plan { workflow, jobs, until, tasks } = &self.plan;
        let checks = tasks.first().map(|task| &task.job.contract.checks.commands);
        let outline = |task: &Task| json!({ "id": task.id, "subject": task.subject, "depends_on": task.depends_on, "verify": task.verify, "delivery": task.job.delivery });
        let tasks: Vec<_> = tasks.iter().map(outline).collect();
        json!({ "mode": Record::LIST, "workflow": workflow, "task": self.title, "checks": checks, "budget": self.budget, "jobs": jobs, "until": until, "tasks": tasks, "notices": self.notices })
    }

    /// The same for a person: the lines above [`Self::rows`].
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut lines = vec![self.title.clone(), self.plan.terms(self.budget)];
        if let Some(Task { job, .. }) = self.plan.tasks.first() {
            lines.extend(job.contract.checks.describe());
            let request = if job.delivery.pull_request.is_some() { " and a pull request" } else { "" };
            lines.push(format!("delivery: a new branch{request} for each task"));
        }
        lines
    }

    pub(crate) fn rows(&self) -> Vec<[String; 3]> {
        let row = |task: &Task| {
            let after = match task.depends_on.as_slice() {
                [] => String::new(),
                ids => format!("after {}", ids.join(", ")),
            };
            [task.id.clone(), task.subject.clone(), after]
        };
        self.plan.tasks.iter().map(row).collect()
    }
}
