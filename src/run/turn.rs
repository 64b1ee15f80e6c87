//! A Copilot turn under a run's budget.

use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::{ActiveRun, Record, RunEvent, Stop, StopReason};
use crate::catalog::prompt;
use crate::config::ModelRequest;
use crate::copilot::{Copilot, Driver, Event, Outcome, Started, Turn, Usage, transcript};
use crate::sys::{Cancel, ErrorKind, Result, text, time};

/// One turn's waits, in quarters of the setting `run.rate_limit_wait`. A rate limit's start at the third.
const WAITS: [u32; 7] = [1, 2, 4, 8, 16, 32, 64];

impl ActiveRun<'_> {
    /// A turn that this run pays for and cleans up after.
    pub(crate) fn new_turn(&self, driver: Driver, model: &ModelRequest) -> Turn {
        let record = self.root_run().record();
        Turn {
            env: self.parent_run.as_ref().map(|parent_run| parent_run.agents_env.clone()),
            credits_left: record.budget.credits_left(&record.spent),
            run: Some(record.payer(&self.context.project)),
            owner: Some(self.record().owner()),
            vars: self.agents_vars(),
            ..Turn::new(self.context, driver, model)
        }
    }

    pub(super) fn relay(&self, event: &Event) {
        match event {
            Event::Tool { name, detail } => {
                self.emit(&RunEvent::Tool { name: name.clone(), detail: text::one_line(detail, 200) });
            }
            Event::Notice(message) => self.notice(message),
            _ => {}
        }
    }

    /// Runs a turn, with its tools and notices as the run's events.
    pub(crate) fn turn(&self, turn: &Turn, prompt: &str) -> Result<Outcome, Stop> {
        self.turn_in(None, turn, prompt)
    }

    pub(crate) fn turn_in(
        &self,
        early: Option<Started<'_>>,
        turn: &Turn,
        prompt: &str,
    ) -> Result<Outcome, Stop> {
        let limit = Some(self.context.settings.run.turn_timeout).filter(|limit| !limit.is_zero());
        let on_event = &mut |event| self.relay(&event);
        self.supervise(limit, turn, early, prompt, &self.cancel, on_event).map_err(|stop| match limit {
            Some(limit) if stop.reason == StopReason::Timeout && self.cancel.check().is_ok() => Stop::new(
                StopReason::Timeout,
                format!("one turn took more than {}", time::brief(limit)),
            )
            .with_hint(
                "read `omghc logs`, raise the setting run.turn_timeout if need be, then `omghc continue`",
            ),
            _ => stop,
        })
    }

    /// Runs a turn within the budget, counts what it spends and waits out rate limits and outages, with
    /// every other turn paused.
    ///
    /// `started` is a process that was started early for `turn`. `cancel` is the run's own or a child of it.
    /// `limit` is for each Copilot call, so that a rate limit's pause does not use it up.
    pub(crate) fn supervise(
        &self,
        limit: Option<Duration>,
        turn: &Turn,
        mut started: Option<Started<'_>>,
        prompt: &str,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Outcome, Stop> {
        let mut waits = 0;
        loop {
            self.root_run().wait_out_pause(cancel)?;
            let record = self.root_run().record();
            record.budget.allow_turn(&record.spent)?;
            let turn = Turn { credits_left: record.budget.credits_left(&record.spent), ..turn.clone() };
            match self.charged(&turn, started.take(), prompt, &cancel.or_after(limit), on_event) {
                Err(error) if [ErrorKind::RateLimit, ErrorKind::Outage].contains(&error.kind()) => {
                    let is_outage = error.kind() == ErrorKind::Outage;
                    let Some(quarters) = WAITS.get(waits + if is_outage { 0 } else { 2 }) else {
                        return Err(error.into());
                    };
                    if is_outage && waits == 0 {
                        self.notice(text::one_line(&error.to_string(), 300));
                    }
                    self.pause(
                        self.context.settings.run.rate_limit_wait.saturating_mul(*quarters) / 4,
                        is_outage,
                        cancel,
                    )?;
                    waits += 1;
                }
                // Copilot's own cap ends a turn with no answer.
                Err(error) if error.kind() == ErrorKind::EmptyAnswer => {
                    record.budget.allow_turn(&self.root_run().spent())?;
                    return Err(error.into());
                }
                result => return Ok(result?),
            }
        }
    }

    /// A turn whose answer must parse. A malformed one is asked for again once, and never passes for a good one.
    pub(crate) fn turn_for<T>(
        &self,
        turn: &Turn,
        prompt: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Stop> {
        let fault = match parse(&self.turn(turn, prompt)?.answer) {
            Ok(parsed) => return Ok(parsed),
            Err(fault) => fault,
        };
        self.notice(format!("asking again, because {fault}"));
        parse(&self.turn(turn, &prompt!("run/malformed", fault = fault))?.answer).map_err(|fault| {
            Stop::new(StopReason::MalformedReply, format!("the model's reply was unusable twice: {fault}"))
        })
    }

    fn charged(
        &self,
        turn: &Turn,
        started: Option<Started<'_>>,
        prompt: &str,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Outcome> {
        let start = transcript::length(&self.context.env, turn.session);
        self.update(|record| record.in_flight.extend([(turn.session, start)]))?;
        self.turns.lock().unwrap_or_else(PoisonError::into_inner).push((turn.session, start));
        let mut usage = Usage::default();
        let on_event = &mut |event| {
            if let Event::Spent(spent) = event {
                usage += spent;
            }
            on_event(event);
        };
        let (prompt, start) =
            (&self.with_note_on_sandbox(turn, prompt), transcript::length(&self.context.env, turn.session));
        let outcome = Copilot::find(self.context)
            .and_then(|copilot| copilot.run_in(started, turn, prompt, cancel, on_event));
        // It only informs.
        let _ = self.name_denials(turn, start);
        // A user who named no limit needs no warning about it.
        let limit = self.root_run().record().budget.max_credits;
        let (mut is_unmetered, has_limit) =
            (false, limit.is_some() && limit != self.context.settings.run.max_credits);
        let by_model = |record: &mut Record| {
            if usage.requests > 0 {
                *record.models.entry(turn.model.model.clone()).or_default() += usage;
            }
        };
        self.part_of().map_or(Ok(()), |parent_run| parent_run.update(by_model))?;
        self.update(|record| {
            let is_first = record.spent.usage.requests == 0 && usage.requests > 0;
            is_unmetered = is_first && usage.credits <= 0.0 && has_limit;
            by_model(record);
            record.in_flight.remove(&turn.session);
            record.spent.usage += usage;
        })?;
        if is_unmetered {
            self.notice(
                "Copilot reports no credits for this model, so `--max-credits` may never stop the run",
            );
        }
        outcome
    }

    /// The thread that begins a pause counts it down. The others only wait.
    fn pause(&self, wait: Duration, is_outage: bool, cancel: &Cancel) -> Result<()> {
        let mut paused_until = self.root_run().paused_until.lock().unwrap_or_else(PoisonError::into_inner);
        if paused_until.is_some_and(|until| until > Instant::now()) {
            return Ok(());
        }
        *paused_until = Instant::now().checked_add(wait);
        drop(paused_until);
        let seconds = wait.as_secs().max(1);
        let mut phase = format!("waiting: {}", super::event_text::hindrance(is_outage));
        self.update(|record| std::mem::swap(&mut record.phase, &mut phase))?;
        let waited = (1..=seconds).rev().try_for_each(|seconds_left| {
            self.emit(&RunEvent::Waiting { seconds_left, seconds, is_outage });
            cancel.sleep(wait.min(Duration::from_secs(1)))
        });
        self.update(|record| record.phase = phase).and(waited)
    }

    fn wait_out_pause(&self, cancel: &Cancel) -> Result<()> {
        let until = *self.paused_until.lock().unwrap_or_else(PoisonError::into_inner);
        cancel.sleep(until.map(|until| until.saturating_duration_since(Instant::now())).unwrap_or_default())
    }
}
