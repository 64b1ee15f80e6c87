use std::time::Duration;

use super::store::{Manifest, Options};
use crate::config::Context;
use crate::run::TermFlags;
use crate::sys::{Result, time};
use crate::verify::{self, Contract, Purpose};

// For starting a team and for resuming one.
#[derive(Debug, Clone, Default, clap::Args)]
pub(crate) struct RunFlags {
    /// How often failing checks on the final tree become a fix task [default: 3]
    #[arg(long, value_name = "N")]
    max_fix_loops: Option<u32>,
    /// The time for one attempt at a task; 0 is no limit [default: the setting team.task_timeout]
    #[arg(long, value_name = "TIME", value_parser = time::parse_seconds)]
    #[expect(clippy::doc_markdown, reason = "help text is not Markdown")]
    task_timeout: Option<Duration>,
    /// Leave the result on the team's branch
    #[arg(long)]
    no_merge: bool,
    /// Skip the repository's commit hooks
    #[arg(long)]
    pub(crate) no_commit_hooks: bool,
    /// Lower every role's tier by one
    #[arg(long)]
    pub(crate) eco: bool,
    #[arg(long, hide = true)]
    pub(super) worktree_per_worker: bool,
    #[command(flatten)]
    pub(crate) terms: TermFlags,
}

impl From<TermFlags> for RunFlags {
    fn from(terms: TermFlags) -> Self {
        Self { terms, ..Self::default() }
    }
}

impl RunFlags {
    /// Lays the flags over what the team has stored, and gives warnings.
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
