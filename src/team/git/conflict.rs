//! Merging in a copy, and judging how a conflict was settled.

use std::collections::BTreeMap;

use super::{WorkerCopy, sides};
use crate::sys::{CommitId, Error, ErrorKind, Result, fs, text};

const SHOWN_BYTES: usize = 24 << 10;

/// A merge that stopped, with the copy left as git left it.
pub(crate) struct Conflict {
    /// Each file with its markers. A binary or deleted one has no text.
    files: Vec<(String, String)>,
    /// Git's account, which names deletions and renames too.
    report: String,
    /// The blobs of each file: before both, ours and theirs.
    stages: BTreeMap<String, [Option<String>; 3]>,
    pub(crate) ours: CommitId,
    theirs: CommitId,
}

impl Conflict {
    pub(crate) fn paths(&self) -> String {
        self.files.iter().map(|(path, _)| path.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// Both sides of each conflict, for a prompt.
    pub(crate) fn describe(&self) -> String {
        let share = SHOWN_BYTES / self.files.len().max(1);
        let file = |(path, marked): &(String, String)| {
            format!("{path}:\n{}", text::fenced(&text::abridge(&sides::excerpt(marked), share)))
        };
        let files = self.files.iter().filter(|(_, marked)| sides::markers(marked) > 0).take(40).map(file);
        [text::abridge(&self.report, 4000)].into_iter().chain(files).collect::<Vec<_>>().join("\n\n")
    }
}

impl WorkerCopy<'_> {
    /// Merges `commit` into what is checked out.
    pub(crate) fn merge(&self, commit: &CommitId) -> Result<Option<Conflict>> {
        let merge = self.git.output(&[
            "merge",
            "--ff",
            "--commit",
            "--no-squash",
            "--no-edit",
            "--no-log",
            "-m",
            "Merge the team's work",
            commit,
        ])?;
        // Git leaves a submodule where it was, and the next commit would move it back.
        self.copy.follow_submodules()?;
        if merge.status.success() {
            return Ok(None);
        }
        let unmerged = self.status()?.unmerged;
        if unmerged.is_empty() {
            let said = String::from_utf8_lossy(&merge.stderr);
            return Err(Error::new(
                ErrorKind::Git,
                format!("git merge failed in {}: {}", self.dir.display(), said.trim()),
            ));
        }
        Ok(Some(Conflict {
            files: unmerged.into_iter().map(|path| (path.clone(), self.text(&path))).collect(),
            report: String::from_utf8_lossy(&merge.stdout).trim().to_owned(),
            stages: self.stages()?,
            ours: self.head()?,
            theirs: commit.to_owned(),
        }))
    }

    /// Merges the team's work with what the user has committed since. Returns the result, or the files in conflict.
    pub(crate) fn catch_up(
        &self,
        tip: &CommitId,
        users_commit: &CommitId,
    ) -> Result<Result<CommitId, String>> {
        // From the user's side, so that their commits stay the first parents.
        self.detach_at(users_commit)?;
        match self.merge(tip)? {
            None => self.deliver().map(Ok),
            Some(conflict) => self.detach_at(tip).map(|()| Err(conflict.paths())),
        }
    }

    fn stages(&self) -> Result<BTreeMap<String, [Option<String>; 3]>> {
        let mut stages = BTreeMap::<_, [_; 3]>::new();
        for entry in self.git.fields(&["ls-files", "--unmerged", "-z"])? {
            // `MODE BLOB STAGE\tPATH`
            let Some((fields, path)) = entry.split_once('\t') else { continue };
            let stage = ['1', '2', '3'].iter().position(|stage| fields.ends_with(*stage)).unwrap_or_default();
            stages.entry(path.to_owned()).or_default()[stage] = fields.split(' ').nth(1).map(str::to_owned);
        }
        Ok(stages)
    }

    /// The subjects of the commits on the other side that touch the files in conflict.
    pub(crate) fn other_side(&self, conflict: &Conflict) -> Result<String> {
        let range = format!("{}..{}", conflict.ours, conflict.theirs);
        let mut log = vec!["--literal-pathspecs", "log", "--max-count=10", "--format=%B", &range, "--"];
        log.extend(conflict.files.iter().take(100).map(|(path, _)| path.as_str()));
        Ok(text::abridge(self.git.run(&log)?.trim(), 6000))
    }

    /// Commits the worker's resolution and returns the commit, or says why it is refused.
    pub(crate) fn settle(&self, conflict: &Conflict, branch: &str) -> Result<Result<CommitId, String>> {
        self.unlock()?;
        if let Some(edited) = self.take_back_submodule_edits(&conflict.theirs)?.first() {
            return Ok(Err(format!("a team can't deliver edits in the submodule {edited}")));
        }
        for (path, marked) in &conflict.files {
            if sides::markers(&self.text(path)) > sides::own_markers(marked) {
                return Ok(Err(format!("{path} still has conflict markers")));
            }
        }
        let status = self.status()?;
        let is_untouched =
            |(path, marked): &&(String, String)| status.unmerged.contains(path) && self.text(path) == *marked;
        let untouched: Vec<_> =
            conflict.files.iter().filter(is_untouched).map(|(path, _)| path.as_str()).collect();
        if !untouched.is_empty() {
            let paths = text::one_line(&untouched.join(", "), 300);
            return Ok(Err(format!("nothing was decided about {paths}, with `git add` or `git rm`")));
        }
        if status.branch != branch {
            return Ok(Err(format!("the branch {branch} is no longer checked out")));
        }
        self.commit_all("Merge the team's work")?;
        let commit = self.deliver()?;
        if !(self.repo.contains(&commit, &conflict.ours)? && self.repo.contains(&commit, &conflict.theirs)?) {
            return Ok(Err("the merge was abandoned, so one side is missing".to_owned()));
        }
        let combined =
            self.git.run(&["diff-tree", "-r", "-p", "-c", "--unified=0", "--no-commit-id", &commit])?;
        let written: String = combined
            .lines()
            .filter_map(|line| line.strip_prefix("++"))
            .filter(|line| !line.starts_with("+ "))
            .flat_map(|line| [line, "\n"])
            .collect();
        for (path, marked) in &conflict.files {
            if let Some(side) = sides::dropped(marked, &self.text(path), &written) {
                return Ok(Err(format!("in {path}, {side} was dropped")));
            }
        }
        for (path, stages) in &conflict.stages {
            let ([Some(base), Some(edited), None] | [Some(base), None, Some(edited)]) = stages else {
                continue;
            };
            let [base, edited] = [base, edited].map(|blob| self.git.run(&["cat-file", "blob", blob]));
            if sides::edit_is_lost(&base?, &edited?, &self.text(path), &written) {
                return Ok(Err(format!("one side deleted {path}, and the other's change to it was dropped")));
            }
        }
        self.repo.set_branch(branch, &commit).map(|()| Ok(commit))
    }

    pub(super) fn has_markers(&self, path: &str) -> bool {
        sides::markers(&self.text(path)) > 0
    }

    /// Empty for a file that is missing. One in another encoding still shows its markers.
    fn text(&self, path: &str) -> String {
        let mut bytes = Vec::new();
        if let Ok(file) = std::fs::File::open(self.dir.join(path)) {
            let _ =
                std::io::Read::read_to_end(&mut std::io::Read::take(file, fs::MAX_FILE_BYTES), &mut bytes);
        }
        String::from_utf8_lossy(&bytes).into_owned()
    }
}
