//! A team's workflow and its runs, through `gh`.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::workflow::FILE_NAME;
use crate::delivery::Github;
use crate::sys::{Error, ErrorKind, Result, time};

const CLOCK_SKEW: Duration = Duration::from_secs(20);
/// GitHub lists a run within seconds of its dispatch.
const LONGEST_START: Duration = Duration::from_mins(5);

impl Github {
    /// Refuses a login, role or repository setting with which the team could not start or finish.
    pub(super) fn check_access(&self, wants_pull_request: bool) -> Result<()> {
        self.require_write_access("starting a workflow")?;
        // Only an administrator can read this setting.
        let actions = wants_pull_request
            .then(|| self.json(&["api", "repos/{owner}/{repo}/actions/permissions/workflow"]).ok())
            .flatten();
        if actions.is_some_and(|actions| actions["can_approve_pull_request_reviews"] == false) {
            return Err(Error::new(
                ErrorKind::Login,
                "this repository does not let Actions create pull requests",
            )
            .with_hint("allow it under Settings, Actions, General, or leave `--pr` out"));
        }
        Ok(())
    }

    pub(super) fn check_workflow(&self) -> Result<()> {
        match self.json(&["api", &format!("repos/{{owner}}/{{repo}}/actions/workflows/{FILE_NAME}")])?["state"].as_str() {
            None | Some("active") => Ok(()),
            Some(state) => Err(Error::not_found(format!("the workflow is {state}")).with_hint(format!("run `gh workflow enable {FILE_NAME}`"))),
        }
    }

    pub(super) fn has_variable(&self, name: &str) -> bool {
        self.run(&["variable", "get", name], "").is_ok()
    }

    pub(super) fn dispatch(&self, team: &str, default_branch: &str) -> Result<()> {
        self.run(
            &["workflow", "run", FILE_NAME, "--ref", default_branch, "--raw-field", &format!("team={team}")],
            "",
        )
        .map(drop)
    }

    /// The ids of the team's workflow runs that have not ended.
    pub(super) fn live_runs(&self, team: &str) -> Result<Vec<String>> {
        Ok(self
            .runs(team)?
            .into_iter()
            .flatten()
            .filter(is_live)
            .map(|run| run["databaseId"].to_string())
            .collect())
    }

    /// Whether the run that was asked for at that time has ended, or has never come.
    pub(super) fn is_over(&self, team: &str, dispatched_at: Timestamp) -> Result<bool> {
        let Some(runs) = self.runs(team)? else { return Ok(false) };
        let created = |run: &Value| {
            run["createdAt"].as_str().and_then(|at| at.parse().ok()).unwrap_or_else(Timestamp::now)
        };
        let has_come = runs.iter().any(|run| time::age(created(run), dispatched_at) < CLOCK_SKEW);
        Ok(!runs.iter().any(is_live)
            && (has_come || time::age(dispatched_at, Timestamp::now()) > LONGEST_START))
    }

    fn runs(&self, team: &str) -> Result<Option<Vec<Value>>> {
        let fields = "databaseId,displayTitle,status,createdAt";
        let runs =
            self.json(&["run", "list", "--workflow", FILE_NAME, "--limit", "100", "--json", fields])?;
        let is_teams = |run: &&Value| run["displayTitle"] == format!("omghc team {team}");
        Ok(runs.as_array().map(|runs| runs.iter().filter(is_teams).cloned().collect()))
    }

    pub(super) fn cancel(&self, run: &str) -> Result<()> {
        self.run(&["run", "cancel", run], "").map(drop)
    }
}

fn is_live(run: &Value) -> bool {
    run["status"] != "completed"
}
