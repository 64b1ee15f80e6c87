//! `__` and its sessions, skills and settings.

mod args;
mod ask;
mod background;
mod config;

mod handoff;
mod list;
mod question;
mod raw_prompt;
mod screen;
mod session;
mod shortcuts;
mod skill;
mod words;

pub(super) use handoff::split_off_command_flags;

use super::{Exit, output};
use crate::session::ghost;
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Ask Copilot, in a session that lasts between calls (the same as `__`)
    Ask(Box<args::Ask>),
    /// List, inspect and manage the sessions of `__`
    Session(session::Args),
    /// Read and change the settings
    Config(config::Args),
    /// List the skills and roles
    List(list::Args),
    /// Create, read, edit and remove your own skills and roles
    Skill(skill::Args),
}

impl Command {
    /// `command_flags` come from [`split_off_command_flags`].
    pub(super) fn run(self, command_flags: Vec<String>, env: Env) -> Result<Exit> {
        if matches!(self, Self::Ask(_) | Self::Session(_) | Self::Config(_))
            && let Err(error) = ghost::adopt(&env, &mut output::note)
        {
            output::warning(format!("copilot-ghost's session was not adopted yet: {error}"));
        }
        match self {
            Self::Ask(args) => args::Ask { command_flags, ..*args }.run(env),
            Self::Session(args) => args.run(&super::context(env)?),
            Self::Config(args) => args.run(env),
            Self::List(args) => Ok(args.run(&super::context(env)?)),
            Self::Skill(args) => args.run(&super::context(env)?),
        }
    }
}
