//! Work that is ready to start or to go on, here or in the background.

use std::time::Duration;

use super::handing_over::Predecessor;
use super::list::{self, PreparedList};
use super::listing;
use crate::config::Context;
use crate::run::{ActiveRun, Record, RunEvent, RunOptions, Sink, Summary, background};
use crate::sys::{Awake, Cancel, Error, ErrorKind, IoContext, Result, fs, process};
use crate::team;
use crate::workflow::{self, AskUser, Job, Sequel};

/// Each look at a team on Actions is a fetch.
const ACTIONS_POLL: Duration = Duration::from_secs(15);

/// The ways to ask whoever has started the work, if they are there.
#[derive(Clone, Copy, Default)]
pub(crate) struct Person<'a> {
    pub(crate) ask_user: Option<AskUser<'a>>,
    pub(crate) review_plan: Option<team::ReviewPlan<'a>>,
}

pub(crate) enum Launch {
    New(Context, Box<workflow::Prepared>, Option<Box<Predecessor>>),
    Resumed(Context, Box<Record>, RunOptions, Sequel),
    /// A new loop that goes on from a finished run.
    Revision(Context, Box<workflow::Prepared>, Box<Record>, Sequel),
    Task(Context, u64, RunOptions),
    Team(Box<team::Prepared>),
    List(Context, Box<PreparedList>),
}

impl Launch {
    pub(crate) fn context(&self) -> &Context {
        match self {
            Self::New(context, ..)
            | Self::Resumed(context, ..)
            | Self::Revision(context, ..)
            | Self::Task(context, ..)
            | Self::List(context, _) => context,
            Self::Team(prepared) => &prepared.context,
        }
    }

    /// Works until the run ends.
    pub(crate) fn drive(&self, sink: Sink, person: Person) -> Result<Summary> {
        let _awake = Awake::hold(&self.context().env);
        match self {
            Self::Task(context, id, terms) => background::work(context, *id, Some(terms), sink),
            Self::Team(prepared) if prepared.manifest.actions.is_some() => follow_on_actions(prepared, sink),
            Self::Team(prepared) => Ok(prepared.open(sink)?.lead(prepared.plan_review(person.review_plan))),
            _ => match self.record(sink)? {
                run if run.record().is_list() => list::drive(run),
                run => workflow::drive(run, person.ask_user),
            },
        }
    }

    /// Records the run, and has another omghc work on it. Gives its id and that process's.
    pub(crate) fn detach(&self, sink: Sink) -> Result<(String, u32)> {
        let (context, record) = (self.context(), self.record(sink)?.record());
        let log = record.folder.join("output.log");
        let mut command = process::omghc(&context.env)?;
        command.args(["continue", &record.id]);
        let mut child = process::detach(command, &log)?;
        // The next command must find it running.
        let has_it = |pid| Record::read(&record.folder).map(|now| now.is_some_and(|now| now.pid == pid));
        while !has_it(child.id())? {
            if child.try_wait().or_cannot("wait for", &record.id)?.is_some() && !has_it(child.id())? {
                return Err(Error::new(
                    ErrorKind::Io,
                    format!("{} did not start: {}", record.id, fs::read_tail(&log, 2000)?.trim()),
                ));
            }
            context.cancel.sleep(Cancel::POLL / 10)?;
        }
        Ok((record.id, child.id()))
    }

    /// Stores the run with its terms, and does none of it.
    fn record<'a>(&'a self, sink: Sink<'a>) -> Result<ActiveRun<'a>> {
        match self {
            Self::New(context, prepared, predecessor) => {
                let run = prepared.start(context, sink)?;
                predecessor.iter().try_for_each(|predecessor| predecessor.retire(&run)).map(|()| run)
            }
            Self::Revision(context, prepared, earlier, sequel) => {
                let run = prepared.start(context, sink)?;
                sequel.store(&run, earlier, &RunOptions::default()).map(|()| run)
            }
            Self::Resumed(context, record, terms, sequel) => {
                let mut budget = terms.budget.budget();
                if record.is_done() {
                    budget = budget.or(workflow::renewed_budget(record)?);
                }
                let run = ActiveRun::resume(context, record, budget, sink)?;

                sequel.store(&run, record, terms)?;
                if record.is_list() {
                    list::amend(&run, terms)?;
                }
                if let Some(mut job) = run.load::<Job>(Job::KEY)? {
                    job.contract.amend(context, &terms.checks)?;
                    job.contract.allow_old_failures |= context.settings.run.allow_old_failures;
                    terms.model.lay_over(&mut job.model);
                    run.save(Job::KEY, &job)?;
                }
                Ok(run)
            }
            Self::Task(context, id, terms) => {
                background::reopen(context, *id, terms, sink).map(|(run, _)| run)
            }
            Self::Team(prepared) => Ok(prepared.open(sink)?.into_run()),
            Self::List(context, prepared) => prepared.start(context, sink),
        }
    }
}

fn follow_on_actions(prepared: &team::Prepared, sink: Sink) -> Result<Summary> {
    let (context, team) = (&prepared.context, &prepared.team);
    if let Err(unplanned) = prepared.dispatch(None, sink)? {
        return Ok(*unplanned);
    }
    let id = format!("actions-{}", team.name);
    let mut shown = None;
    loop {
        let events = listing::find(context, &id)?.events()?;
        let start = events.iter().rposition(|event| matches!(event, RunEvent::Start { .. })).unwrap_or(0);
        for event in &events[shown.replace(events.len()).unwrap_or(start)..] {
            sink(event);
            if let RunEvent::End(summary) = event {
                return Ok((**summary).clone());
            }
        }
        context.cancel.sleep(ACTIONS_POLL)?;
    }
}
