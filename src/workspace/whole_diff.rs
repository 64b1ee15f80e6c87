//! A diff from which no setting or file of the project can hide text.

use std::collections::HashSet;

use super::{Delta, Snapshots, outline};
use crate::sys::{Git, Result, fs};

/// Short enough for a command line on every system.
const PATH_BYTES_PER_COMMAND: usize = 20_000;

impl Snapshots {
    /// Of the files in `paths`, or `None` if it is longer than `most_bytes`. Above `roomy_bytes`, a deleted file is only named.
    ///
    /// Outside git it has each file's whole text.
    pub(crate) fn whole_diff(
        &self,
        from: &str,
        to: &str,
        paths: &[String],
        roomy_bytes: usize,
        most_bytes: usize,
    ) -> Result<Option<String>> {
        let Some(git) = &self.git else { return Ok(self.present_texts(paths, most_bytes)) };
        let binaries = self.binaries(git, from, to, paths)?;
        let texts: Vec<_> =
            paths.iter().filter(|path| !binaries.contains(*path)).map(String::as_str).collect();
        let diff = |flags: &[&str], most: usize| patch(git, &[flags, &[from, to]].concat(), &texts, most);
        let Some(mut whole) = diff(&[], roomy_bytes)?
            .map_or_else(|| diff(&["--irreversible-delete"], most_bytes), |whole| Ok(Some(whole)))?
        else {
            return Ok(None);
        };
        whole.extend(
            paths
                .iter()
                .filter(|path| binaries.contains(*path))
                .map(|path| format!("Binary file {path} differs\n")),
        );
        Ok(Some(whole))
    }

    /// Git takes a file for binary on the word of `.gitattributes`, or for one NUL in a comment.
    fn binaries(&self, git: &Git, from: &str, to: &str, paths: &[String]) -> Result<HashSet<String>> {
        let wanted: HashSet<_> = paths.iter().map(String::as_str).collect();
        let counts = git.fields(&["diff-tree", "-r", "-z", "--numstat", "--no-renames", from, to])?;
        let suspects = counts.iter().filter_map(|count| count.strip_prefix("-\t-\t"));
        let suspects: HashSet<_> =
            suspects.filter(|path| wanted.contains(path) && !outline::is_source(path)).collect();
        let mut binaries = HashSet::new();
        if suspects.is_empty() {
            return Ok(binaries);
        }
        for (path, [_, new]) in Delta::between(git, from, to)?.only(|path| suspects.contains(path.as_str())).0
        {
            let side = if new.is_missing() { from } else { to };
            if self.read(side, std::slice::from_ref(&path))?.concat().contains('\0') {
                binaries.insert(path);
            }
        }
        Ok(binaries)
    }

    fn present_texts(&self, paths: &[String], most_bytes: usize) -> Option<String> {
        let mut whole = String::new();
        for path in paths {
            let described = match fs::read_text(&self.env().cwd().join(path)) {
                Ok(Some(text)) => format!("File {path} is new or changed, and now holds:\n{text}\n"),
                Ok(None) => format!("File {path} is deleted\n"),
                Err(_) => format!("Binary file {path} differs\n"),
            };
            whole.push_str(&described);
            if whole.len() > most_bytes {
                return None;
            }
        }
        Some(whole)
    }
}

fn patch(git: &Git, args: &[&str], mut paths: &[&str], most_bytes: usize) -> Result<Option<String>> {
    let command = ["--literal-pathspecs", "diff-tree", "-p", "--text", "--find-renames", "--unified=6"];
    let mut whole = String::new();
    while !paths.is_empty() {
        let mut bytes = 0;
        let within_limit = paths.iter().take_while(|path| {
            bytes += path.len() + 1;
            bytes < PATH_BYTES_PER_COMMAND
        });
        let (batch, rest) = paths.split_at(within_limit.count().max(1));
        whole += &git.run(&[&command[..], args, &["--"], batch].concat())?.replace('\0', "\\0");
        whole.push('\n');
        if whole.len() > most_bytes {
            return Ok(None);
        }
        paths = rest;
    }
    Ok(Some(whole))
}
