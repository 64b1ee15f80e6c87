use std::time::Duration;

use super::store::{Manifest, Options};
use crate::config::Context;
use crate::run::RunOptions;
use crate::sys::Result;
use crate::verify::{self, Contract, Purpose};

/// For starting a team and for resuming one.
#[derive(Debug, Clone, Default)]
pub(crate) struct TeamOptions {
    /// How often failing checks on the final tree become a fix task.
    pub(crate) max_fix_loops: Option<u32>,
    /// For one attempt at a task. Zero is no limit.
    pub(crate) task_timeout: Option<Duration>,
    pub(crate) no_merge: bool,
    pub(crate) no_commit_hooks: bool,
    pub(crate) eco: bool,
    pub(crate) worktree_per_worker: bool,
    pub(crate) terms: RunOptions,
}

impl From<RunOptions> for TeamOptions {
    fn from(terms: RunOptions) -> Self {
        Self { terms, ..Self::default() }
    }
}

impl TeamOptions {
    /// Lays them over what the team has stored, and gives warnings.
    pub(super) fn apply(&self, context: &Context, manifest: &mut Manifest) -> Result<Vec<String>> {
        manifest.worktree_per_worker |= self.worktree_per_worker && manifest.run.is_none();
        let terms = &self.terms.checks;
        let fresh = Options::new(context, Contract::new(context, Purpose::Test, terms)?);
        let has_new_branch = manifest.new_branch().is_some();
        let is_new = manifest.options.is_none();
        let options = manifest.options.get_or_insert_with(|| fresh.clone());
        if !is_new && options.contract.amend(context, terms)? {
            manifest.started_green = None;
        }
        options.contract.allow_old_failures |= fresh.contract.allow_old_failures;
        options.copies = fresh.copies;
        options.max_fix_loops = self.max_fix_loops.unwrap_or(options.max_fix_loops);
        options.task_timeout_seconds =
            self.task_timeout.map_or(options.task_timeout_seconds, |limit| limit.as_secs_f64());
        options.no_merge |= self.no_merge || has_new_branch;
        options.no_commit_hooks |= self.no_commit_hooks;
        self.terms.model.lay_over(&mut options.model);
        options.model.eco |= self.eco;
        options.model.escalates |= is_new && context.settings.run.escalate;
        verify::unmatched_globs(context, &terms.protect)
    }
}
