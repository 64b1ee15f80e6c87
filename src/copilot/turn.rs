//! One call to Copilot, and the command line that makes it.

use std::path::PathBuf;
use std::process::{Command, ExitStatus};

use super::approvals::READING_TOOLS;
use super::{Copilot, SessionId, plugin, transcript};
use crate::config::{Context, ModelChoice, ModelRequest, Permissions, host};
use crate::project::secrets::ToolFilter;
use crate::sys::{Env, Error, Project, Result, process};

/// Copilot refuses a lower `--max-ai-credits`.
const LOWEST_CREDIT_CAP: f64 = 30.0;
pub(super) const TOKENS: &str = "GH_TOKEN,GITHUB_TOKEN,COPILOT_GITHUB_TOKEN";
const HISTORY_TOOL: &str = "omghc_history-git";

/// The part of omghc that started a Copilot process. Hooks and nested calls read it from the environment.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Driver {
    Ask,
    Loop,
    Team,
    Task,
    Advisor,
}

impl Driver {
    const NAMES: [(Self, &str); 5] = [
        (Self::Ask, "ask"),
        (Self::Loop, "loop"),
        (Self::Team, "team"),
        (Self::Task, "task"),
        (Self::Advisor, "advisor"),
    ];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(driver, _)| *driver == self).map_or("", |(_, name)| name)
    }

    /// The driver and session of the nearest Copilot process that omghc started above this process.
    pub(crate) fn above(env: &Env) -> Option<(Self, SessionId)> {
        let driver = Self::NAMES.iter().find(|(_, name)| Some(*name) == env.var("OMGHC_DRIVER"))?.0;
        Some((driver, env.var("OMGHC_DRIVEN_SESSION")?.parse().ok()?))
    }
}

/// Everything about a call but its prompt.
#[derive(Debug, Clone)]
pub(crate) struct Turn {
    pub(crate) driver: Driver,
    pub(crate) session: SessionId,
    pub(crate) dir: PathBuf,
    pub(crate) model: ModelChoice,
    pub(crate) permissions: Permissions,
    /// Any URL may be fetched even so, as a read-only researcher needs.
    pub(crate) may_browse: bool,
    /// Images and native documents.
    pub(crate) attachments: Vec<PathBuf>,
    /// Folders outside `dir` that the agent may read.
    pub(crate) readable: Vec<PathBuf>,
    pub(crate) extra_args: Vec<String>,
    /// In place of the context's, for work in a copy of the project.
    pub(crate) env: Option<Env>,
    pub(crate) vars: Vec<(&'static str, String)>,
    /// A folder that omghc's hooks write to, also in the sandbox.
    pub(crate) hook_folder: Option<PathBuf>,
    /// What this call may still spend. Copilot treats it as a soft cap.
    pub(crate) credits_left: Option<f64>,
    /// The run or team that pays: a name for the usage ledger.
    pub(crate) run: Option<String>,
    /// A recorded tag by which [`process::stop_tagged`] finds this call's processes later.
    pub(crate) owner: Option<String>,
    /// Its command is only shown.
    pub(crate) is_dry_run: bool,
}

impl Turn {
    /// A call in a fresh session, in the context's directory, with the settings' permissions.
    pub(crate) fn new(context: &Context, driver: Driver, model: &ModelRequest) -> Self {
        Self {
            driver,
            session: SessionId::fresh(),
            dir: context.env.cwd().to_owned(),
            model: context.choose_model(model),
            permissions: context.settings.permissions,
            may_browse: false,
            attachments: Vec::new(),
            readable: Vec::new(),
            extra_args: Vec::new(),
            env: None,
            vars: Vec::new(),
            hook_folder: None,
            credits_left: None,
            run: None,
            owner: None,
            is_dry_run: false,
        }
    }

    /// `None` when it has every tool.
    pub(super) fn offered_tools(&self) -> Option<Vec<&'static str>> {
        (self.permissions == Permissions::ReadOnly).then(|| {
            READING_TOOLS.into_iter().chain(Project::find(&self.dir).is_git.then_some(HISTORY_TOOL)).collect()
        })
    }
}

impl Copilot<'_> {
    /// Prompt mode. The prompt goes to stdin, where no length or leading dash can break it.
    pub(crate) fn prompt_command(&self, turn: &Turn) -> Result<Command> {
        let mut command = self.session_command(turn)?;
        command.args(["--output-format=json", "--no-ask-user"]);
        for attachment in &turn.attachments {
            command.arg("--attachment").arg(attachment);
        }
        if turn.driver != Driver::Ask {
            // Nobody is watching, and a forgotten dev server would hold the turn for ten minutes.
            let wait = self.context.env.var("COPILOT_TASK_WAIT_TIMEOUT_SECONDS").unwrap_or("60");
            command.env("COPILOT_TASK_WAIT_TIMEOUT_SECONDS", wait);
            if !self.context.is_sandboxed() {
                command.arg(format!("--secret-env-vars={TOKENS}"));
            }
            if turn.permissions != Permissions::ReadOnly {
                command.arg("--plugin-dir").arg(plugin::ensure(self.context)?);
            }
        }
        if let Some(left) = turn.credits_left
            && self.has_flag("--max-ai-credits")?
        {
            // The cap counts the whole session.
            let cap = transcript::usage(&self.context.env, turn.session, 0).credits + left;
            command.arg(format!("--max-ai-credits={}", cap.ceil().max(LOWEST_CREDIT_CAP)));
        }
        command.args(&self.context.settings.copilot_args).args(&turn.extra_args);
        Ok(command)
    }

    /// Copilot's own screen on the turn's session, perhaps with a first prompt.
    pub(crate) fn interactive_command(&self, turn: &Turn, prompt: Option<&str>) -> Result<Command> {
        let mut command = self.session_command(turn)?;
        // The user drives this one, so the plugin's hooks must not stand aside.
        command.env_remove("OMGHC_DRIVER").env_remove("OMGHC_DRIVEN_SESSION");
        command.args(prompt.map(|prompt| format!("--interactive={prompt}")));
        command.args(&self.context.settings.copilot_args).args(&turn.extra_args);
        Ok(command)
    }

    pub(crate) fn interactive(&self, turn: &Turn, prompt: Option<&str>) -> Result<ExitStatus> {
        process::interactive(self.interactive_command(turn, prompt)?)
    }

    /// Only the `omghc` command can take secrets out of what tools return.
    fn require_secrets_hook(&self) -> Result<()> {
        let shows_all = self.context.settings.shows_secret("*");
        if shows_all || plugin::program(&self.context.env).is_some() {
            return Ok(());
        }
        Err(Error::not_found("the command `omghc`, which keeps secrets from the model, is not on PATH")
            .with_hint("install it, or set `show_secrets = [\"*\"]` to do without"))
    }

    fn session_command(&self, turn: &Turn) -> Result<Command> {
        let mut command = turn.env.as_ref().unwrap_or(&self.context.env).command(&self.program);
        command.current_dir(&turn.dir).arg("-C").arg(&turn.dir);
        command.arg(format!("--session-id={}", turn.session));
        // Always named, because a session would otherwise keep the model of its last call.
        command.arg(format!("--model={}", turn.model.model));
        command.args(
            turn.model.usable_effort(&self.context.env).map(|effort| format!("--reasoning-effort={effort}")),
        );
        command.args::<&[&str], _>(match turn.permissions {
            Permissions::All => &["--allow-all"],
            Permissions::Workspace => &["--allow-all-tools"],
            Permissions::ReadOnly => &["--deny-tool=write", "--deny-tool=shell"],
        });
        if let Some(tools) = turn.offered_tools() {
            command.arg(format!("--available-tools={}", tools.join(",")));
            if let Some(program) =
                plugin::program(&self.context.env).filter(|_| tools.contains(&HISTORY_TOOL))
            {
                let mut server = plugin::mcp_server(&program);
                server["args"][1] = "history".into();
                command.arg(format!(
                    "--additional-mcp-config={}",
                    serde_json::json!({ "mcpServers": { "omghc_history": server } })
                ));
            }
        }
        if turn.permissions != Permissions::All {
            command.env_remove("COPILOT_ALLOW_ALL");
            command.args(turn.may_browse.then_some("--allow-all-urls"));
            for dir in &turn.readable {
                command.arg("--add-dir").arg(dir);
            }
        }
        command.env("OMGHC_DRIVER", turn.driver.name()).env("OMGHC_DRIVEN_SESSION", turn.session.to_string());
        // Whatever the agent starts through omghc gets no more than the agent has.
        command.env("OMGHC_MAX_PERMISSIONS", turn.permissions.name());
        if host::borrows_provider(&self.context.env) {
            command.envs(
                self.context
                    .settings
                    .agent
                    .provider_key_command
                    .iter()
                    .map(|key| ("COPILOT_PROVIDER_API_KEY_COMMAND", key)),
            );
        }
        self.require_secrets_hook()?;
        let env = &self.context.env;
        command.arg("--plugin-dir").arg(if turn.is_dry_run {
            plugin::secrets_dir(env)
        } else {
            plugin::ensure_secrets(env)?
        });
        command.envs([ToolFilter::variable_for_hooks(self.context)]);
        command.envs(turn.vars.iter().cloned());
        self.confine(turn, &mut command).map(|()| command)
    }
}
