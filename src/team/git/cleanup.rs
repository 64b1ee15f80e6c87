//! Removing a team's copies and branches.

use super::{Repo, branch_ref};
use crate::delivery::Base;
use crate::sys::{CommitId, Result, fs, side_by_side};

impl Repo {
    /// Everything that holds work which the user's branch lacks, a line each.
    pub(crate) fn unmerged(&self, base: Option<&Base>) -> Result<Vec<String>> {
        let mut found: Vec<_> =
            self.unmerged_branches(base)?.into_iter().map(|(branch, _)| format!("branch {branch}")).collect();
        for worker_copy in self.worker_copies()? {
            if worker_copy.holds_work()? {
                found.push(format!("{}'s copy {}", worker_copy.name(), worker_copy.dir.display()));
            }
        }
        Ok(found)
    }

    /// Removes the copies, and returns where what only they had is kept.
    pub(crate) fn retire_copies(&self) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        fs::remove_dir_by_force(&self.review_folders())?;
        // Deleting a large copy is mostly waiting for the disk.
        for named in side_by_side(self.worker_copies()?, |worker_copy| worker_copy.retire()) {
            kept.extend(named?);
        }
        for dir in [&self.copies, &self.team.linked_worktrees_dir()] {
            let earlier = fs::list(dir)?
                .into_iter()
                .filter(|path| path.is_dir())
                .map(|path| path.display().to_string());
            kept.extend(
                earlier.filter(|place| !kept.iter().any(|named| named.contains(place))).collect::<Vec<_>>(),
            );
            fs::remove_drafts(dir)?;
            // It fails, as it should, when something is kept there.
            let _ = std::fs::remove_dir(dir);
        }
        Ok(kept)
    }

    /// Removes the branches, and returns where their unmerged work is kept.
    pub(crate) fn remove_branches(&self, base: Option<&Base>) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for (branch, commit) in self.unmerged_branches(base)? {
            kept.push(self.keep(branch.rsplit('/').next().unwrap_or_default(), &commit)?);
        }
        // One that the user has checked out stays.
        let format = "--format=%(if)%(worktreepath)%(then)%(else)delete %(refname)%(end)";
        let listed = self.git.run(&["for-each-ref", format, &branch_ref(&self.team.branch_prefix())])?;
        let deletions: String =
            listed.lines().filter(|line| !line.is_empty()).flat_map(|line| [line, "\n"]).collect();
        self.git.run_with_input(&["update-ref", "--stdin"], deletions.as_bytes())?;
        Ok(kept)
    }

    /// Each one's name and commit.
    fn unmerged_branches(&self, base: Option<&Base>) -> Result<Vec<(String, CommitId)>> {
        let users = base.map(|base| self.users_commit(base)).transpose()?.flatten();
        let mut list =
            vec!["for-each-ref".to_owned(), "--format=%(refname:lstrip=2) %(objectname)".to_owned()];
        let new_branch = self.team.manifest()?.and_then(|manifest| manifest.new_branch().map(branch_ref));
        let delivered = new_branch.map(|branch| self.git.find_commit(&branch)).transpose()?.flatten();
        let merged_into = [users, delivered, self.git.find_commit("HEAD")?];
        list.extend(merged_into.into_iter().flatten().map(|commit| format!("--no-merged={commit}")));
        list.push(branch_ref(&self.team.branch_prefix()));
        let listed = self.git.run(&list)?;
        Ok(listed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .map(|(name, commit)| (name.to_owned(), CommitId::new(commit)))
            .collect())
    }
}
