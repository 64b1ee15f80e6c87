//! The run of a mode or a goal. Copilot does its work, so omghc holds it only for a moment at each stop.

use std::path::PathBuf;

use super::{ActiveRun, Budget, Done, Inbox, NewRun, Record, RunEvent, Stop, unheard};
use crate::config::Context;
use crate::copilot::transcript::{self, Exchange};
use crate::copilot::{Driver, SessionId, ledger, turn_end};
use crate::project::session_store;
use crate::session::ask::as_typed;
use crate::sys::{Result, fs, text};
use crate::verify::{Checks, Report};

const EXCHANGES_READ: usize = 20;

#[derive(Clone, Copy)]
pub(crate) struct InSession<'a> {
    pub(crate) context: &'a Context,
    pub(crate) session: &'a str,
    pub(crate) mode: &'a str,
}

/// What follows a round.
#[derive(Default)]
pub(crate) struct Sequel {
    /// The limit that forbids another.
    pub(crate) spent_budget: Option<Stop>,
    /// New messages from `omghc tell`, for the agent.
    pub(crate) news: String,
}

impl<'a> InSession<'a> {
    fn folder(self) -> PathBuf {
        session_store::dir(&self.context.env, self.session).join(format!("{}-run", self.mode))
    }

    pub(crate) fn stored(self) -> Result<Option<Record>> {
        Record::read(&self.folder())
    }

    /// The task with what the user has said since it began, here or through `omghc tell`.
    pub(crate) fn amend(self, task: &str) -> Result<String> {
        let Some(record) = self.stored()? else { return Ok(task.to_owned()) };
        let mut messages = record.told()?;
        let is_later = |exchange: &Exchange| exchange.at.is_some_and(|at| at > record.started_at);
        let typed = self.exchanges()?.into_iter().filter(is_later).map(|exchange| as_typed(&exchange.prompt));
        let is_news = |prompt: &String| turn_end::is_from_the_user(prompt) && !prompt.contains(task);
        messages.extend(typed.filter(is_news).map(|prompt| text::abridge(&prompt, 2000)));
        Ok(super::inbox::amended(task, &messages))
    }

    /// What the agent said last.
    pub(crate) fn last_answer(self) -> Result<String> {
        let mut answers = self.exchanges()?.into_iter().map(|exchange| exchange.answer);
        Ok(answers.rfind(|answer| !answer.is_empty()).unwrap_or_default())
    }

    fn exchanges(self) -> Result<Vec<Exchange>> {
        let Ok(session) = self.session.parse() else { return Ok(Vec::new()) };
        transcript::recent(&transcript::path(&self.context.env, session), EXCHANGES_READ)
    }

    /// For one that has none stored.
    pub(crate) fn new_record(self, task: &str, budget: Budget) -> Record {
        let id = format!("{}-{}", self.mode, text::head(&session_store::folder_name(self.session), 8));
        let new = NewRun { mode: self.mode.to_owned(), task: task.to_owned(), budget, ..NewRun::default() };
        Record::new(id.trim_end_matches('-').to_owned(), new, self.context.env.cwd(), self.folder())
    }

    /// Replaces the session's earlier run in this mode.
    pub(crate) fn begin(
        self,
        task: &str,
        budget: Budget,
        checks: Option<&Checks>,
        first: Option<&Report>,
    ) -> Result<()> {
        fs::remove_dir(&self.folder())?;
        fs::create_private_dir(&self.folder())?;
        let run = self.hold(&self.new_record(task, budget))?;
        run.announce();
        if let Some(checks) = checks {
            run.show_checks(checks);
        }
        run.show_baseline(first.unwrap_or(&Report::default()));
        Ok(())
    }

    /// Counts a round, and what Copilot has spent on it.
    pub(crate) fn end_round(self, answer: &str, report: &Report, remark: &str) -> Result<Sequel> {
        let Some(stored) = self.stored()? else { return Ok(Sequel::default()) };
        let run = self.hold(&stored)?;
        run.update(|record| record.spent.iterations += 1)?;
        if !answer.is_empty() {
            run.emit(&RunEvent::Reply { text: text::abridge(answer, 3000) });
        }
        run.end_round(stored.spent, report, None, remark);
        let record = run.record();
        Ok(Sequel { spent_budget: record.budget.allow_round(&record.spent).err(), news: Inbox(&run).news()? })
    }

    pub(crate) fn end(self, ending: Result<Done, Stop>) -> Result<()> {
        let Some(stored) = self.stored()?.filter(|stored| stored.stop.is_none()) else { return Ok(()) };
        let run = self.hold(&stored)?;
        run.update(|record| record.in_flight.clear())?;
        run.finish(ending);
        Ok(())
    }

    /// For one that has ended, and goes on in its session.
    pub(crate) fn go_on(self) -> Result<()> {
        self.stored()?
            .filter(|stored| stored.stop.is_some())
            .map_or(Ok(()), |stored| self.hold(&stored).map(|run| run.announce()))
    }

    /// The session's work since the last time counts as a turn of the run.
    fn hold(self, stored: &Record) -> Result<ActiveRun<'a>> {
        let run = ActiveRun::take_up(self.context, stored, Budget::default(), &unheard)?;
        if let Ok(session) = self.session.parse() {
            let length = transcript::length(&self.context.env, session);
            run.update(|record| record.in_flight.extend([(session, length)]))?;
            stored
                .in_flight
                .get(&session)
                .map_or(Ok(()), |start| self.add_usage(&run, session, *start, length))?;
        }
        Ok(run)
    }

    /// Enters the session's spending in the ledger, once, although a goal and a mode may both have held it.
    fn add_usage(self, run: &ActiveRun, session: SessionId, start: u64, end: u64) -> Result<()> {
        let env = &self.context.env;
        // omghc has entered its own calls.
        if Driver::above(env).is_some_and(|(_, driven)| driven == session) {
            return Ok(());
        }
        let mark = session_store::dir(env, self.session).join("accounted.json");
        let start = start.max(fs::read_json(&mark)?.unwrap_or(0));
        ledger::record(
            env,
            &run.record().payer(&self.context.project),
            "in Copilot",
            transcript::usage(env, session, start),
        )?;
        fs::write_json(&mark, &end)
    }
}
