//! Finding and reading a project's `.env` files. The search finds its key files too.

use std::collections::{BTreeMap, VecDeque};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use super::key_files;
use crate::sys::{Project, fs};

/// Deep enough for `services/shop/api/.env`.
const DEPTH: usize = 3;
/// The search precedes each check and each turn, so it must stay short in any project.
const MOST_ENTRIES: usize = 20_000;
/// A folder that changed within this time may change again and keep its time.
const COARSEST_FILE_TIME: Duration = Duration::from_secs(2);
const SKIPPED_FOLDERS: [&str; 6] = ["node_modules", "target", "vendor", "venv", "dist", "build"];
const TEMPLATE_WORDS: [&str; 5] = ["example", "sample", "template", "dist", "defaults"];

/// Those in `dir` itself.
pub(super) fn files_in(dir: &Path) -> Vec<PathBuf> {
    only_env_files(search(dir, 0))
}

/// Those in the project's root, its checkout and the folders near them.
pub(super) fn files_of(project: &Project) -> Vec<PathBuf> {
    only_env_files(with_key_files(project))
}

/// As [`files_of`], with the files whose names are those of keys.
pub(super) fn with_key_files(project: &Project) -> Vec<PathBuf> {
    // Outside a repository, the folders below may be all of a home.
    let depth = if project.is_git { DEPTH } else { 0 };
    let mut files = search(&project.root, depth);
    if project.checkout != project.root {
        files.extend(search(&project.checkout, depth));
    }
    files
}

fn only_env_files(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    files.retain(|file| is_env_file(&file.file_name().unwrap_or_default().to_string_lossy()));
    files
}

/// Level by level, so that the limit cuts off the deepest folders.
fn search(root: &Path, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut folders = VecDeque::from([(root.to_owned(), 0)]);
    let mut entries_seen = 0;
    while entries_seen < MOST_ENTRIES
        && let Some((folder, level)) = folders.pop_front()
    {
        let listing = Listing::of(&folder);
        entries_seen += listing.entries;
        // A password manager may serve the file through a pipe, which would block.
        found.extend(listing.files.into_iter().filter(|file| file.is_file()));
        if level < depth {
            folders.extend(listing.folders.into_iter().map(|inner| (inner, level + 1)));
        }
    }
    found
}

/// What the search needs of one folder.
#[derive(Clone, Default)]
struct Listing {
    entries: usize,
    folders: Vec<PathBuf>,
    files: Vec<PathBuf>,
}

impl Listing {
    /// A run searches many times, so a folder is read again only when it has changed.
    fn of(folder: &Path) -> Self {
        static KNOWN: Mutex<BTreeMap<OsString, (SystemTime, Listing)>> = Mutex::new(BTreeMap::new());
        let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let Ok(modified) = folder.metadata().and_then(|folder| folder.modified()) else {
            return Self::default();
        };
        if let Some((_, listing)) = known().get(folder.as_os_str()).filter(|(at, _)| *at == modified) {
            return listing.clone();
        }
        let is_settled = modified.elapsed().is_ok_and(|age| age > COARSEST_FILE_TIME);
        let listing = Self::read(folder);
        if is_settled {
            known().insert(folder.into(), (modified, listing.clone()));
        }
        listing
    }

    fn read(folder: &Path) -> Self {
        let mut listing = Self::default();
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            listing.entries += 1;
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&&*name) {
                    listing.folders.push(entry.path());
                }
            } else if is_env_file(&name) || key_files::is_likely_name(&name) {
                listing.files.push(entry.path());
            }
        }
        listing
    }
}

pub(super) fn is_env_file(name: &str) -> bool {
    name == ".envrc"
        || name.starts_with(".env.")
        || name.rsplit_once('.').is_some_and(|(_, end)| end == "env")
}

/// Such as `.env.example`, whose values are public.
pub(super) fn is_template(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').any(|part| TEMPLATE_WORDS.contains(&part))
}

/// Its names and values. A file that can't be read has none, for a check too.
pub(super) fn read(file: &Path) -> Vec<(String, String)> {
    let bytes = std::fs::File::open(file).ok().and_then(|opened| fs::read_bytes(opened, file).ok());
    parse(&crate::sys::text::normalize(&String::from_utf8_lossy(&bytes.unwrap_or_default())))
}

fn parse(text: &str) -> Vec<(String, String)> {
    let mut vars = Vec::new();
    let mut rest = text;
    while !rest.is_empty() {
        let line = rest.split('\n').next().unwrap_or_default();
        let mut used = line.len();
        if let Some((left, right)) = line.split_once('=')
            && let Some(name) = variable_name(left)
        {
            let start = line.len() - right.trim_start().len();
            let (value, length) = value_at(&rest[start..]);
            vars.push((name.to_owned(), value));
            used = used.max(start + length);
        }
        rest = rest[used..].trim_start_matches('\n');
    }
    vars
}

fn variable_name(left: &str) -> Option<&str> {
    let name = left.trim().trim_start_matches("export ").trim_start();
    name.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)).then_some(name)
}

/// The value that starts `text`, and how many bytes it takes there. One in quotes may span lines.
fn value_at(text: &str) -> (String, usize) {
    if let Some(quote @ ('"' | '\'' | '`')) = text.chars().next() {
        let inner = &text[1..];
        let closing = inner.match_indices(quote).find(|(at, _)| !inner[..*at].ends_with('\\'));
        if let Some((end, _)) = closing {
            return (inner[..end].replace("\\n", "\n").replace("\\\"", "\""), end + 2);
        }
    }
    let line = text.split('\n').next().unwrap_or_default();
    let without_comment = line.split(" #").next().unwrap_or_default();
    (without_comment.trim().to_owned(), line.len())
}

#[cfg(test)]
mod tests {
    #[test]
    fn quotes_comments_and_exports_are_read() {
        let text = "# A=no\nexport B = 'b # b'\nC=c#c # why\n\nD=\"d\nE=d\" # two lines\nF=\nG=\"open\nH=é";
        let read: Vec<_> = super::parse(text).iter().map(|(name, value)| format!("{name}:{value}")).collect();
        assert_eq!(read, ["B:b # b", "C:c#c", "D:d\nE=d", "F:", "G:\"open", "H:é"]);
    }
}
