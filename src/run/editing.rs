//! A run's work in the user's own checkout, where they may be working too.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::path::Path;
use std::sync::PoisonError;
use std::time::SystemTime;

use super::authorship::UsersEdits;
use super::clues::Clues;
use super::overwrites::{MOST_BYTES_COPIED, Overwritten};
use super::wipe_detection::FilesAtRisk;
use super::{ActiveRun, Checkpoints, Done, Stop};
use crate::copilot::{SessionId, transcript};
use crate::sys::activity::Running;
use crate::sys::{Cancel, Git, Result, TreeId, text};
use crate::verify::Baseline;
use crate::workspace::Excluded;

/// The large files without a copy, of which the user has been told.
const TOLD_OF_LARGE_FILES: &str = "uncopied_files";

impl ActiveRun<'_> {
    /// `None` outside git, and for a run that edits no checkout.
    pub(super) fn checkpoints(&self) -> Option<Checkpoints> {
        let record = self.record();
        record.edits.as_ref().map(|_| Checkpoints::of(self.context, &record)).filter(Checkpoints::are_kept)
    }

    /// Takes the first checkpoint, or gives the user's edits since the run stopped.
    pub(crate) fn begin_editing(&self) -> Result<UsersEdits> {
        let Some(checkpoints) = self.checkpoints() else { return Ok(UsersEdits::default()) };
        let clues = Clues::after_kill(&self.context.env, self.take_turns());
        let edits = checkpoints.open(&clues)?;
        let overwritten = checkpoints.overwrites()?.end_turn(&clues)?;
        self.name_changed_files(&overwritten);
        if let Some(loss) = overwritten.describe_deleted() {
            self.notice(loss);
        }
        Ok(edits)
    }

    /// What changes during `work` is the run's, unless there is a sign that it is the user's.
    pub(crate) fn as_own_work<T>(&self, work: impl FnOnce() -> Result<T, Stop>) -> Result<T, Stop> {
        let Some(checkpoints) = self.checkpoints() else { return work() };
        let start = checkpoints.look(&self.clues()?, true)?.tree;
        let at_risk = FilesAtRisk::take(self, &checkpoints)?;
        self.watch_for_overwrites(&checkpoints, &start)?;
        let ended = Cancel::default();
        let result = std::thread::scope(|scope| {
            let _running = Running::begin();
            scope.spawn(|| checkpoints.snapshot_in_pauses(start, || self.transcribed(), &ended));
            let result = catch_unwind(AssertUnwindSafe(work));
            ended.cancel();
            result.unwrap_or_else(|panic| resume_unwind(panic))
        });
        self.restore_swept_records()?;
        let clues = self.clues()?;
        let seen = checkpoints.look(&clues, false)?;
        self.uncommit_users_files(checkpoints.git()?.dir(), &seen);
        let overwritten = checkpoints.overwrites()?.end_turn(&clues)?;
        self.name_changed_files(&overwritten);
        at_risk.count_losses(self, &checkpoints, &seen.tree, overwritten.describe_deleted())?;
        result
    }

    /// Takes what has changed since the run's last work for the user's, and gives the snapshot.
    pub(crate) fn settle_authors(&self) -> Result<TreeId> {
        Ok(Checkpoints::of(self.context, &self.record()).look(&self.clues()?, false)?.tree)
    }

    /// `ignored` is what git ignored in the user's checkout before the work.
    pub(crate) fn name_unignored(&self, ignored: &Excluded, checkout: &Path) -> Result<()> {
        let exposed = ignored.no_longer_ignored(&Git::new(&self.context.env, checkout))?;
        if !exposed.is_empty() {
            let files = text::listed(&exposed, 8);
            self.warn(&format!(
                "git no longer ignores {files}, so `git add -A` would add that: check `.gitignore`"
            ));
        }
        Ok(())
    }

    /// Takes the last checkpoint, and the user's own files out of the evidence.
    pub(crate) fn end_editing(&self, ending: &mut Result<Done, Stop>) {
        let Some(checkpoints) = self.checkpoints() else { return };
        let mut close = || {
            self.restore_swept_records()?;
            let seen = checkpoints.close(&self.clues()?)?;
            self.uncommit_users_files(checkpoints.git()?.dir(), &seen);
            let end = seen.tree;
            let committed = checkpoints.still_in_head(&seen.committed)?;
            // These are in commits that are pushed, or that the user has built on.
            if !committed.is_empty() && self.part_of().is_none() {
                self.warn(&format!(
                    "the agent committed untracked or ignored files of yours, so look before you push: {}",
                    text::listed(&committed, 8)
                ));
            }
            if self.part_of().is_none() {
                self.name_unignored(&checkpoints.snapshots.excluded()?, checkpoints.git()?.dir())?;
            }
            if let Ok(Done { evidence: Some(evidence), .. }) = ending {
                let own = BTreeSet::from_iter(checkpoints.snapshots.changed(&checkpoints.round(0)?, &end)?);
                evidence.files_changed.retain(|path| own.contains(path));
            }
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
        let outputs = self.load::<Option<Baseline>>("baseline")?.flatten().unwrap_or_default().outputs;
        Ok(Clues::of_turns(&self.context.env, self.take_turns()).with_outputs(outputs))
    }

    fn watch_for_overwrites(&self, checkpoints: &Checkpoints, tree: &TreeId) -> Result<()> {
        // An attempt's files are only clones of the user's.
        if self.part_of().is_some() {
            return Ok(());
        }
        let record = self.record();
        let began = SystemTime::try_from(record.started_at).unwrap_or(SystemTime::UNIX_EPOCH);
        let mut uncopied = checkpoints.overwrites()?.begin_turn(record.spent.iterations + 1, tree, began)?;
        let told: Vec<String> = self.load(TOLD_OF_LARGE_FILES)?.unwrap_or_default();
        uncopied.retain(|path| !told.contains(path));
        if uncopied.is_empty() {
            return Ok(());
        }
        self.notice(format!(
            "only {} MB of ignored and large untracked files are backed up, so `undo` won't restore {}",
            MOST_BYTES_COPIED >> 20,
            text::listed(&uncopied, 5)
        ));
        self.save(TOLD_OF_LARGE_FILES, &[told, uncopied].concat())
    }

    fn name_changed_files(&self, overwritten: &Overwritten) {
        if !overwritten.changed.is_empty() {
            self.notice(format!(
                "files of yours that git does not track were changed: {}. The old ones are kept in {}, for `omghc undo`",
                text::listed(&overwritten.changed, 8),
                overwritten.folder.display()
            ));
        }
        if !overwritten.lost.is_empty() {
            self.warn(&format!(
                "files of yours that git does not track were changed, and had no backup: {}",
                text::listed(&overwritten.lost, 8)
            ));
        }
    }
}
