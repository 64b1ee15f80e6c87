//! The repository's commit hooks, run in a true copy that has one commit staged.

use crate::catalog::prompt;
use crate::sys::{Env, Git, Result, fs, text};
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
    let dir = users.dir().join(users.run(&["rev-parse", "--git-path", "hooks"])?);
    let is_there = |name: &&str| {
        if cfg!(windows) { dir.join(name).is_file() } else { env.which(dir.join(name)).is_some() }
    };
    Ok(["pre-commit", "commit-msg"].into_iter().filter(is_there).collect())
}

/// `copy` is at a commit on top of `parent`, and `shell` runs a line there. It is left at the commit as the hooks have
/// mended it. Returns the message as they leave it.
pub(crate) fn pass(
    copy: &Git,
    parent: &str,
    message: &str,
    shell: &dyn Fn(&str) -> Result<Report>,
) -> Result<Result<String, Refusal>> {
    let git = copy.clone().with_settings(&[("core.hooksPath", NO_HOOKS)]).signed_by_omghc();
    let (work, file) = (git.run(&["rev-parse", "HEAD"])?, git.dir().join(MESSAGE_FILE));
    git.run(&["reset", "--quiet", "--soft", parent])?;
    fs::write(&file, message)?;
    let run = |hook: &str| shell(&format!("git hook run --ignore-missing {hook}"));
    let output = |report: &Report| text::fenced(report.failed().next().map_or("", |failed| &failed.output));
    let mut report = run("pre-commit")?;
    // A formatter refuses the commit that it has just mended.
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
