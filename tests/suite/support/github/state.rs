//! What the mock knows. Objects are JSON with GraphQL's field names, so a test may set any field.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use super::ApiCall;

/// The account of `gh`.
pub(super) const VIEWER: &str = "me";
pub(super) const TIME: &str = "2026-01-01T00:00:00Z";

pub(crate) struct State {
    dir: PathBuf,
    pub(crate) host: String,
    /// The viewer's, by `OWNER/NAME`. Otherwise it is WRITE.
    pub(crate) viewer_permissions: BTreeMap<String, String>,
    /// By login, in REST's words: `admin`, `write` or `read`. Otherwise it is `read`.
    pub(crate) permissions: BTreeMap<String, String>,
    pub(crate) takes_drafts: bool,
    /// Number N is at N - 1.
    pub(crate) pulls: Vec<Value>,
    pub(crate) issues: Vec<Value>,
    /// The id N is at N - 1. Each is the one job of a workflow run with the same id.
    pub(crate) checks: Vec<Value>,
    pub(crate) calls: Vec<ApiCall>,
    last_id: u64,
}

impl State {
    pub(super) fn new(dir: PathBuf) -> Self {
        Self {
            dir,
            host: "github.com".to_owned(),
            viewer_permissions: BTreeMap::new(),
            permissions: [(VIEWER.to_owned(), "write".to_owned())].into(),
            takes_drafts: true,
            pulls: Vec::new(),
            issues: Vec::new(),
            checks: Vec::new(),
            calls: Vec::new(),
            last_id: 1000,
        }
    }

    pub(crate) fn bare(&self, repository: &str) -> PathBuf {
        self.dir.join(format!("{repository}.git"))
    }

    /// What git prints in `OWNER/NAME`, or nothing if it fails.
    pub(crate) fn git(&self, repository: &str, args: &[&str]) -> String {
        let output =
            Command::new("git").arg("--git-dir").arg(self.bare(repository)).args(args).output().unwrap();
        let printed = if output.status.success() { output.stdout } else { Vec::new() };
        String::from_utf8_lossy(&printed).trim().to_owned()
    }

    pub(crate) fn head_of(&self, pull: &Value) -> String {
        let repository = word(&pull["headRepository"]["nameWithOwner"]);
        self.git(repository, &["rev-parse", &format!("refs/heads/{}", word(&pull["headRefName"]))])
    }

    /// An open one. `head` is `BRANCH`, or `OWNER:BRANCH` for a fork's.
    pub(crate) fn add_pull(&mut self, repository: &str, head: &str, base: &str) -> &mut Value {
        let (owner, name) = repository.split_once('/').unwrap();
        let (head_owner, branch) = head.split_once(':').unwrap_or((owner, head));
        let number = self.pulls.len() + 1;
        self.pulls.push(json!({
            "__typename": "PullRequest", "id": format!("PR{number}"), "number": number, "state": "OPEN",
            "url": format!("https://{}/{repository}/pull/{number}", self.host),
            "repository": { "nameWithOwner": repository }, "author": { "login": VIEWER },
            "title": "", "body": "", "isDraft": false, "mergeable": "MERGEABLE", "createdAt": TIME,
            "baseRefName": base, "headRefName": branch, "isCrossRepository": head_owner != owner,
            "headRepositoryOwner": { "login": head_owner },
            "headRepository": { "name": name, "nameWithOwner": format!("{head_owner}/{name}") },
            "reviewThreads": [], "comments": [], "reviews": [],
        }));
        &mut self.pulls[number - 1]
    }

    pub(crate) fn add_issue(
        &mut self,
        repository: &str,
        number: u64,
        title: &str,
        labels: &[&str],
    ) -> &mut Value {
        let labels: Vec<_> = labels.iter().map(|name| json!({ "name": name })).collect();
        self.issues.push(json!({
            "__typename": "Issue", "id": format!("I{number}"), "number": number, "state": "OPEN",
            "url": format!("https://{}/{repository}/issues/{number}", self.host),
            "repository": { "nameWithOwner": repository }, "title": title, "body": "", "labels": labels,
        }));
        self.issues.last_mut().unwrap()
    }

    /// `conclusion` is such as `SUCCESS` or `FAILURE`, and `None` while it runs. It replaces one of the same name.
    pub(crate) fn set_check(&mut self, commit: &str, name: &str, conclusion: Option<&str>, log: &str) {
        let known = self.checks.iter().position(|check| check["commit"] == commit && check["name"] == name);
        let id = known.unwrap_or(self.checks.len()) + 1;
        self.checks.resize(self.checks.len().max(id), Value::Null);
        self.checks[id - 1] = json!({
            "__typename": "CheckRun", "databaseId": id, "commit": commit, "name": name, "log": log,
            "status": if conclusion.is_some() { "COMPLETED" } else { "IN_PROGRESS" }, "conclusion": conclusion,
            "startedAt": TIME, "completedAt": TIME,
            "detailsUrl": format!("https://{}/acme/calc/actions/runs/{id}/job/{id}", self.host),
            "checkSuite": { "workflowRun": { "databaseId": id, "event": "pull_request", "workflow": { "name": "CI" } } },
        });
    }

    /// An unresolved review thread with one comment.
    pub(crate) fn add_thread(&mut self, number: usize, author: &str, path: &str, body: &str) -> &mut Value {
        let comment = self.comment(author, body);
        let threads = self.pulls[number - 1]["reviewThreads"].as_array_mut().unwrap();
        threads.push(json!({
            "id": format!("T{}", comment["databaseId"]), "isResolved": false, "isOutdated": false,
            "path": path, "line": 1, "comments": [comment],
        }));
        threads.last_mut().unwrap()
    }

    /// In the pull request's conversation.
    pub(crate) fn add_comment(&mut self, number: usize, author: &str, body: &str) -> Value {
        let comment = self.comment(author, body);
        self.pulls[number - 1]["comments"].as_array_mut().unwrap().push(comment.clone());
        comment
    }

    pub(super) fn reply(&mut self, is_thread: impl Fn(&Value) -> bool, body: &str) -> Option<Value> {
        let comment = self.comment(VIEWER, body);
        let mut threads =
            self.pulls.iter_mut().flat_map(|pull| pull["reviewThreads"].as_array_mut().unwrap());
        threads.find(|thread| is_thread(thread))?["comments"].as_array_mut()?.push(comment.clone());
        Some(comment)
    }

    /// GraphQL leaves out the `[bot]` that a bot's login has in REST.
    pub(crate) fn comment(&mut self, author: &str, body: &str) -> Value {
        self.last_id += 1;
        let kind = if author.ends_with("[bot]") { "Bot" } else { "User" };
        json!({
            "id": format!("C{}", self.last_id), "databaseId": self.last_id, "body": body, "createdAt": TIME,
            "author": { "__typename": kind, "login": author.trim_end_matches("[bot]") },
            "authorAssociation": if self.permissions.contains_key(author) { "COLLABORATOR" } else { "NONE" },
            "viewerDidAuthor": author == VIEWER,
        })
    }
}

pub(super) fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
