//! Spares a second look at a private copy when omghc has run nothing and written nothing there since the first.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Result;

/// Git's commands that leave the working tree alone, whatever their flags.
const READING_GIT_VERBS: [&str; 18] = [
    "add",
    "branch",
    "cat-file",
    "commit-tree",
    "config",
    "diff-tree",
    "for-each-ref",
    "grep",
    "hash-object",
    "log",
    "ls-files",
    "ls-tree",
    "reflog",
    "rev-list",
    "rev-parse",
    "update-index",
    "update-ref",
    "write-tree",
];

/// One for the process, since its programs and file writes start from anywhere in it.
static LOG: Mutex<Log> = Mutex::new(Log::new());

/// Two that are equal mean that nothing was done in between.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Mark(u64);

struct Log {
    watched: Vec<PathBuf>,
    running: usize,
    changes: u64,
}

impl Log {
    const fn new() -> Self {
        Self { watched: Vec::new(), running: 0, changes: 0 }
    }

    fn mark(&self, dir: &Path) -> Option<Mark> {
        let is_watched = self.watched.iter().any(|watched| watched == dir);
        (is_watched && self.running == 0).then_some(Mark(self.changes))
    }

    fn note_write(&mut self, path: &Path) {
        let mut inside = self.watched.iter().filter_map(|dir| path.strip_prefix(dir).ok());
        if inside.any(|path| !path.starts_with(".git")) {
            self.changes += 1;
        }
    }
}

fn log() -> MutexGuard<'static, Log> {
    LOG.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The last answer to a question about a folder.
pub(crate) struct LastAnswer<Q, A>(Mutex<Option<Answered<Q, A>>>);

struct Answered<Q, A> {
    asked: (PathBuf, Q, Mark),
    answer: A,
}

impl<Q: PartialEq, A: Clone> LastAnswer<Q, A> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(None))
    }

    /// It always asks about a folder that is not [`Watched`], and while anything is [`Running`].
    pub(crate) fn reuse_or(&self, dir: &Path, question: Q, ask: impl FnOnce() -> Result<A>) -> Result<A> {
        let mark = log().mark(dir);
        let Some(mark) = mark else { return ask() };
        let asked = (dir.to_owned(), question, mark);
        let last = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(last) = last().as_ref().filter(|last| last.asked == asked) {
            return Ok(last.answer.clone());
        }
        let answer = ask()?;
        *last() = Some(Answered { asked, answer: answer.clone() });
        Ok(answer)
    }
}

pub(crate) fn note_write(path: &Path) {
    log().note_write(path);
}

pub(super) fn note_git_command(checkout: &Path, verb: &str, has_update_flag: bool) {
    let only_reads = READING_GIT_VERBS.contains(&verb) || (verb == "read-tree" && !has_update_flag);
    if !only_reads {
        note_write(checkout);
    }
}

/// While it lives, nobody but omghc and the programs that it starts is to work in the folder.
pub(crate) struct Watched(PathBuf);

impl Watched {
    pub(crate) fn new(dir: &Path) -> Self {
        let mut log = log();
        log.watched.push(dir.to_owned());
        log.changes += 1;
        Self(dir.to_owned())
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        log().watched.retain(|dir| *dir != self.0);
    }
}

/// Work that may write anywhere, for as long as this lives.
#[derive(Debug)]
pub(crate) struct Running(());

impl Running {
    pub(crate) fn begin() -> Self {
        let mut log = log();
        log.running += 1;
        log.changes += 1;
        Self(())
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        log().running -= 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_write_to_a_watched_folders_files_moves_its_mark() {
        let (dir, mut log) = (Path::new("/copy"), Log::new());
        assert_eq!(log.mark(dir), None);
        log.watched.push(dir.to_owned());
        let mark = log.mark(dir).unwrap();
        log.note_write(Path::new("/copy/.git/HEAD"));
        log.note_write(Path::new("/copy-2/file"));
        assert_eq!(log.mark(dir), Some(mark));
        log.note_write(Path::new("/copy/.gitignore"));
        assert_ne!(log.mark(dir).unwrap(), mark);
        log.running += 1;
        assert_eq!(log.mark(dir), None);
    }
}
