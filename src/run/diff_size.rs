//! How large a run's change is. It is stored when the run ends, so that `status` needs no git for it.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

use super::checkpoints::END;
use super::{ActiveRun, Checkpoints};
use crate::sys::{Git, Result, text};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct DiffSize {
    files: usize,
    added: usize,
    removed: usize,
}

impl Display for DiffSize {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} +{} -{}", text::count(self.files, "file"), self.added, self.removed)
    }
}

impl ActiveRun<'_> {
    pub(crate) fn store_diff_size(&self, git: &Git, from: &str, to: &str) -> Result<()> {
        let mut size = DiffSize::default();
        for line in git.run(&["diff-tree", "-r", "--find-renames", "--numstat", from, to])?.lines() {
            // A binary file has dashes.
            let mut counts = line.split('\t').map(|count| count.parse::<usize>().unwrap_or(0));
            size.files += 1;
            size.added += counts.next().unwrap_or(0);
            size.removed += counts.next().unwrap_or(0);
        }
        self.update(|record| record.diff_size = Some(size))
    }

    /// Does nothing for a run without checkpoints.
    pub(super) fn store_size_of_checkpoints(&self) -> Result<()> {
        let author = match self.record() {
            record if record.has_attempts() => record.leading_attempt()?,
            record => Some(record).filter(|record| record.edits.is_some()),
        };
        let Some(author) = author else { return Ok(()) };
        let checkpoints = Checkpoints::of(self.context, &author);
        let Some(end) = checkpoints.find(END)? else { return Ok(()) };
        self.store_diff_size(checkpoints.git()?, &checkpoints.round(0)?, &end)
    }
}
