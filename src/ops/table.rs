//! What the table is made of.

use super::{Call, Param, Reply};
use crate::config::Context;
use crate::sys::{Error, Result, text};

/// A command, and a tool of `mcp-serve all`.
#[derive(Debug)]
pub(crate) struct Area {
    pub(crate) name: &'static str,
    /// For `--help`.
    pub(crate) about: &'static str,
    /// For the model. Every request pays for it.
    pub(crate) description: &'static str,
    pub(crate) envelope: Envelope,
    /// Whether the agent has it.
    pub(crate) is_offered: fn(&Context) -> bool,
    pub(crate) operations: &'static [Operation],
}

/// The JSON around a result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Envelope {
    /// `{ok, data}`, as oh-my-ghcopilot had it.
    Data,
    /// `{ok, tool, op, summary, …, warnings}`.
    Summary,
}

#[derive(Debug)]
pub(crate) struct Operation {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) access: Access,
    pub(crate) params: &'static [Param],
    /// Its name as a tool of its area's own MCP server.
    pub(crate) tool: Option<&'static str>,
    pub(super) run: fn(&Call) -> Result<Reply>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Reads,
    /// Writes or spends, so the agent needs approval.
    Writes,
    /// The agent may not call it.
    UserOnly,
}

impl Area {
    /// Whether its command takes `--session`.
    pub(crate) fn is_about_a_session(&self) -> bool {
        self.envelope == Envelope::Summary
    }

    /// Letter case and `-` for `_` are forgiven.
    pub(crate) fn operation(&self, typed: &str) -> Result<&'static Operation> {
        let normal = |name: &str| name.to_lowercase().replace('-', "_");
        let found = self.operations.iter().find(|operation| normal(operation.name) == normal(typed));
        found.ok_or_else(|| {
            let names: Vec<_> = self.operations.iter().map(|operation| operation.name).collect();
            Error::usage(format!("{} has no operation {:?}", self.name, text::head(typed, 80)))
                .with_hint(format!("use one of: {}", names.join(", ")))
        })
    }
}

impl Operation {
    pub(super) const fn reads(
        name: &'static str,
        about: &'static str,
        run: fn(&Call) -> Result<Reply>,
    ) -> Self {
        Self { name, about, access: Access::Reads, params: &[], tool: None, run }
    }

    pub(super) const fn writes(
        name: &'static str,
        about: &'static str,
        run: fn(&Call) -> Result<Reply>,
    ) -> Self {
        Self { access: Access::Writes, ..Self::reads(name, about, run) }
    }

    pub(super) const fn user_only(self) -> Self {
        Self { access: Access::UserOnly, ..self }
    }

    pub(super) const fn taking(self, params: &'static [Param]) -> Self {
        Self { params, ..self }
    }

    pub(super) const fn served_as(self, tool: &'static str) -> Self {
        Self { tool: Some(tool), ..self }
    }
}
