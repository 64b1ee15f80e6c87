//! Takes the user's untracked and ignored files out of the commits that an agent makes in their checkout.

use std::collections::{BTreeSet, HashMap};
use std::time::SystemTime;

use super::ActiveRun;
use super::authorship::Seen;
use crate::sys::{CommitId, Git, Result, text};
use crate::workspace::{self, Excluded};

/// The agent's unpushed commits at the tip of HEAD. Those below a commit of the user's are not omghc's to rewrite.
struct AgentCommits {
    /// Newest first.
    commits: Vec<String>,
    /// Where the user last had HEAD.
    users_head: Option<String>,
}

impl AgentCommits {
    fn find(git: &Git, mark: &str, since_second: i64) -> Result<Self> {
        let reflog = git.run(&["reflog", "--no-show-signature", "--format=%H %gs"]).unwrap_or_default();
        let moves: Vec<_> = reflog.lines().filter_map(|line| line.split_once(' ')).collect();
        // The oldest entry of a commit comes last, and tells who made it.
        let is_marked: HashMap<_, _> =
            moves.iter().map(|(commit, action)| (*commit, action.starts_with(mark))).collect();
        let users_head = moves.iter().map(|(commit, _)| *commit).find(|commit| !is_marked[commit]);

        let since = format!("--max-age={since_second}");
        let recent = git.run(&["rev-list", "--first-parent", &since, "HEAD", "--not", "--remotes", "--"])?;
        let commits = recent.lines().take_while(|commit| is_marked.get(commit) == Some(&true));
        Ok(Self { commits: commits.map(str::to_owned).collect(), users_head: users_head.map(str::to_owned) })
    }

    /// The files that `commit` adds. A merge adds none that one side had.
    fn added_by(git: &Git, commit: &str) -> Result<Vec<String>> {
        let list =
            ["diff-tree", "-r", "-z", "-c", "--root", "--no-commit-id", "--name-only", "--diff-filter=A"];
        git.fields(&[&list[..], &[commit]].concat())
    }

    /// Those that the user tracks, which the agent's amend or rebase only seems to add.
    fn tracked_by_user(&self, git: &Git) -> Result<BTreeSet<String>> {
        let Some(head) = &self.users_head else { return Ok(BTreeSet::new()) };
        git.fields(&["ls-tree", "-r", "-z", "--name-only", head]).map(BTreeSet::from_iter)
    }
}

impl ActiveRun<'_> {
    /// The files stay in the checkout, and the old commits in the reflog. A failure does not stop the run.
    pub(super) fn uncommit_users_files(&self, checkout: &std::path::Path, seen: &Seen) {
        // An attempt's own commits are never delivered.
        if self.part_of().is_some() {
            return;
        }
        match self.rewrite_agent_commits(&Git::new(&self.context.env, checkout), seen) {
            Ok(files) if files.is_empty() => {}
            Ok(files) => self.warn(&format!(
                "the agent committed files that are or may be yours, so its commits were rewritten without them. They stay in the checkout: {}",
                text::listed(&files, 8)
            )),
            Err(error) => self.warn(&format!("your files may be in the agent's commits: {error}")),
        }
    }

    /// Gives the files that it took out.
    fn rewrite_agent_commits(&self, git: &Git, seen: &Seen) -> Result<Vec<String>> {
        let first_head = self.load::<Option<String>>("first_head")?;
        if seen.head.is_none() || first_head.is_none_or(|first| first == seen.head) {
            return Ok(Vec::new());
        }
        let record = self.record();
        let own = AgentCommits::find(git, &record.mark(), record.started_at.as_second())?;
        let Some(tip) = own.commits.first() else { return Ok(Vec::new()) };

        let tracked = own.tracked_by_user(git)?;
        let began = SystemTime::try_from(record.started_at).unwrap_or(SystemTime::UNIX_EPOCH);
        // No checkpoint shows that a large file was there before.
        let is_older = |path: &str| {
            git.path(path).symlink_metadata().is_ok_and(|file| workspace::changed_at(&file) < began)
        };
        let is_users = |path: &String| {
            !tracked.contains(path)
                && (seen.committed.contains(path) || seen.unattributed.contains(path) || is_older(path))
        };
        let mut files = BTreeSet::new();
        let mut oldest = None;
        for commit in &own.commits {
            for path in AgentCommits::added_by(git, commit)?.into_iter().filter(is_users) {
                files.insert(path);
                oldest = Some(commit);
            }
        }
        let Some(oldest) = oldest else { return Ok(Vec::new()) };

        let files = Vec::from_iter(files);
        let mut excluded = Excluded::default();
        excluded.extend(files.clone());
        let range = ["--first-parent", tip, "--not", &format!("{oldest}^@"), "--"];
        let rewritten = excluded.remove_from_range(git, &CommitId::new(tip), &range)?;
        // The index comes first: after a kill in between, the commits still show what is left to do.
        git.update_index(&["--force-remove"], &files)?;
        let reason = format!("{} leave out the user's files", record.mark());
        git.run(&["update-ref", "-m", &reason, "HEAD", &rewritten, tip])?;
        Ok(files)
    }
}
