//! What `omghc continue` picks up, in `.omghc/state/MODE-resume-hint.json`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::ModeState;
use crate::project::store;
use crate::sys::{Project, Result, fs, time};

const SUFFIX: &str = "-resume-hint.json";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Hint {
    pub(crate) mode: String,
    pub(crate) session_id: String,
    pub(crate) captured_at: String,
    pub(crate) next_action: String,
    /// For people to read. The file may come from a cloned repository, so it is never run.
    pub(crate) resume_command: String,
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub(crate) state_snapshot: Map<String, Value>,
    #[serde(flatten)]
    pub(crate) other: Map<String, Value>,
}

impl Hint {
    pub(crate) fn new(mode: &str, session_id: &str, next_action: &str, resume_command: &str) -> Self {
        Self {
            mode: mode.to_owned(),
            session_id: session_id.to_owned(),
            captured_at: time::iso(Timestamp::now()),
            next_action: next_action.to_owned(),
            resume_command: resume_command.to_owned(),
            ..Self::default()
        }
    }

    /// Where an unfinished mode stands.
    pub(crate) fn of(state: &ModeState, session_id: &str) -> Self {
        let (mode, phase) = (state.mode(), state.phase().unwrap_or("its start"));
        let team = state.0.get("state").and_then(|inner| inner["team_name"].as_str());
        let (action, command) = match (team, state.iteration()) {
            (Some(team), _) => (format!("Resume team {team} from {phase}"), format!("team resume {team}")),
            (None, Some(done)) => {
                (format!("Continue {mode} iteration {}", done.saturating_add(1)), mode.to_owned())
            }
            (None, None) => (format!("Continue {mode} from {phase}"), mode.to_owned()),
        };
        let kept = ["current_phase", "iteration", "task_description", "state"];
        let snapshot = state.0.clone().into_iter().filter(|(name, _)| kept.contains(&name.as_str()));
        Self {
            state_snapshot: snapshot.collect(),
            ..Self::new(mode, session_id, &action, &format!("omghc {command}"))
        }
    }
}

pub(crate) fn read(project: &Project, mode: &str) -> Result<Option<Hint>> {
    let hint: Option<Hint> = fs::read_json(&super::path(project, mode, SUFFIX)?)?;
    Ok(hint.map(|hint| Hint { mode: mode.to_owned(), ..hint }))
}

/// Replaces the mode's hint, unless the stored one can't be parsed.
pub(crate) fn write(project: &Project, hint: &Hint) -> Result<()> {
    let file = super::path(project, &hint.mode, SUFFIX)?;
    let _lock = store::lock(project, "modes")?;
    read(project, &hint.mode)?;
    fs::write_json(&file, hint)
}

/// Newest first, and a warning for each file that can't be read.
pub(crate) fn list(project: &Project) -> (Vec<Hint>, Vec<String>) {
    let (mut hints, warnings) = super::read_all(project, SUFFIX, read);
    hints.sort_by(|a, b| b.captured_at.cmp(&a.captured_at));
    (hints, warnings)
}

/// Says whether the mode had a hint.
pub(crate) fn clear(project: &Project, mode: &str) -> Result<bool> {
    super::remove(project, mode, SUFFIX)
}
