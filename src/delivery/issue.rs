//! A task from a GitHub issue.

use serde::{Deserialize, Serialize};

use super::{Github, Route, inert};
use crate::catalog::prompt;
use crate::config::Context;
use crate::sys::{Error, ErrorKind, Result, text};

const BODY_BYTES: usize = 60 << 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Issue {
    number: u64,
    /// It becomes the subject of a commit and of a pull request, so it is inert.
    pub(crate) title: String,
    #[serde(default)]
    url: String,
    #[serde(default, skip_serializing)]
    body: String,
    #[serde(skip)]
    title_as_written: String,
    /// `OWNER/NAME` if it was named by its URL, since it may be another repository's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    repository: String,
}

impl Issue {
    /// `named` is a number or a URL. Comments are left out, since anyone can add one.
    pub(crate) fn fetch(context: &Context, named: &str) -> Result<Self> {
        let named = named.trim().trim_start_matches('#');
        if named.parse::<u64>().is_err() && !(named.starts_with("https://") && named.contains("/issues/")) {
            return Err(Error::usage(format!("{named:?} is neither an issue's number nor its URL")));
        }
        let remote = Route::target(context)?;
        let found = Github::open(context, &remote)?.json(&[
            "issue",
            "view",
            named,
            "--json",
            "number,title,url,body",
        ])?;
        let mut issue = Self::deserialize(found).map_err(|cause| {
            Error::new(ErrorKind::Io, format!("gh's answer about issue {named} can't be read: {cause}"))
        })?;
        issue.title_as_written = issue.title.clone();
        issue.title = inert::line(&issue.title);
        if named.starts_with("https://") {
            issue.repository = issue.url.split('/').skip(3).take(2).collect::<Vec<_>>().join("/");
        }
        Ok(issue)
    }

    /// `words` are the user's own, if they gave any. A stranger may have written the rest, so none of that is in it.
    pub(crate) fn task(&self, words: &str) -> String {
        text::paragraphs(&[&format!("Resolve issue {}#{}.", self.repository, self.number), words.trim()])
    }

    pub(crate) fn as_data(&self) -> String {
        let whole = format!(
            "{}\n\n{}",
            self.title_as_written,
            text::abridge(&text::normalize(&self.body), BODY_BYTES)
        );
        prompt!("run/issue", number = self.number, issue = text::fenced(&whole))
    }

    /// For a pull request's body.
    pub(crate) fn link(&self) -> String {
        if self.url.is_empty() { format!("Closes #{}", self.number) } else { format!("Closes {}", self.url) }
    }
}
