//! `omghc judge`: the judge for work that omghc did not do. It changes nothing in the checkout, and records no run.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};

use super::revisions::Revisions;
use crate::catalog::prompt;
use crate::config::{Context, ModelRequest};
use crate::copilot::{Copilot, Event, Usage};
use crate::run::{Done, NewRun, Record, RunEvent, RunReport, Sink, Stop, StopReason};
use crate::sys::{Lock, Result, Stopwatch, fs, text};
use crate::verify::review::{self, Reviewing};
use crate::verify::{
    Amendment, Baseline, Cause, Checkout, Claim, CommitCopy, Contract, Expected, Halt, JudgeState, Ruling,
};
use crate::workspace::{self, Export};

const PROJECT_SETTINGS: &str = ".omghc/config.toml";

#[derive(Debug, Clone, Default)]
pub(crate) struct JudgeRequest {
    /// `BASE` or `BASE..TIP`. With none, the uncommitted changes.
    pub(crate) range: Option<String>,
    /// With none, the commits' messages.
    pub(crate) task: Option<String>,
    pub(crate) checks: Amendment,
    pub(crate) model: ModelRequest,
}

struct Judging<'a> {
    context: &'a Context,
    request: &'a JudgeRequest,
    revisions: &'a Revisions,
    room: &'a Path,
    sink: Sink<'a>,
    events: RefCell<Vec<RunEvent>>,
    usage: Cell<Usage>,
}

impl JudgeRequest {
    /// An error means that the work could not be judged.
    pub(crate) fn judge(&self, context: &Context, sink: Sink) -> Result<(StopReason, RunReport)> {
        let (room, _lock) = take_room(context)?;
        let judged = self.judge_in(context, &room, sink);
        if let Err(error) = workspace::remove_copies(&room) {
            sink(&RunEvent::Notice { message: format!("a copy was not removed: {error}") });
        }
        judged
    }

    fn judge_in(&self, context: &Context, room: &Path, sink: Sink) -> Result<(StopReason, RunReport)> {
        let stopwatch = Stopwatch::start();
        let revisions = &Revisions::find(context, self.range.as_deref(), &room.join("store"))?;
        let context = &with_trusted_settings(context, revisions, room)?;
        let task = self.task.clone().map_or_else(|| revisions.messages(), Ok)?;
        let judging = Judging {
            context,
            request: self,
            revisions,
            room,
            sink,
            events: RefCell::default(),
            usage: Cell::default(),
        };
        let ending = judging.rule(task.trim())?;

        let new = NewRun { mode: "judge".to_owned(), task, ..NewRun::default() };
        let mut record = Record::new(revisions.title.clone(), new, context.env.cwd(), PathBuf::new());
        record.spent.usage = judging.usage.get();
        record.spent.seconds = stopwatch.elapsed().as_secs_f64();
        let reason = ending.as_ref().map_or_else(|stop| stop.reason, |_| StopReason::Done);
        Ok((reason, RunReport::of_events(&record, judging.events.take()).ending_as(&ending)))
    }
}

/// An empty folder for the copy. What a killed judge left there goes.
fn take_room(context: &Context) -> Result<(PathBuf, Lock)> {
    let mut number = 0;
    loop {
        let room = workspace::copies_dir(&context.env, &context.project, &format!("omghc judge {number}"))?;
        if let Some(lock) = Lock::try_acquire(&room.with_extension("lock"))? {
            workspace::remove_copies(&room)?;
            fs::create_private_dir(&room)?;
            return Ok((room, lock));
        }
        number += 1;
    }
}

/// Work that changes the project's settings is held to those from before it.
fn with_trusted_settings(context: &Context, revisions: &Revisions, room: &Path) -> Result<Context> {
    if !revisions.change_tracked_file(PROJECT_SETTINGS)? {
        return Ok(context.clone());
    }
    let file = room.join("config.toml");
    fs::write(&file, revisions.snapshots.read(&revisions.base, &[PROJECT_SETTINGS.to_owned()])?.concat())?;
    context.with_project_file(&file)
}

impl Judging<'_> {
    fn emit(&self, event: RunEvent) {
        (self.sink)(&event);
        self.events.borrow_mut().push(event);
    }

    fn rule(&self, task: &str) -> Result<Result<Done, Stop>> {
        let Revisions { base, tip, snapshots, .. } = self.revisions;
        if task.is_empty() && snapshots.changed(base, tip)?.is_empty() {
            let stop = Stop::new(StopReason::Stalled, "nothing changed, so there is nothing to judge");
            return Ok(Err(stop));
        }
        let mut checkout = Checkout::new(self.context, &self.room.join("store"));
        checkout.on_progress = Box::new(|command, line| (self.sink)(&RunEvent::of_check(command, line)));
        let (check_target, mut contract) =
            CommitCopy::prepare(checkout, self.room.join("copy"), [base, tip], &self.request.checks)?;
        if contract.reviewing != Reviewing::Off {
            Copilot::find(self.context).map_err(|error| {
                let hint =
                    text::paragraphs(&[error.hint().unwrap_or_default(), "`--no-review` judges without it"]);
                error.with_hint(hint.replace("\n\n", "; "))
            })?;
        }
        self.emit(RunEvent::of_checks(&contract.checks));
        if !check_target.uncommitted_modules.is_empty() {
            let files = text::listed(&check_target.uncommitted_modules, 5);
            let message =
                format!("the checks run without {files}: git ignores that, and only this work uses it");
            self.emit(RunEvent::Notice { message });
        }
        contract.baseline = Some(Baseline::at(self.revisions.base_tree()?));
        contract.check_baseline(&check_target)?;
        if let Some(event) = contract.first_report(&check_target)?.as_ref().and_then(RunEvent::of_baseline) {
            self.emit(event);
        }
        self.rule_on_tip(&check_target, &contract, task)
    }

    fn rule_on_tip(
        &self,
        check_target: &CommitCopy,
        contract: &Contract,
        task: &str,
    ) -> Result<Result<Done, Stop>> {
        let check_run = contract.examine(check_target)?;
        let task = if task.is_empty() { prompt!("review/no-task") } else { task.to_owned() };
        let claim = Claim { task: &task, answer: "", expected: Expected::Changes };
        // No agent is there to hear an objection.
        let mut judge_state = JudgeState::after(true);
        let ruling =
            contract.judge(check_target, &check_run, Some(&claim), &mut judge_state, &mut |question| {
                self.ask(question)
            })?;
        Ok(match ruling {
            Ruling::Done(evidence) => Ok(Done::proven(evidence.verdict(), *evidence)),
            Ruling::Again(feedback) if feedback.cause == Cause::Refusal => {
                Err(Stop::new(StopReason::NotApproved, feedback.label))
            }
            Ruling::Again(_) => Err(Stop::new(StopReason::ChecksFailed, check_run.report.describe())),
            Ruling::Stop(halt @ Halt::NeedsReview(_)) => {
                Err(Stop::from(halt).with_hint("if that is intended, `--allow-test-changes` accepts it"))
            }
            Ruling::Stop(halt) => Err(halt.into()),
        })
    }

    fn ask(&self, question: &str) -> Result<review::Verdict> {
        self.emit(RunEvent::Phase { name: "review".to_owned() });
        let export = Export::create(&self.room.join("review"), &self.revisions.git)?;
        let on_event = &mut |event| {
            if let Event::Spent(spent) = event {
                let mut usage = self.usage.get();
                usage += spent;
                self.usage.set(usage);
            }
        };
        let dir = export.show(&self.revisions.tip)?;
        let verdict = review::ask_in(dir, self.context, &self.request.model, question, on_event)?;
        self.emit(RunEvent::of_review(review::ROLE, None, &verdict));
        Ok(verdict)
    }
}
