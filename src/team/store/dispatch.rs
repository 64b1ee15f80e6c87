//! Records that outside scripts keep of who was given which task. omghc's own workers need none.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::check_id;
use super::team::{Team, now, read_folder};
use crate::sys::{Result, fs, text};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DispatchStatus {
    #[default]
    Pending,
    Delivered,
    Acked,
    Failed,
}

/// `dispatch/ID.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dispatch {
    id: String,
    team_name: String,
    task_id: String,
    pub(crate) worker: String,
    pub(crate) status: DispatchStatus,
    created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    delivered_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    acked_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

/// A team's records of who was given which task.
pub(crate) struct Dispatches<'a>(pub(super) &'a Team);

impl Dispatches<'_> {
    pub(crate) fn create(&self, task_id: &str, worker: &str) -> Result<Dispatch> {
        check_id(task_id)?;
        text::check_name("worker name", worker)?;
        let _lock = self.0.lock()?;
        let dispatch = Dispatch {
            id: uuid::Uuid::new_v4().to_string(),
            team_name: self.0.name.clone(),
            task_id: task_id.to_owned(),
            worker: worker.to_owned(),
            created_at: now(),
            ..Dispatch::default()
        };
        fs::write_json(&self.dispatch_file(&dispatch.id)?, &dispatch)?;
        Ok(dispatch)
    }

    pub(crate) fn find(&self, id: &str) -> Result<Option<Dispatch>> {
        fs::read_json(&self.dispatch_file(id)?)
    }

    /// Oldest first.
    pub(crate) fn all(&self) -> Result<Vec<Dispatch>> {
        let mut dispatches: Vec<Dispatch> = read_folder(&self.0.dir.join("dispatch"))?;
        dispatches.sort_by(|a, b| a.created_at.cmp(&b.created_at));
        Ok(dispatches)
    }

    pub(crate) fn mark(
        &self,
        id: &str,
        status: DispatchStatus,
        reason: Option<String>,
    ) -> Result<Option<Dispatch>> {
        self.0.change_file(&self.dispatch_file(id)?, |dispatch: &mut Dispatch| {
            dispatch.status = status;
            match status {
                DispatchStatus::Delivered => dispatch.delivered_at = Some(now()),
                DispatchStatus::Acked => dispatch.acked_at = Some(now()),
                DispatchStatus::Pending | DispatchStatus::Failed => dispatch.reason = reason,
            }
        })
    }

    fn dispatch_file(&self, id: &str) -> Result<PathBuf> {
        check_id(id)?;
        Ok(self.0.dir.join("dispatch").join(format!("{id}.json")))
    }
}
