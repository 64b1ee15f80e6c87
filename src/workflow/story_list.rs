//! The user's list of stories, and its ticks.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::job::Job;
use super::progress_file::ProgressFile;
use crate::run::Record;
use crate::sys::{Error, Result};
use crate::tasks::{Form, Item, ListFile, State, TaskList};

pub(super) const KNOWN: &str = "stories";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Story {
    #[serde(default)]
    pub(super) id: Value,
    pub(super) title: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub(super) description: String,
    #[serde(default, alias = "acceptanceCriteria", alias = "acceptance_criteria")]
    pub(super) acceptance: Vec<String>,
    #[serde(default)]
    pub(super) passes: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) verify: Vec<String>,
    /// What stood in its tick's place while it was open.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) mark: Option<String>,
}

/// Fails unless each task can be ticked.
pub(super) fn open(path: &Path) -> Result<ListFile> {
    let mut file = ListFile::open(path).map_err(|error| {
        if path.exists() { error } else { error.with_hint("`omghc ralph-init TASK` writes one") }
    })?;
    if file.list.form == Form::Beads {
        return Err(Error::usage(format!(
            "{} is beads' export, so a loop cannot tick its tasks",
            path.display()
        ))
        .with_hint("run it with `omghc team --tasks FILE` or `omghc ralph --each FILE`"));
    }
    // The boxes under a story are its criteria, which its own tick covers.
    file.list.items.retain(|item| !item.is_left_over);
    let lacks_place = |item: &&Item| item.mark().is_none() && !matches!(item.state, State::Dropped(_));
    if let Some(item) = file.list.items.iter().find(lacks_place) {
        return Err(Error::usage(format!(
            "cannot read stories from {}: task {} has no place for a tick",
            path.display(),
            item.id
        ))
        .with_hint("write a `- [ ]` line for each, or give each a `title` field"));
    }
    Ok(file)
}

/// Makes the ticks of the `known` stories those of `is_done`. The file may have been edited meanwhile.
pub(super) fn set_ticks(file: ListFile, known: &[Story], is_done: &[bool]) -> Result<()> {
    let places = counterparts(&titles(known), &labels(&file.list));
    let wrong = (0..known.len()).filter(|at| !known[*at].passes).filter_map(|at| {
        let item = &file.list.items[places[at]?];
        let blank = if item.mark().is_some_and(|mark| mark.len() > 1) { "false" } else { " " };
        let mark = (!is_done[at]).then(|| known[at].mark.as_deref().unwrap_or(blank));
        ((item.state == State::Done) != is_done[at]).then(|| (item.clone(), mark))
    });
    let wrong: Vec<_> = wrong.collect();
    file.set_ticks(&wrong)
}

/// The list that `--prd` names.
#[derive(Debug)]
pub(super) struct StoryList;

impl ProgressFile for StoryList {
    fn path(&self, job: &Job) -> Result<Option<PathBuf>> {
        job.workflow.get("prd")
    }

    fn set_path(&self, job: &mut Job, path: &Path) -> Result<()> {
        job.workflow.set("prd", path)
    }

    fn update_from(&self, job: &Job, attempt: &Record) -> Result<()> {
        let Some(file) = self.path(job)? else { return Ok(()) };
        let known: Vec<Story> = attempt.load(KNOWN).ok().flatten().unwrap_or_default();
        let is_done: Vec<_> = (0..known.len()).map(|at| attempt.state.contains_key(&done_key(at))).collect();
        set_ticks(open(&file)?, &known, &is_done)
    }
}

pub(super) fn titles(stories: &[Story]) -> Vec<&str> {
    stories.iter().map(|story| story.title.as_str()).collect()
}

pub(super) fn labels(list: &TaskList) -> Vec<&str> {
    list.items.iter().map(|item| item.label.as_str()).collect()
}

/// Where each of `titles` is among `others`: by its words, and how many of the same come before it.
pub(super) fn counterparts(titles: &[&str], others: &[&str]) -> Vec<Option<usize>> {
    let mut places = HashMap::<_, Vec<_>>::new();
    for (place, other) in others.iter().enumerate().rev() {
        places.entry(*other).or_default().push(place);
    }
    titles.iter().map(|title| places.get_mut(title)?.pop()).collect()
}

impl From<&Item> for Story {
    fn from(item: &Item) -> Self {
        Self {
            id: item.id.clone().into(),
            title: item.label.clone(),
            description: item.description.clone(),
            acceptance: Vec::new(),
            passes: !item.is_open(),
            verify: item.verify.clone(),
            mark: item.mark().map(str::to_owned),
        }
    }
}

impl Job {
    /// The path of the `--prd` list from the checkout's root, if it is in there.
    pub(super) fn list_in(&self, checkout: &Path) -> Result<Option<String>> {
        let file = StoryList.path(self)?.and_then(|file| dunce::canonicalize(file).ok());
        let inside = file.as_deref().and_then(|file| file.strip_prefix(checkout).ok()?.to_str());
        Ok(inside.map(|path| path.replace(std::path::MAIN_SEPARATOR, "/")))
    }

    /// The list that `--prd` names.
    pub(crate) fn task_list(&self) -> Result<Option<TaskList>> {
        StoryList.path(self)?.map(|file| Ok(open(&file)?.list)).transpose()
    }
}

pub(super) fn done_key(at: usize) -> String {
    format!("story.{}.done", at + 1)
}
