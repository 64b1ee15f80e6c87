//! What tells who changed a file during a turn: when it changed, and which tools were running then.

use std::collections::BTreeSet;
use std::ops::Range;
use std::time::SystemTime;

use super::tool_writes::ToolWrites;
use crate::copilot::{SessionId, tool_calls};
use crate::sys::Env;

/// What is known of a stretch of time, besides who was expected to work in it.
#[derive(Default)]
pub(super) struct Clues {
    /// The files that the checks write.
    pub(super) outputs: BTreeSet<String>,
    /// Every tool call of the agent's, where they are all known.
    calls: Option<Vec<Call>>,
    /// A kill ended it, so the user may have had any part of it.
    is_cut_short: bool,
}

struct Call {
    time: Range<SystemTime>,
    writes: ToolWrites,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    Run,
    User,
    /// The run, and perhaps the user after it.
    Mixed,
    /// A tool was running, but nothing ties it to the file.
    Unknown,
}

impl Clues {
    /// Each turn is a session and its transcript's length at the start.
    pub(super) fn of_turns(env: &Env, turns: impl IntoIterator<Item = (SessionId, u64)>) -> Self {
        let read = |call: tool_calls::ToolCall| Call {
            writes: ToolWrites::of(&call.arguments, env),
            time: call.time,
        };
        let calls = tool_calls::of_turns(env, turns).map(|calls| calls.into_iter().map(read).collect());
        Self { calls, ..Self::default() }
    }

    /// For the turns that a kill has left unfinished.
    pub(super) fn after_kill(env: &Env, turns: impl IntoIterator<Item = (SessionId, u64)>) -> Self {
        Self { is_cut_short: true, ..Self::of_turns(env, turns) }
    }

    pub(super) fn with_outputs(self, outputs: BTreeSet<String>) -> Self {
        Self { outputs, ..self }
    }

    /// Of a change that was made `between` two snapshots. A file that is gone has no time of change.
    pub(super) fn author(
        &self,
        path: &str,
        changed_at: Option<SystemTime>,
        between: &Range<SystemTime>,
    ) -> Author {
        let Some(calls) = &self.calls else {
            return if self.is_cut_short { Author::Mixed } else { Author::Run };
        };
        let is_named_in_turn =
            calls.iter().any(|call| call.time.start < between.end && call.writes.names(path));
        let calls: Vec<_> = calls.iter().filter(|call| call.time.end > between.start).collect();
        if calls.is_empty() {
            return Author::User;
        }
        let Some(changed_at) = changed_at else { return Author::Run };
        let earlier = || calls.iter().filter(|call| call.time.start < between.end);
        let running: Vec<_> = calls.iter().filter(|call| call.time.contains(&changed_at)).collect();
        if running.iter().any(|call| call.writes.explains(path)) {
            Author::Run
        } else if earlier().any(|call| call.writes.names(path)) {
            Author::Mixed
        } else if is_named_in_turn && running.iter().any(|call| call.writes.may_write(path)) {
            // Such as a formatter, on a file that the agent has edited.
            Author::Mixed
        } else if running.is_empty() {
            Author::User
        } else {
            Author::Unknown
        }
    }
}
