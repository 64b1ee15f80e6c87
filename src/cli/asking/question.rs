//! The question that the flags and words of `__` make.

use std::io::{self, IsTerminal};

use super::args::Ask;
use super::words::Words;
use crate::catalog::prompt;
use crate::cli::output;
use crate::config::{Context, ModelRequest, Permissions};
use crate::session::ask::{Attached, Prepared, Question};
use crate::sys::Result;

impl Ask {
    pub(super) fn question(&self, context: &Context, words: &Words, attached: Attached) -> Result<Question> {
        let question = Question {
            role: words.role.clone(),
            model: ModelRequest {
                model: words.model.clone(),
                effort: self.effort.clone(),
                eco: words.eco,
                ..ModelRequest::default()
            },
            permissions: self.read_only.then_some(Permissions::ReadOnly),
            attached,
            copilot_args: self.copilot_args.clone(),
            rotate_first: self.new,
            ..Question::new(words.rest.join(" "))
        };
        match words.skill.as_deref() {
            Some("cmd") => question.for_command(&context.env, self.shell.as_deref()),
            Some("why") => question.about_last_command(&context.env, self.shell.as_deref()),
            _ => {
                let has_words = words.skill.is_some()
                    || !question.text.trim().is_empty()
                    || !question.attached.is_empty();
                // Copilot would take anything after `/compact` as part of that command.
                let is_piped_out = has_words
                    && !self.resume
                    && !self.bg
                    && !io::stdout().is_terminal()
                    && !question.text.starts_with("/compact");
                Ok(Question {
                    skill: words.skill.clone(),
                    instructions: is_piped_out.then(|| prompt!("ask/piped-out")),
                    ..question
                })
            }
        }
    }

    /// Says what the first words were taken for, since a shell may have changed them.
    pub(super) fn announce(&self, words: &Words, call: &Prepared) {
        let choice = &call.turn.model;
        let mut active: Vec<_> = call.skill.iter().map(|skill| format!("skill ${skill}")).collect();
        active.extend(call.role.iter().map(|role| format!("role ${role}")));
        if call.role.is_some() || words.eco || words.model != self.model {
            active.push(format!("model {}", choice.model));
        }
        if !active.is_empty() {
            let limit = if call.turn.permissions == Permissions::ReadOnly { " (read-only)" } else { "" };
            output::note(format!("{}{limit}", active.join(", ")));
        }
        if self.verbose {
            let effort =
                choice.effort.as_ref().map(|effort| format!(" at effort {effort}")).unwrap_or_default();
            output::note(format!("model {}{effort}: {}", choice.model, choice.reason));
        }
    }
}
