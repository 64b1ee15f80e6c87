//! A worker's worktree, and how its contents survive whatever happens to it.

use std::path::{Path, PathBuf};

use super::status::Status;
use super::{Repo, full};
use crate::sys::{Error, ErrorKind, Git, IoContext, Result, fs, text};

/// Files beside the worktree, named `WORKER.MARK`.
const UNPREPARED: &str = "unprepared";
const TURN: &str = "turn";
const LOCAL_FILES: &str = "local";

pub(crate) struct Worktree<'a> {
    pub(crate) dir: PathBuf,
    pub(super) git: Git,
    pub(super) repo: &'a Repo,
}

/// A task's work as one commit on top of the team's branch.
pub(crate) struct Squashed(pub(crate) String);

impl Repo {
    pub(crate) fn worktree(&self, worker: &str) -> Worktree<'_> {
        let dir = self.team.worktrees_dir().join(worker);
        Worktree { git: self.git_in(&dir), dir, repo: self }
    }

    /// Those that exist, whether or not their workers are still on the team.
    pub(crate) fn worktrees(&self) -> Result<Vec<Worktree<'_>>> {
        let dirs = fs::list(&self.team.worktrees_dir())?;
        let names = dirs.iter().filter(|dir| dir.is_dir()).filter_map(|dir| dir.file_name()?.to_str());
        Ok(names.filter(|name| !name.contains('.')).map(|name| self.worktree(name)).collect())
    }

    /// Removes the locks that a killed git left on the team's branches. Only their leader may call it.
    pub(crate) fn unlock_branches(&self) -> Result<()> {
        let refs = fs::list(&self.common_dir.join(full(&self.team.branch_prefix())))?;
        let mut locks = refs.iter().filter(|path| path.extension().is_some_and(|ending| ending == "lock"));
        locks.try_for_each(|lock| fs::remove(lock).map(drop))
    }
}

impl Worktree<'_> {
    pub(super) fn name(&self) -> String {
        self.dir.file_name().unwrap_or_default().display().to_string()
    }

    fn mark(&self, name: &str) -> PathBuf {
        self.dir.with_extension(name)
    }

    /// `None` when it is broken, or belongs to the repository that this one was copied from.
    pub(super) fn git_dir(&self) -> Option<PathBuf> {
        let link = std::fs::read_to_string(self.dir.join(".git")).ok()?;
        let git_dir = dunce::canonicalize(self.dir.join(link.strip_prefix("gitdir:")?.trim())).ok()?;
        Some(git_dir).filter(|git_dir| git_dir.starts_with(&self.repo.common_dir))
    }

    /// Makes it known to git, without files. Git can't do this while it works in another worktree.
    pub(crate) fn register(&self, commit: &str) -> Result<()> {
        if self.dir.exists() {
            return Ok(());
        }
        self.repo.project.runtime_dir("worktrees")?;
        fs::write(&self.mark(UNPREPARED), "")?;
        fs::remove(&self.mark(LOCAL_FILES))?;
        // Forced, because git still lists a worktree whose folder is gone.
        let add = ["worktree", "add", "--force", "--force", "--detach", "--no-checkout"].map(Path::new);
        self.repo.git.run(&[&add[..], &[&self.dir, Path::new(commit)]].concat()).map(drop)
    }

    pub(crate) fn is_unprepared(&self) -> bool {
        self.mark(UNPREPARED).exists()
    }

    /// Fills a new worktree, and copies the user's untracked files that match `globs` into it.
    pub(crate) fn fill(&self, commit: &str, globs: &[String]) -> Result<()> {
        self.detach_at(commit)?;
        if self.dir.join(".gitmodules").exists() {
            self.git.run(&["submodule", "update", "--init", "--recursive"])?;
        }
        if globs.is_empty() {
            return Ok(());
        }
        let mut list = ["ls-files", "--others", "-z", "--"].map(str::to_owned).to_vec();
        list.extend(globs.iter().map(|glob| format!(":(glob){glob}")));
        for path in self.repo.git.fields(&list)? {
            let (from, to) = (self.repo.git.dir().join(&path), self.dir.join(&path));
            if from.is_file() && !path.starts_with(".omghc/") && to.symlink_metadata().is_err() {
                fs::create_parent(&to)?;
                std::fs::copy(&from, &to).or_cannot("copy", &from)?;
            }
        }
        Ok(())
    }

    /// What preparing it left untracked is from now on neither committed nor cleaned away.
    pub(crate) fn mark_prepared(&self) -> Result<()> {
        let local = self.git.fields(&[
            "ls-files",
            "--others",
            "--exclude-standard",
            "--directory",
            "--no-empty-directory",
            "-z",
        ])?;
        fs::write_json(&self.mark(LOCAL_FILES), &local)?;
        fs::remove(&self.mark(UNPREPARED)).map(drop)
    }

    fn local_files(&self) -> Result<Vec<String>> {
        Ok(fs::read_json(&self.mark(LOCAL_FILES))?.unwrap_or_default())
    }

    fn pathspecs(&self) -> Result<Vec<String>> {
        let excluded = self.local_files()?.into_iter().map(|path| format!(":(exclude,literal){path}"));
        Ok([".".to_owned()].into_iter().chain(excluded).collect())
    }

    pub(super) fn status(&self) -> Result<Status> {
        Status::read(&self.git, &self.pathspecs()?)
    }

    fn stage(&self, git: &Git) -> Result<()> {
        let pathspecs = self.pathspecs()?;
        // Git fails on the exclusion of a path that has become ignored since, though it adds the rest.
        let add = ["add", "--all", "--pathspec-from-file=-", "--pathspec-file-nul"];
        match git.run_with_input(&add, pathspecs.join("\0").as_bytes()) {
            Err(_) if pathspecs.len() > 1 => {
                git.run(&["add", "--all"])?;
                let local = pathspecs[1..].join("\0").replace(":(exclude,literal)", ":(literal)");
                git.run_with_input(
                    &["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"],
                    local.as_bytes(),
                )
            }
            added => added,
        }
        .map(drop)
    }

    /// Drops whatever is uncommitted, so all work must be committed or kept by now. Ignored files stay.
    fn check_out(&self, target: &[&str]) -> Result<()> {
        self.git.run(
            &[&["checkout", "--quiet", "--force", "--ignore-other-worktrees"], target, &["--"]].concat(),
        )?;
        let mut clean = ["clean", "--quiet", "--force", "-d"].map(str::to_owned).to_vec();
        clean.extend(self.local_files()?.iter().map(|path| format!("--exclude=/{}", globset::escape(path))));
        self.git.run(&clean).map(drop)
    }

    pub(crate) fn detach_at(&self, commit: &str) -> Result<()> {
        self.check_out(&["--detach", commit])
    }

    /// Detaches HEAD and touches no file.
    pub(crate) fn leave_branch(&self) -> Result<()> {
        self.git.run(&["update-ref", "--no-deref", "HEAD", "HEAD"]).map(drop)
    }

    pub(crate) fn reset_branch(&self, branch: &str, commit: &str) -> Result<()> {
        self.check_out(&["-B", branch, commit])
    }

    /// Cuts a task's branch from `tip`, or goes on with the one that an earlier attempt left. Says whether it holds work.
    pub(crate) fn begin(&self, branch: &str, tip: &str) -> Result<bool> {
        let Some(earlier) = self.git.resolve(&full(branch))? else {
            return self.reset_branch(branch, tip).map(|()| false);
        };
        self.reset_branch(branch, &earlier)?;
        if self.merge(tip)?.is_some() {
            // The conflict is settled when the task is finished.
            self.reset_branch(branch, &earlier)?;
        }
        Ok(!self.repo.contains(tip, &earlier)?)
    }

    /// From now until [`Self::end_turn`], whatever changes here is work for `branch`.
    pub(crate) fn begin_turn(&self, branch: &str) -> Result<()> {
        fs::write(&self.mark(TURN), branch)
    }

    /// Commits what the worker left uncommitted, and returns the branch's commit.
    pub(crate) fn end_turn(&self, branch: &str, message: &str) -> Result<String> {
        self.unlock()?;
        let status = self.status()?;
        if let Some(path) = status.repositories.first() {
            return Err(Error::new(
                ErrorKind::Git,
                format!("{path} is a git repository of its own, so it can't be committed"),
            ));
        }
        if let Some(path) = status.unmerged.iter().find(|path| self.has_markers(path)) {
            return Err(Error::new(
                ErrorKind::Git,
                format!("a merge that the worker began left conflict markers in {path}"),
            ));
        }
        if status.branch != branch {
            // The worker has moved to another branch, which may be one of the user's.
            self.git.run(&["checkout", "--quiet", "--ignore-other-worktrees", "-B", branch])?;
        }
        let commit = if status.is_dirty { self.commit_all(message)? } else { self.head()? };
        fs::remove(&self.mark(TURN))?;
        Ok(commit)
    }

    pub(super) fn commit_all(&self, message: &str) -> Result<String> {
        self.stage(&self.git)?;
        self.git.run_with_input(
            &["commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-"],
            message.as_bytes(),
        )?;
        self.head()
    }

    pub(crate) fn head(&self) -> Result<String> {
        self.git.run(&["rev-parse", "HEAD"])
    }

    /// `None` when the checked-out commit, which must contain `tip`, changes nothing.
    pub(crate) fn squash(&self, tip: &str, message: &str) -> Result<Option<Squashed>> {
        let trees = self.git.run(&["rev-parse", "HEAD^{tree}", &format!("{tip}^{{tree}}")])?;
        let Some((tree, _)) = trees.split_once('\n').filter(|(new, old)| new != old) else { return Ok(None) };
        Ok(Some(Squashed(self.git.run_with_input(&["commit-tree", tree, "-p", tip], message.as_bytes())?)))
    }

    /// Moves the team's branch, and then the task's, which thereby counts as merged.
    pub(crate) fn publish(&self, branch: &str, tip: &str, Squashed(commit): &Squashed) -> Result<()> {
        let updates = format!(
            "update {} {commit} {tip}\nupdate {} {commit}\n",
            full(&self.repo.team.branch()),
            full(branch)
        );
        self.git.run_with_input(&["update-ref", "--stdin"], updates.as_bytes()).map(drop)
    }

    /// No git of ours or the worker's is running here when this is called.
    pub(super) fn unlock(&self) -> Result<()> {
        let git_dir = self
            .git_dir()
            .ok_or_else(|| Error::new(ErrorKind::Git, "the worktree's link to its repository is broken"))?;
        ["index.lock", "HEAD.lock", "ORIG_HEAD.lock", "AUTO_MERGE.lock"]
            .iter()
            .try_for_each(|lock| fs::remove(&git_dir.join(lock)).map(drop))
    }

    /// Keeps the uncommitted changes under a ref, if there are any, and returns the ref.
    pub(crate) fn keep_changes(&self) -> Result<Option<String>> {
        self.unlock()?;
        if !self.status()?.is_dirty {
            return Ok(None);
        }
        self.stage(&self.git)?;
        let tree = self.git.run(&["write-tree"])?;
        let commit = self.git.run(&[
            "commit-tree",
            &tree,
            "-p",
            "HEAD",
            "-m",
            "Uncommitted changes in a team's worktree",
        ])?;
        self.repo.keep(&self.name(), &commit).map(Some)
    }

    /// Makes a worktree that a stopped leader left fit for use, losing nothing. Returns what the user should know.
    pub(crate) fn recover(&self) -> Result<Option<String>> {
        if self.is_unprepared() {
            return self.remove().map(|()| None);
        }
        let salvage = || {
            if let Some(branch) = fs::read_text(&self.mark(TURN))? {
                self.end_turn(&branch, "Unfinished work")?;
            }
            let kept = self.keep_changes()?;
            self.detach_at("HEAD")?;
            Ok(kept.map(|kept| format!("uncommitted changes in {} are kept as {kept}", self.dir.display())))
        };
        salvage().or_else(|error: Error| self.set_aside(&error).map(Some))
    }

    /// Moves a worktree whose contents git can't save out of the way, and says so.
    pub(crate) fn set_aside(&self, cause: &Error) -> Result<String> {
        fs::remove(&self.mark(TURN))?;
        if !self.dir.exists() {
            return Ok(format!("{} was deleted", self.dir.display()));
        }
        let aside = self.mark(&format!("aside-{}", &text::digest(uuid::Uuid::new_v4())[..6]));
        std::fs::rename(&self.dir, &aside).or_cannot("move", &self.dir)?;
        // Git there would otherwise act on the worktree that takes its place.
        let _ = std::fs::rename(aside.join(".git"), aside.join(".git-link"));
        Ok(format!("{cause}; its files are kept in {}", aside.display()))
    }

    pub(super) fn remove(&self) -> Result<()> {
        let remove = ["worktree", "remove", "--force", "--force"].map(Path::new);
        self.repo.git.output(&[&remove[..], &[&self.dir]].concat())?;
        fs::remove_dir(&self.dir)?;
        [UNPREPARED, TURN, LOCAL_FILES].iter().try_for_each(|mark| fs::remove(&self.mark(mark)).map(drop))
    }
}
