//! A run's work in the user's own checkout, where they may be working too.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::PoisonError;

use super::authorship::{Clues, UsersEdits};

use super::wipe_detection::FilesAtRisk;
use super::{ActiveRun, Checkpoints, Done, Stop};
use crate::copilot::tool_calls;
use crate::copilot::{SessionId, transcript};
use crate::sys::Cancel;
use crate::sys::{Result, TreeId, text};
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
        checkpoints.open(&Clues::after_kill(&self.context.env, self.take_turns()))
    }

    /// What changes during `work` is the run's, unless there is a sign that it is the user's.
    pub(crate) fn as_own_work<T>(&self, work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
        let Some(checkpoints) = self.checkpoints() else { return work() };
        let start = checkpoints.look(&self.clues()?, true)?.tree;
        self.name_large_files()?;
        let at_risk = FilesAtRisk::take(self, &checkpoints)?;
        let ended = Cancel::default();
        let result = std::thread::scope(|scope| {
            scope.spawn(|| checkpoints.snapshot_in_pauses(start, || self.transcribed(), &ended));
            let result = catch_unwind(AssertUnwindSafe(work));
            ended.cancel();
            result.unwrap_or_else(|panic| resume_unwind(panic))
        });
        self.restore_swept_records()?;
        let seen = checkpoints.look(&self.clues()?, false)?;
        at_risk.count_losses(self, &checkpoints, &seen.tree)?;
        result
    }

    /// Takes what has changed since the run's last work for the user's, and gives the snapshot.
    pub(crate) fn settle_authors(&self) -> Result<TreeId> {
        Ok(Checkpoints::of(self.context, &self.record()).look(&self.clues()?, false)?.tree)
    }

    /// Takes the last checkpoint, and the user's own files out of the evidence.
    pub(crate) fn end_editing(&self, ending: &mut Result<Done, Stop>) {
        let Some(checkpoints) = self.checkpoints() else { return };
        let mut close = || {
            self.restore_swept_records()?;
            let end = checkpoints.close(&self.clues()?)?.tree;
            if let Ok(Done { evidence: Some(evidence), .. }) = ending {
                let own = BTreeSet::from_iter(checkpoints.snapshots.changed(&checkpoints.round(0)?, &end)?);
                evidence.files_changed.retain(|path| own.contains(path));
            }
            self.name_large_files()?;
            if ending.is_ok() { checkpoints.release_held() } else { Ok(()) }
        };
        if let Err(error) = close() {
            self.notice(format!("the last checkpoint was not saved: {error}"));
        }
    }

    fn take_turns(&self) -> Vec<(SessionId, u64)> {
        let turns = std::mem::take(&mut *self.turns.lock().unwrap_or_else(PoisonError::into_inner));
        if self.record().has_team() { Vec::new() } else { turns }
    }

    /// Grows with each step of the agent's.
    fn transcribed(&self) -> u64 {
        if self.record().has_team() {
            return 0;
        }
        let turns = self.turns.lock().unwrap_or_else(PoisonError::into_inner);
        turns
            .iter()
            .map(|(session, start)| transcript::length(&self.context.env, *session).saturating_sub(*start))
            .sum()
    }

    fn clues(&self) -> Result<Clues> {
        Ok(Clues {
            outputs: self.load::<Option<Baseline>>("baseline")?.flatten().unwrap_or_default().outputs,
            calls: tool_calls::of_turns(&self.context.env, self.take_turns()),
            ..Clues::default()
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
