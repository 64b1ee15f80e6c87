//! Runs a prepared question in its session.

use std::process::ExitStatus;

use super::{Prepared, Question, as_typed};
use crate::catalog::prompt;
use crate::config::Context;
use crate::copilot::{Copilot, Driver, Event, Outcome, SessionId, Started, Turn, transcript};
use crate::project::memory::remember;
use crate::sandbox;
use crate::session::{Held, Holder, Notes, Session, SessionRecord};
use crate::sys::{Error, ErrorKind, Result};

impl Session {
    /// Asks, passes each event to `on_event` as it happens, and returns the answer.
    ///
    /// It waits while another call uses the session, and first rotates one that is too old or corrupt; each of
    /// those is an [`Event::Notice`]. [`Context::cancel`](crate::Context::cancel) stops it and leaves no process.
    pub fn ask(&self, question: impl Into<Question>, mut on_event: impl FnMut(Event)) -> Result<Outcome> {
        let question = question.into();
        let mut session = self.clone();
        if !question.inputs.is_empty() {
            session.context = sandbox::unattended(&self.context, None);
        }
        let prepared = question.prepare(&session.context, &mut notices(&mut on_event))?;
        session.answer(prepared, None, &mut on_event)
    }

    /// Starts Copilot for a call that is probably coming. It touches no session before it has its prompt, so no lock is needed.
    pub(crate) fn start_early<'a>(&self, context: &'a Context, call: &Prepared) -> Option<Started<'a>> {
        let mut turn = call.turn.clone();
        if let Some(record) = self
            .name()
            .and_then(|name| SessionRecord::read(&context.env, name).ok()?)
            .filter(|record| !call.rotate_first && !record.has_expired(context, jiff::Timestamp::now()))
        {
            (turn.session, turn.readable) =
                (record.current.id, [record.current.inputs, turn.readable].concat());
        }
        Copilot::start_early(context, &turn)
    }

    pub(crate) fn answer(
        &self,
        call: Prepared,
        early: Option<Started>,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Outcome> {
        // A stop hook can send the agent back to work, so a call may have several answers.
        let (mut answers, mut last) = (Vec::new(), None);
        let outcome = self.converse(call, early, &mut |event| {
            match &event {
                Event::Message(message) => answers.extend(last.replace(message.clone())),
                Event::Tool { .. } => last = None,
                _ => {}
            }
            on_event(event);
        });
        for answer in answers.into_iter().chain(last) {
            for saved in remember::save(&self.context.project, &answer) {
                on_event(Event::Notice(saved.unwrap_or_else(|error| error.to_string())));
            }
        }
        // Only a run waits for an outage to end. To a single call it is a model error like any other.
        outcome.map_err(|error| {
            if error.kind() == ErrorKind::Outage { error.with_kind(ErrorKind::Model) } else { error }
        })
    }

    fn converse(
        &self,
        mut call: Prepared,
        mut early: Option<Started>,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Outcome> {
        call.require_prompt()?;
        let (context, copilot) = (&self.context, Copilot::find(&self.context)?);
        let unused =
            early.as_ref().map(Started::session).filter(|id| transcript::length(&context.env, *id) == 0);
        let Some(name) = self.name() else {
            call.turn.session = unused.unwrap_or(call.turn.session);
            return copilot.run_in(early, &call.turn, &call.prompt, &context.cancel, on_event);
        };
        let taken = Held::take(context, name, &Holder::new(&as_typed(&call.prompt)), &mut notices(on_event));
        let mut held = match taken {
            // The holder may be the very call whose agent is asking.
            Err(error) if error.kind() == ErrorKind::Busy && Driver::above(&context.env).is_some() => {
                on_event(Event::Notice(format!("{error}, so this call uses a throwaway session")));
                return copilot.run(&call.turn, &call.prompt, &context.cancel, on_event);
            }
            taken => taken?,
        };
        held.refresh(call.rotate_first, &mut notices(on_event));
        if let Some(id) = unused
            && held.record.current.used_at.is_none()
            && held.record.previous.iter().all(|earlier| earlier.id != id)
        {
            held.record.current.id = id;
        }
        let notes = Notes::waiting(&context.env, name)?;
        add_notes(&mut call.prompt, &notes);

        let mut attempt = |held: &mut Held, on_event: &mut dyn FnMut(Event)| {
            copilot.run_in(early.take(), &enter(held, &call.turn)?, &call.prompt, &context.cancel, on_event)
        };
        let why_fresh = |result: &Result<_>| match result.as_ref().map_err(Error::kind) {
            Err(ErrorKind::SessionCorrupt) => Some("because it is corrupt and Copilot can't load it"),
            Err(ErrorKind::ContextFull) => Some("because it has filled the model's context"),
            _ => None,
        };
        let existed = transcript::session_dir(&context.env, held.record.current.id).exists();
        let mut result = attempt(&mut held, on_event);
        if existed && let Some(why) = why_fresh(&result) {
            let before = held.record.clone();
            on_event(Event::Notice(held.rotate(why)));
            result = attempt(&mut held, on_event);
            if why_fresh(&result).is_some() {
                on_event(Event::Notice(format!(
                    "a fresh session failed too, so session {name} is as it was"
                )));
                held.record = before;
            }
        }
        // An answer that was paid for is never lost to a failure in the bookkeeping.
        let told = if result.is_ok() { notes.mark_told() } else { Ok(()) };
        if let Err(error) = held.save_after_call(result.is_ok()).and(told) {
            on_event(Event::Notice(error.to_string()));
        }
        result.map(|outcome| Outcome { session: Some(name.to_owned()), ..outcome })
    }

    /// Copilot's own screen on this session. A prompt, if there is one, is its first message.
    pub(crate) fn resume(&self, mut call: Prepared, notify: &mut dyn FnMut(String)) -> Result<ExitStatus> {
        let (context, copilot) = (&self.context, Copilot::find(&self.context)?);
        let has_prompt = !call.prompt.is_empty();
        let Some(name) = self.name() else {
            return copilot.interactive(&call.turn, has_prompt.then_some(&call.prompt));
        };
        let mut held = Held::take(context, name, &Holder::interactive(), notify)?;
        held.refresh(call.rotate_first, notify);
        let notes = if has_prompt { Notes::waiting(&context.env, name)? } else { Notes::default() };
        add_notes(&mut call.prompt, &notes);
        let status =
            copilot.interactive(&enter(&mut held, &call.turn)?, has_prompt.then_some(&call.prompt))?;
        notes.mark_told()?;
        held.save_after_call(false).map(|()| status)
    }

    /// The command line and prompt of a call that is not made.
    pub(crate) fn rehearse(&self, mut call: Prepared, interactive: bool) -> Result<(Vec<String>, String)> {
        let context = &self.context;
        if let Some(name) = self.name() {
            let record = SessionRecord::read(&context.env, name)?;
            let goes_on = |record: &SessionRecord| {
                !call.rotate_first && !record.has_expired(context, jiff::Timestamp::now())
            };
            call.turn.session =
                record.filter(goes_on).map_or_else(SessionId::fresh, |record| record.current.id);
            if !call.prompt.is_empty() {
                add_notes(&mut call.prompt, &Notes::waiting(&context.env, name)?);
            }
        }
        call.turn.is_dry_run = true;
        let copilot = Copilot::locate(context).unwrap_or_else(|_| Copilot::unchecked(context));
        let command = if interactive {
            copilot.interactive_command(
                &call.turn,
                Some(call.prompt.as_str()).filter(|prompt| !prompt.is_empty()),
            )?
        } else {
            call.require_prompt()?;
            copilot.prompt_command(&call.turn)?
        };
        let words = [command.get_program()].into_iter().chain(command.get_args());
        Ok((words.map(|word| word.to_string_lossy().into_owned()).collect(), call.prompt))
    }
}

/// The turn in the held session. The id is saved first, so that a kill can't orphan the conversation.
fn enter(held: &mut Held, turn: &Turn) -> Result<Turn> {
    let current = &mut held.record.current;
    current.inputs.retain(|folder| folder.exists() && !turn.readable.contains(folder));
    current.inputs.extend(turn.readable.iter().cloned());
    let turn = Turn { session: current.id, readable: current.inputs.clone(), ..turn.clone() };
    held.save().map(|()| turn)
}

fn add_notes(prompt: &mut String, notes: &Notes) {
    prompt.extend(notes.texts().map(|note| format!("\n\n{}", prompt!("ask/note", text = note))));
}

fn notices(on_event: &mut dyn FnMut(Event)) -> impl FnMut(String) {
    |notice| on_event(Event::Notice(notice))
}
