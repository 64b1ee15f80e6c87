//! What is to become of a run's work. What can be seen to fail is refused at the start.

use serde::{Deserialize, Serialize};

use super::commits;
use super::committer::Committer;
use super::issue::Issue;
use super::pull_request::PullRequest;
use super::remote_heads::names_clash;
use crate::config::Context;
use crate::project::secrets::Secrets;
use crate::sys::{CommitId, Error, Git, Result, text};

#[derive(Debug, Clone, Default)]
pub(crate) struct DeliveryOptions {
    /// On the user's branch.
    pub(crate) commit: bool,
    /// A new branch for the commits.
    pub(crate) branch: Option<String>,
    pub(crate) pr: bool,
    /// Stay with the pull request until its checks pass.
    pub(crate) follow: bool,
    pub(crate) no_commit_hooks: bool,
    /// The number or URL of the GitHub issue that has the task.
    pub(crate) issue: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Delivery {
    pub(crate) commits: bool,
    /// Release 1.1.0 stored runs that commit from the user's checkout.
    pub(crate) in_copy: bool,
    pub(crate) no_commit_hooks: bool,
    pub(crate) branch: Option<String>,
    pub(crate) pull_request: Option<PullRequest>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) follow: bool,
    pub(crate) issue: Option<Issue>,
    /// The commit that the work starts from, if that is not HEAD.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) start: Option<CommitId>,
}

impl Delivery {
    /// `task` is the user's own words.
    pub(crate) fn prepare(context: &Context, flags: &DeliveryOptions, task: &str) -> Result<Self> {
        let issue = flags.issue.as_deref().map(|named| Issue::fetch(context, named)).transpose()?;
        let commits = flags.commit || flags.pr || flags.branch.is_some();
        let mut delivery = Self {
            issue,
            commits,
            in_copy: commits,
            no_commit_hooks: flags.no_commit_hooks,
            ..Self::default()
        };
        if !commits && flags.no_commit_hooks {
            return Err(Error::usage("--no-commit-hooks is for a run that commits")
                .with_hint("add `--commit` or `--branch NAME`"));
        }
        if !commits {
            return Ok(delivery);
        }
        let git = commits::repository(context)?;
        commits::require_author(&git)?;
        Committer::new(context)?.test_signer(&context.cancel)?;
        delivery.branch =
            flags.branch.clone().or_else(|| flags.pr.then(|| unused_name(context, delivery.title(task))));
        let Some(branch) = &delivery.branch else { return commits::require_calm(&git).map(|()| delivery) };
        require_new(&git, branch)?;
        delivery.pull_request = flags.pr.then(|| PullRequest::prepare(context, branch)).transpose()?;
        Ok(delivery)
    }

    pub(crate) fn describe(&self) -> Option<String> {
        let place = self
            .branch
            .as_ref()
            .map_or("your branch".to_owned(), |branch| format!("the new branch {branch}"));
        let request =
            self.pull_request.as_ref().map(|request| format!(", and a pull request on {}", request.remote));
        self.commits.then(|| format!("delivery: commits on {place}{}", request.unwrap_or_default()))
    }

    /// A few words for the work.
    pub(crate) fn title<'a>(&'a self, task: &'a str) -> &'a str {
        self.issue.as_ref().map_or(task, |issue| &issue.title).trim().lines().next().unwrap_or_default()
    }
}

pub(crate) fn unused_name(context: &Context, title: &str) -> String {
    let words = text::slug(&Secrets::of(context).redact(title), "work");
    format!("omghc/{words}-{}", &text::digest(uuid::Uuid::new_v4())[..4])
}

fn require_new(git: &Git, branch: &str) -> Result<()> {
    if branch.starts_with('-')
        || branch == "HEAD"
        || !git.succeeds(&["check-ref-format", &format!("refs/heads/{branch}")])?
    {
        return Err(Error::usage(format!("git does not take {branch:?} as a branch's name")));
    }
    let all = git.run(&["for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads"])?;
    all.lines().find(|other| names_clash(other, branch)).map_or(Ok(()), |other| {
        Err(Error::usage(format!("there is already a branch {other}"))
            .with_hint("name a new one; `omghc continue` goes on with a run that has stopped"))
    })
}
