//! The REST routes under `/repos/OWNER/NAME`.

use serde_json::{Value, json};

use super::state::{TIME, VIEWER, word};
use super::{Answer, ApiCall, State, json_answer};

pub(super) fn answer(state: &mut State, call: &ApiCall) -> Option<Answer> {
    if call.path == "/meta" {
        return Some(json_answer(200, &json!({ "installed_version": "3.17.0" })));
    }
    let path = percent_encoding::percent_decode_str(call.path.strip_prefix("/repos/")?).decode_utf8_lossy();
    let parts: Vec<_> = path.split('/').collect();
    let repository = parts.get(..2)?.join("/");
    let index = |id: &str| id.parse::<usize>().ok()?.checked_sub(1);
    let check = |id: &str| state.checks.get(index(id)?);
    let body = word(&call.body["body"]);
    let found = match (call.method.as_str(), &parts[2..]) {
        ("PATCH", ["pulls", number]) => {
            let pull = state.pulls.get_mut(index(number)?)?;
            for (key, value) in call.body.as_object()? {
                pull[key] = value.clone();
            }
            json!({ "html_url": pull["url"] })
        }
        ("POST", ["issues", number, "comments"]) => state.add_comment(number.parse().ok()?, VIEWER, body),
        ("POST", ["pulls", _, "comments", id, "replies"]) => {
            let id: u64 = id.parse().ok()?;
            state.reply(|thread| thread["comments"][0]["databaseId"] == id, body)?
        }
        ("GET", ["collaborators", login, "permission"]) => {
            json!({ "permission": state.permissions.get(*login).map_or("read", String::as_str) })
        }
        ("GET", ["commits", named @ .., "check-runs"]) => {
            let commit = state.git(&repository, &["rev-parse", &named.join("/")]);
            let runs: Vec<_> =
                state.checks.iter().filter(|check| check["commit"] == commit).map(job).collect();
            json!({ "total_count": runs.len(), "check_runs": runs })
        }
        ("GET", ["commits", .., "status"]) => json!({ "state": "pending", "total_count": 0, "statuses": [] }),
        ("GET", ["actions", "jobs", id]) => job(check(id)?),
        ("GET", ["actions", "jobs", id, "logs"]) => return Some((200, word(&check(id)?["log"]).into())),
        ("GET", ["actions", "runs", id]) => {
            let mut run = job(check(id)?);
            run["workflow_id"] = 1.into();
            run["jobs_url"] = format!("https://{}{}/jobs", call.host, call.path).into();
            run
        }
        ("GET", ["actions", "runs", id, "jobs"]) => json!({ "total_count": 1, "jobs": [job(check(id)?)] }),
        ("GET", ["actions", "runs", id, "logs"]) => {
            let check = check(id)?;
            return Some((200, zip(&format!("{}/1_Run.txt", word(&check["name"])), word(&check["log"]))));
        }
        ("GET", ["actions", "workflows", _]) => {
            json!({ "id": 1, "name": "CI", "path": ".github/workflows/ci.yml", "state": "active" })
        }
        _ => return None,
    };
    Some(json_answer(200, &found))
}

/// It serves as a check run too.
fn job(check: &Value) -> Value {
    let [status, conclusion] = ["status", "conclusion"].map(|key| check[key].as_str().map(str::to_lowercase));
    json!({
        "id": check["databaseId"], "run_id": check["databaseId"], "name": check["name"], "head_sha": check["commit"],
        "status": status, "conclusion": conclusion, "created_at": TIME, "app": { "slug": "github-actions" },
        "html_url": check["detailsUrl"], "details_url": check["detailsUrl"],
        "steps": [{ "name": "Run", "number": 1, "status": status, "conclusion": conclusion }],
    })
}

/// An archive of one stored file. `gh` takes a checksum of zero as none.
fn zip(name: &str, contents: &str) -> Vec<u8> {
    let long = |length: usize| u32::try_from(length).unwrap().to_le_bytes();
    let size = long(contents.len());
    let header = [&[20, 0][..], &[0; 12], &size, &size, &long(name.len())].concat();
    let file = [&b"PK\x03\x04"[..], &header, name.as_bytes(), contents.as_bytes()].concat();
    let entry = [&b"PK\x01\x02\x14\0"[..], &header, &[0; 14], name.as_bytes()].concat();
    let end =
        [&b"PK\x05\x06\0\0\0\0\x01\0\x01\0"[..], &long(entry.len()), &long(file.len()), &[0; 2]].concat();
    [file, entry, end].concat()
}
