//! A run's work in the user's own checkout, where they may be working too.

use std::sync::PoisonError;

use super::authorship::{Clues, UsersEdits};
use super::stake::Stake;
use super::{ActiveRun, Checkpoints, Done, Stop};
use crate::copilot::tool_calls;
use crate::sys::{Result, text};
use crate::verify::Baseline;
use crate::workspace::{LARGE_FILE_BYTES, large_files};

const TOLD_OF_LARGE_FILES: &str = "large_files";

impl ActiveRun<'_> {
    /// `None` outside git, and for a run that edits no checkout.
    pub(super) fn checkpoints(&self) -> Option<Checkpoints> {
        let record = self.record();
        record.edits.as_ref().map(|_| Checkpoints::of(self.context, &record)).filter(Checkpoints::are_kept)
    }

    /// Takes the first checkpoint, or gives the user's edits since the run stopped.
    pub(crate) fn begin_editing(&self) -> Result<UsersEdits> {
        let Some(checkpoints) = self.checkpoints() else { return Ok(UsersEdits::default()) };
        checkpoints.open()
    }

    /// What changes during `work` is the run's, unless there is a sign that it is the user's.
    pub(crate) fn as_own_work<T>(&self, work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
        let Some(checkpoints) = self.checkpoints() else { return work() };
        checkpoints.look(&self.clues()?, true)?;
        self.name_large_files()?;
        let stake = Stake::take(self, &checkpoints)?;
        let result = work();
        self.regain_footing()?;
        let seen = checkpoints.look(&self.clues()?, false)?;
        stake.count_losses(self, &checkpoints, &seen.tree)?;
        result
    }

    /// Takes the last checkpoint.
    pub(crate) fn end_editing(&self, ending: &Result<Done, Stop>) {
        let Some(checkpoints) = self.checkpoints() else { return };
        let close = || {
            self.regain_footing()?;
            checkpoints.close(&self.clues()?)?;
            self.name_large_files()?;
            if ending.is_ok() { checkpoints.release_held() } else { Ok(()) }
        };
        if let Err(error) = close() {
            self.notice(format!("the last checkpoint was not saved: {error}"));
        }
    }

    fn clues(&self) -> Result<Clues> {
        let turns = std::mem::take(&mut *self.turns.lock().unwrap_or_else(PoisonError::into_inner));
        let calls: Option<Vec<_>> = turns
            .iter()
            .map(|(session, start)| tool_calls::since(&self.context.env, *session, *start))
            .collect();
        // A team's merges and checks are no tool calls.
        let is_only_turns = !turns.is_empty() && !self.record().state.contains_key("team");
        Ok(Clues {
            outputs: self.load::<Option<Baseline>>("baseline")?.flatten().unwrap_or_default().outputs,
            calls: calls.filter(|_| is_only_turns).map(|calls| calls.into_iter().flatten().collect()),
        })
    }

    fn name_large_files(&self) -> Result<()> {
        let (all, told) = (large_files(&self.folder), self.load(TOLD_OF_LARGE_FILES)?.unwrap_or(0));
        let Some(new @ [_, ..]) = all.get(told..) else { return Ok(()) };
        self.notice(format!(
            "untracked files above {} MB stay out of the checkpoints, so `undo` won't restore {}",
            LARGE_FILE_BYTES >> 20,
            text::listed(new, 5)
        ));
        self.save(TOLD_OF_LARGE_FILES, &all.len())
    }
}
