//! Making a team's manifest fit to run, before anything is stored or spent.

use std::collections::BTreeSet;

use super::git::Repo;
use super::staffing::{self, Staffing};
use super::store::{Manifest, Options, Team};
use crate::catalog::Catalog;
use crate::config::Context;
use crate::copilot::Driver;
use crate::delivery::Base;
use crate::delivery::commits::branch_ref;
use crate::sys::{Error, Git, Result};
use crate::tasks::TaskList;
use crate::verify::{Amendment, Contract, Purpose};

/// What a new team is to do.
pub(super) enum Work {
    /// For the planner to split.
    Goal(String),
    List(TaskList),
}

/// A worker's text may name `$team`, and its shell can run omghc.
pub(crate) fn refuse_nesting(context: &Context) -> Result<()> {
    if context.env.var("OMGHC_WORKER").is_some()
        || matches!(Driver::above(&context.env), Some((Driver::Team, _)))
    {
        return Err(
            Error::usage("a team's worker cannot start another team").with_hint("do the task directly")
        );
    }
    Ok(())
}

pub(super) fn new_manifest(team: &Team, context: &Context, work: Work) -> Result<Manifest> {
    if team.is_taken()? {
        let name = &team.name;
        return Err(Error::usage(format!("there is a team {name} already"))
                .with_hint(format!("`omghc team resume {name}` goes on with it, `omghc team add` gives it a task and `omghc team clean {name}` removes it")));
    }
    let mut manifest = Manifest::new(context, team);
    match work {
        Work::Goal(goal) => (manifest.goal, manifest.needs_plan) = (goal, true),
        Work::List(list) => {
            list.check_roles(&Catalog::open(context))?;
            manifest.take_in(&list);
            manifest.goal = list.goal;
        }
    }
    Ok(manifest)
}

/// The stored one, or a new one for a list that was made through `team api`.
pub(super) fn stored_manifest(team: &Team, context: &Context) -> Result<Manifest> {
    match team.manifest()? {
        Some(manifest) => Ok(manifest),
        None if team.is_taken()? => Ok(Manifest::new(context, team)),
        None => Err(Error::not_found(format!("team {} has no tasks", team.name))
            .with_hint("give it one with `omghc team add`")),
    }
}

/// Fills in what the manifest lacks and refuses what can't work. Returns warnings.
pub(super) fn validate_manifest(
    team: &Team,
    context: &Context,
    manifest: &mut Manifest,
) -> Result<Vec<String>> {
    if manifest.workers.is_empty() {
        Staffing::default().apply(manifest);
    }
    let catalog = Catalog::open(context);
    let roles: BTreeSet<_> = manifest.workers.iter().map(|member| manifest.role_of(member)).collect();
    roles.into_iter().try_for_each(|role| catalog.role(role, &mut drop).map(drop))?;
    if manifest.options.is_none() {
        manifest.options =
            Some(Options::new(context, Contract::new(context, Purpose::Test, &Amendment::default())?));
    }
    let mut warnings = Vec::new();
    if manifest.actions.is_none() {
        warnings.extend(staffing::memory_warning(manifest.workers.len()));
    }
    if manifest.base.is_none() && manifest.worktree_per_worker {
        manifest.base = if context.project.is_git { Base::here(context)? } else { None };
        manifest.worktree_per_worker = manifest.base.is_some();
        if manifest.base.is_none() {
            warnings.push("there is no commit to start from, so the workers share this directory".to_owned());
        } else {
            refuse_leftover_branch(team, context)?;
        }
    }
    if manifest.worktree_per_worker && Repo::has_uncommitted_changes(context)? {
        warnings
            .push("workers don't see your uncommitted changes: they start from the last commit".to_owned());
    }
    if !manifest.worktree_per_worker && manifest.options.as_ref().is_some_and(|options| options.no_merge) {
        return Err(Error::usage("--no-merge needs copies, and this team works in your directory"));
    }
    Ok(warnings)
}

/// An earlier team's work must not pass for this one's.
fn refuse_leftover_branch(team: &Team, context: &Context) -> Result<()> {
    let git = Git::new(&context.env, &context.project.checkout);
    if git.resolve(&branch_ref(&team.branch()))?.is_none() {
        return Ok(());
    }
    Err(Error::usage(format!("the branch {} is left from an earlier team", team.branch()))
        .with_hint("choose another name with `--team`"))
}
