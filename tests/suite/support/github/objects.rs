//! The GraphQL fields that are computed, and the mutations. Any other field is read from its object.

use serde_json::{Value, json};

use super::State;
use super::state::{VIEWER, word};

pub(super) fn field(
    state: &mut State,
    object: &Value,
    name: &str,
    arguments: &Value,
) -> Result<Value, String> {
    let within = |all: &[Value]| -> Vec<Value> {
        let is_within = |item: &&Value| item["repository"]["nameWithOwner"] == object["nameWithOwner"];
        all.iter().rev().filter(is_within).cloned().collect()
    };
    let numbered = |all: Vec<Value>| {
        let found = all.into_iter().find(|item| item["number"] == arguments["number"]);
        found.ok_or_else(|| format!("Could not resolve to an issue or pull request {}", arguments["number"]))
    };
    let listed =
        |all: Vec<Value>| -> Value { all.into_iter().filter(|item| is_listed(item, arguments)).collect() };
    Ok(match (word(&object["__typename"]), name) {
        ("Root", _) => return root_field(state, name, arguments),
        ("Repository", "pullRequests") => listed(within(&state.pulls)),
        ("Repository", "issues") => listed(within(&state.issues)),
        ("Repository", "pullRequest") => numbered(within(&state.pulls))?,
        ("Repository", "issue" | "issueOrPullRequest") => numbered(within(&state.issues))?,
        ("Repository", "object") => {
            let named = arguments.get("oid").unwrap_or(&arguments["expression"]);
            commit(state, &state.git(word(&object["nameWithOwner"]), &["rev-parse", word(named)]))
        }
        ("PullRequest", "projectCards") => return Err("Projects (classic) is being deprecated".to_owned()),
        ("PullRequest", "headRefOid") => state.head_of(object).into(),
        ("PullRequest", "baseRefOid") => {
            let repository = word(&object["repository"]["nameWithOwner"]);
            state.git(repository, &["rev-parse", word(&object["baseRefName"])]).into()
        }
        ("PullRequest", "commits") => json!([{ "commit": commit(state, &state.head_of(object)) }]),
        _ => object[name].clone(),
    })
}

fn is_listed(item: &Value, arguments: &Value) -> bool {
    let has_label =
        |label: &Value| item["labels"].as_array().unwrap().iter().any(|own| own["name"] == *label);
    arguments["states"].as_array().is_none_or(|states| states.contains(&item["state"]))
        && arguments["labels"].as_array().is_none_or(|labels| labels.iter().any(has_label))
        && ["headRefName", "baseRefName"]
            .iter()
            .all(|key| arguments[key].is_null() || arguments[key] == item[key])
}

fn commit(state: &State, id: &str) -> Value {
    let checks: Vec<_> = state.checks.iter().filter(|check| check["commit"] == id).collect();
    let rollup = (!checks.is_empty()).then(|| json!({ "contexts": checks }));
    json!({ "__typename": "Commit", "oid": id, "statusCheckRollup": rollup })
}

fn root_field(state: &mut State, name: &str, arguments: &Value) -> Result<Value, String> {
    let input = &arguments["input"];
    let pull = state.pulls.iter().position(|pull| {
        [&arguments["id"], &input["pullRequestId"], &input["subjectId"]].contains(&&pull["id"])
    });
    Ok(match (name, pull) {
        ("repository", _) => repository(state, word(&arguments["owner"]), word(&arguments["name"])),
        ("viewer", _) => json!({ "login": VIEWER }),
        ("__type", _) => json!({ "fields": [], "enumValues": [] }),
        ("search", _) => search(state, word(&arguments["query"])),
        ("node", Some(at)) => state.pulls[at].clone(),
        ("createPullRequest", _) => json!({ "pullRequest": create(state, input)? }),
        ("updatePullRequest", Some(at)) => {
            state.pulls[at]["body"] = input["body"].clone();
            json!({ "pullRequest": state.pulls[at] })
        }
        ("markPullRequestReadyForReview" | "convertPullRequestToDraft", Some(at)) => {
            state.pulls[at]["isDraft"] = (name == "convertPullRequestToDraft").into();
            json!({ "pullRequest": state.pulls[at] })
        }
        ("addComment", Some(at)) => {
            json!({ "commentEdge": { "node": state.add_comment(at + 1, VIEWER, word(&input["body"])) } })
        }
        ("addPullRequestReviewThreadReply", _) => {
            let is_thread = |thread: &Value| thread["id"] == input["pullRequestReviewThreadId"];
            json!({ "comment": state.reply(is_thread, word(&input["body"])).ok_or("no such thread")? })
        }
        _ => return Err(format!("the mock has no {name} for {arguments}")),
    })
}

fn repository(state: &State, owner: &str, name: &str) -> Value {
    let full = format!("{owner}/{name}");
    json!({
        "__typename": "Repository", "id": full, "name": name, "nameWithOwner": full, "owner": { "login": owner },
        "url": format!("https://{}/{full}", state.host), "hasIssuesEnabled": true,
        "isFork": owner == VIEWER,
        "viewerPermission": state.viewer_permissions.get(&full).map_or("WRITE", String::as_str),
        "defaultBranchRef": { "name": "main" },
    })
}

/// Open issues, by `label:` and `repo:`.
fn search(state: &State, query: &str) -> Value {
    let terms = shell_words::split(&query.replace(['(', ')'], " ")).unwrap();
    let fits = |issue: &Value, term: &str| match term.split_once(':') {
        Some(("label", label)) => is_listed(issue, &json!({ "labels": [label] })),
        Some(("repo", repository)) => issue["repository"]["nameWithOwner"] == repository,
        _ => issue["state"] == "OPEN",
    };
    let found: Vec<_> =
        state.issues.iter().rev().filter(|issue| terms.iter().all(|term| fits(issue, term))).collect();
    json!({ "issueCount": found.len(), "nodes": found, "pageInfo": { "hasNextPage": false } })
}

fn create(state: &mut State, input: &Value) -> Result<Value, String> {
    let [repository, head, base] =
        ["repositoryId", "headRefName", "baseRefName"].map(|key| word(&input[key]));
    if input["draft"] == true && !state.takes_drafts {
        return Err("Draft pull requests are not supported in this repository.".to_owned());
    }
    if word(&input["body"]).chars().count() > 65_536 {
        return Err("Body is too long (maximum is 65536 characters)".to_owned());
    }
    let mut pull = state.add_pull(repository, head, base).clone();
    state.pulls.pop();
    let is_same =
        |other: &Value| ["state", "headRefName", "headRepository"].iter().all(|key| other[key] == pull[key]);
    if state.pulls.iter().any(is_same) {
        return Err(format!("A pull request already exists for {head}."));
    }
    let (tip, start) =
        (state.head_of(&pull), state.git(repository, &["rev-parse", &format!("refs/heads/{base}")]));
    if tip.is_empty() || start.is_empty() || tip == start {
        return Err(format!("No commits between {base} and {head}"));
    }
    pull["title"] = input["title"].clone();
    pull["body"] = input["body"].clone();
    pull["isDraft"] = (input["draft"] == true).into();
    state.pulls.push(pull.clone());
    Ok(pull)
}
