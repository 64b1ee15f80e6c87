//! The task list. Creating or changing a task touches a fixed number of files, however many there are.

use std::collections::BTreeSet;
use std::io::{Read, Seek, SeekFrom};
use std::path::PathBuf;

use super::team::{Team, json_files};
use super::{Task, check_id, id_order};
use crate::sys::{Error, IoContext, Lock, Result, fs, records};

/// The task list, locked against every other writer.
pub(crate) struct Tasks<'a> {
    team: &'a Team,
    _lock: Lock,
}

impl Team {
    pub(crate) fn lock_tasks(&self) -> Result<Tasks<'_>> {
        Ok(Tasks { team: self, _lock: self.lock()? })
    }

    pub(crate) fn task(&self, id: &str) -> Result<Option<Task>> {
        check_id(id)?;
        let path = self.task_file(id);
        match records::read::<Task>(&path)? {
            Some(task) if task.id != id => Err(Error::corrupt(&path, "its id is not its file's name")),
            task => Ok(task),
        }
    }

    pub(crate) fn existing_task(&self, id: &str) -> Result<Task> {
        self.task(id)?.ok_or_else(|| Error::not_found(format!("task not found: {}/{id}", self.name)))
    }

    pub(crate) fn task_ids(&self) -> Result<Vec<String>> {
        let stems = json_files(&self.dir.join("tasks"))?
            .filter_map(|path| Some(path.file_stem()?.to_str()?.to_owned()));
        let mut ids: Vec<_> = stems.filter(|id| check_id(id).is_ok()).collect();
        ids.sort_by_cached_key(|id| id_order(id));
        Ok(ids)
    }

    /// In order, and read one at a time.
    pub(crate) fn tasks(&self) -> Result<impl Iterator<Item = Result<Task>>> {
        Ok(self.task_ids()?.into_iter().filter_map(|id| self.task(&id).transpose()))
    }

    /// Grows with every change, so that a leader can notice one without reading the folder.
    pub(crate) fn journal_length(&self) -> u64 {
        self.journal().metadata().map_or(0, |file| file.len())
    }

    fn journal(&self) -> PathBuf {
        self.dir.join("tasks.journal")
    }

    fn task_file(&self, id: &str) -> PathBuf {
        self.dir.join("tasks").join(format!("{id}.json"))
    }
}

impl Tasks<'_> {
    /// Stores a new task. One with an empty id gets the next number.
    pub(crate) fn create(&self, mut task: Task) -> Result<Task> {
        for dependency in &task.depends_on {
            if self.team.task(dependency)?.is_none() {
                return Err(Error::usage(format!("there is no task {dependency} to depend on")));
            }
        }
        if task.id.is_empty() {
            task.id = self.next_id()?;
        } else if self.team.task(&task.id)?.is_some() {
            return Err(Error::usage(format!("team {} already has a task {}", self.team.name, task.id)));
        }
        self.save(&mut task)?;
        Ok(task)
    }

    /// Rebuilds each task that the journal knows and that has no file, or names it. Gives the ids.
    pub(crate) fn restore_missing(&self) -> Result<Vec<String>> {
        let mut missing = Vec::from_iter(self.changed_since(&mut 0)?);
        missing.retain(|id| !self.team.task_file(id).exists());
        for id in &missing {
            let file = self.team.task_file(id);
            self.put(&records::backup(&file).ok_or_else(|| {
                Error::new(
                    crate::sys::ErrorKind::Corrupt,
                    format!("task {id} is lost: {} is missing", file.display()),
                )
                .with_hint(format!(
                    "put it back, or give the task up by deleting the lines `{id}` from {}",
                    self.team.journal().display()
                ))
            })?)?;
        }
        Ok(missing)
    }

    /// Stores the task as its next version.
    pub(crate) fn save(&self, task: &mut Task) -> Result<()> {
        task.team_name.clone_from(&self.team.name);
        task.version = task.version.saturating_add(1);
        self.put(task)
    }

    /// Stores the task as it is.
    pub(crate) fn put(&self, task: &Task) -> Result<()> {
        // First, because a line without a change is harmless and a change without a line would be missed.
        fs::append(&self.team.journal(), &format!("{}\n", task.id))?;
        records::write(&self.team.task_file(&task.id), task)
    }

    /// The tasks that changed since the journal had length `read`, which is moved to its end.
    pub(crate) fn changed_since(&self, read: &mut u64) -> Result<BTreeSet<String>> {
        let path = self.team.journal();
        let mut lines = String::new();
        if let Some(mut journal) = fs::open(&path)? {
            journal.seek(SeekFrom::Start(*read)).or_cannot("read", &path)?;
            *read += journal.read_to_string(&mut lines).or_cannot("read", &path)? as u64;
        }
        Ok(lines.lines().filter(|id| check_id(id).is_ok()).map(str::to_owned).collect())
    }

    /// The counter is only a hint: it is rebuilt when missing, and never gives an id that is taken.
    fn next_id(&self) -> Result<String> {
        let counter = self.team.dir.join("last-task-id");
        let last = match fs::read_text(&counter)?.and_then(|text| text.trim().parse::<u32>().ok()) {
            Some(last) => last,
            None => self.team.task_ids()?.iter().filter_map(|id| id.parse().ok()).max().unwrap_or(0),
        };
        let mut number = u64::from(last) + 1;
        while self.team.task_file(&number.to_string()).exists() {
            number += 1;
        }
        fs::write(&counter, format!("{number}\n"))?;
        Ok(number.to_string())
    }
}
