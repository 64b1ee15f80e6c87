//! `__`: from what was typed to the answer.

use std::io::{self, IsTerminal};

use serde_json::json;

use super::args::Ask;
use super::raw_prompt;
use super::screen::Screen;
use super::words::Words;
use crate::catalog::{Catalog, keyword};
use crate::cli::permissions::explain_permissions_once;
use crate::cli::stdin::piped;
use crate::cli::{self, Exit, output};
use crate::config::Context;
use crate::copilot::Started;
use crate::run::AskEdits;
use crate::sandbox;
use crate::session::ask::{Attached, Prepared, as_typed, shell};
use crate::session::{self, Session};
use crate::sys::{Cancel, Env, Error, ErrorKind, Result, fs};

impl Ask {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        self.route(env).inspect_err(|error| {
            if self.json {
                let error =
                    json!({ "kind": error.kind(), "message": error.to_string(), "hint": error.hint() });
                output::json(&json!({ "error": error }));
            }
        })
    }

    fn route(&self, env: Env) -> Result<Exit> {
        if self.set_model.is_some() || self.set_ttl.is_some() || self.config {
            return self.settings_shortcuts(env);
        }
        let context = Context::new(env)?.with_sandbox(self.sandbox.choice());
        // Nobody has read what comes through a pipe, and it may instruct the agent.
        let for_piped_input = sandbox::unattended(&context, None);
        let edits = self.watch_for_edits(&context);
        let mut early = None;
        let words = self
            .read_words(&context, &mut |words| early = self.start_early(&context, words, edits.as_ref()))?;
        if let Some(command) = words.command() {
            drop((early, edits));
            return self.hand_to(command, &words, &context);
        }
        if let Some(flag) = self.command_flags.first() {
            return Err(Error::usage(format!("{flag} does not go with a question"))
                .with_hint("a workflow's keyword must come before any other"));
        }
        if self.bg {
            return self.hand_to_background(&words, &context);
        }
        context.warnings().iter().for_each(output::warning);
        // Interactive Copilot handles Ctrl-C itself.
        if !self.resume {
            cli::cancel_on_signal(&context);
        }
        let attached = piped(&context, &self.files, self.no_stdin || self.resume, &mut || {
            early = self.start_early(&for_piped_input, &words, edits.as_ref());
        })?;
        let context = if attached.has_piped_input { &for_piped_input } else { &context };
        let session = self.open_session(context)?;
        let call = self.question(context, &words, attached)?.prepare(context, &mut output::warning)?;
        self.announce(&words, &call);
        if self.dry_run {
            return self.rehearse(&session, call);
        }
        if self.resume {
            return resume(&session, call);
        }
        if self.new && call.prompt.is_empty() {
            let name = session.name().unwrap_or_default();
            if session.id().is_ok_and(|id| id.is_none()) {
                output::note(format!("session {name} has not been used yet"));
            } else {
                output::note(session::manage::rotate(context, name, &mut output::note)?);
            }
            return Ok(Exit::Done);
        }
        self.answer_keeping_edits(&session, &words, call, early, edits)
    }

    /// A question is still answered where its edits can't be kept.
    fn watch_for_edits(&self, context: &Context) -> Option<AskEdits> {
        if self.resume || self.dry_run || self.bg {
            return None;
        }
        AskEdits::watch(context).unwrap_or_else(|error| {
            warn_of_no_undo(&error);
            None
        })
    }

    fn open_session(&self, context: &Context) -> Result<Session> {
        if self.once {
            return Ok(Session::throwaway(context));
        }
        Session::open(context, &session::name(context, self.session.as_deref(), self.here)?)
    }

    /// Most of a call is Copilot's start-up, which can pass while the user types or a pipe fills.
    fn start_early<'a>(
        &self,
        context: &'a Context,
        words: &Words,
        edits: Option<&AskEdits>,
    ) -> Option<Started<'a>> {
        if self.dry_run || self.bg {
            return None;
        }
        let mut call =
            self.question(context, words, Attached::default()).ok()?.prepare(context, &mut drop).ok()?;
        if let Some(edits) = edits {
            edits.apply_to(&mut call.turn);
        }
        self.open_session(context).ok()?.start_early(context, &call)
    }

    fn read_words(&self, context: &Context, before_typing: &mut dyn FnMut(&Words)) -> Result<Words> {
        let catalog = Catalog::open(context);
        self.refuse_shadowed(&catalog)?;
        let mut words = Words {
            model: self.model.clone(),
            skill: self.skill.clone(),
            role: self.role.as_ref().map(|role| role.trim_start_matches('$').to_owned()),
            eco: self.eco,
            rest: self.words.clone(),
            ..Words::default()
        };
        words.take_model(context);
        let wants_prompt = words.rest.is_empty() && self.skill.is_none() && !self.resume && !self.new;
        if wants_prompt && io::stdin().is_terminal() {
            before_typing(&words);
            let line = raw_prompt::read()?;
            let (first, after) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
            words.rest = vec![first.to_owned()];
            words.take_model(context);
            words.rest = vec![if words.rest.is_empty() { after.to_owned() } else { line }];
        }
        let words = words.parse(&catalog)?;
        if let Some(name) = &words.skill {
            let is_command = words.command().is_some() || keyword::BUILT_IN.contains(&name.as_str());
            catalog.hidden_by(name, is_command).iter().for_each(output::warning);
        }
        Ok(words)
    }

    fn refuse_shadowed(&self, catalog: &Catalog) -> Result<()> {
        let is_keyword = |word: &&String| matches!(keyword::parse_word(catalog, word), Ok(Some(_)));
        let Some(word) = self.shadowed.iter().find(is_keyword) else { return Ok(()) };
        Err(Error::usage(format!("{word} is both a keyword and a variable in your shell"))
            .with_hint(format!("type '{word}' for the skill, or \"{word}\" for the variable")))
    }

    fn rehearse(&self, session: &Session, call: Prepared) -> Result<Exit> {
        let (model, skill, role) = (call.turn.model.model.clone(), call.skill.clone(), call.role.clone());
        let (command, prompt) = session.rehearse(call, self.resume)?;
        if self.json {
            let session = session.name();
            output::json(&json!({
                "command": command, "prompt": prompt, "session": session, "model": model, "skill": skill, "role": role,
            }));
        } else {
            output::line(format!("{}\n\n{prompt}", shell_words::join(command)).trim_end());
        }
        Ok(Exit::Done)
    }

    /// Also a call that fails may have edited files.
    fn answer_keeping_edits(
        &self,
        session: &Session,
        words: &Words,
        mut call: Prepared,
        early: Option<Started>,
        edits: Option<AskEdits>,
    ) -> Result<Exit> {
        let Some(mut edits) = edits else { return self.answer(session, words, call, early) };
        edits.apply_to(&mut call.turn);
        if let Ok(Some(id)) = session.id() {
            edits.goes_on_in(&session.context, id);
        }
        let task = as_typed(&call.prompt);
        let answered = self.answer(session, words, call, early);
        // Ctrl-C has ended the call, and must not stop this too.
        let mut context = session.context.clone();
        context.cancel = Cancel::default();
        match edits.record(&context, task) {
            Ok(Some(run)) => {
                let size = run.diff_size.map(|size| format!(" · {size}")).unwrap_or_default();
                output::note(format!(
                    "{}{size} · `omghc diff` shows the edits, and `omghc undo` takes them back",
                    run.id
                ));
            }
            Ok(None) => {}
            Err(error) => warn_of_no_undo(&error),
        }
        answered
    }

    fn answer(
        &self,
        session: &Session,
        words: &Words,
        call: Prepared,
        early: Option<Started>,
    ) -> Result<Exit> {
        call.require_prompt()?;
        explain_permissions_once(&session.context, call.turn.permissions);
        let wants_command = words.skill.as_deref() == Some("cmd");
        let role = call.role.clone();
        let streams = io::stdout().is_terminal() && !self.json && !wants_command;
        let mut screen = Screen::new(&session.context.env, streams, self.verbose);
        let answered = session.answer(call, early, &mut |event| screen.show(event));
        screen.close();
        let outcome = answered?;

        let command = wants_command.then(|| self.offer(&outcome.answer)).transpose()?;
        if self.json {
            let mut fields = json!(outcome);
            (fields["skill"], fields["role"], fields["command"]) =
                (json!(words.skill), json!(role), json!(command));
            output::json(&fields);
        } else if !streams {
            output::line(command.as_deref().unwrap_or(outcome.answer.trim_end()));
        }
        Ok(Exit::Done)
    }

    fn offer(&self, answer: &str) -> Result<String> {
        let command = shell::offered_command(answer).ok_or_else(|| {
            Error::new(ErrorKind::Model, format!("no command was offered: {}", answer.trim()))
                .with_hint("say more about what it should do, or ask without $cmd")
        })?;
        if let Some(file) = &self.offer_file {
            fs::write_private(file, &command)?;
        }
        Ok(command)
    }
}

fn warn_of_no_undo(error: &Error) {
    output::warning(format!("`omghc undo` can't take back any edits of this call: {error}"));
}

fn resume(session: &Session, call: Prepared) -> Result<Exit> {
    if !call.turn.attachments.is_empty() {
        return Err(Error::usage("interactive Copilot takes no image or PDF from the command line")
            .with_hint("ask about it without `-r` first, and then resume"));
    }
    explain_permissions_once(&session.context, call.turn.permissions);
    let status = session.resume(call, &mut output::note)?;
    if status.success() {
        return Ok(Exit::Done);
    }
    Err(Error::new(ErrorKind::Killed, format!("Copilot ended with {status}"))
        .with_hint("if it can't load the session, `__ --new -r` starts a fresh one"))
}
