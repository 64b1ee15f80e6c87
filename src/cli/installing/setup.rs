use super::report;
use super::scope::Scope;
use crate::cli::{self, Exit, output};
use crate::setup::{self, Request, Shell, Target};
use crate::sys::{Env, Result};

#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("part").args(["shell", "no_shell", "refresh", "finalize_hooks", "finalize_mcp"])))]
pub(in crate::cli) struct Args {
    /// Set it up for you, or for this project
    #[arg(long, default_value = "user", ignore_case = true)]
    scope: Scope,
    /// Set up only this shell, or with no name only the shells in use
    #[arg(long, value_name = "NAME", ignore_case = true, conflicts_with = "scope")]
    #[allow(clippy::option_option)]
    shell: Option<Option<Shell>>,
    /// Leave the shells alone
    #[arg(long)]
    no_shell: bool,
    /// Leave out the project's hook file, or switch your hooks off
    #[arg(long)]
    no_hooks: bool,
    /// Only bring what is installed up to date
    #[arg(long, conflicts_with = "scope")]
    refresh: bool,
    /// Only write this repository's hook file
    #[arg(long)]
    finalize_hooks: bool,
    /// Only register oh-my-ghcopilot's four MCP servers, for their tool names
    #[arg(long)]
    finalize_mcp: bool,
    /// Replace omghc's entries where you changed them, and move Copilot settings that can't be parsed to the backups
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    report: report::Flags,
    /// oh-my-ghcopilot's flags that now say what happens anyway.
    #[arg(long, hide = true)]
    plugin: bool,
    #[arg(long, hide = true)]
    merge_agents: bool,
    #[arg(long, hide = true)]
    legacy: bool,
}

impl Args {
    pub(super) fn run(self, env: Env) -> Result<Exit> {
        if self.legacy {
            output::note("--legacy copies no skills: the plugin brings all of them to Copilot");
        }
        let target = match (self.shell, self.scope) {
            (Some(shell), _) => Target::Shell(shell),
            _ if self.refresh => Target::Installed,
            _ if self.finalize_hooks => Target::ProjectHooks,
            (_, Scope::Project) => Target::Project,
            _ if self.finalize_mcp => Target::OldServers,
            (_, Scope::User) => Target::User { shells: !self.no_shell },
        };
        let context = cli::context(env)?;
        let request =
            Request { target, dry_run: self.report.dry_run, force: self.force, hooks: !self.no_hooks };
        Ok(self.report.show(&context.env, &setup::install(&context, request)?, "Everything is up to date."))
    }
}
