//! `__` and its sessions, skills and settings.

mod stdin;

pub(in crate::cli) use stdin::piped;

use super::{Exit, output};
use crate::sys::{Env, Result};
pub(in crate::cli) use crate::workflow::ask::Attached;
use crate::{Event, Question, Session};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Ask Copilot, in a session that lasts between calls (the same as `__`)
    Ask {
        #[arg(trailing_var_arg = true)]
        words: Vec<String>,
    },
}

impl Command {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let Self::Ask { words } = self;
        let context = super::context(env)?;
        super::cancel_on_signal(&context);
        let question = Question { attached: piped(&context, &[], false)?, ..Question::new(words.join(" ")) };
        let session = Session::open(&context, &crate::session::name(&context, None, false)?)?;
        let outcome = session.ask(question, |event| {
            if let Event::Notice(notice) = event {
                output::note(notice);
            }
        })?;
        output::line(outcome.answer);
        Ok(Exit::Done)
    }
}
