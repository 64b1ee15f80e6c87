//! A team's branches, in the user's repository, and its copies, each a true copy of their checkout.

mod cleanup;
mod commits;
mod conflict;
mod ignored;

mod recovery;
mod side_work;
mod sides;
mod status;
mod worker_copy;

use std::path::{Path, PathBuf};

pub(crate) use conflict::Conflict;
pub(crate) use worker_copy::{CHECK_COPY, WorkerCopy};

use super::store::Team;
use crate::config::Context;
use crate::delivery::commits::{self as plumbing, branch_ref};
use crate::sys::{Cancel, CommitId, Env, Git, IoContext, Result};
use crate::workspace::{self, ignoring_build_output};

/// For the commits and merges that omghc makes out of sight, where nobody could answer a prompt.
const SETTINGS: [(&str, &str); 6] = [
    ("submodule.recurse", "false"),
    ("commit.gpgSign", "false"),
    ("maintenance.auto", "false"),
    ("merge.conflictStyle", "diff3"),
    ("merge.verifySignatures", "false"),
    ("rerere.enabled", "false"),
];

/// Starts each reflog entry that omghc causes, which tells its commits from a person's.
const OUR_ACTION: &str = "omghc";

/// The repository, as one team uses it.
#[derive(Debug, Clone)]
pub(crate) struct Repo {
    /// In the user's checkout, with [`SETTINGS`].
    pub(crate) git: Git,
    env: Env,
    has_identity: bool,
    common_dir: PathBuf,
    /// Where the copies are.
    pub(crate) copies: PathBuf,
    cancel: Cancel,

    team: Team,
}

impl Repo {
    /// `env` is for the git commands that it is safe to stop halfway.
    pub(crate) fn open(context: &Context, env: &Env, team: &Team) -> Result<Self> {
        let checkout = &context.project.checkout;
        let users = Git::new(&context.env, checkout);
        let common_dir = checkout.join(users.run(&["rev-parse", "--git-common-dir"])?);
        let created_at = team.manifest()?.unwrap_or_default().created_at;
        let mut repo = Self {
            git: users.clone(),
            has_identity: users.succeeds(&["var", "GIT_COMMITTER_IDENT"])?,
            common_dir: dunce::canonicalize(&common_dir).or_cannot("find", &common_dir)?,

            env: ignoring_build_output(&env.with_git_settings(&SETTINGS), &team.dir)?
                .with_var("GIT_REFLOG_ACTION", OUR_ACTION),
            // A later team of the same name must not find this one's work.
            copies: workspace::find_copies(
                &context.env,
                &context.project,
                &format!("{} {created_at}", team.name),
                &|other| team.is_also_in(other, &created_at),
            )?,
            cancel: context.cancel.clone(),

            team: team.clone(),
        };
        repo.git = repo.git_in(checkout).synced();
        Ok(repo)
    }

    pub(crate) fn with_cancel(self, cancel: &Cancel) -> Self {
        Self { cancel: cancel.clone(), ..self }
    }

    fn git_in(&self, dir: &Path) -> Git {
        let git = Git::new(&self.env, dir);
        if self.has_identity { git } else { git.signed_by_omghc() }
    }

    pub(crate) fn has_uncommitted_changes(context: &Context) -> Result<bool> {
        let git = Git::new(&context.env, &context.project.checkout);
        let changes =
            git.fields(&["status", "--porcelain", "-z", "--no-renames", "--", ":(exclude).omghc"])?;
        let is_copied = |path: &str| workspace::is_build_output(Path::new(path), path.ends_with('/'));
        Ok(changes.iter().any(|change| !change.strip_prefix("?? ").is_some_and(is_copied)))
    }

    /// The commit at the tip of the team's branch, if there is one.
    pub(crate) fn tip(&self) -> Result<Option<CommitId>> {
        self.git.find_commit(&branch_ref(&self.team.branch()))
    }

    /// Creates the team's branch or moves it, unless somebody else has.
    pub(crate) fn move_tip(&self, from: Option<&CommitId>, to: &CommitId) -> Result<()> {
        self.git
            .run(&["update-ref", &branch_ref(&self.team.branch()), to, from.map_or("", |from| from)])
            .map(drop)
    }

    pub(crate) fn contains(&self, descendant: &str, commit: &CommitId) -> Result<bool> {
        plumbing::contains(&self.git, descendant, commit)
    }

    pub(crate) fn set_branch(&self, branch: &str, commit: &CommitId) -> Result<()> {
        self.git.run(&["update-ref", &branch_ref(branch), commit]).map(drop)
    }

    /// Moves the team's branch from `tip` to the last of these commits, and each task's to its own, which thereby counts as merged.
    pub(crate) fn publish<'a>(
        &self,
        tip: &'a CommitId,
        branches: &'a [(String, CommitId)],
    ) -> Result<&'a CommitId> {
        let last = branches.last().map_or(tip, |(_, commit)| commit);
        let mut updates = vec![format!("update {} {last} {tip}\n", branch_ref(&self.team.branch()))];
        updates.extend(
            branches.iter().map(|(branch, commit)| format!("update {} {commit}\n", branch_ref(branch))),
        );
        self.git.run_with_input(&["update-ref", "--stdin"], updates.concat().as_bytes())?;
        self.worker_copies()?.iter().for_each(|worker_copy| worker_copy.show_tip(last));
        Ok(last)
    }

    /// Gives a commit a ref that nothing in omghc removes, and returns the ref.
    pub(crate) fn keep(&self, name: &str, commit: &CommitId) -> Result<String> {
        plumbing::keep(&self.git, &self.team.name, name, commit)
    }
}

impl Team {
    /// The branch that finished tasks are merged into.
    pub(crate) fn branch(&self) -> String {
        format!("{}merged", self.branch_prefix())
    }

    pub(crate) fn task_branch(&self, id: &str) -> String {
        format!("{}task-{id}", self.branch_prefix())
    }

    fn kept_prefix(&self) -> String {
        plumbing::kept_prefix(&self.name)
    }

    fn branch_prefix(&self) -> String {
        format!("omghc-team/{}/", self.name)
    }
}
