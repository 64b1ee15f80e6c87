//! `__ --bg`: a question as a background task.

use super::args::Ask;
use super::words::Words;
use crate::cli::flags::ask_if_there_is_no_sandbox;
use crate::cli::{self, Exit, stdin};
use crate::config::Context;
use crate::session::ask::Question;
use crate::session::{self};
use crate::sys::{Error, Result};

impl Ask {
    /// The task brings its own role and model. Skill and input go with it as text.
    pub(super) fn hand_to_background(&self, words: &Words, context: &Context) -> Result<Exit> {
        let attached = stdin::piped(context, &self.files, self.no_stdin, &mut || {})?;
        let question = Question { role: None, ..self.question(context, words, attached)? };
        let call = question.prepare(context, &mut cli::output::warning)?;
        call.require_prompt()?;
        let unsupported = [
            ("$cmd", words.skill.as_deref() == Some("cmd")),
            ("--dry-run", self.dry_run),
            ("--effort", self.effort.is_some()),
            ("$ecomode", words.eco),
            ("an image or a PDF", !call.turn.attachments.is_empty()),
        ];
        if let Some((what, _)) = unsupported.into_iter().find(|(_, given)| *given) {
            return Err(Error::usage(format!("--bg does not go with {what}")));
        }
        self.announce(words, &call);
        ask_if_there_is_no_sandbox(context, None)?;
        let context = cli::context(
            context.env.clone().with_var("OMGHC_MAX_PERMISSIONS", call.turn.permissions.name()),
        )?;
        let input =
            [("prompt", Some(call.prompt)), ("role", words.role.clone()), ("model", words.model.clone())];
        let input = input.into_iter().map(|(name, value)| (name.to_owned(), value.into())).collect();
        cli::operations::start_task(
            &context,
            Some(session::name(&context, self.session.as_deref(), self.here)?),
            input,
            self.json,
        )
    }
}
