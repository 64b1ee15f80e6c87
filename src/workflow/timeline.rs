//! Keeps what a run believes in step with its files, whatever the user did while it was stopped.

use std::path::PathBuf;

use serde_json::{Map, Value, json};

use super::job::Job;
use crate::project::trace;
use crate::run::{ActiveRun, Checkpoints, RunEvent, Spent, Stop, UsersEdits};
use crate::sys::{Result, TreeId, fs, records};
use crate::verify::Report;

pub(super) const START: &str = "start";
/// The branch that the run began on. It is empty for a detached HEAD.
pub(super) const BRANCH: &str = "branch";

pub(super) struct Timeline<'a> {
    run: &'a ActiveRun<'a>,
    pub(super) checkpoints: Checkpoints,
    users_edits: UsersEdits,
}

impl<'a> Timeline<'a> {
    pub(super) fn of(run: &'a ActiveRun<'a>) -> Self {
        Self {
            run,
            checkpoints: Checkpoints::of(run.context, &run.record()),
            users_edits: UsersEdits::default(),
        }
    }

    /// The tree before the run.
    pub(super) fn start_tree(&self) -> Result<TreeId> {
        Ok(self.run.load(START)?.unwrap_or_default())
    }

    /// Counts a round and stores the progress that it made, in one write, so that a kill keeps both or neither.
    pub(super) fn count_round(&self, key: &str, progress: &impl serde::Serialize) -> Result<()> {
        self.run.update(|record| {
            record.spent.iterations += 1;
            record.state.insert(key.to_owned(), json!(progress));
        })
    }

    pub(super) fn end_round(&self, before: Spent, report: &Report, files_changed: usize, remark: &str) {
        let now = self.run.spent();
        let fields = json!({ "round": now.iterations, "run": self.run.record().id, "passed": report.passed(), "files_changed": files_changed });
        trace::record(self.run.context, "round", fields);
        self.run.end_round(before, report, Some(files_changed), remark);
    }

    /// How many files differ between two snapshots by the work of `round`, and not by the user's.
    pub(super) fn own_changes(&self, round: u32, from: &str, to: &str) -> Result<usize> {
        let (checkpoints, snapshots) = (&self.checkpoints, &self.checkpoints.snapshots);
        let mut changed = snapshots.changed(from, to)?;
        if checkpoints.are_kept() && !changed.is_empty() {
            let own = std::collections::BTreeSet::from_iter(
                snapshots.changed(&checkpoints.before_round(round)?, to)?,
            );
            changed.retain(|path| own.contains(path));
        }
        Ok(changed.len())
    }

    /// The next round's number, unless the budget forbids one. The progress so far is kept for an undo.
    pub(super) fn begin_round(&self) -> Result<u32, Stop> {
        let round = self.run.next_round()?;

        self.keep_progress(round - 1)?;
        self.run.emit(&RunEvent::RoundStart { round });
        Ok(round)
    }

    /// Keeps what the run believes after `round`, for an undo to go back to.
    pub(super) fn keep_progress(&self, round: u32) -> Result<()> {
        let mut state = self.run.record().state;
        // A session would remember the work that is undone.
        state.retain(|key, _| key != Job::KEY && !key.ends_with(".session"));
        records::write(&self.state_after(round), &state)
    }

    /// Takes the first checkpoint, or catches up with an undo and with the user's own edits.
    pub(super) fn catch_up(&mut self) -> Result<()> {
        self.notice_other_branch()?;
        self.checkpoints.follow_undo(|round| self.rewind(round))?;
        self.users_edits = self.run.begin_editing()?;
        match self.run.load::<TreeId>(START)? {
            Some(start) => self.run.save(START, &self.updated(&start)?),
            None => self.start_here(),
        }
    }

    /// Takes the files as they are for the start of the work.
    pub(super) fn start_here(&self) -> Result<()> {
        self.run.save(START, &self.checkpoints.hold(self.checkpoints.snapshots.take()?)?)
    }

    fn notice_other_branch(&self) -> Result<()> {
        let Ok(git) = self.checkpoints.git() else { return Ok(()) };
        let now = git.run(&["branch", "--show-current"])?;
        let Some(was) = self.run.load::<String>(BRANCH)? else { return self.run.save(BRANCH, &now) };
        if was != now {
            let [was, now] = [&was, &now].map(|name| if name.is_empty() { "a detached HEAD" } else { name });
            self.run.notice(format!("the run began on {was}, and goes on here, on {now}"));
        }
        Ok(())
    }

    /// A stored snapshot with the user's later edits, which are neither guarded, reviewed nor reverted.
    pub(super) fn updated(&self, snapshot: &TreeId) -> Result<TreeId> {
        self.checkpoints.with_edits(snapshot, &self.users_edits)
    }

    fn rewind(&self, round: u32) -> Result<()> {
        // With none, no later round has begun.
        let Some(mut state) = records::read::<Map<String, Value>>(&self.state_after(round))? else {
            return Ok(());
        };
        let undone = format!("the work after round {round} was undone");
        fs::append(&self.run.folder.join("progress.md"), &format!("## Note: {undone}\n\n"))?;
        self.run.notice(format!("{undone}, so it is done again"));
        self.run.update(|record| {
            state.extend(record.state.remove_entry(Job::KEY));
            record.state = state;
        })
    }

    fn state_after(&self, round: u32) -> PathBuf {
        self.run.folder.join(format!("rounds/{round}.json"))
    }
}
