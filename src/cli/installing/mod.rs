//! Putting omghc into shells and into Copilot, and checking that it works there.

mod complete;
mod doctor;
mod man;
mod report;
mod setup;
mod uninstall;
mod update;

pub(super) use complete::complete_if_asked;

use super::{Exit, output};
use crate::config::Context;
use crate::setup::{Shell, snippet};
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Install `__` in your shells and the plugin in Copilot
    Setup(setup::Args),
    /// Take out what setup installed
    Uninstall(uninstall::Args),
    /// Reinstall omghc from the git source that it came from
    Update(update::Args),
    /// Check the installation, and say how to repair it
    Doctor(doctor::Args),
    /// Print the snippet that gives a shell `__` and its completions
    Init {
        /// The shell that will run it
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Print a shell's completions for `omghc` and `__`
    Completions {
        /// The shell that will run them
        #[arg(ignore_case = true)]
        shell: Shell,
    },
    /// Write the manual pages into a folder
    Man(man::Args),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Scope {
    /// Your shells and your Copilot
    User,
    /// Files to commit in this repository
    Project,
}

impl Command {
    pub(super) fn run(self, env: Result<Env>) -> Result<Exit> {
        match self {
            Self::Setup(args) => return args.run(env?),
            Self::Uninstall(args) => return args.run(env?),
            Self::Update(args) => return args.run(&env?),
            Self::Doctor(args) => return args.run(&env?),
            Self::Man(args) => args.run(&env?)?,
            // A shell can start in a directory that is gone.
            Self::Init { shell } => output::raw(&snippet::init(&env.or_else(|_| Env::at_home())?, shell)?),
            Self::Completions { shell } => output::raw(snippet::completions(shell)),
        }
        Ok(Exit::Done)
    }
}

/// For work that broken settings must not stop.
fn context_or_defaults(env: Env) -> Context {
    Context::new(env.clone()).unwrap_or_else(|_| Context::with_default_settings(env))
}

/// `text` with `~` for the home directory.
fn shorten(env: &Env, text: impl std::fmt::Display) -> String {
    let separator = std::path::MAIN_SEPARATOR;
    let home = format!(" {}{separator}", env.home().display());
    format!(" {text}").replace(&home, &format!(" ~{separator}")).split_off(1)
}
