//! The open issues that have a label.

use serde::Deserialize;
use serde_json::Value;

use super::{Github, Issue, Route};
use crate::config::Context;
use crate::sys::{Error, ErrorKind, Result};

/// How many issues, and how many of the latest pull requests, are read.
const MOST: &str = "1000";

pub(crate) struct LabelledIssue {
    pub(crate) number: u64,
    pub(crate) title: String,
    /// The URL of the one that omghc has opened for it, even if that is closed.
    pub(crate) pull_request: Option<String>,
}

impl LabelledIssue {
    /// The oldest comes first.
    pub(crate) fn all(context: &Context, label: &str) -> Result<Vec<Self>> {
        let github = Github::open(context, &Route::target(context)?)?;
        // gh reads the value as a line of CSV.
        let label = format!("--label=\"{}\"", label.replace('"', "\"\""));
        let issues = ["issue", "list", &label, "--state=open", "--limit", MOST, "--json", "number,title,url"];
        let issues = Vec::<Value>::deserialize(github.json(&issues)?).map_err(unreadable)?;
        let requests = ["pr", "list", "--state=all", "--limit", MOST, "--json", "url,headRefName,body"];
        let requests = Vec::<Value>::deserialize(github.json(&requests)?).map_err(unreadable)?;

        let mut found = Vec::new();
        for listed in &issues {
            let issue = Issue::deserialize(listed).map_err(unreadable)?;
            let request = requests.iter().find(|request| is_omghcs_for(request, &issue));
            found.push(Self {
                number: u64::deserialize(&listed["number"]).map_err(unreadable)?,
                pull_request: request.and_then(|request| request["url"].as_str()).map(str::to_owned),
                title: issue.title,
            });
        }
        found.sort_by_key(|issue| issue.number);
        Ok(found)
    }
}

fn is_omghcs_for(request: &Value, issue: &Issue) -> bool {
    let [branch, body] = ["headRefName", "body"].map(|field| request[field].as_str().unwrap_or_default());
    let link = issue.link();
    (branch.starts_with("omghc/") || body.contains("<!-- omghc "))
        && body.lines().any(|line| line.trim() == link)
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Io, format!("gh's list of issues or pull requests can't be read: {cause}"))
}
