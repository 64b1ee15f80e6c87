//! Puts back a run's records after `git clean -x` or `git stash -a`.

use super::ActiveRun;
use crate::sys::{Git, Result, fs, records, time};

impl ActiveRun<'_> {
    /// Puts back the records that git has swept away, so that the run can be resumed.
    pub(crate) fn restore_swept_records(&self) -> Result<()> {
        let project = &self.context.project;
        if self.folder.starts_with(project.state_dir()) && !self.folder.join("lock").exists() {
            // Git may still be deleting.
            std::thread::sleep(time::SECOND / 4);
            records::restore(project, &project.state_dir())?;
            project.runtime_dir("state")?;
        }
        Ok(())
    }

    /// `git stash pop` fails on a file that is there again.
    pub(super) fn make_way_for_stash(&self) {
        let root = &self.context.project.root;
        let list = ["ls-tree", "-r", "-z", "--name-only", "refs/stash^3", "--", ".omghc"];
        let stashed = Git::new(&self.context.env, root).fields(&list).unwrap_or_default();
        let record = self.folder.join("run.json");
        if !self.folder.join("lock").exists() && stashed.iter().any(|path| root.join(path) == record) {
            for path in stashed {
                let _ = fs::remove(&root.join(path));
            }
        }
    }
}
