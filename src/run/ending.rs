//! Tells the user's session, their webhooks and the trace how a run ended.

use serde_json::json;

use super::accepted::ACCEPTED;
use super::checkpoints::END;
use super::diff_size::DiffSize;
use super::{ActiveRun, Checkpoints, Done, Stop, StopReason, Summary};
use crate::project::trace;
use crate::sys::{Git, Result, text};
use crate::{notify, session};

/// Who hears of a run's end, and in which words.
pub(crate) struct Audience<'a> {
    /// What a notification calls the run.
    pub(crate) title: &'a str,
    /// The `__` session whose next call is told.
    pub(crate) session: Option<&'a str>,
    /// That session's note, from the task, the stop reason and its detail.
    pub(crate) note: &'a dyn Fn(&str, StopReason, &str) -> String,
}

impl ActiveRun<'_> {
    pub(crate) fn conclude(self, ending: Result<Done, Stop>, audience: &Audience) -> Summary {
        let (context, task) = (self.context, text::one_line(&self.record().task, 300));
        let Stop { reason, mut detail, .. } = self.stop_of(ending.clone());
        if let Ok(Done { evidence: Some(evidence), .. }) = &ending {
            detail = format!("{}; {detail}", evidence.strength());
        }
        if let Some(session) = audience.session {
            let note = (audience.note)(&task, reason, &text::abridge(&detail, 1500));
            // The session may next be asked in another project.
            let note = crate::catalog::prompt!(
                "run/in-project",
                project = context.project.checkout.display(),
                note = note
            );
            if let Err(error) = session::leave_note(context, session, &note) {
                self.notice(format!("the session {session} will not be told how this run ended: {error}"));
            }
        }
        // Whoever stopped it knows, and a list sends one message for all its tasks.
        if self.pool.is_none() && ![StopReason::Interrupted, StopReason::Cancelled].contains(&reason) {
            let title = format!("{} {reason}", audience.title);
            for warning in notify::run_ended(context, &title, &format!("{task}\n{detail}"), ending.is_ok()) {
                self.notice(warning);
            }
        }
        // Where git can't tell, `status` shows no size.
        let _ = self.store_size_of_checkpoints();
        trace::record(context, "run.end", json!({ "run": self.record().id, "stop_reason": reason }));
        self.finish(ending)
    }

    pub(crate) fn store_diff_size(&self, git: &Git, from: &str, to: &str) -> Result<()> {
        let size = DiffSize::between(git, from, to)?;
        self.update(|record| record.diff_size = Some(size))
    }

    /// Does nothing for a run without checkpoints.
    fn store_size_of_checkpoints(&self) -> Result<()> {
        // A branch was measured when it was delivered, with all its revisions.
        if self.record().state.contains_key(ACCEPTED) && self.record().diff_size.is_some() {
            return Ok(());
        }
        let author = match self.record() {
            record if record.has_attempts() => record.leading_attempt()?,
            record => Some(record).filter(|record| record.edits.is_some()),
        };
        let Some(author) = author else { return Ok(()) };
        let checkpoints = Checkpoints::of(self.context, &author);
        let Some(end) = checkpoints.find(END)? else { return Ok(()) };
        self.store_diff_size(checkpoints.git()?, &checkpoints.round(0)?, &end)
    }
}
