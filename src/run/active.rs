//! A run in the hands of the one process that works on it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::checkout_watch::CheckoutWatch;
use super::pool::CreditPool;
use super::record::NewRun;
use super::{Budget, Done, Origin, Record, RunEvent, Sink, Spent, Stop, StopReason, Summary};
use crate::config::Context;
use crate::copilot::{Driver, SessionId, transcript};
use crate::project::secrets::{self, Secrets};
use crate::sys::{
    Cancel, Env, Error, ErrorKind, Lock, Project, Result, Stopwatch, fs, process, records, text, time,
};
use crate::verify::{Evidence, Report, SharedBaseline};

/// Threads can share it. Dropped without [`ActiveRun::finish`], it is left as a kill would leave it.
pub(crate) struct ActiveRun<'a> {
    pub(crate) context: &'a Context,
    /// Thrown by a signal, by `omghc cancel`, by the time budget and when the checkout is disturbed.
    pub(crate) cancel: Cancel,
    pub(crate) folder: PathBuf,
    pub(crate) secrets: Secrets,
    /// While a list works on it, its credits are the list's.
    pub(crate) pool: Option<Arc<CreditPool>>,
    pub(super) paused_until: Mutex<Option<Instant>>,
    /// Each turn since the last look at the files, with its transcript's length at the start.
    pub(super) turns: Mutex<Vec<(SessionId, u64)>>,
    pub(super) parent_run: Option<Parent<'a>>,
    pub(super) commons: Commons,
    record: Mutex<Record>,
    sink: Sink<'a>,
    opened: (Stopwatch, f64),
    _locks: (Lock, Option<Lock>),
}

impl<'a> ActiveRun<'a> {
    /// Records a new run. Call [`Self::announce`] when the work begins.
    pub(crate) fn start(context: &'a Context, new: NewRun, sink: Sink<'a>) -> Result<Self> {
        refuse_nesting(context)?;
        let project = &context.project;
        project.runtime_dir("state")?;
        let edits = new.edits.then(|| project.checkout.clone());
        let _numbering = Lock::acquire(&Record::root(project).join("number.lock"))?;
        let editing = edits.as_deref().map(|checkout| lock_checkout(project, checkout)).transpose()?;
        let number = Record::folders(project)?.first().map_or(1, |(number, _)| number + 1);
        let id = format!("{}-{number}", new.mode);
        let folder = Record::root(project).join(&id);
        let lock = Lock::acquire_unless(&folder.join("lock"), &context.cancel)?;
        records::forget_backups(&folder)?;
        let record = Record { edits, ..Record::new(id, new, context.env.cwd(), folder) };
        let run = Self::open(context, record, sink, (lock, editing))?;
        if let Err(error) = super::expiry::expire(context) {
            run.notice(format!("old runs were not removed: {error}"));
        }
        Ok(run)
    }

    /// Takes a stopped or killed run up again, and stops what is left of its processes. `budget` beats the old one.
    pub(crate) fn resume(
        context: &'a Context,
        stored: &Record,
        budget: Budget,
        sink: Sink<'a>,
    ) -> Result<Self> {
        refuse_nesting(context)?;
        let run = Self::take_up(context, stored, budget, sink)?;
        // A kill may have hit a git. If this fails, the first git command that meets a lock names it.
        let _ = super::Checkpoints::of(context, &run.record()).unlock();
        Ok(run)
    }

    /// As [`Self::resume`], for a run that an agent may have. `stored` need not be stored yet.
    pub(super) fn take_up(
        context: &'a Context,
        stored: &Record,
        budget: Budget,
        sink: Sink<'a>,
    ) -> Result<Self> {
        let lock = Lock::try_acquire(&stored.folder.join("lock"))?.ok_or_else(|| {
            Error::new(
                ErrorKind::Busy,
                format!("{} is still running, as process {}", stored.title(), stored.pid),
            )
            .with_hint(format!(
                "follow it with `omghc logs {0} -f`, or stop it with `omghc cancel {0}`",
                stored.id
            ))
        })?;
        let mut record = Record::read(&stored.folder)?.unwrap_or_else(|| stored.clone());
        record.edits = record.edits.map(|_| context.project.checkout.clone());
        let shared = record.edits.as_deref().filter(|_| record.origin != Origin::Attempt);
        let editing = shared.map(|checkout| lock_checkout(&context.project, checkout)).transpose()?;
        process::stop_tagged(&record.owner());
        fs::remove(&record.cancel_file())?;
        let killed = record.in_flight.clone().into_iter().collect();
        charge_killed_turns(context, &mut record);
        record.budget = budget.or(record.budget);
        // Its last end has shown them. After a kill, none has.
        if record.stop.take().is_some() {
            record.warnings.clear();
        }
        record.strength = None;
        record.dismissed = false;
        record.is_undone = false;
        Ok(Self { turns: Mutex::new(killed), ..Self::open(context, record, sink, (lock, editing))? })
    }

    fn open(
        context: &'a Context,
        mut record: Record,
        sink: Sink<'a>,
        locks: (Lock, Option<Lock>),
    ) -> Result<Self> {
        context.env.make_state_private();
        if record.origin != Origin::Attempt {
            record.budget = record.budget.or_default_credits(context);
            // Only `status --global` needs it, so it must not stop the work.
            let _ = super::projects::add(context);
        }
        let secrets = Secrets::of(context);
        // As a model gets it, so a resumed run has the same task, whichever variables are set then.
        record.task = secrets.redact_certain(&record.task);
        let run = Self {
            context,
            cancel: context
                .cancel
                .or_file(record.cancel_file())
                .or_unless(CheckoutWatch::of(context, &record)?)
                .or_after(record.budget.time_left(&record.spent)),
            folder: record.folder.clone(),
            secrets,
            pool: None,
            paused_until: Mutex::new(None),
            turns: Mutex::default(),
            opened: (Stopwatch::start(), record.spent.seconds),
            parent_run: None,
            commons: Commons::default(),
            record: Mutex::new(record),
            sink,
            _locks: locks,
        };
        crate::sys::guarded::note_run(&run.folder);
        run.record_confinement()?;
        Ok(run)
    }

    pub(crate) fn announce(&self) {
        let Record { id: run, mode, task, budget, .. } = self.record();
        let resumed = self.record().log().exists();
        self.emit(&RunEvent::Start { run, mode, task, resumed, budget });
        if !resumed && self.parent_run.is_none() && self.record().task.contains(secrets::MARK) {
            self.notice(format!("a secret in the task reaches the agent as {}", secrets::MARK));
        }
        self.announce_confinement();
    }

    fn locked(&self) -> MutexGuard<'_, Record> {
        let mut record = self.record.lock().unwrap_or_else(PoisonError::into_inner);
        record.spent.seconds = self.opened.1 + self.opened.0.elapsed().as_secs_f64();
        record
    }

    pub(crate) fn record(&self) -> Record {
        let mut record = self.locked().clone();
        if let Some(pool) = &self.pool {
            record.budget.max_credits = pool.report(&record.id, record.spent.usage.credits);
        }
        record
    }

    pub(crate) fn spent(&self) -> Spent {
        self.locked().spent
    }

    /// Changes the record and stores it, in one step.
    pub(crate) fn update(&self, change: impl FnOnce(&mut Record)) -> Result<()> {
        let mut record = self.locked();
        change(&mut record);
        record.updated_at = Timestamp::now();
        record.write()?;
        let stored = self.parent_run.is_some().then(|| record.clone());
        drop(record);
        stored.map_or(Ok(()), |stored| self.report(&stored))
    }

    /// What [`ActiveRun::save`] stored under `key`, in this process or an earlier one.
    pub(crate) fn load<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        self.locked().load(key)
    }

    pub(crate) fn save(&self, key: &str, value: &impl Serialize) -> Result<()> {
        self.update(|record| drop(record.state.insert(key.to_owned(), serde_json::json!(value))))
    }

    /// Does `work` once: after a resume, its stored result is returned.
    pub(crate) fn step<T: Serialize + DeserializeOwned>(
        &self,
        key: &str,
        work: impl FnOnce() -> Result<T, Stop>,
    ) -> Result<T, Stop> {
        if let Some(result) = self.load(key)? {
            return Ok(result);
        }
        let result = work()?;
        self.save(key, &result)?;
        Ok(result)
    }

    /// The next round's number, unless the budget forbids one. The caller counts it in `spent.iterations`.
    pub(crate) fn next_round(&self) -> Result<u32, Stop> {
        self.cancel.check()?;
        self.claim_round()?;
        Ok(self.spent().iterations + 1)
    }

    pub(crate) fn phase(&self, name: &str) -> Result<()> {
        self.emit(&RunEvent::Phase { name: name.to_owned() });
        self.update(|record| name.clone_into(&mut record.phase))
    }

    pub(crate) fn notice(&self, message: impl Into<String>) {
        self.emit(&RunEvent::Notice { message: message.into() });
    }

    pub(crate) fn emit(&self, event: &RunEvent) {
        let event = event.redacted(&self.secrets);
        if !event.is_fleeting() {
            self.locked().keep(&event);
        }
        (self.sink)(&event);
    }

    pub(crate) fn end_round(
        &self,
        before: Spent,
        report: &Report,
        files_changed: Option<usize>,
        remark: &str,
    ) {
        let now = self.spent();
        self.emit(&RunEvent::RoundEnd {
            round: now.iterations,
            checks: report.0.clone(),
            files_changed,
            credits: now.usage.credits - before.usage.credits,
            seconds: now.seconds - before.seconds,
            remark: remark.to_owned(),
        });
    }

    pub(super) fn stop_of(&self, ending: Result<Done, Stop>) -> Stop {
        match ending {
            Ok(done) => Stop::new(StopReason::Done, done.detail),
            Err(stop) if stop.reason == StopReason::Interrupted && self.record().cancel_file().exists() => {
                Stop::new(StopReason::Cancelled, "you stopped it")
            }
            // Whatever fails in a checkout that is disturbed does so because of that.
            Err(stop) => match self.cancel.check() {
                Err(error)
                    if error.kind() == ErrorKind::Disturbed && stop.reason != StopReason::Disturbed =>
                {
                    error.into()
                }
                _ => stop,
            },
        }
    }

    /// Ends the run with what was achieved, or with why it stopped.
    pub(crate) fn finish(self, ending: Result<Done, Stop>) -> Summary {
        let evidence = ending.as_ref().ok().and_then(|done| done.evidence.clone());
        let record = self.record();
        let mut stop = self.stop_of(ending);
        stop.detail = self.secrets.redact(&stop.detail);
        if record.origin == Origin::Project {
            stop.hint = stop.hint.map(|hint| super::hints::naming(&hint, &record.id));
        }
        process::stop_tagged(&record.owner());
        let recorded = self.restore_swept_records().and_then(|()| {
            self.update(|record| {
                record.stop = Some(stop.clone());
                record.strength = evidence.as_ref().map(Evidence::strength);
            })
        });
        if let Err(error) = recorded {
            self.notice(format!("the run's end was not recorded: {error}"));
        }
        if stop.reason == StopReason::Done {
            // At worst an empty file stays.
            let _ = std::fs::remove_file(record.waiver(&self.context.env));
        }
        let summary = record.summary(stop, evidence).redacted(&self.secrets);
        self.emit(&RunEvent::End(summary.clone().into()));
        if summary.stop_reason == StopReason::Disturbed {
            self.make_way_for_stash();
        }
        summary
    }
}

fn refuse_nesting(context: &Context) -> Result<()> {
    match Driver::above(&context.env) {
        None | Some((Driver::Ask, _)) => Ok(()),
        Some((driver, _)) => Err(Error::usage(format!(
            "an agent in an omghc {} cannot start a workflow or team",
            driver.name()
        ))
        .with_hint("do the work directly")),
    }
}

/// Held by whatever edits a checkout.
pub(super) fn lock_checkout(project: &Project, checkout: &Path) -> Result<Lock> {
    let name = format!("editing.{}.lock", text::digest(checkout.as_os_str().as_encoded_bytes()));
    Lock::try_acquire(&Record::root(project).join(name))?.ok_or_else(|| {
        let holder = Record::live(project)
            .unwrap_or_default()
            .into_iter()
            .find(|run| run.edits.as_deref() == Some(checkout));
        let holder = holder.map_or("another run".to_owned(), |run| {
            format!("{} ({:?}, process {})", run.title(), text::one_line(&run.task, 60), run.pid)
        });
        Error::new(ErrorKind::Busy, format!("{holder} is already editing this checkout"))
            .with_hint("wait for it, stop it with `omghc cancel`, or work in another git worktree")
    })
}

fn charge_killed_turns(context: &Context, record: &mut Record) {
    let mut last_active = record.updated_at;
    for (session, start) in std::mem::take(&mut record.in_flight) {
        record.spent.usage += transcript::usage(&context.env, session, start);
        let written =
            transcript::path(&context.env, session).metadata().and_then(|metadata| metadata.modified());
        last_active = last_active.max(written.ok().and_then(|at| at.try_into().ok()).unwrap_or_default());
    }
    record.spent.seconds += time::age(record.updated_at, last_active).as_secs_f64();
}

pub(crate) struct Parent<'a> {
    pub(crate) run: &'a ActiveRun<'a>,
    /// What the attempt's agents run in.
    pub(crate) agents_env: Env,
}

/// What a run's attempts take turns at.
#[derive(Default)]
pub(super) struct Commons {
    /// Those that have begun a round which is not counted yet.
    pub(super) rounds: Mutex<BTreeSet<String>>,
    /// Checks may share a database or a port.
    pub(super) checks: Mutex<()>,
    pub(super) baseline: SharedBaseline,
}
