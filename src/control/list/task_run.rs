//! One task of a list, as an ordinary run on a thread of the list's process.

use std::sync::Arc;

use super::plan::{Plan, TASK_ID, Task};
use super::start_point;
use crate::run::{ActiveRun, Budget, CreditPool, NewRun, Record, RunEvent, Summary};
use crate::sys::{Result, process};
use crate::workflow::{self, Prepared};

pub(super) enum TaskRun {
    New(Box<Prepared>),
    Resumed(Box<Record>),
}

impl TaskRun {
    pub(super) fn of(list: &ActiveRun, plan: &Plan, task: &Task) -> Result<Self> {
        if let Some(record) = task.record(list)? {
            return Ok(Self::Resumed(record.into()));
        }
        let mut job = task.job.clone();
        job.contract = job.contract.with_own_checks(list.context, &task.verify);
        if let Some(start) = start_point::of(list, plan, task)? {
            job.delivery.start = Some(start.commit.clone());
            if let Some(request) = &mut job.delivery.pull_request {
                request.build_on(start.branch, start.commit);
            }
        }
        let Record { id, budget, .. } = list.record();
        let state = [(Record::LIST, id), (TASK_ID, task.id.clone())];
        let run = NewRun {
            mode: plan.workflow.clone(),
            task: task.text.clone(),
            // The list's time is not stored here, so that the task can go on by itself later.
            budget: Budget { timeout_seconds: None, ..budget },
            state: state.into_iter().map(|(key, value)| (key.to_owned(), value.into())).collect(),
            ..NewRun::default()
        };
        Ok(Self::New(Prepared { job, run }.into()))
    }

    /// Works until it ends. `on_start` gets its record before any of the work is done.
    pub(super) fn work(
        self,
        list: &ActiveRun,
        pool: Arc<CreditPool>,
        on_start: impl FnOnce(Record),
    ) -> Result<Summary> {
        let own = list.record();
        let mut context = list.context.clone();
        context.env = process::tagged(&context.env, &own.owner());
        // When only the list's time is up, the task still delivers what it has.
        context.cancel = list.overtime();
        let id = std::sync::OnceLock::<String>::new();
        let sink = &|event: &RunEvent| relay(list, id.get().map_or("", String::as_str), event);
        let mut run = match &self {
            Self::New(prepared) => prepared.start(&context, sink)?,
            Self::Resumed(record) => {
                let max_iterations = own.budget.max_iterations.max(record.budget.max_iterations);
                ActiveRun::resume(&context, record, Budget { max_iterations, ..Budget::default() }, sink)?
            }
        };
        run.cancel = run.cancel.or_unless(list.cancel.clone());
        run.pool = Some(pool);
        let record = run.record();
        id.get_or_init(|| record.id.clone());
        pass_on_messages(&own, &record)?;
        on_start(record);
        workflow::drive(run, None)
    }
}

/// What the list was told reaches each of its tasks once.
pub(super) fn pass_on_messages(list: &Record, task: &Record) -> Result<()> {
    let known = task.told()?;
    list.told()?.iter().filter(|message| !known.contains(message)).try_for_each(|message| task.tell(message))
}

/// The rest is in the task's own log.
fn relay(list: &ActiveRun, id: &str, event: &RunEvent) {
    let is_shown =
        matches!(event, RunEvent::RoundEnd { .. } | RunEvent::Notice { .. } | RunEvent::Waiting { .. });
    if is_shown && let Some(line) = event.line(false) {
        list.notice(if id.is_empty() { line } else { format!("{id}: {line}") });
    }
}
