use super::report;
use super::scope::Scope;
use crate::cli::Exit;
use crate::cli::startup::context_or_defaults;
use crate::setup::{self, Shell, Target};
use crate::sys::{Env, Result};

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Remove your own setup, or this project's
    #[arg(long, default_value = "user", ignore_case = true)]
    scope: Scope,
    /// Remove it from only this shell, or with no name only the shells
    #[arg(long, value_name = "NAME", ignore_case = true, conflicts_with = "scope")]
    #[allow(clippy::option_option)]
    shell: Option<Option<Shell>>,
    #[command(flatten)]
    report: report::Flags,
    /// oh-my-ghcopilot's. There is nothing to force, since only omghc's own parts are removed.
    #[arg(long, hide = true)]
    force: bool,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        let target = match (self.shell, self.scope) {
            (Some(shell), _) => Target::Shell(shell),
            (None, Scope::Project) => Target::Project,
            (None, Scope::User) => Target::User { shells: true },
        };
        let context = context_or_defaults(env);
        let report = setup::uninstall(&context, target, self.report.dry_run)?;
        Ok(self.report.show(&context.env, &report, "Nothing was installed."))
    }
}
