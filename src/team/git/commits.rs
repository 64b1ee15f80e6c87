//! The commits that the user's branch will get, made by their repository's rules.

use std::path::PathBuf;
use std::time::Duration;

use super::{Repo, Worktree};
use crate::sys::{Error, ErrorKind, Result, fs, process, text};

/// A signer that takes longer is waiting for a person.
const SIGNING_TIME: Duration = Duration::from_secs(15);

impl Repo {
    /// Which of `pre-commit` and `commit-msg` the user's checkout has.
    pub(crate) fn commit_hooks(&self) -> Result<Vec<&'static str>> {
        let dir = self.users.dir().join(self.users.run(&["rev-parse", "--git-path", "hooks"])?);
        let is_there = |name: &&str| {
            if cfg!(windows) {
                dir.join(name).is_file()
            } else {
                self.users_env.which(dir.join(name)).is_some()
            }
        };
        Ok(["pre-commit", "commit-msg"].into_iter().filter(is_there).collect())
    }

    pub(crate) fn is_set_to_sign(&self) -> Result<bool> {
        Ok(self.users.run(&["config", "--type=bool", "--default=false", "commit.gpgSign"])? == "true")
    }

    /// `tree` may be named by a commit that has it.
    pub(crate) fn commit(&self, tree: &str, parents: &[&str], message: &str, signed: bool) -> Result<String> {
        let tree = format!("{tree}^{{tree}}");
        let mut args = vec!["commit-tree", &tree];
        args.extend(parents.iter().flat_map(|parent| ["-p", parent]));
        if !signed {
            return self.git.run_with_input(&args, message.as_bytes());
        }
        let file = self.team.dir.join("message");
        fs::write(&file, message)?;
        let mut command = self.git.command(&args);
        command.args(["--gpg-sign", "-F"]).arg(&file).env("SSH_ASKPASS_REQUIRE", "never");
        for way_to_ask in ["GPG_TTY", "DISPLAY", "WAYLAND_DISPLAY"] {
            command.env_remove(way_to_ask);
        }
        let output = process::output_unattended(command, &self.cancel.or_after(Some(SIGNING_TIME)));
        fs::remove(&file)?;
        match output {
            Ok(output) if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
            }
            Ok(output) => {
                Err(Error::new(ErrorKind::Git, text::one_line(&String::from_utf8_lossy(&output.stderr), 200)))
            }
            Err(error) if error.kind() == ErrorKind::Timeout => {
                Err(Error::new(ErrorKind::Git, "the signer waits for an answer"))
            }
            Err(error) => Err(error),
        }
    }

    /// The tree of `work` merged into `onto`. `None` for a conflict, and where git is too old to tell without a checkout.
    pub(crate) fn merged_tree(&self, onto: &str, work: &str) -> Result<Option<String>> {
        if self.contains(work, onto)? {
            return self.tree_of(work).map(Some);
        }
        let merged = self.git.output(&["merge-tree", "--write-tree", onto, work])?;
        Ok(merged.status.success().then(|| String::from_utf8_lossy(&merged.stdout).trim().to_owned()))
    }

    pub(crate) fn tree_of(&self, commit: &str) -> Result<String> {
        self.git.run(&["rev-parse", &format!("{commit}^{{tree}}")])
    }

    pub(crate) fn have_same_tree(&self, one: &str, other: &str) -> Result<bool> {
        self.git.succeeds(&["diff-tree", "--quiet", "--ignore-submodules=none", one, other])
    }
}

impl Worktree<'_> {
    /// Stages the change from `tip` to `work` on `branch`, as a hook expects it. Returns the message's file.
    pub(crate) fn stage_for_hooks(
        &self,
        branch: &str,
        tip: &str,
        work: &str,
        message: &str,
    ) -> Result<PathBuf> {
        self.check_out(&["-B", branch, work])?;
        self.git.run(&["reset", "--quiet", "--soft", tip])?;
        let file = self.dir.join(".git/COMMIT_EDITMSG");
        fs::write(&file, message).map(|()| file)
    }

    /// Stages what a hook has changed in the staged files, and says whether the index differs from `before` now.
    pub(crate) fn restage(&self, before: &str) -> Result<bool> {
        let staged =
            self.git.fields(&["diff-index", "--cached", "-z", "--name-only", "--diff-filter=d", "HEAD"])?;
        let mut edited = self.git.fields(&["diff", "-z", "--name-only", "--no-renames"])?;
        edited.retain(|path| staged.contains(path));
        self.git
            .run_with_input(&["update-index", "--remove", "-z", "--stdin"], edited.join("\0").as_bytes())?;
        Ok(!self.git.succeeds(&["diff-index", "--cached", "--quiet", before])?)
    }

    /// Commits the index as it is, and brings the commit into the user's repository.
    pub(crate) fn deliver_index(&self) -> Result<String> {
        self.git.run(&["commit", "--quiet", "--allow-empty", "--message=After the hooks"])?;
        self.deliver()
    }
}
