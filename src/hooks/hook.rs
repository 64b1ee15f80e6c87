//! One run of `omghc hook`.

use serde_json::{Value, json};

use super::keyword_parser::KeywordParser;
use super::payload::Payload;
use super::reply::Reply;
use super::state::SessionState;
use crate::config::Context;
use crate::copilot::plugin::HookEvent;
use crate::copilot::{Driver, SessionId};
use crate::project::trace;
use crate::sys::{Env, Error, Result, fs, text};

pub(crate) struct Hook<'a> {
    pub(crate) context: Context,
    pub(crate) event: HookEvent,
    pub(super) payload: Payload,
    /// The main agent's, even in a subagent.
    pub(super) session: SessionId,
    /// As it was when the hook started, or at the last [`Self::update`].
    pub(super) state: SessionState,
    pub(super) reply: Reply,
    pub(super) faults: Vec<Error>,
    pub(super) parser: &'a dyn KeywordParser,
    /// Prints a line of JSON before the reply.
    emit: &'a dyn Fn(&Value),
}

impl<'a> Hook<'a> {
    pub(crate) fn new(
        env: Env,
        event: Option<&str>,
        input: &str,
        parser: &'a dyn KeywordParser,
        emit: &'a dyn Fn(&Value),
    ) -> Result<Self> {
        let payload = Payload::parse(input)?;
        let name = event.or(payload.event_name()).unwrap_or_default();
        let event = HookEvent::parse(name).ok_or_else(|| {
            let known = HookEvent::ALL.map(HookEvent::name).join(", ");
            Error::usage(format!("omghc has no hook {name:?}")).with_hint(format!("its hooks are {known}"))
        })?;
        // A plugin's hook starts in the plugin's folder.
        let env = env.with_dir(payload.cwd().unwrap_or_default());
        let session = match payload.parent() {
            Some(parent) => SessionState::main_agent(&env, parent),
            None => payload.session()?,
        };
        // A slip in the settings must not take the guard away.
        let (context, faults) = match Context::new(env.clone()) {
            Ok(context) => (context, Vec::new()),
            Err(error) => (Context::with_default_settings(env), vec![error]),
        };
        Ok(Self {
            context,
            event,
            payload,
            session,
            state: SessionState::default(),
            reply: Reply::default(),
            faults,
            parser,
            emit,
        })
    }

    pub(super) fn report_faults(&mut self, is_repeat: bool) {
        let faults: Vec<_> =
            self.faults.iter().map(|fault| text::one_line(&fault.to_string(), 400)).collect();
        // Once a turn is enough: a lasting fault would otherwise be shown at every tool.
        if !is_repeat && matches!(self.event, HookEvent::Prompt | HookEvent::Stop) {
            self.notify_all(&faults);
        }
        if let Some(log) = self.context.env.path_var("OMGHC_HOOK_LOG").filter(|_| !is_repeat) {
            let outcome = faults.first().map(|fault| format!(" ERROR {fault}")).unwrap_or_default();
            let logged = fs::append(&log, &format!("{}{outcome}\n", self.event.name()));
            self.attempt(logged);
        }
    }

    /// A part that fails is reported, and the rest of the hook still runs.
    pub(super) fn attempt<T>(&mut self, result: Result<T>) -> Option<T> {
        let is_new = |error: &Error| !self.faults.iter().any(|known| known.to_string() == error.to_string());
        match result {
            Err(error) if is_new(&error) => self.faults.push(error),
            other => return other.ok(),
        }
        None
    }

    /// Changes the session's stored state.
    pub(super) fn update<T: Default>(&mut self, change: impl FnOnce(&mut SessionState) -> T) -> T {
        let updated = SessionState::update(&self.context.env, self.session, change);
        self.attempt(updated).map_or_else(T::default, |(state, result)| {
            self.state = state;
            result
        })
    }

    /// Tells the user, and not the model.
    pub(super) fn notify(&mut self, message: &str) {
        if self.is_in_cli() {
            self.progress(message);
        } else {
            self.reply.notices.push(format!("omghc: {}", text::printable(message)));
        }
    }

    pub(super) fn notify_all(&mut self, messages: &[String]) {
        for message in messages {
            self.notify(message);
        }
    }

    /// Shown at once in Copilot CLI's timeline. Other hosts take one JSON value only.
    pub(super) fn progress(&self, message: &str) {
        if self.is_in_cli() {
            (self.emit)(
                &json!({ "type": "progress", "message": format!("omghc: {}", text::printable(message)) }),
            );
        }
    }

    pub(super) fn is_in_cli(&self) -> bool {
        self.context.env.var("COPILOT_CLI").is_some() || self.payload.event_name().is_none()
    }

    pub(super) fn ignores_prompt_context(&self) -> bool {
        let version = self.context.env.var("COPILOT_CLI_BINARY_VERSION").unwrap_or_default();
        let patch = version.strip_prefix("1.0.").and_then(|rest| rest.split('-').next()?.parse::<u32>().ok());
        patch.is_some_and(|patch| patch < 65)
    }

    /// The part of omghc that sends this session's prompts, if one does.
    pub(super) fn driver(&self) -> Option<Driver> {
        Driver::above(&self.context.env)
            .filter(|(_, driven)| *driven == self.session)
            .map(|(driver, _)| driver)
    }

    /// Whether a loop, team or background agent decides when this session is done.
    pub(super) fn is_unattended(&self) -> bool {
        self.driver().is_some_and(|driver| driver != Driver::Ask)
    }

    /// Whether a mode such as `$ralph` keeps this session at work.
    pub(super) fn is_held_by_mode(&self) -> bool {
        let session = self.session.to_string();
        crate::project::modes::list_active(&self.context.project)
            .0
            .iter()
            .any(|mode| mode.session() == Some(&session))
    }

    pub(super) fn trace(&self, event: &str, mut fields: Value) {
        fields["agent"] = self.payload.agent_type().into();
        fields["session"] = self.session.to_string().into();
        trace::record(&self.context, event, fields);
    }
}
