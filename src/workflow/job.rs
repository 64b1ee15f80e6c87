use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Metric;
use crate::catalog::{Catalog, prompt};
use crate::config::sections::run::Stage;
use crate::config::{Context, ModelRequest, Permissions};
use crate::copilot::Copilot;
use crate::run::{Budget, NewRun, Run, Sink};
use crate::session;
use crate::sys::{Error, Result, text};
use crate::verify::Contract;

const RECALLED_EXCHANGES: usize = 3;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "name", rename_all = "kebab-case")]
pub(crate) enum Workflow {
    Ralph { prd: Option<PathBuf> },
    RalphInit,
    Plan { direct: bool },
    Review { plan: PathBuf },
    Ralplan,
    DeepInterview,
    Ultraqa,
    Ultrawork,
    Autopilot { team: Option<u8> },
    Pipeline { stages: Vec<Stage> },
    Autoresearch { metric: Metric },
    Tdd,
    BuildFix,
}

impl Workflow {
    pub(crate) fn name(&self) -> String {
        serde_json::json!(self)["name"].as_str().unwrap_or_default().to_owned()
    }

    pub(crate) fn edits(&self) -> bool {
        !matches!(
            self,
            Self::RalphInit | Self::Plan { .. } | Self::Review { .. } | Self::Ralplan | Self::DeepInterview
        )
    }

    fn has_loop(&self) -> bool {
        match self {
            Self::Autoresearch { .. } => false,
            Self::Pipeline { stages } => stages.iter().any(|stage| stage.check),
            _ => self.edits(),
        }
    }

    /// The task when the user gives none.
    fn default_task(&self) -> Option<String> {
        match self {
            Self::Ralph { prd: Some(file) } => Some(format!("Build the stories in {}.", file.display())),
            Self::Review { plan } => Some(format!("Review {}.", plan.display())),
            Self::Ultraqa => Some("Make the checks pass.".to_owned()),
            Self::BuildFix => Some("Make the build pass.".to_owned()),
            _ => None,
        }
    }

    fn default_rounds(&self, context: &Context) -> u32 {
        match self {
            Self::Ultraqa => 5,
            Self::Plan { .. } | Self::DeepInterview => 12,
            Self::Autoresearch { .. } => 20,
            _ => context.settings.run.max_iterations,
        }
    }
}

/// Everything that a workflow was started with. It is stored, so that `omghc continue` needs no arguments.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(crate) workflow: Workflow,
    pub(crate) model: ModelRequest,
    /// Stands in for the role that does the workflow's main work.
    pub(crate) role: Option<String>,
    /// The named session that it starts from and reports to.
    pub(crate) session: String,
    pub(crate) permissions: Permissions,
    #[serde(flatten)]
    pub(crate) contract: Contract,
    pub(crate) review: bool,
    pub(crate) fresh: bool,
    pub(crate) ultrawork: bool,
    /// Piped input, files and recalled exchanges, ready for a prompt.
    pub(crate) background: String,
    pub(crate) attachments: Vec<PathBuf>,
    pub(crate) readable: Vec<PathBuf>,
}

impl Job {
    pub(crate) const KEY: &str = "job";

    /// Refuses what can't work, before anything is stored or spent, and fills in the defaults.
    pub(crate) fn prepare(&self, context: &Context, task: &str, budget: Budget) -> Result<NewRun> {
        let mode = self.workflow.name();
        let from_input = || (!self.background.is_empty()).then(|| "Do what the input below asks.".to_owned());
        let task = Some(task.trim().to_owned())
            .filter(|task| !task.is_empty())
            .or_else(|| self.workflow.default_task())
            .or_else(from_input);
        let task = task.ok_or_else(|| {
            Error::usage(format!("{mode} needs a task"))
                .with_hint(format!("for example: omghc {mode} \"add a --verbose flag\""))
        })?;
        let round_flags =
            [("--review", self.review), ("--fresh", self.fresh), ("--ultrawork", self.ultrawork)];
        if let Some((flag, _)) = round_flags.iter().find(|(_, given)| *given && !self.workflow.has_loop()) {
            return Err(Error::usage(format!("{flag} is for a loop's rounds, and this {mode} has none"))
                .with_hint("leave it out; a pipeline's stage is a loop when it has `check = true`"));
        }
        if let Some(role) = &self.role {
            let must_edit = self.workflow.edits() && !matches!(self.workflow, Workflow::Pipeline { .. });
            if Catalog::open(context).role(role, &mut drop)?.entry.read_only && must_edit {
                return Err(Error::usage(format!("{mode} edits files, but the role {role} is read-only"))
                    .with_hint("leave --role out, or name one that writes, such as `executor`"));
            }
        }
        if self.workflow.edits() && self.permissions == Permissions::ReadOnly {
            return Err(Error::usage(format!("{mode} edits files, but the permissions are read-only"))
                .with_hint("see `omghc config get permissions`"));
        }
        if self.contract.checks.is_empty()
            && matches!(self.workflow, Workflow::Ultraqa | Workflow::Tdd | Workflow::BuildFix)
        {
            return Err(Error::usage(format!("{mode} needs a check, and none was detected"))
                .with_hint("name one with `--verify CMD`"));
        }
        if !context.project.is_git && matches!(self.workflow, Workflow::Autoresearch { .. }) {
            return Err(Error::usage("autoresearch needs git, to revert the experiments that fail")
                .with_hint("run `git init` first"));
        }
        let budget = budget
            .or(Budget { max_iterations: Some(self.workflow.default_rounds(context)), ..Budget::default() });
        Ok(NewRun { mode, name: None, task, budget, edits: self.workflow.edits() })
    }

    /// Records the run, without doing any of it yet.
    pub(crate) fn start<'a>(mut self, context: &'a Context, new: NewRun, sink: Sink<'a>) -> Result<Run<'a>> {
        Copilot::find(context)?;
        let recent = session::recent_in_project(context, &self.session, RECALLED_EXCHANGES)?;
        if !recent.is_empty() {
            let shown = recent.iter().map(|exchange| {
                format!(
                    "User: {}\nAgent: {}",
                    text::abridge(&exchange.prompt, 1500),
                    text::abridge(&exchange.answer, 3000)
                )
            });
            let recalled = prompt!(
                "workflow/recalled",
                exchanges = text::fenced(&shown.collect::<Vec<_>>().join("\n\n"))
            );
            self.background = format!("{}\n\n{recalled}", self.background);
        }
        let run = Run::start(context, new, sink)?;
        run.save(Self::KEY, &self)?;
        Ok(run)
    }
}
