//! A workflow's landings, which are stored in its run.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::users_branch::Owner;
use super::{Base, Landing, LandingLog, Undo, UsersBranch};
use crate::config::Context;
use crate::run::{ActiveRun, Record, Undone};
use crate::sys::Result;

const KEY: &str = "landings";

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Stored {
    base: Base,
    landings: Vec<Landing>,
}

/// Of a run that is going.
pub(crate) struct RunLandings<'a> {
    run: &'a ActiveRun<'a>,
    base: &'a Base,
}

/// Of a run that has stopped.
struct StoppedLandings<'a> {
    record: &'a Record,
    stored: Stored,
}

/// The judge's folder for the last check.
pub(crate) fn last_check_store(record: &Record) -> PathBuf {
    record.folder.join("last-check")
}

fn lock_branch(context: &Context, record: &Record, base: &Base) -> Result<UsersBranch> {
    let owner =
        Owner { name: &record.id, store: &last_check_store(record), reflog_mark: Some(record.mark()) };
    UsersBranch::lock(context, base, &owner)
}

impl<'a> RunLandings<'a> {
    pub(crate) fn new(run: &'a ActiveRun<'a>, base: &'a Base) -> Self {
        Self { run, base }
    }

    /// Also takes back a landing that a kill has left unchecked.
    pub(crate) fn lock_branch(&self) -> Result<UsersBranch> {
        let branch = lock_branch(self.run.context, &self.run.record(), self.base)?;
        branch.take_back_unconfirmed(self.run, self)?;
        Ok(branch)
    }

    pub(crate) fn are_in(record: &Record) -> bool {
        record.state.get(KEY).is_some_and(|stored| stored["landings"].get(0).is_some())
    }

    /// Gives a stopped run the landings of its team. The caller holds the run's lock.
    pub(crate) fn store(record: &Record, base: Base, landings: Vec<Landing>) -> Result<()> {
        record.save_stopped(KEY, &Stored { base, landings })
    }

    /// For a run that has them, and has stopped.
    pub(crate) fn undo(record: &Record, undo: &Undo) -> Result<Undone> {
        let _lock = record.lock_stopped()?;
        let Some(stored) = record.load::<Stored>(KEY)? else { return Ok(Undone::default()) };
        let branch = lock_branch(undo.context, record, &stored.base)?;
        undo.run(&branch, &StoppedLandings { record, stored })
    }
}

impl LandingLog for RunLandings<'_> {
    fn landings(&self) -> Result<Vec<Landing>> {
        Ok(self.run.load::<Stored>(KEY)?.map(|stored| stored.landings).unwrap_or_default())
    }

    fn save_landings(&self, landings: Vec<Landing>) -> Result<()> {
        self.run.save(KEY, &Stored { base: self.base.clone(), landings })
    }
}

impl LandingLog for StoppedLandings<'_> {
    fn landings(&self) -> Result<Vec<Landing>> {
        Ok(self.stored.landings.clone())
    }

    fn save_landings(&self, landings: Vec<Landing>) -> Result<()> {
        self.record.save_stopped(KEY, &Stored { base: self.stored.base.clone(), landings })
    }
}
