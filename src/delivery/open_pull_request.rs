//! A pull request on GitHub, and the questions that omghc puts to it.

use serde_json::{Value, json};

use super::Github;
use crate::sys::{Error, ErrorKind, Result};

pub(crate) struct OpenPullRequest {
    pub(super) github: Github,
    pub(super) host: String,
    pub(super) owner: String,
    pub(super) repository: String,
    number: u64,
}

impl OpenPullRequest {
    pub(super) fn at(github: Github, url: &str) -> Result<Self> {
        let parts: Vec<_> = url.split('/').collect();
        if let [_, "", host, owner, repository, "pull", number] = parts[..]
            && let Ok(number) = number.parse()
        {
            let (host, owner, repository) = (host.to_owned(), owner.to_owned(), repository.to_owned());
            return Ok(Self { github, host, owner, repository, number });
        }
        Err(Error::new(ErrorKind::Corrupt, format!("{url} is not the address of a pull request")))
    }

    /// `path` is below the repository's address in the REST API.
    pub(super) fn get(&self, path: &str) -> Result<String> {
        let path = format!("repos/{}/{}/{path}", self.owner, self.repository);
        self.github.run(&["api", &path, "--hostname", &self.host], "")
    }

    pub(super) fn graphql(&self, query: &str, variables: &Value) -> Result<Value> {
        let input = json!({ "query": query, "variables": variables }).to_string();
        let answer =
            self.github.run(&["api", "graphql", "--hostname", &self.host, "--input", "-"], &input)?;
        serde_json::from_str(&answer)
            .map_err(|cause| Error::new(ErrorKind::Io, format!("GitHub's answer can't be read: {cause}")))
    }

    /// Asks for the pull request's `fields`, and for every page of the list at the JSON pointer `list`.
    ///
    /// The list takes `$after`. Gives the last answer, and the items of all.
    pub(super) fn read(&self, fields: &str, list: &str) -> Result<(Value, Vec<Value>)> {
        let query = format!(
            "query($owner: String!, $name: String!, $number: Int!, $after: String) {{ repository(owner: $owner, name: $name) {{ pullRequest(number: $number) {{ {fields} }} }} }}"
        );
        let mut variables = json!({ "owner": self.owner, "name": self.repository, "number": self.number });
        let mut items = Vec::new();
        loop {
            let request = self.graphql(&query, &variables)?["data"]["repository"]["pullRequest"].clone();
            let page = request.pointer(list).unwrap_or(&Value::Null);
            items.extend(page["nodes"].as_array().into_iter().flatten().cloned());
            if page["pageInfo"]["hasNextPage"] != true {
                return Ok((request, items));
            }
            variables["after"] = page["pageInfo"]["endCursor"].clone();
        }
    }
}

/// Empty for a field that is missing.
pub(super) fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}
