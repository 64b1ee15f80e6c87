//! The repository on GitHub, through `gh`.

use std::time::Duration;

use jiff::Timestamp;
use serde_json::Value;

use super::workflow::FILE_NAME;
use crate::config::Context;
use crate::sys::{Env, Error, ErrorKind, Git, Result, process, time};

const CLOCK_SKEW: Duration = Duration::from_secs(20);
/// GitHub lists a run within seconds of its dispatch.
const LONGEST_START: Duration = Duration::from_mins(5);

pub(super) struct Github {
    env: Env,
    url: String,
}

impl Github {
    pub(super) fn open(context: &Context, remote: &str) -> Result<Self> {
        if context.env.which("gh").is_none() {
            return Err(Error::not_found("GitHub's command `gh` was not found")
                .with_hint("install it from https://cli.github.com, then run `gh auth login`"));
        }
        let url = Git::new(&context.env, &context.project.checkout).run(&["remote", "get-url", "--", remote]);
        let url = url.map_err(|_| {
            Error::not_found(format!("this repository has no remote {remote}"))
                .with_hint("add its GitHub repository with `git remote add origin URL`")
        })?;
        // With several remotes, gh would otherwise choose one itself.
        Ok(Self {
            env: context.env.clone().with_var("GH_REPO", &url).with_var("GH_PROMPT_DISABLED", "1"),
            url,
        })
    }

    fn run(&self, args: &[&str], input: &str) -> Result<String> {
        let mut command = self.env.command("gh");
        command.args(args);
        let output = process::output(command, input.as_bytes())?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        Err(Error::new(
            ErrorKind::Io,
            format!(
                "`gh {}` failed: {}",
                args[..2].join(" "),
                String::from_utf8_lossy(&output.stderr).trim()
            ),
        ))
    }

    fn json(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(args, "")?).unwrap_or_default())
    }

    /// Refuses a login, role or repository setting with which the team could not start or finish.
    pub(super) fn check_access(&self, wants_pull_request: bool) -> Result<()> {
        let repository = self
            .json(&["repo", "view", &self.url, "--json", "viewerPermission"])
            .map_err(|error| error.with_hint("log in with `gh auth login`"))?;
        if let Some(role @ ("READ" | "TRIAGE")) = repository["viewerPermission"].as_str() {
            return Err(Error::new(
                ErrorKind::Login,
                format!("your permission in this repository is {role}, and starting a workflow needs WRITE"),
            )
            .with_hint("ask for it, or use a fork"));
        }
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

    /// Opens a pull request, unless the branch has one, and returns its URL.
    pub(super) fn pull_request(
        &self,
        branch: &str,
        base: Option<&str>,
        title: &str,
        body: &str,
        draft: bool,
    ) -> Result<String> {
        if let Some(url) = self.json(&["pr", "list", "--head", branch, "--json", "url"])?[0]["url"].as_str() {
            return Ok(url.to_owned());
        }
        let (title, base) = (format!("--title={title}"), base.map(|base| format!("--base={base}")));
        let mut create = vec!["pr", "create", "--head", branch, &title, "--body-file", "-"];
        create.extend(base.as_deref().into_iter().chain(draft.then_some("--draft")));
        self.run(&create, body)
    }
}

fn is_live(run: &Value) -> bool {
    run["status"] != "completed"
}
