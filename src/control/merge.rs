//! Taking finished runs' branches into the current one.

use super::launch::Launch;
use super::listing;
use super::requests::Terms;
use super::running::Running;
use crate::config::Context;
use crate::run::RunOptions;
use crate::sys::Result;
use crate::team::{self, TeamOptions};

/// Takes the branches of finished runs into the current one. They are checked together, and a conflict goes to an agent.
///
/// It runs as a team with a task for each branch, so [`Run::undo`](crate::Run::undo) takes it back.
#[derive(Debug, Clone)]
#[must_use]
pub struct Merge {
    runs: Vec<String>,
    no_commit_hooks: bool,
}

impl Merge {
    /// Each run is named as for [`Run::find`](crate::Run::find).
    pub fn new(runs: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { runs: runs.into_iter().map(Into::into).collect(), no_commit_hooks: false }
    }

    /// Skips the repository's commit hooks.
    pub fn no_commit_hooks(mut self) -> Self {
        self.no_commit_hooks = true;
        self
    }

    /// An error means that no run was recorded and no model was called.
    pub fn start(&self, context: &Context, terms: &Terms) -> Result<Running> {
        Running::start(self.launch(&context.with_own_switch(), terms.options()?.clone())?)
    }

    pub(crate) fn launch(&self, context: &Context, terms: RunOptions) -> Result<Launch> {
        let runs: Vec<_> =
            self.runs.iter().map(|name| listing::find(context, name)).collect::<Result<_>>()?;
        let options = TeamOptions { no_commit_hooks: self.no_commit_hooks, ..terms.into() };
        Ok(Launch::Team(team::prepare_merge(context, &runs, options)?.into()))
    }
}
