//! What a session's next call is told, such as how a loop ended. One file a note, so nobody waits.

use std::path::PathBuf;

use super::naming;
use crate::config::Context;
use crate::sys::{Env, Result, fs, text};

const MOST_NOTES: usize = 5;
const MOST_BYTES: usize = 4 << 10;

pub(crate) fn leave_note(context: &Context, name: &str, text: &str) -> Result<()> {
    let name = naming::normal(name)?;
    // Later than every note that waits, even after the clock has jumped back.
    let stamp = |file: &PathBuf| file.file_name()?.to_str()?.split('-').next()?.parse::<i128>().ok();
    let after_last = Notes::waiting(&context.env, &name)?
        .0
        .last()
        .and_then(stamp)
        .map_or(0, |last| last.saturating_add(1));
    let file =
        format!("{}-{}.txt", jiff::Timestamp::now().as_nanosecond().max(after_last), std::process::id());
    fs::write_private(&dir(&context.env, &name).join(file), text::abridge(&text::printable(text), MOST_BYTES))
}

/// The notes that waited when a call began.
#[derive(Debug, Default)]
pub(crate) struct Notes(Vec<PathBuf>);

impl Notes {
    pub(crate) fn waiting(env: &Env, name: &str) -> Result<Self> {
        let mut files = fs::list(&dir(env, name))?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
        Ok(Self(files))
    }

    /// The newest few, oldest first.
    pub(crate) fn texts(&self) -> impl Iterator<Item = String> {
        let newest = &self.0[self.0.len().saturating_sub(MOST_NOTES)..];
        newest.iter().filter_map(|file| fs::read_text(file).ok()?)
    }

    pub(crate) fn mark_told(self) -> Result<()> {
        self.0.iter().try_for_each(|file| fs::remove(file).map(drop))
    }
}

pub(super) fn dir(env: &Env, name: &str) -> PathBuf {
    naming::dir(env).join("notes").join(name)
}
