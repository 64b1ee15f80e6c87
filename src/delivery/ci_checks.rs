//! A pull request's state and checks, and what a failed check has to say.

use serde_json::Value;

use super::open_pull_request::{OpenPullRequest, string};
use crate::sys::{CommitId, Error, Result, text};

const CHECKS: &str = "statusCheckRollup { contexts(first: 100, after: $after) { pageInfo { hasNextPage endCursor } nodes { __typename
    ... on CheckRun { name status conclusion databaseId detailsUrl title summary checkSuite { status workflowRun { workflow { name } } } }
    ... on StatusContext { context state description } } } }";
const LOG_BYTES: usize = 8 << 10;

/// What GitHub writes when a job fails for a reason outside the code.
const OUTSIDE_THE_CODE: &[(&str, &str)] = &[
    ("The runner has received a shutdown signal", "its runner was shut down"),
    ("lost communication with the server", "its runner was lost"),
    ("The job was not started because", "it was not started"),
    ("Resource not accessible by integration", "its token lacks a permission"),
    ("Input required and not supplied", "it lacks a secret or an input"),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum PullRequestState {
    Open,
    Closed,
    Merged,
}

pub(crate) struct PullRequestStatus {
    pub(crate) state: PullRequestState,
    pub(crate) head: CommitId,
    /// The base's branch.
    pub(crate) base: String,
    pub(crate) has_conflict: bool,
    pub(crate) checks: Vec<CiCheck>,
}

impl PullRequestStatus {
    pub(crate) fn have_checks_ended(&self) -> bool {
        self.checks.iter().all(|check| check.outcome != Outcome::Pending)
    }

    pub(crate) fn has_passed_check(&self) -> bool {
        self.checks.iter().any(|check| check.outcome == Outcome::Passed)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct CiCheck {
    name: String,
    outcome: Outcome,
    /// For a job of GitHub Actions.
    job: Option<u64>,
    summary: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Outcome {
    Pending,
    Passed,
    Skipped,
    Failed,
    /// With the reason why it has no verdict on the code.
    NotRun(&'static str),
}

pub(crate) struct CiFailure {
    pub(crate) name: String,
    pub(crate) log: String,
    /// Why no change to the work can fix it.
    pub(crate) excuse: Option<&'static str>,
}

impl CiCheck {
    fn read(node: &Value) -> Self {
        let is_run = node["__typename"] == "CheckRun";
        let suite = &node["checkSuite"];
        // A job that needs another is not reported until that one ends.
        let has_more_jobs = suite["status"].as_str().is_some_and(|status| status != "COMPLETED");
        let outcome = match node[if is_run { "conclusion" } else { "state" }].as_str() {
            _ if has_more_jobs => Outcome::Pending,
            None | Some("" | "PENDING" | "EXPECTED") => Outcome::Pending,
            Some("SUCCESS") => Outcome::Passed,
            Some("SKIPPED" | "NEUTRAL") => Outcome::Skipped,
            Some("CANCELLED" | "STALE") => Outcome::NotRun("it was cancelled"),
            Some("ACTION_REQUIRED") => Outcome::NotRun("it waits for a person"),
            Some("STARTUP_FAILURE") => Outcome::NotRun("it could not start"),
            Some(_) => Outcome::Failed,
        };
        let mut name = string(&node[if is_run { "name" } else { "context" }]);
        if let Some(workflow) = suite["workflowRun"]["workflow"]["name"].as_str() {
            name = format!("{workflow} / {name}");
        }
        let is_job = string(&node["detailsUrl"]).contains("/actions/runs/");
        Self {
            name,
            outcome,
            job: if is_job { node["databaseId"].as_u64() } else { None },
            summary: text::paragraphs(&[
                &string(&node["title"]),
                &string(&node["summary"]),
                &string(&node["description"]),
            ]),
        }
    }
}

impl OpenPullRequest {
    pub(crate) fn status(&self) -> Result<PullRequestStatus> {
        let fields = format!(
            "state mergeable baseRefName commits(last: 1) {{ nodes {{ commit {{ oid {CHECKS} }} }} }}"
        );
        let (request, checks) = self.read(&fields, "/commits/nodes/0/commit/statusCheckRollup/contexts")?;
        Ok(PullRequestStatus {
            state: match request["state"].as_str() {
                Some("OPEN") => PullRequestState::Open,
                Some("MERGED") => PullRequestState::Merged,
                Some(_) => PullRequestState::Closed,
                None => return Err(Error::not_found("GitHub does not show the pull request")),
            },
            head: CommitId::new(string(&request["commits"]["nodes"][0]["commit"]["oid"])),
            base: string(&request["baseRefName"]),
            has_conflict: request["mergeable"] == "CONFLICTING",
            checks: checks.iter().map(CiCheck::read).collect(),
        })
    }

    pub(crate) fn failures(&self, status: &PullRequestStatus) -> Result<Vec<CiFailure>> {
        let mut failing_on_base = Vec::new();
        if status.checks.iter().any(|check| check.outcome == Outcome::Failed) {
            let fields = format!("baseRef {{ target {{ __typename ... on Commit {{ {CHECKS} }} }} }}");
            let (_, nodes) = self.read(&fields, "/baseRef/target/statusCheckRollup/contexts")?;
            let failed = nodes.iter().map(CiCheck::read).filter(|check| check.outcome == Outcome::Failed);
            failing_on_base.extend(failed.map(|check| check.name));
        }
        let mut failures = Vec::new();
        for check in &status.checks {
            let (log, excuse) = match check.outcome {
                Outcome::Pending | Outcome::Passed | Outcome::Skipped => continue,
                Outcome::NotRun(reason) => (String::new(), Some(reason)),
                Outcome::Failed if failing_on_base.contains(&check.name) => {
                    (String::new(), Some("it fails on the base too"))
                }
                Outcome::Failed => {
                    let log = check.job.map(|job| cut_to_failure(&self.job_log(job))).unwrap_or_default();
                    let log = text::paragraphs(&[&text::abridge(&check.summary, LOG_BYTES), &log]);
                    let excuse = excuse_in(&log);
                    (log, excuse)
                }
            };
            failures.push(CiFailure { name: check.name.clone(), log, excuse });
        }
        Ok(failures)
    }

    /// Empty for a job that never started, or whose log has expired.
    fn job_log(&self, job: u64) -> String {
        let repository = format!("{}/{}/{}", self.host, self.owner, self.repository);
        let view = ["run", "view", "--job", &job.to_string(), "--log-failed", "--repo", &repository];
        // An old `gh` finds no steps in a log that GitHub has not split into them.
        let steps = self.github.run(&view, "").ok().filter(|log| !log.is_empty());
        steps.or_else(|| self.get(&format!("actions/jobs/{job}/logs")).ok()).unwrap_or_default()
    }
}

fn excuse_in(log: &str) -> Option<&'static str> {
    if log.trim().is_empty() {
        return Some("it has no log to read");
    }
    let errors = || log.lines().filter(|line| line.contains("##[error]"));
    OUTSIDE_THE_CODE
        .iter()
        .find(|(sign, _)| errors().any(|line| line.contains(sign)))
        .map(|(_, excuse)| *excuse)
}

/// The output that leads up to the last error, without the job, the step and the time before each line.
fn cut_to_failure(log: &str) -> String {
    let lines: Vec<_> = log.lines().map(without_prefix).collect();
    let end = lines.iter().rposition(|line| line.contains("##[error]")).map_or(lines.len(), |at| at + 1);
    let start = lines[..end].iter().rposition(|line| line.starts_with("##[group]Run ")).unwrap_or(0);
    text::tail(&text::printable(&lines[start..end].join("\n")), LOG_BYTES).to_owned()
}

fn without_prefix(line: &str) -> &str {
    let Some((prefix, rest)) = line.split_once("Z ") else { return line };
    let time = prefix.rsplit(['\t', '\u{feff}']).next().unwrap_or_default();
    if format!("{time}Z").parse::<jiff::Timestamp>().is_ok() { rest } else { line }
}
