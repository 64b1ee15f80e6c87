//! Putting omghc into shells and into Copilot, and checking that it works there.

mod complete;
mod doctor;
mod man;
mod report;
mod scope;
mod setup;
mod uninstall;
mod update;

pub(super) use complete::complete_if_asked;

use super::{Exit, output};
use crate::setup::{Shell, snippet};
use crate::sys::{Env, Result};

#[derive(Debug, clap::Subcommand)]
pub(super) enum Command {
    /// Install `__` in your shells and the plugin in Copilot
    Setup(setup::Args),
    /// Remove what setup installed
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

impl Command {
    /// `commands` builds the whole command line, which the manual pages describe.
    pub(super) fn run(self, env: Result<Env>, commands: fn() -> clap::Command) -> Result<Exit> {
        match self {
            Self::Setup(args) => return args.run(env?),
            Self::Uninstall(args) => return args.run(env?),
            Self::Update(args) => return args.run(&env?),
            Self::Doctor(args) => return args.run(&env?),
            Self::Man(args) => args.run(&env?, commands())?,
            // A shell can start in a directory that is gone.
            Self::Init { shell } => output::raw(&snippet::init(&env.or_else(|_| Env::at_home())?, shell)?),
            Self::Completions { shell } => output::raw(snippet::completions(shell)),
        }
        Ok(Exit::Done)
    }
}
