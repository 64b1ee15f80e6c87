use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::race_options::Race;
use crate::config::{ModelRequest, Permissions};
use crate::copilot::SessionId;
use crate::delivery::Delivery;
use crate::sys::{Error, ErrorKind, Result};
use crate::verify::Contract;

/// Everything that a workflow was started with. It is stored, so that `omghc continue` needs no arguments.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Job {
    pub(super) workflow: Choice,
    pub(crate) model: ModelRequest,
    /// Stands in for the role that does the workflow's main work.
    pub(crate) role: Option<String>,
    /// The named session that it starts from and reports to.
    pub(crate) session: String,
    pub(crate) permissions: Permissions,
    #[serde(flatten)]
    pub(crate) contract: Contract,

    pub(crate) fresh: bool,
    pub(crate) ultrawork: bool,
    /// Piped input, files and recalled exchanges, ready for a prompt.
    pub(crate) background: String,
    pub(crate) attachments: Vec<PathBuf>,
    pub(crate) readable: Vec<PathBuf>,
    #[serde(default)]
    pub(crate) delivery: Delivery,
    #[serde(default)]
    pub(crate) race: Race,
    /// In place of the workflow's own work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) revision: Option<Revision>,
}

/// A change to work that was accepted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Revision {
    /// The commit's subject, if the agent writes none.
    pub(super) title: String,
    /// What the accepted work was for.
    pub(super) earlier_task: String,
    pub(super) request: String,
    pub(super) session: Option<SessionId>,
    /// No agent is needed if the checks pass.
    #[serde(default)]
    pub(super) only_if_failing: bool,
    /// The rounds that its run had before it.
    #[serde(default)]
    pub(super) rounds_before: u32,
}

/// A workflow, and what only it was started with.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Choice {
    pub(super) name: String,
    #[serde(flatten)]
    pub(super) own: Map<String, Value>,
}

impl Choice {
    pub(super) fn set(&mut self, key: &str, value: impl Serialize) -> Result<()> {
        let value = serde_json::to_value(value)
            .map_err(|cause| Error::usage(format!("{key} can't be stored: {cause}")))?;
        self.own.insert(key.to_owned(), value);
        Ok(())
    }

    pub(super) fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        T::deserialize(self.own.get(key).unwrap_or(&Value::Null)).map_err(|cause| {
            Error::new(ErrorKind::Corrupt, format!("the run's {key} can't be read: {cause}"))
        })
    }
}

impl Job {
    pub(crate) const KEY: &str = "job";

    /// Whether attempts in true copies do the work.
    pub(crate) fn works_in_copies(&self) -> bool {
        self.delivery.in_copy || self.delivery.branch.is_some() || self.race.attempts() > 1
    }

    /// For a workflow that has no loop.
    pub(super) fn refuse_round_flags(&self) -> Result<()> {
        let flags = [("--fresh", self.fresh), ("--ultrawork", self.ultrawork)];
        flags.iter().find(|(_, given)| *given).map_or(Ok(()), |(flag, _)| {
            Err(Error::usage(format!(
                "{flag} is for a loop's rounds, and this {} has none",
                self.workflow.name
            ))
            .with_hint("leave it out; a pipeline's stage is a loop when it has `check = true`"))
        })
    }
}
