//! `omghc merge`: a team whose tasks are finished runs, each with its work already on a branch.

use std::path::{Path, PathBuf};

use super::options::TeamOptions;
use super::prepared::Prepared;
use super::staffing::Staffing;
use super::store::{Manifest, Task, Team};
use super::validate;
use crate::config::Context;
use crate::delivery::{LandingState, commits};
use crate::run::Record;
use crate::sys::{CommitId, Error, Git, Project, Result, text};
use crate::verify::Evidence;
use crate::verify::review::Approval;

/// A finished run's branch, as it is now.
struct Branch<'a> {
    run: &'a Record,
    name: &'a str,
    tip: CommitId,
    evidence: Option<Evidence>,
    /// Where its checks ran, from the checkout's root.
    subdir: PathBuf,
}

pub(crate) fn prepare_merge(
    context: &Context,
    runs: &[Record],
    mut options: TeamOptions,
) -> Result<Prepared> {
    validate::refuse_nesting(context)?;
    let git = commits::repository(context)?;
    commits::require_calm(&git)?;
    let (branches, warnings) = unmerged(&context.project, &git, runs)?;
    let names_checks = !options.terms.checks.verify.is_empty();
    let subdir = Some(branches[0].subdir.as_path())
        .filter(|first| branches.iter().all(|branch| branch.subdir == *first))
        .filter(|shared| context.project.checkout.join(shared).is_dir())
        .unwrap_or(Path::new(""));
    let mut context = context.clone();
    if !names_checks {
        context.env = context.env.with_dir(context.project.checkout.join(subdir));
    }

    let team = Team::unnamed(&context.project, "merge")?;
    let mut manifest = Manifest::new(&context, &team);
    // With one worker, the branches keep their order.
    "1".parse::<Staffing>()?.apply(&mut manifest);
    manifest.incoming = branches.iter().zip(0..).map(|(branch, rank)| branch.task(rank)).collect();
    // An agent only settles conflicts.
    options.max_fix_loops = Some(0);
    let mut prepared = Prepared::new(&context, team, manifest, &options)?;
    if !names_checks {
        let manifest = &mut prepared.manifest;
        let shared = manifest.options.as_ref().map(|options| options.contract.checks.commands.clone());
        let shared = shared.unwrap_or_default();
        for branch in &branches {
            let mut checks = branch.checks_from(subdir);
            checks.retain(|command| !shared.contains(command));
            manifest.task_checks.insert(branch.run.id.clone(), checks);
        }
    }
    prepared.warnings.extend(warnings);
    Ok(prepared)
}

/// At least one, and a warning for each that the current branch has already.
fn unmerged<'a>(project: &Project, git: &Git, runs: &'a [Record]) -> Result<(Vec<Branch<'a>>, Vec<String>)> {
    let (mut branches, mut merged) = (Vec::<Branch>::new(), Vec::new());
    for run in runs {
        let branch = Branch::of(git, run)?;
        branch.refuse_if_reverted(project, git)?;
        if commits::contains(git, "HEAD", &branch.tip)? {
            merged.push(format!("{} is already in the current branch", branch.name));
        } else if branches.iter().all(|other| other.tip != branch.tip) {
            branches.push(branch);
        }
    }
    if branches.is_empty() {
        merged.insert(0, "there is nothing to merge".to_owned());
        return Err(Error::usage(merged.join("; ")));
    }
    // One that starts from another comes after it.
    let tips: Vec<_> = branches.iter().map(|branch| branch.tip.clone()).collect();
    let mut ordered = Vec::new();
    for branch in branches {
        let mut depth = 0;
        for tip in &tips {
            depth += usize::from(commits::contains(git, &branch.tip, tip)?);
        }
        ordered.push((depth, branch));
    }
    ordered.sort_by_key(|(depth, _)| *depth);
    Ok((ordered.into_iter().map(|(_, branch)| branch).collect(), merged))
}

impl<'a> Branch<'a> {
    fn of(git: &Git, run: &'a Record) -> Result<Self> {
        let id = &run.id;
        run.refuse_list()?;
        if !run.has_finished_work() {
            let next = run.next_commands(false).pop().unwrap_or_else(|| format!("omghc continue {id}"));
            return Err(Error::usage(format!(
                "{id} is not finished ({}), so it is not merged",
                run.status()
            ))
            .with_hint(format!("go on with `{next}`")));
        }
        let name = run.delivered.branch.as_deref().ok_or_else(|| {
            Error::usage(format!("{id} has no branch to merge"))
                .with_hint("only work that was done with --branch or --pr has one")
        })?;
        let tip = git.find_commit(&commits::branch_ref(name))?.ok_or_else(|| {
            let commit = run.delivered.commit.clone().unwrap_or_default();
            let restore = shell_words::join(["git", "branch", name, text::head(&commit, 12)]);
            Error::not_found(format!("the branch {name} of {id} is gone"))
                .with_hint(format!("`{restore}` brings it back"))
        })?;
        let mut evidence = run.ending()?.and_then(|summary| summary.evidence);
        // The name may have gone to other work since, which nobody has reviewed.
        if !run.delivered.commit.as_ref().map_or(Ok(false), |work| commits::contains(git, &tip, work))?
            && let Some(evidence) = &mut evidence
        {
            evidence.review = None;
        }
        let dir = dunce::canonicalize(&run.dir).unwrap_or_else(|_| run.dir.clone());
        let subdir = dir.strip_prefix(Project::find(&dir).checkout).map(Path::to_owned).unwrap_or_default();
        Ok(Self { run, name, tip, evidence, subdir })
    }

    /// Where `undo` had to add a commit, git still counts the work as merged, and would leave it out.
    fn refuse_if_reverted(&self, project: &Project, git: &Git) -> Result<()> {
        for team in Team::all(project)? {
            let Ok(Some(manifest)) = team.manifest() else { continue };
            if manifest.landings.iter().all(|landing| landing.state != LandingState::Undone) {
                continue;
            }
            for task in team.tasks()?.flatten() {
                if let (Some(work), Some(merge)) = (&task.merges, &task.merged_commit)
                    && commits::contains(git, "HEAD", merge)?
                    && commits::contains(git, &self.tip, work)?
                {
                    return Err(Error::usage(format!(
                        "{} was merged before, and a later commit reverted that merge",
                        self.name
                    ))
                    .with_hint(format!("`omghc undo {} --redo` brings that merge back", team.name)));
                }
            }
        }
        Ok(())
    }

    fn task(&self, rank: u64) -> Task {
        let subject = format!("Merge branch '{}'", self.name);
        Task {
            id: self.run.id.clone(),
            description: self.run.task.clone(),
            commit_message: Some(subject.clone()),
            subject,
            rank: Some(rank),
            approval: self.evidence.as_ref().map(Approval::of),
            built_commit: Some(self.tip.clone()),
            merges: Some(self.tip.clone()),
            ..Task::default()
        }
    }

    /// The checks that its run passed, for a shell in `subdir`, which is its own or the root.
    fn checks_from(&self, subdir: &Path) -> Vec<String> {
        let checks = self.evidence.iter().flat_map(|evidence| &evidence.checks);
        if self.subdir == subdir {
            return checks.cloned().collect();
        }
        let own = self.subdir.to_string_lossy();
        checks.map(|command| format!("cd {} && {command}", crate::sys::shell::quote(&own))).collect()
    }
}
