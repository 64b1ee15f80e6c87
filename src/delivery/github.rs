//! The repository on GitHub, through `gh`.

use serde_json::Value;

use crate::config::Context;
use crate::project::secrets::Secrets;
use crate::sys::{Env, Error, ErrorKind, Git, Result, process, text};

const TITLE_COLUMNS: usize = 72;

pub(crate) struct Github {
    env: Env,
    url: String,
    secrets: Secrets,
}

impl Github {
    pub(crate) fn open(context: &Context, remote: &str) -> Result<Self> {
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
            secrets: Secrets::of(context),
        })
    }

    /// The remote that `branch` follows, else `origin`.
    pub(crate) fn remote_of(git: &Git, branch: Option<&str>) -> String {
        let followed =
            branch.and_then(|branch| git.run(&["config", &format!("branch.{branch}.remote")]).ok());
        followed.filter(|name| name != ".").unwrap_or("origin".to_owned())
    }

    /// `input` is published, so it loses its secrets.
    pub(crate) fn run(&self, args: &[&str], input: &str) -> Result<String> {
        let mut command = self.env.command("gh");
        command.args(args);
        let output = process::output(command, self.secrets.redact(input).as_bytes())?;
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

    pub(crate) fn json(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(args, "")?).unwrap_or_default())
    }

    /// Refuses a login that could not do `what`.
    pub(crate) fn require_write_access(&self, what: &str) -> Result<()> {
        let repository = self
            .json(&["repo", "view", &self.url, "--json", "viewerPermission"])
            .map_err(|error| error.with_hint("log in with `gh auth login`"))?;
        match repository["viewerPermission"].as_str() {
            Some(role @ ("READ" | "TRIAGE")) => Err(Error::new(
                ErrorKind::Login,
                format!("your permission in this repository is {role}, and {what} needs WRITE"),
            )
            .with_hint("ask for it, or use a fork")),
            _ => Ok(()),
        }
    }

    /// The URL of the branch's open pull request.
    pub(crate) fn pull_request_of(&self, branch: &str) -> Result<Option<String>> {
        Ok(self.json(&["pr", "list", "--head", branch, "--json", "url"])?[0]["url"]
            .as_str()
            .map(str::to_owned))
    }

    /// Opens one, and returns its URL.
    pub(crate) fn open_pull_request(
        &self,
        branch: &str,
        base: Option<&str>,
        title: &str,
        body: &str,
        draft: bool,
    ) -> Result<String> {
        let title = text::one_line(&self.secrets.redact(title), TITLE_COLUMNS);
        let (title, base) = (format!("--title={title}"), base.map(|base| format!("--base={base}")));
        let mut create = vec!["pr", "create", "--head", branch, &title, "--body-file", "-"];
        create.extend(base.as_deref().into_iter().chain(draft.then_some("--draft")));
        Ok(self.run(&create, body)?.lines().last().unwrap_or_default().to_owned())
    }
}
