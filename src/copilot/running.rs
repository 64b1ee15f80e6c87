//! Runs one turn in a Copilot process.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::stream::Stream;
use super::{Copilot, Driver, Event, Outcome, SessionId, Turn, faults, ledger, transcript};
use crate::config::{Context, host, refusals};
use crate::project::secrets::Secrets;
use crate::sys::guarded::Guard;
use crate::sys::process::Supervised;
use crate::sys::{Cancel, Error, ErrorKind, Result, Stopwatch, time};

const BORROWED_PROVIDER_HINT: &str = "Copilot keeps the provider's key from what it starts: set agent.provider_key_command to a command that prints it";
const LANDLOCK_LOGIN_HINT: &str = "under Landlock, Copilot can't reach a login in the keyring or in `gh`: set COPILOT_GITHUB_TOKEN, or install bubblewrap";

/// A longer event, such as a tool's huge output, is skipped.
const MAX_EVENT_BYTES: u64 = 32 << 20;
const MAX_STDERR_BYTES: u64 = 8 << 10;
/// For Copilot to end by itself after its `result` event.
const TIME_TO_END: Duration = Duration::from_secs(5);
/// A process that was started early may have this many times the credits that are left.
const MOST_STALE_CAP: f64 = 1.1;

/// A Copilot process that waits for its prompt. Most of a call's time is start-up, so it can be started early.
///
/// Use it on the thread that started it: see [`Supervised`].
#[derive(Debug)]
pub(crate) struct Started<'a> {
    copilot: Copilot<'a>,
    turn: Turn,
    process: Supervised,
    transcript_start: u64,
    /// Its whole command line and environment.
    command: String,
}

enum Output {
    Line(Vec<u8>),
    Stderr(Vec<u8>),
}

impl<'a> Copilot<'a> {
    /// Runs a turn to its end. `cancel` gives `Interrupted` or `Timeout`, and leaves no process.
    pub(crate) fn run(
        &self,
        turn: &Turn,
        prompt: &str,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Outcome> {
        cancel.check()?;
        self.start(turn)?.run_filtered(prompt, cancel, on_event)
    }

    /// As [`Self::run`], in the process that was started `early` if that still is what the turn needs.
    pub(crate) fn run_in(
        &self,
        early: Option<Started<'_>>,
        turn: &Turn,
        prompt: &str,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Outcome> {
        cancel.check()?;
        if let Some(mut early) = early
            && early.process.status()?.is_none()
            && early.transcript_start == transcript::length(&self.context.env, turn.session)
            && early.has_cap_near(turn)
            && early.command
                == describe(
                    &self.prompt_command(&Turn { credits_left: early.turn.credits_left, ..turn.clone() })?,
                )
        {
            return early.run_filtered(prompt, cancel, on_event);
        }
        self.run(turn, prompt, cancel, on_event)
    }

    /// Only ever a saving: if anything fails, the turn starts a process of its own.
    pub(crate) fn start_early(context: &'a Context, turn: &Turn) -> Option<Started<'a>> {
        Self::find(context).and_then(|copilot| copilot.start(turn)).ok()
    }

    fn start(&self, turn: &Turn) -> Result<Started<'a>> {
        self.context.env.make_state_private();
        let transcript_start = transcript::length(&self.context.env, turn.session);
        let mut command = self.prompt_command(turn)?;
        let described = describe(&command);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let process = Supervised::start(command, turn.owner.as_deref())?;
        Ok(Started {
            copilot: self.clone(),
            turn: turn.clone(),
            process,
            transcript_start,
            command: described,
        })
    }
}

fn describe(command: &std::process::Command) -> String {
    format!("{command:?} {:?}", command.get_envs().collect::<Vec<_>>())
}

impl Started<'_> {
    pub(crate) fn session(&self) -> SessionId {
        self.turn.session
    }

    /// Its cap on credits dates from its start, and the run may have spent some since.
    fn has_cap_near(&self, turn: &Turn) -> bool {
        match (self.turn.credits_left, turn.credits_left) {
            (Some(then), Some(now)) => (now..=now * MOST_STALE_CAP).contains(&then),
            (then, now) => then.is_none() && now.is_none(),
        }
    }

    /// No secret goes to the model, and none that the agent has come across comes back to be stored.
    fn run_filtered(self, prompt: &str, cancel: &Cancel, on_event: &mut dyn FnMut(Event)) -> Result<Outcome> {
        // A person chooses what `__` sends, and reads its answer.
        if self.turn.driver == Driver::Ask {
            return self.run(prompt, cancel, on_event);
        }
        let context = self.copilot.context;
        let secrets = Secrets::of(context);
        let mut outcome = self.run(&secrets.redact_certain(prompt), cancel, &mut |event| {
            on_event(match event {
                Event::Message(message) => Event::Message(secrets.redact_certain(&message)),
                Event::Notice(notice) => Event::Notice(secrets.redact(&notice)),
                Event::Tool { name, detail } => Event::Tool { name, detail: secrets.redact(&detail) },
                other => other,
            });
        })?;
        outcome.answer = secrets.redact_certain(&outcome.answer);
        Ok(outcome)
    }

    fn run(mut self, prompt: &str, cancel: &Cancel, on_event: &mut dyn FnMut(Event)) -> Result<Outcome> {
        let env = &self.copilot.context.env;
        let wanted = self.turn.model.model.clone();
        loop {
            let choice = self.turn.model.clone();
            let effort = choice.usable_effort(env);
            let mut changes = Vec::from_iter(
                (choice.model != wanted)
                    .then(|| format!("{wanted} is not available, so {} is used", choice.model)),
            );
            if let (Some(refused), None) = (&choice.effort, effort) {
                changes
                    .push(format!("{} does not take the effort {refused}, so it is left out", choice.model));
            }
            // They are told once the model has shown that it takes the call.
            let result = self.converse(prompt, cancel, &mut |event| {
                if !matches!(event, Event::Spent(_) | Event::Notice(_)) {
                    changes.drain(..).map(Event::Notice).for_each(&mut *on_event);
                }
                on_event(event);
            });
            match result {
                Err(error) if effort.is_some() && faults::refuses_effort(&error) => {
                    refusals::remember(env, &choice.model, effort);
                    if choice.usable_effort(env).is_some() {
                        self.turn.model.effort = None;
                    }
                }
                Err(error) if error.kind() == ErrorKind::ModelUnavailable && !choice.fallbacks.is_empty() => {
                    refusals::remember(env, &choice.model, None);
                    self.turn.model.model = self.turn.model.fallbacks.remove(0);
                }
                Err(error) if error.kind() == ErrorKind::Login && host::borrows_provider(env) => {
                    return Err(error.with_hint(BORROWED_PROVIDER_HINT));
                }
                Err(error) if error.kind() == ErrorKind::Login && self.copilot.is_under_landlock() => {
                    return Err(error.with_hint(LANDLOCK_LOGIN_HINT));
                }
                Err(error) if faults::lacks_sandbox(&error) => {
                    return crate::sandbox::remember_refusal(env).and(Err(error));
                }
                result => return result,
            }
            cancel.check()?;
            self = self.copilot.start(&self.turn)?;
        }
    }

    fn converse(
        &mut self,
        prompt: &str,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<Outcome> {
        let mut stream = Stream::default();
        stream.tools.offered = self.turn.offered_tools();
        let guard = self.copilot.guard(&self.turn)?;
        let output = self.connect(prompt);
        // The one slash command that prompt mode carries out. It has no answer and no event.
        let compacts = prompt.starts_with("/compact");
        let ended = self.follow(&output, &mut stream, compacts, cancel, on_event);
        drop(output);
        let is_compacted = compacts && self.was_compacted();
        let verdict = if is_compacted {
            "The session was compacted.".clone_into(&mut stream.answer);
            on_event(Event::Message(stream.answer.clone()));
            Ok(())
        } else {
            ended.and_then(|(status, stderr)| stream.verdict(status, &stderr))
        };
        let verdict = if verdict.is_ok()
            && self.turn.driver != Driver::Ask
            && stream.tools.flags_were_void(&self.turn)
        {
            Err(Error::new(ErrorKind::Policy, "the agent's tools were denied although omghc allowed them: a policy turns off `--allow-all`")
  .with_hint("ask your administrator about Copilot's setting permissions.disableBypassPermissionsMode, or approve each step in `__ --resume`"))
        } else {
            verdict
        };
        if verdict.is_err() || is_compacted || guard.is_some() {
            self.process.stop();
        }
        let verdict = match guard.map(Guard::finish).transpose() {
            Ok(undone) => {
                undone.flatten().map(Event::Notice).into_iter().for_each(&mut *on_event);
                verdict
            }
            Err(error) => Err(error),
        };
        let env = &self.copilot.context.env;
        let verdict = verdict.map_err(|error| match error.kind() {
            ErrorKind::SessionCorrupt => transcript::check_writable(env).err().unwrap_or(error),
            _ => error,
        });

        let usage = transcript::usage(env, self.turn.session, self.transcript_start);
        let model = stream.model.unwrap_or_else(|| self.turn.model.model.clone());
        on_event(Event::Spent(usage));
        if let Err(error) =
            ledger::record(env, self.turn.run.as_deref().unwrap_or(self.turn.driver.name()), &model, usage)
        {
            on_event(Event::Notice(format!("usage was not recorded: {error}")));
        }
        verdict.map(|()| Outcome {
            answer: stream.answer,
            session: None,
            session_id: self.turn.session,
            model,
            changed_files: stream.changed_files,
            denied_tools: stream.tools.refused,
            usage,
        })
    }

    fn was_compacted(&self) -> bool {
        transcript::was_compacted(&self.copilot.context.env, self.turn.session, self.transcript_start)
    }

    /// One thread a pipe, so that none can fill up and block the others.
    fn connect(&mut self, prompt: &str) -> Receiver<Output> {
        let child = &mut self.process.child;
        let (sender, receiver) = mpsc::sync_channel(4);
        if let Some(mut stdin) = child.stdin.take() {
            let prompt = prompt.to_owned();
            thread::spawn(move || stdin.write_all(prompt.as_bytes()));
        }
        if let Some(mut stderr) = child.stderr.take() {
            let sender = sender.clone();
            thread::spawn(move || {
                // Piece by piece, since a process that the agent left running may keep the pipe open.
                let mut start = (&mut stderr).take(MAX_STDERR_BYTES);
                let mut piece = [0; 1024];
                while let Ok(read @ 1..) = start.read(&mut piece) {
                    let _ = sender.send(Output::Stderr(piece[..read].to_vec()));
                }
                std::io::copy(&mut stderr, &mut std::io::sink())
            });
        }
        if let Some(mut stdout) = child.stdout.take().map(BufReader::new) {
            thread::spawn(move || {
                let mut line = Vec::new();
                while (&mut stdout)
                    .take(MAX_EVENT_BYTES)
                    .read_until(b'\n', &mut line)
                    .is_ok_and(|read| read > 0)
                {
                    // Draining goes on when nobody listens, so that Copilot can finish saving its session.
                    let _ = sender.send(Output::Line(std::mem::take(&mut line)));
                }
            });
        }
        receiver
    }

    fn follow(
        &mut self,
        output: &Receiver<Output>,
        stream: &mut Stream,
        compacts: bool,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(Event),
    ) -> Result<(ExitStatus, String)> {
        let mut stderr = Vec::new();
        let mut finished_at = None;
        let (mut ended, mut silence, mut has_warned) = (false, Stopwatch::start(), false);
        let patience = self.copilot.context.settings.run.silence_timeout;
        let status = loop {
            cancel.check()?;
            if stream.finished && finished_at.get_or_insert_with(Instant::now).elapsed() > TIME_TO_END {
                break self.status_after_result(Duration::ZERO, cancel)?;
            }
            if stream.awaits_model() && !patience.is_zero() && silence.elapsed() > patience / 10 {
                let said = format!("the model has been silent for {}", time::brief(silence.elapsed()));
                if silence.elapsed() > patience {
                    return Err(Error::new(ErrorKind::Outage, said)
                        .with_hint("try again, or raise the setting run.silence_timeout"));
                }
                if !std::mem::replace(&mut has_warned, true) {
                    on_event(Event::Notice(format!("{said}, and has {} in all", time::brief(patience))));
                }
            }
            match output.recv_timeout(Cancel::POLL * 2) {
                Ok(Output::Line(line)) if line.len() as u64 == MAX_EVENT_BYTES => stream.skip(&line),
                Ok(Output::Line(line)) => {
                    silence = Stopwatch::start();
                    stream.read(&line).into_iter().for_each(&mut *on_event);
                }
                Ok(Output::Stderr(bytes)) => stderr.extend(bytes),
                // Copilot 1.0.102 sometimes idles for a minute after it has saved a compaction.
                Err(RecvTimeoutError::Timeout) if compacts && self.was_compacted() => {
                    break ExitStatus::default();
                }
                // A process that the agent left running can hold the pipes open after Copilot's end.
                Err(RecvTimeoutError::Timeout) if !ended => ended = self.process.status()?.is_some(),
                Err(_) if stream.finished => break self.status_after_result(TIME_TO_END, cancel)?,
                Err(_) => break self.process.wait(cancel)?,
            }
        };
        Ok((status, String::from_utf8_lossy(&stderr).into_owned()))
    }

    /// The turn is whole, so a Copilot that stays for longer than `patience` is stopped, and counts as having ended well.
    fn status_after_result(&mut self, patience: Duration, cancel: &Cancel) -> Result<ExitStatus> {
        if let Ok(status) = self.process.wait(&cancel.or_after(Some(patience))) {
            return Ok(status);
        }
        cancel.check()?;
        self.process.stop();
        Ok(ExitStatus::default())
    }
}
