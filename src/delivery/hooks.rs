//! The repository's git hooks. They run in a true copy, where they see the commit alone and touch nothing of the user's.

use std::path::{Path, PathBuf};

use super::hook_copy::{FreshHookCopy, HookCopy, Shell};
use crate::catalog::prompt;
use crate::sys::{CommitId, Env, Error, ErrorKind, Git, Result, fs, text};
use crate::verify::Report;

const MESSAGE_FILE: &str = ".git/COMMIT_EDITMSG";
/// What `pre-push` reads.
const PUSHED_FILE: &str = ".git/PUSHED";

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

/// The commit hooks that the checkout has, in the order in which they run.
pub(crate) fn installed(env: &Env, users: &Git) -> Result<Vec<&'static str>> {
    let dir = hooks_dir(users)?;
    let mut installed = Vec::new();
    for name in ["pre-commit", "prepare-commit-msg", "commit-msg"] {
        if is_program(env, &dir.join(name)) || is_listed(users, name)? {
            installed.push(name);
        }
    }
    Ok(installed)
}

fn hooks_dir(users: &Git) -> Result<PathBuf> {
    Ok(users.dir().join(users.run(&["rev-parse", "--git-path", "hooks"])?))
}

fn is_program(env: &Env, file: &Path) -> bool {
    if cfg!(windows) { file.is_file() } else { env.which(file).is_some() }
}

/// Whether git says that it would run a hook. Before 2.54 it can't say, and has only those in the hooks' folder.
fn is_listed(users: &Git, name: &str) -> Result<bool> {
    const FATAL: i32 = 128;
    let git = users.with_hooks();
    let list = ["hook", "list", name];
    let output = git.output(&list)?;
    if output.status.code() == Some(FATAL) {
        // Git would not commit with such settings either. Again, for its own words.
        git.run(&list)?;
    }
    let is_enabled = |line: &str| !line.contains("disabled\t");
    Ok(output.status.success() && String::from_utf8_lossy(&output.stdout).lines().any(is_enabled))
}

/// Fails if `pre-push` refuses `commit` for the branch, which is at `old` on the remote.
pub(super) fn pass_push(
    copy: &FreshHookCopy,
    users: &Git,
    remote: &str,
    commit: &CommitId,
    old: Option<&str>,
) -> Result<()> {
    let is_listed = is_listed(users, "pre-push")?;
    if !is_listed && !is_program(&copy.run.context.env, &hooks_dir(users)?.join("pre-push")) {
        return Ok(());
    }
    let url = users.run(&["remote", "get-url", "--push", "--", remote])?;
    let args = shell_words::join([remote, &url]);
    let hook = if is_listed {
        format!("git hook run --ignore-missing --to-stdin={PUSHED_FILE} pre-push -- {args}")
    } else {
        // `git hook run` gives a hook no input before 2.40.
        format!(r#""$(git rev-parse --git-path hooks/pre-push)" {args} <{PUSHED_FILE}"#)
    };
    let mut report = Report::default();
    copy.at(commit, &mut |there, shell| {
        let (branch, none) = (format!("refs/heads/{}", copy.branch), "0".repeat(commit.len()));
        fs::write(
            &there.dir().join(PUSHED_FILE),
            format!("{branch} {commit} {branch} {}\n", old.unwrap_or(&none)),
        )?;
        // Git runs an alias with `sh` on every system. Large files are pushed from the user's repository.
        there.run(&["config", "alias.run-pre-push", &format!("!GIT_LFS_SKIP_PUSH=1 {hook}")])?;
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
    let git = copy.clone().signed_by_omghc();
    let (work, file) = (git.head()?, git.dir().join(MESSAGE_FILE));
    git.run(&["reset", "--quiet", "--soft", parent])?;
    // A hook may add a line to it.
    fs::write(&file, format!("{}\n", message.trim_end()))?;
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
    // With the arguments of `git commit --message`.
    for (hook, source) in [("prepare-commit-msg", " message"), ("commit-msg", "")] {
        let report = run(&format!("{hook} -- {MESSAGE_FILE}{source}"))?;
        if !report.passed() {
            return Ok(Err(Refusal::Message(prompt!(
                "delivery/commit-msg",
                hook = hook,
                message = text::fenced(message),
                output = output(&report)
            ))));
        }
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
