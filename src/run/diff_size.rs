//! How large a run's change is. It is stored when the run ends, so that `status` needs no git for it.

use std::fmt::{self, Display};

use serde::{Deserialize, Serialize};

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

impl DiffSize {
    pub(super) fn between(git: &Git, from: &str, to: &str) -> Result<Self> {
        let mut size = Self::default();
        for line in git.run(&["diff-tree", "-r", "--find-renames", "--numstat", from, to])?.lines() {
            // A binary file has dashes.
            let mut counts = line.split('\t').map(|count| count.parse::<usize>().unwrap_or(0));
            size.files += 1;
            size.added += counts.next().unwrap_or(0);
            size.removed += counts.next().unwrap_or(0);
        }
        Ok(size)
    }
}
