//! Asking a git remote which branches it has.

use std::collections::BTreeMap;

use crate::sys::{Cancel, Error, ErrorKind, Git, Result, process, text};

#[derive(Default)]
pub(super) struct RemoteHeads {
    pub(super) default: Option<String>,
    /// Each branch's commit.
    pub(super) commits: BTreeMap<String, String>,
}

impl RemoteHeads {
    /// `remote` is a name or a URL.
    pub(super) fn of(git: &Git, remote: &str, cancel: &Cancel) -> Result<Self> {
        let listed = reach(git, &["ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*"], cancel)?;
        let mut heads = Self::default();
        for (value, name) in listed.lines().filter_map(|line| line.split_once('\t')) {
            match (value.strip_prefix("ref: refs/heads/"), name.strip_prefix("refs/heads/")) {
                (Some(default), None) => heads.default = Some(default.to_owned()),
                (None, Some(branch)) => drop(heads.commits.insert(branch.to_owned(), value.to_owned())),
                _ => {}
            }
        }
        Ok(heads)
    }

    /// Of the repository that a push to `remote` goes to, which may have a URL of its own.
    pub(super) fn for_push(git: &Git, remote: &str, cancel: &Cancel) -> Result<Self> {
        let own_url = git.run(&["config", &format!("remote.{remote}.pushurl")]).ok();
        Self::of(git, own_url.as_deref().unwrap_or(remote), cancel)
    }
}

/// git can't hold both `fix` and `fix/dates`.
pub(super) fn names_clash(one: &str, other: &str) -> bool {
    let is_within = |inner: &str, outer: &str| format!("{inner}/").starts_with(&format!("{outer}/"));
    is_within(one, other) || is_within(other, one)
}

/// With no terminal, so that a question about a password is an error.
pub(super) fn reach(git: &Git, args: &[&str], cancel: &Cancel) -> Result<String> {
    let output = process::output_unattended(git.command(args), cancel)?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(Error::new(ErrorKind::Git, format!("`git {}` failed: {}", args[0], text::tail(said.trim(), 2000))))
}
