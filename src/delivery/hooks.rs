//! The repository's git hooks. They run in a true copy, where they see the commit alone and touch nothing of the user's.

use super::hook_copy::{FreshHookCopy, HookCopy, Shell};
use crate::catalog::prompt;
use crate::sys::{CommitId, Env, Error, ErrorKind, Git, Result, fs, text};
use crate::verify::Report;
use crate::workspace::NO_HOOKS;

const MESSAGE_FILE: &str = ".git/COMMIT_EDITMSG";

/// What to tell an agent.
pub(crate) enum Refusal {
    Files(String),
    Message(String),
}

impl Refusal {
    pub(crate) fn into_text(self) -> String {
        let (Self::Files(text) | Self::Message(text)) = self;
        text
    }
}

/// Which of `pre-commit` and `commit-msg` the checkout has.
pub(crate) fn installed(env: &Env, users: &Git) -> Result<Vec<&'static str>> {
    among(&["pre-commit", "commit-msg"], env, users)
}

fn among(names: &[&'static str], env: &Env, users: &Git) -> Result<Vec<&'static str>> {
    let dir = users.dir().join(users.run(&["rev-parse", "--git-path", "hooks"])?);
    let is_there = |name: &&str| {
        if cfg!(windows) { dir.join(name).is_file() } else { env.which(dir.join(name)).is_some() }
    };
    Ok(names.iter().copied().filter(is_there).collect())
}

/// Fails if `pre-push` refuses `commit` for the branch, which is at `old` on the remote.
pub(super) fn pass_push(
    copy: &FreshHookCopy,
    users: &Git,
    remote: &str,
    commit: &CommitId,
    old: Option<&str>,
) -> Result<()> {
    if among(&["pre-push"], &copy.run.context.env, users)?.is_empty() {
        return Ok(());
    }
    let url = users.run(&["remote", "get-url", "--push", "--", remote])?;
    let mut report = Report::default();
    copy.at(commit, &mut |there, shell| {
        let (branch, none) = (format!("refs/heads/{}", copy.branch), "0".repeat(commit.len()));
        fs::write(
            &there.dir().join(".git/PUSHED"),
            format!("{branch} {commit} {branch} {}\n", old.unwrap_or(&none)),
        )?;
        // Git runs an alias with `sh` on every system. Large files are pushed from the user's repository.
        let hook = r#"!GIT_LFS_SKIP_PUSH=1 "$(git rev-parse --git-path hooks/pre-push)""#;
        there.run(&[
            "config",
            "alias.run-pre-push",
            &format!("{hook} {} <.git/PUSHED", shell_words::join([remote, &url])),
        ])?;
        report = shell("git run-pre-push")?;
        Ok(())
    })?;
    report.failed().next().map_or(Ok(()), |failed| {
        Err(Error::new(
            ErrorKind::Git,
            format!("the repository's pre-push hook refuses it:\n{}", text::tail(&failed.output, 2000)),
        ))
    })
}

/// `copy` is at a commit on top of `parent`, and `shell` runs a line there. It is left at the commit as the hooks have
/// fixed it. Returns the message as they leave it.
pub(crate) fn pass(
    copy: &Git,
    parent: &CommitId,
    message: &str,
    shell: Shell,
) -> Result<Result<String, Refusal>> {
    let git = copy.clone().with_settings(&[("core.hooksPath", NO_HOOKS)]).signed_by_omghc();
    let (work, file) = (git.head()?, git.dir().join(MESSAGE_FILE));
    git.run(&["reset", "--quiet", "--soft", parent])?;
    fs::write(&file, message)?;
    let run = |hook: &str| shell(&format!("git hook run --ignore-missing {hook}"));
    let output = |report: &Report| text::fenced(report.failed().next().map_or("", |failed| &failed.output));
    let mut report = run("pre-commit")?;
    // A formatter refuses the commit that it has just fixed.
    if restage(&git, &work)? && !report.passed() {
        report = run("pre-commit")?;
        restage(&git, &work)?;
    }
    if !report.passed() {
        return Ok(Err(Refusal::Files(prompt!("delivery/pre-commit", output = output(&report)))));
    }
    let report = run(&format!("commit-msg -- {MESSAGE_FILE}"))?;
    if !report.passed() {
        return Ok(Err(Refusal::Message(prompt!(
            "delivery/commit-msg",
            message = text::fenced(message),
            output = output(&report)
        ))));
    }
    let message = fs::read_text(&file)?.unwrap_or_else(|| message.to_owned());
    git.run(&["commit", "--quiet", "--no-gpg-sign", "--allow-empty", "--message=After the hooks"])?;
    Ok(Ok(message))
}

/// Stages what a hook has changed in the staged files, and says whether the index differs from `before` now.
fn restage(git: &Git, before: &str) -> Result<bool> {
    let staged = git.fields(&["diff-index", "--cached", "-z", "--name-only", "--diff-filter=d", "HEAD"])?;
    let mut edited = git.fields(&["diff", "-z", "--name-only", "--no-renames"])?;
    edited.retain(|path| staged.contains(path));
    git.run_with_input(&["update-index", "--remove", "-z", "--stdin"], edited.join("\0").as_bytes())?;
    Ok(!git.succeeds(&["diff-index", "--cached", "--quiet", before])?)
}
