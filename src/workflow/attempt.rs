//! One attempt at a job: the ordinary workflow, as a run of its own in a true copy.

use std::ops::Bound;
use std::path::PathBuf;
use std::time::{Instant, SystemTime};

use super::flow::Flow;
use super::job::Job;
use super::progress_file::ProgressFile;
use super::proof::{BASELINE, CHECKS_BEGAN, EarlyCheck};
use super::race_options::Race;
use crate::config::Context;
use crate::delivery::{Delivery, commits};
use crate::run::{ActiveRun, Checkpoints, CopyBaseline, Done, Parent, Record, RunEvent, Stop, StopReason};
use crate::sys::activity::Watched;
use crate::sys::{Cancel, CommitId, Error, Git, IoContext, Project, Result, fs, process, records, text};
use crate::verify::{Baseline, CheckTarget, Checkout, CopySettings};
use crate::workspace::{self, Scratch, TrueCopy};

/// Marks a copy that is whole.
const READY: &str = ".git/omghc-ready";

/// An attempt stores whether its checks work in its copy.
const IS_TRUE_COPY: &str = "is_true_copy";

/// Carries a job to its end.
pub(super) type JobRunner<'a> = &'a (dyn Fn(&ActiveRun, &Job) -> Result<Done, Stop> + Sync);

pub(super) struct Attempt<'a> {
    pub(super) run: &'a ActiveRun<'a>,
    pub(super) job: &'a Job,
    pub(super) progress_file: &'a dyn ProgressFile,
    pub(super) number: u32,
    /// Also thrown when another attempt wins.
    pub(super) cancel: &'a Cancel,
}

impl Attempt<'_> {
    /// Starts it from the commit `base`, or goes on with it. Says whether its work was accepted.
    pub(super) fn make(&self, base: &CommitId, work: JobRunner) -> Result<bool, Stop> {
        let (users, record) = (self.run.context, self.run.record());
        let (copy, is_new) = self.copy(base)?;
        let scratch = Scratch::new(&users.env, &copy.dir)?;
        let tagged = process::tagged(&users.env, &record.owner());
        let mut context = users.clone();
        context.env = scratch
            .temp_vars()
            .into_iter()
            .fold(copy.env(&tagged)?, |env, (name, value)| env.with_var(name, value));
        (context.project, context.cancel) = (Project::find(&copy.dir), self.cancel.clone());
        let _private = Watched::new(&context.project.checkout);
        let agents_env =
            scratch.vars().fold(copy.agent_env(&tagged)?, |env, (name, value)| env.with_var(name, value));
        let sink = &|event: &RunEvent| self.relay(event);
        let run = ActiveRun::attempt(
            &context,
            Parent { run: self.run, agents_env },
            self.number,
            copy.redirect(&record.task)?,
            sink,
        )?;
        if is_new && let Some(baseline) = run.load::<Baseline>(BASELINE)? {
            // Its ignored files are all new, and none of them is the agent's.
            run.save(BASELINE, &Baseline { since: Some(run.check_target().now()?), ..baseline })?;
        }
        let job = self.job_in(&copy, &run)?;
        run.save(Job::KEY, &job)?;
        run.announce();
        let ending = work(&run, &job).map_err(|stop| match self.run.cancel.check() {
            Ok(()) if self.cancel.check().is_err() => {
                Stop::new(StopReason::Cancelled, "another attempt has won")
            }
            _ => stop,
        });
        if let Err(refusal) = &ending
            && run.load(IS_TRUE_COPY)? == Some(false)
        {
            // No agent has worked there, and a resume needs a copy that is made by the settings then.
            let folder = run.folder.clone();
            drop(run);
            records::remove_dir(&folder)?;
            copy.remove()?;
            return Err(refusal.clone());
        }
        Checkpoints::of(&context, &run.record()).bring_home(&commits::repository(users)?)?;
        Ok(run.finish(ending).stop_reason == StopReason::Done)
    }

    /// Also says whether its ignored files were cloned just now.
    fn copy(&self, base: &CommitId) -> Result<(TrueCopy, bool)> {
        let (context, record) = (self.run.context, self.run.record());
        let mut check_target = self.run.check_target_with(Checkout::new(
            context,
            &self.run.folder.join(format!("copy-{}", self.number)),
        ));
        check_target.cancel = self.cancel.clone();
        let copy = TrueCopy::at(room(self.run, &self.number.to_string())?, &check_target.git()?, self.cancel);
        let earlier = record.attempt(self.number)?;
        let is_ready = copy.dir.join(READY);
        if earlier.is_some() && is_ready.exists() {
            // A kill may have hit a git there. The resume has stopped any that survived.
            crate::workspace::unlock(&check_target.git()?.inside(&copy.dir), &copy.dir.join(".git"))?;
            let is_refilled = copy.restore_clones()?;
            return Ok((copy, is_refilled));
        }
        self.relay(&RunEvent::Phase { name: "copying the project".to_owned() });
        check_target.prepare_copy(&copy, &self.job.contract.checks, base, &[])?;
        if self.number == 1 {
            self.run.show_left_out(&copy)?;
        }
        match earlier {
            Some(mut attempt) if attempt.stop.is_some() => {
                attempt.edits = Some(copy.dir.clone());
                Checkpoints::of(context, &attempt).bring_back(&check_target.git()?)?;
            }
            Some(attempt) => {
                self.run
                    .notice(format!("{} was killed and its copy is gone, so it starts again", attempt.id));
                records::remove_dir(&attempt.folder)?;
            }
            None => {}
        }
        fs::write(&is_ready, "").map(|()| (copy, true))
    }

    /// With whatever leads into the user's checkout leading into the copy.
    fn job_in(&self, copy: &TrueCopy, attempt: &ActiveRun) -> Result<Job, Stop> {
        let delivery =
            Delivery { in_copy: false, branch: None, pull_request: None, ..self.job.delivery.clone() };
        let mut job = Job {
            delivery,
            race: Race::default(),
            background: copy.redirect(&self.job.background)?,
            ..self.job.clone()
        };
        job.model.model = self.job.race.model_of(self.number).map(str::to_owned).or(job.model.model);
        if let Some(revision) = &mut job.revision {
            revision.request = copy.redirect(&revision.request)?;
            revision.earlier_task = copy.redirect(&revision.earlier_task)?;
        }
        for command in &mut job.contract.checks.commands {
            *command = copy.redirect(command)?;
        }
        if let Some(users) = self.progress_file.path(&job)? {
            let own = PathBuf::from(copy.redirect(&users.to_string_lossy())?);
            let apart = attempt.folder.join("list").join(users.file_name().unwrap_or_default());
            let is_in_copy = attempt.step("has_list", || {
                let has_it = own.starts_with(&copy.dir) && fs::is_same_file_content(&own, &users);
                if !has_it {
                    fs::write(&apart, fs::read_verbatim(&users)?.unwrap_or_default())?;
                }
                Ok(has_it)
            })?;
            self.progress_file.set_path(&mut job, if is_in_copy { &own } else { &apart })?;
        }
        Ok(job)
    }

    /// An only attempt is the run itself, to whoever watches.
    fn relay(&self, event: &RunEvent) {
        match event {
            RunEvent::Start { .. } | RunEvent::Answer { .. } => {}
            _ if self.job.race.attempts() > 1 => {
                self.run.emit(&RunEvent::Attempt { attempt: self.number, event: event.clone().into() });
            }
            RunEvent::End(_) => {}
            _ => {
                // A revision's rounds are counted on from the run's.
                let mut event = event.clone();
                if let (RunEvent::RoundStart { round } | RunEvent::RoundEnd { round, .. }, Some(revision)) =
                    (&mut event, &self.job.revision)
                {
                    *round += revision.rounds_before;
                }
                self.run.emit(&event);
            }
        }
    }
}

fn room(run: &ActiveRun, number: &str) -> Result<PathBuf> {
    Ok(run.record().copies(run.context)?.join(number))
}

/// `None` if it is gone.
pub(super) fn copy_of(run: &ActiveRun, attempt: &Record) -> Result<Option<TrueCopy>> {
    let number = attempt.folder.file_name().unwrap_or_default().to_string_lossy();
    let copy = TrueCopy::at(room(run, &number)?, &commits::repository(run.context)?, &run.cancel);
    Ok(copy.dir.join(READY).exists().then_some(copy))
}

/// The time in which an agent may have worked there. What changed later is the output of the checks.
pub(super) fn working_time(
    copy: &TrueCopy,
    attempt: &Record,
) -> Result<(Bound<SystemTime>, Bound<SystemTime>)> {
    let mark = copy.dir.join(READY);
    let ready = mark.metadata().and_then(|mark| mark.modified()).or_cannot("read", &mark)?;
    Ok((Bound::Excluded(ready), attempt.load(CHECKS_BEGAN)?.map_or(Bound::Unbounded, Bound::Included)))
}

/// For an attempt that has not begun: stops it unless the checks work in its copy as they do for the user.
pub(super) fn require_true_copy(flow: &Flow) -> Result<(), Stop> {
    let run = flow.run;
    let Some(parent_run) = run.part_of() else { return Ok(()) };
    let mut contract = flow.proof.pinned(&flow.job.contract)?;
    // Release 1.1.0 stored no verdict.
    let has_begun =
        run.load(IS_TRUE_COPY)? == Some(true) || contract.baseline.is_some() || run.spent().iterations > 0;
    if has_begun || contract.checks.is_empty() {
        return Ok(());
    }
    let copy = copy_of(parent_run, &run.record())?.ok_or_else(|| Error::not_found("its copy is gone"))?;
    let users_job = parent_run.load::<Job>(Job::KEY)?;
    let users = commits::repository(parent_run.context)?;
    let is_at_users_commit = users.inside(&copy.dir).head()? == users.head()?;
    let baseline = CopyBaseline {
        run: parent_run,
        copy: &copy,
        settings: &CopySettings::of(parent_run.context),
        checks: &users_job.as_ref().unwrap_or(flow.job).contract.checks,
        is_comparable: is_at_users_commit || !flow.job.delivery.commits,
        retry: "start the run again",
    };
    let began = Instant::now();
    let pinned = baseline.pin(|| run.pin(&mut contract));
    // One that was interrupted, or has lost the race, has no verdict.
    run.cancel.check()?;
    run.save(IS_TRUE_COPY, &pinned.is_ok())?;
    flow.proof.keep_early_check(EarlyCheck { contract, check_run: pinned?, took: began.elapsed() });
    Ok(())
}

/// A commit can't carry such work out of a copy.
pub(super) fn refuse_work_in_submodules(run: &ActiveRun) -> Result<(), Stop> {
    let git = |context: &Context| Git::new(&context.env, &context.project.checkout);
    let Some(parent_run) =
        run.part_of().filter(|_| run.context.project.checkout.join(".gitmodules").exists())
    else {
        return Ok(());
    };
    let start = Checkpoints::of(run.context, &run.record()).round(0)?;
    let kept = workspace::undeliverable(
        &git(parent_run.context),
        &git(run.context),
        &start,
        &run.folder.join("kept"),
    )?;
    if kept.is_empty() {
        return Ok(());
    }
    let detail = format!(
        "changes inside a submodule can't be merged from a copy, so they are kept as a patch: {}",
        text::listed(&kept, 5)
    );
    Err(Stop::new(StopReason::Blocked, detail)
        .with_hint("run the task without `--commit`, `--branch`, `--pr` and `--race`"))
}
