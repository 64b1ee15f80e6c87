//! A list as it is saved.

use std::path::{Path, PathBuf};

use super::syntax::Syntax;
use super::ticks::Place;
use super::{Item, TaskList, pasted};
use crate::sys::{Error, Result, fs};

pub(crate) struct ListFile {
    pub(crate) list: TaskList,
    path: PathBuf,
    saved: String,
    tag: Option<String>,
}

impl ListFile {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let saved = fs::read_verbatim(path)
            .map_err(|error| error.hint().into_iter().fold(Error::usage(&error), Error::with_hint))?;
        let saved = saved.ok_or_else(|| Error::usage(format!("there is no file {}", path.display())))?;
        let task_master = path.ancestors().find(|dir| dir.ends_with(".taskmaster"));
        let state =
            task_master.and_then(|dir| fs::read_json::<serde_json::Value>(&dir.join("state.json")).ok()?);
        let tag = state.and_then(|state| state["currentTag"].as_str().map(str::to_owned));
        Ok(Self {
            list: TaskList::parse_tagged(&saved, path, tag.as_deref())?,
            path: path.to_owned(),
            saved,
            tag,
        })
    }

    /// Ticks each of `items`, or gives it the mark that comes with it, and changes nothing else in the file.
    pub(crate) fn set_ticks(mut self, items: &[(Item, Option<&str>)]) -> Result<()> {
        let before = self.saved.clone();
        for (item, mark) in items {
            let places = if mark.is_some() { item.places.get(..1).unwrap_or_default() } else { &item.places };
            places.iter().try_for_each(|place| self.write(place, *mark))?;
        }
        let now = TaskList::parse_tagged(&self.saved, &self.path, self.tag.as_deref())?;
        for &line in items.iter().flat_map(|(item, _)| &item.parents) {
            let is_done = !now.open().any(|item| item.parents.contains(&line));
            let place = Place::Box { line, mark: String::new() };
            let text = self.saved.trim_start_matches('\u{feff}');
            let is_ticked = place
                .edit(text, None, None)
                .is_some_and(|(inside, _)| text[inside].eq_ignore_ascii_case("x"));
            if is_ticked != is_done {
                self.write(&place, (!is_done).then_some(" "))?;
            }
        }
        if self.saved == before { Ok(()) } else { fs::rewrite(&self.path, &self.saved) }
    }

    fn write(&mut self, place: &Place, mark: Option<&str>) -> Result<()> {
        let text = &pasted::cleaned(self.saved.trim_start_matches('\u{feff}'), &self.path);
        let (part, new) = place
            .edit(text, Syntax::of(text, &self.path), mark)
            .ok_or_else(|| Error::corrupt(&self.path, "a task has no place for its tick"))?;
        let bom = self.saved.len() - text.len();
        self.saved.replace_range(part.start + bom..part.end + bom, &new);
        Ok(())
    }
}
