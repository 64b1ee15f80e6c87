//! Commits in the user's name, made with plumbing, so that their index and their files stay out of it.

use std::time::Duration;

use crate::config::Context;
use crate::sys::{Cancel, CommitId, Error, ErrorKind, Git, IoContext, Result, fs, process, text};

/// A signer that takes longer is waiting for a person.
const SIGNING_TIME: Duration = Duration::from_secs(15);

/// The context's, which must have a commit to build on.
pub(crate) fn repository(context: &Context) -> Result<Git> {
    let git = Git::new(&context.env, &context.project.checkout);
    if context.project.is_git && git.resolve("HEAD")?.is_some() {
        return Ok(git);
    }
    Err(Error::usage("a commit, a branch or a race needs a git repository with a commit")
        .with_hint("run `git init` if need be, and commit the project"))
}

/// Fails unless git knows the user.
pub(super) fn require_author(git: &Git) -> Result<()> {
    if git.succeeds(&["var", "GIT_AUTHOR_IDENT"])? && git.succeeds(&["var", "GIT_COMMITTER_IDENT"])? {
        return Ok(());
    }
    Err(Error::usage("git does not know who you are, so it can't commit")
        .with_hint("set user.name and user.email with `git config`"))
}

/// A commit in the middle of one of these would become part of it.
pub(crate) fn require_calm(git: &Git) -> Result<()> {
    let dir = std::path::PathBuf::from(git.run(&["rev-parse", "--absolute-git-dir"])?);
    let is_busy = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"]
        .iter()
        .any(|sign| dir.join(sign).exists());
    if is_busy || !git.run(&["ls-files", "--unmerged"])?.is_empty() {
        return Err(Error::usage(
            "a merge, a rebase or the like is under way, so nothing can be committed here",
        )
        .with_hint("finish it first"));
    }
    Ok(())
}

/// A signed commit, or why there is none.
pub(super) fn create_signed(
    git: &Git,
    tree: &str,
    parents: &[&CommitId],
    message: &str,
    cancel: &Cancel,
) -> Result<Result<CommitId, String>> {
    let dir = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
    let file = dir.path().join("message");
    fs::write(&file, message)?;
    let mut command = git.command(&Git::commit_tree_args(tree, parents));
    command.args(["--gpg-sign", "-F"]).arg(&file).env("SSH_ASKPASS_REQUIRE", "never");
    for way_to_ask in ["GPG_TTY", "DISPLAY", "WAYLAND_DISPLAY"] {
        command.env_remove(way_to_ask);
    }
    match process::output_unattended(command, &cancel.or_after(Some(SIGNING_TIME))) {
        Ok(output) if output.status.success() => {
            Ok(Ok(CommitId::new(String::from_utf8_lossy(&output.stdout).trim())))
        }
        Ok(output) => Ok(Err(text::one_line(&String::from_utf8_lossy(&output.stderr), 200))),
        Err(error) if error.kind() == ErrorKind::Timeout && cancel.check().is_ok() => {
            Ok(Err("git's signing program is waiting for input".to_owned()))
        }
        Err(error) => Err(error),
    }
}

/// A commit of omghc's own, which only carries a tree from one repository to another.
pub(crate) fn carrier(git: &Git, tree: &str, parent: &CommitId) -> Result<CommitId> {
    git.clone().signed_by_omghc().commit_tree(tree, &[parent], "Uncommitted work")
}

pub(crate) fn message_of(git: &Git, commit: &str) -> Result<String> {
    Ok(git.run(&["log", "--max-count=1", "--no-show-signature", "--format=%B", commit, "--"])? + "\n")
}

/// A branch's ref, which no tag or file of the same name can be taken for.
pub(crate) fn branch_ref(branch: &str) -> String {
    format!("refs/heads/{branch}")
}

/// Starts the refs that nothing in omghc removes, for the run or team `owner`.
pub(crate) fn kept_prefix(owner: &str) -> String {
    format!("refs/omghc/kept/{owner}/")
}

/// Gives a commit such a ref, and returns the ref.
pub(crate) fn keep(git: &Git, owner: &str, name: &str, commit: &CommitId) -> Result<String> {
    let kept = format!("{}{name}-{}", kept_prefix(owner), &commit[..10]);
    git.run(&["update-ref", &kept, commit]).map(|_| kept)
}

pub(crate) fn contains(git: &Git, descendant: &str, commit: &CommitId) -> Result<bool> {
    git.succeeds(&["merge-base", "--is-ancestor", "--end-of-options", commit, descendant])
}
