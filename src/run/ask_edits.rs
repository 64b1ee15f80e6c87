//! Makes the edits of a plain `__` a run, so that they have `omghc diff` and `omghc undo`.

use std::time::SystemTime;

use super::clues::{Author, Clues};
use super::record::ASK;
use super::turn_snapshots::TurnSnapshot;
use super::{ActiveRun, Checkpoints, Done, NewRun, Record};
use crate::config::Context;
use crate::copilot::{Driver, SessionId, Turn, transcript};
use crate::sys::{Error, ErrorKind, IoContext, Result};
use crate::workspace::FirstEdit;

/// For one call.
pub(crate) struct AskEdits {
    first_edit: FirstEdit,
    began: SystemTime,
    /// The session, and its transcript's length before the call.
    start: Option<(SessionId, u64)>,
    _store: tempfile::TempDir,
}

impl AskEdits {
    /// `None` outside git, and for an agent's own call, whose edits belong to the call or the run around it.
    pub(crate) fn watch(context: &Context) -> Result<Option<Self>> {
        if !context.project.is_git || Driver::above(&context.env).is_some() {
            return Ok(None);
        }
        let temp = context.env.temp_dir();
        let store =
            tempfile::Builder::new().prefix("omghc-edits-").tempdir_in(&temp).or_cannot("write in", &temp)?;
        let first_edit =
            FirstEdit { checkout: context.project.checkout.clone(), store: store.path().to_owned() };
        Ok(Some(Self { first_edit, began: SystemTime::now(), start: None, _store: store }))
    }

    /// Has the turn's hook save the files before the first edit.
    pub(crate) fn apply_to(&self, turn: &mut Turn) {
        turn.vars.push((FirstEdit::VARIABLE, serde_json::to_string(&self.first_edit).unwrap_or_default()));
        turn.hook_folder = Some(self.first_edit.store.clone());
    }

    /// For a call in a session that has a history.
    pub(crate) fn goes_on_in(&mut self, context: &Context, session: SessionId) {
        self.start = Some((session, transcript::length(&context.env, session)));
    }

    /// After the call. Gives the new run, or `None` if the agent changed nothing.
    pub(crate) fn record(self, context: &Context, task: String) -> Result<Option<Record>> {
        if !self.first_edit.has_begun() {
            return Ok(None);
        }
        let before = self.first_edit.before()?;
        let before = before
            .ok_or_else(|| Error::new(ErrorKind::Git, "the files were not saved before the first edit"))?;
        let start = |session| self.start.filter(|(known, _)| *known == session).unwrap_or((session, 0));
        let clues = Clues::of_turns(&context.env, before.session.parse().ok().map(start));
        let snapshots = self.first_edit.snapshots(&context.env)?;
        let now = TurnSnapshot::take(&snapshots, &before.tree)?;
        let changed = snapshots.changed(&before.tree, &now.tree)?;
        let author =
            |path: &String| clues.author(path, now.times.get(path).copied(), &(self.began..now.began));
        if changed.iter().all(|path| author(path) == Author::User) {
            return Ok(None);
        }

        // A loop may be editing this checkout too, so its lock is not taken.
        let run =
            ActiveRun::start(context, NewRun { mode: ASK.to_owned(), task, ..NewRun::default() }, &|_| {})?;
        run.update(|record| record.edits = Some(self.first_edit.checkout.clone()))?;
        run.announce();
        let saved = self.first_edit.keep(&context.env, &before.tree, &run.folder).and_then(|()| {
            let checkpoints = Checkpoints::of(context, &run.record());
            checkpoints.open_at(before.tree)?;
            checkpoints.close(&clues)?;
            run.store_diff_size(checkpoints.git()?, &checkpoints.round(0)?, &checkpoints.end()?)
        });
        let record = run.record();
        run.finish(Ok(Done::without_code("the agent edited files, and nothing has checked them")));
        saved.map(|()| Some(record))
    }
}
