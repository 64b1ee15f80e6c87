//! Three Markdown files of `[time] text` entries, in `.omghc/memory/notepad/`.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::project::store;
use crate::sys::{Project, Result, fs, text, time};

/// Removed entries are kept here, under `.omghc/`.
pub(crate) const REMOVED_FILE: &str = "state/removed-notes.md";
const RECENT_BYTES: u64 = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    /// Part of every session's briefing.
    Priority,
    Working,
    Manual,
}

impl Section {
    pub(crate) const ALL: [Self; 3] = [Self::Priority, Self::Working, Self::Manual];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Priority => "priority",
            Self::Working => "working",
            Self::Manual => "manual",
        }
    }

    fn path(self, project: &Project) -> Result<PathBuf> {
        store::path(project, format!("memory/notepad/{}.md", self.name()))
    }
}

/// A stamped note with the lines that continue it, or a paragraph that somebody typed into the file.
struct Entry {
    at: Option<Timestamp>,
    /// Exactly as it is saved.
    saved: String,
}

impl Entry {
    fn text(&self) -> String {
        text::normalize(stamp(&self.saved).map_or(&*self.saved, |(_, text)| text)).trim().to_owned()
    }
}

fn stamp(line: &str) -> Option<(Timestamp, &str)> {
    let (at, text) = line.trim_start_matches('\u{feff}').strip_prefix('[')?.split_once(']')?;
    Some((at.parse().ok()?, text))
}

fn entries(saved: &str) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    let mut after_blank = false;
    let line_end = if saved.contains('\n') { '\n' } else { '\r' };
    for line in saved.split_inclusive(line_end) {
        let at = stamp(line).map(|(at, _)| at);
        let starts_paragraph = after_blank && !line.starts_with(char::is_whitespace);
        match entries.last_mut() {
            Some(entry) if at.is_none() && !starts_paragraph => entry.saved.push_str(line),
            _ => entries.push(Entry { at, saved: line.to_owned() }),
        }
        after_blank = line.trim().is_empty();
    }
    entries
}

pub(crate) fn read(project: &Project, section: Section) -> Result<String> {
    Ok(fs::read_text(&section.path(project)?)?.unwrap_or_default())
}

/// The texts of the last entries, oldest first.
pub(super) fn recent(project: &Project, section: Section) -> Result<Vec<String>> {
    let path = section.path(project)?;
    let mut tail = fs::read_tail(&path, RECENT_BYTES)?;
    if tail.contains('\0') {
        // UTF-16 is known only by the start of the file.
        let whole = read(project, section)?;
        crate::sys::text::tail(&whole, usize::try_from(RECENT_BYTES).unwrap_or(usize::MAX))
            .clone_into(&mut tail);
    }
    Ok(entries(&tail).iter().map(Entry::text).filter(|text| !text.is_empty()).collect())
}

pub(crate) fn add(project: &Project, section: Section, note: &str) -> Result<()> {
    let note = super::entry::checked_entry(note)?;
    let mut entry = format!("[{}] ", time::iso(Timestamp::now()));
    let mut previous: Option<&str> = None;
    for line in note.lines() {
        // Indented, a line that would start an entry of its own stays part of this one.
        let starts_entry =
            previous.is_some_and(|previous| previous.trim().is_empty() || stamp(line).is_some());
        entry.extend([if starts_entry && !line.is_empty() { "  " } else { "" }, line, "\n"]);
        previous = Some(line);
    }
    let path = section.path(project)?;
    let _lock = store::lock(project, "memory")?;
    let saved = fs::read_verbatim(&path)?.unwrap_or_default();
    let line_end = ["\r\n", "\n", "\r"].into_iter().find(|end| saved.contains(end)).unwrap_or("\n");
    if !saved.is_empty() && !saved.ends_with(['\n', '\r']) {
        entry.insert(0, '\n');
    }
    let entry = entry.replace('\n', line_end);
    // A file with a BOM may be UTF-16.
    if saved.starts_with('\u{feff}') {
        fs::rewrite(&path, &(saved + &entry))
    } else {
        fs::append(&path, &entry)
    }
}

/// Removes the stamped entries from before `cutoff`, and counts them.
pub(crate) fn prune(project: &Project, cutoff: Timestamp) -> Result<usize> {
    remove(project, |entry| entry.at.is_some_and(|at| at < cutoff))
}

/// Removes the entries that are exactly `text`, and counts them.
pub(crate) fn forget(project: &Project, text: &str) -> Result<usize> {
    remove(project, |entry| entry.text() == text)
}

fn remove(project: &Project, unwanted: impl Fn(&Entry) -> bool) -> Result<usize> {
    if !store::path(project, "memory/notepad")?.exists() {
        return Ok(0);
    }
    let _lock = store::lock(project, "memory")?;
    let mut count = 0;
    for section in Section::ALL {
        let path = section.path(project)?;
        let saved = fs::read_verbatim(&path)?.unwrap_or_default();
        let (removed, kept): (Vec<_>, Vec<_>) = entries(&saved).into_iter().partition(&unwanted);
        if !removed.is_empty() {
            let join =
                |entries: &[Entry]| entries.iter().map(|entry| entry.saved.as_str()).collect::<String>();
            fs::append(&store::path(project, REMOVED_FILE)?, &format!("{}\n", join(&removed).trim_end()))?;
            fs::rewrite(&path, &join(&kept))?;
            count += removed.len();
        }
    }
    Ok(count)
}
