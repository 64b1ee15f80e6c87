//! A `$ralph`, `$ultraqa` or `$ultrawork` that runs inside a session.
//!
//! The session's own state decides. The project's mode file mirrors it for `omghc status`, `cancel` and `continue`.

use serde_json::json;

use super::Hook;
use super::state::{Mode, Rounds, SessionState};
use crate::copilot::SessionId;
use crate::project::live::Board;
use crate::project::modes::{self, hints};
use crate::run::in_session::InSession;
use crate::run::{Done, Stop, StopReason};
use crate::sys::Result;
use crate::verify::Handover;

impl Hook<'_> {
    /// The session's mode, unless it has been ended from outside.
    pub(super) fn mode(&mut self) -> Option<Mode> {
        let mode = self.state.mode.clone()?;
        let stored = modes::read(&self.context.project, &mode.name);
        let is_over = self.attempt(stored).is_some_and(|stored| {
            // Another session that has finished the same mode says nothing about this one.
            stored.is_none_or(|stored| {
                !stored.is_active() && (self.owns(&stored) || stored.phase() == Some("cancelled"))
            })
        });
        if is_over {
            self.finish_mode(&mode, "cancelled");
            self.notify(&format!("${} was ended from outside this session", mode.name));
        }
        (!is_over).then_some(mode)
    }

    /// Keeps the record by which `omghc status`, `logs` and `report` know the mode.
    pub(super) fn on_run<T>(&mut self, mode: &str, change: impl FnOnce(InSession) -> Result<T>) -> Option<T> {
        let changed = change(InSession { context: &self.context, session: &self.session.to_string(), mode });
        self.attempt(changed)
    }

    /// The user's answer takes up a mode that was blocked or interrupted.
    pub(super) fn resume_run(&mut self) {
        if let Some(mode) = self.mode() {
            let resumed =
                InSession { context: &self.context, session: &self.session.to_string(), mode: &mode.name }
                    .go_on();
            self.attempt(resumed);
        }
    }

    pub(super) fn end_run(&mut self, mode: &Mode, ending: Result<Done, Stop>) {
        self.on_run(&mode.name, |run| run.end(ending));
    }

    pub(super) fn owns(&self, stored: &modes::ModeState) -> bool {
        stored.session() == Some(&self.session.to_string())
    }

    pub(super) fn save_mode(&mut self, mode: Mode, phase: &str) {
        let mirrored = self.mirror(self.session, &mode, true, phase);
        self.attempt(mirrored);
        self.update(|state| state.mode = Some(mode));
    }

    /// Ends the mode for good.
    pub(super) fn finish_mode(&mut self, mode: &Mode, phase: &str) {
        self.update(|state| state.mode = None);
        self.end_run(mode, Err(Stop::new(StopReason::Cancelled, format!("the mode was {phase}"))));
        let project = &self.context.project;
        let cleared = (|| {
            if modes::read(project, &mode.name)?
                .is_some_and(|stored| stored.is_active() && self.owns(&stored))
            {
                match self.same_mode_elsewhere(&mode.name)? {
                    Some((session, other)) => self.mirror(session, &other, true, "working")?,
                    None => self.mirror(self.session, mode, false, phase)?,
                };
            }
            if hints::read(project, &mode.name)?
                .is_some_and(|hint| hint.session_id == self.session.to_string())
            {
                hints::clear(project, &mode.name)?;
            }
            Ok(())
        })();
        self.attempt(cleared);
        let discarded = Handover::of(&self.context, &self.session.to_string(), &mode.name).discard();
        self.attempt(discarded);
        self.trace("mode.end", json!({ "mode": mode.name, "phase": phase, "round": mode.round }));
    }

    /// Leaves what `omghc continue` needs.
    pub(super) fn leave_hint(&mut self, mode: &Mode, phase: &str) {
        let (project, session) = (&self.context.project, self.session.to_string());
        let left = self
            .mirror(self.session, mode, true, phase)
            .and_then(|stored| hints::write(project, &hints::Hint::of(&stored, &session)));
        self.attempt(left);
        let handed = mode.rounds.as_ref().map_or(Ok(()), |rounds| rounds.hand_over(self, &mode.name));
        self.attempt(handed);
    }

    /// A project has one file for each mode, which must stay active while any session is in it.
    fn same_mode_elsewhere(&self, name: &str) -> Result<Option<(SessionId, Mode)>> {
        Ok(Board::live_members(&self.context, &[&self.session.to_string()])?.iter().find_map(|member| {
            let session = member.id.parse().ok()?;
            Some((
                session,
                SessionState::read(&self.context.env, session).ok()?.mode.filter(|mode| mode.name == name)?,
            ))
        }))
    }

    fn mirror(&self, session: SessionId, mode: &Mode, active: bool, phase: &str) -> Result<modes::ModeState> {
        let fields = json!({
            "active": active,
            "current_phase": phase,
            "iteration": mode.round,
            "task_description": if mode.task.is_empty() { mode.short_task() } else { mode.task.clone() },
            "verify": mode.rounds.as_ref().map(Rounds::commands),
        });
        modes::write(&self.context.project, &mode.name, fields, Some(&session.to_string()))
    }

    /// The modes that the agent itself switched on with the state tool, and has not finished.
    pub(super) fn declared_modes(&self) -> Vec<modes::ModeState> {
        let own = self.state.mode.as_ref().map(|mode| mode.name.as_str());
        let (mut states, _) = modes::list_active(&self.context.project);
        states.retain(|stored| {
            stored.is_unfinished()
                && self.owns(stored)
                && Some(stored.mode()) != own
                && stored.phase() != Some(STOPPED)
        });
        states
    }
}

/// The phase of a mode that has left its session for `omghc continue`.
pub(super) const STOPPED: &str = "stopped";
