//! The plans and specifications that workflows write. The agents that draft them can only read, so omghc saves them.

use std::path::{Path, PathBuf};

use crate::copilot::reply;
use crate::run::{ActiveRun, Stop};
use crate::sys::{Result, fs, text};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Document {
    Plan,
    Spec,
}

impl Document {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Plan => "plan",
            Self::Spec => "spec",
        }
    }

    /// The document in an answer.
    pub(super) fn parse(self, answer: &str) -> Result<String, String> {
        let name = self.name();
        let found = reply::tagged(answer, name)
            .pop()
            .ok_or_else(|| format!("it has no text between `<{name}>` and `</{name}>`"))?;
        let is_step = |line: &str| {
            line.trim_start_matches(['#', ' '])
                .starts_with(|c: char| c.is_ascii_digit() || c == '-' || c == '*')
        };
        if self == Self::Plan && !found.lines().any(is_step) {
            return Err("its plan has no list of steps".to_owned());
        }
        Ok(found.to_owned())
    }
}

/// Writes this run's one file of that kind, and never somebody else's.
pub(super) fn save(run: &ActiveRun, document: Document, contents: &str) -> Result<PathBuf, Stop> {
    let name = document.name();
    let folder = run.context.project.dir().join(format!("{name}s"));
    let file = run.step(&format!("{name}.file"), || {
        let task = run.secrets.redact(&run.record().task);
        Ok(unused_file(&folder, &text::slug(&task, name), "md"))
    })?;
    fs::write(&file, format!("{}\n", contents.trim_end()))?;
    Ok(file)
}

/// As short as it can be from the working directory.
pub(super) fn shown(run: &ActiveRun, file: &Path) -> String {
    file.strip_prefix(run.context.env.cwd()).unwrap_or(file).display().to_string()
}

pub(super) fn unused_file(folder: &Path, stem: &str, extension: &str) -> PathBuf {
    let mut file = folder.join(format!("{stem}.{extension}"));
    for number in 2.. {
        if !file.exists() {
            break;
        }
        file = folder.join(format!("{stem}-{number}.{extension}"));
    }
    file
}
