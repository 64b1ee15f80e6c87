//! Keeps the values of known secrets out of commits.

use std::collections::BTreeSet;

use crate::catalog::prompt;
use crate::project::secrets::Secrets;
use crate::sys::{CommitId, Git, Result, process, text};

/// What to tell the agent if the lines that `tree` adds to the commit `parent` hold one.
pub(super) fn complaint(
    git: &Git,
    secrets: &Secrets,
    parent: &CommitId,
    tree: &str,
) -> Result<Option<String>> {
    if secrets.variables().next().is_none() {
        return Ok(None);
    }
    let diff = git.run(&["diff-tree", "-r", "--patch", "--unified=0", "--text", parent, tree, "--"])?;
    let files = added_lines(&diff);
    let mut places = BTreeSet::new();
    for (name, value) in secrets.variables() {
        let holders: Vec<_> = files.iter().filter(|file| file.added.contains(value)).collect();
        if !holders.is_empty() && !is_committed(git, parent, value)? {
            places.extend(holders.iter().map(|file| format!("{name} in {}", file.path)));
        }
    }
    if places.is_empty() {
        return Ok(None);
    }
    Ok(Some(prompt!("delivery/secret", places = text::listed(&Vec::from_iter(places), 10))))
}

struct ChangedFile<'a> {
    path: &'a str,
    /// In lower case, as the values are.
    added: String,
}

fn added_lines(diff: &str) -> Vec<ChangedFile<'_>> {
    let mut files = Vec::new();
    for section in diff.split("\ndiff --git ") {
        let Some((header, hunks)) = section.split_once("\n@@") else { continue };
        let path = header.rsplit_once("\n+++ ").map_or("", |(_, path)| path.trim_end());
        let added: Vec<_> = hunks.lines().filter_map(|line| line.strip_prefix('+')).collect();
        files.push(ChangedFile {
            path: path.strip_prefix("b/").unwrap_or(path),
            added: added.join("\n").to_ascii_lowercase(),
        });
    }
    files
}

/// A value that the repository has already, such as a password for development, is not given away by the work.
fn is_committed(git: &Git, commit: &CommitId, value: &str) -> Result<bool> {
    // On stdin, because other users can read a command line.
    let grep = git.command(&["grep", "--quiet", "--ignore-case", "--fixed-strings", "-f", "-", commit, "--"]);
    Ok(process::output(grep, value.as_bytes())?.status.success())
}
