//! The repository on GitHub, through `gh`.

use serde_json::Value;

use crate::config::Context;
use crate::project::secrets::Secrets;
use crate::sys::{Env, Error, ErrorKind, Git, Result, process};

/// The exit code of gh without a login.
const NO_LOGIN: i32 = 4;

pub(crate) struct Github {
    env: Env,
    url: String,
    secrets: Secrets,
}

impl Github {
    pub(crate) fn open(context: &Context, remote: &str) -> Result<Self> {
        Self::of_remote(context, &[], remote)
    }

    /// The repository that a push to `remote` goes to.
    pub(super) fn for_push(context: &Context, remote: &str) -> Result<Self> {
        Self::of_remote(context, &["--push"], remote)
    }

    fn of_remote(context: &Context, flags: &[&str], remote: &str) -> Result<Self> {
        if context.env.which("gh").is_none() {
            return Err(Error::not_found("GitHub's command `gh` was not found")
                .with_hint("install it from https://cli.github.com, then run `gh auth login`"));
        }
        let url = Git::new(&context.env, &context.project.checkout)
            .run(&[&["remote", "get-url"], flags, &["--", remote]].concat());
        let url = url.map_err(|_| {
            Error::not_found(format!("this repository has no remote {remote}"))
                .with_hint("add its GitHub repository with `git remote add origin URL`")
        })?;
        let env = context.env.clone().with_var("GH_PROMPT_DISABLED", "1");
        let mut github = Self { env, url, secrets: Secrets::of(context) };
        if github.host_and_owner().is_none() {
            github.url = github.resolved_url(context)?;
        }
        // With several remotes, gh would otherwise choose one itself. `gh api` reads no host from GH_REPO.
        let mut env = github.env.clone().with_var("GH_REPO", &github.url);
        if let Some((host, _)) = github.host_and_owner() {
            env = env.with_var("GH_HOST", host);
        }
        Ok(Self { env, ..github })
    }

    /// gh looks up an ssh alias only in a remote, so it is shown a repository that has this one alone.
    fn resolved_url(&self, context: &Context) -> Result<String> {
        let dir = tempfile::tempdir()
            .map_err(|cause| Error::new(ErrorKind::Io, format!("no temporary folder: {cause}")))?;
        let git = Git::new(&context.env, dir.path());
        git.run(&["init", "--quiet", "--bare", "--template="])?;
        git.run(&["config", "--file=config", "--", "remote.origin.url", &self.url])?;
        let env = self.env.clone().with_var("GIT_DIR", dir.path()).with_var("GH_REPO", "");
        let alone = Self { env, url: String::new(), secrets: Secrets::of(context) };
        let found = alone.json(&["repo", "view", "--json", "url"])?;
        Ok(found["url"].as_str().unwrap_or(&self.url).to_owned())
    }

    fn host_and_owner(&self) -> Option<(&str, &str)> {
        let mut parts = self.url.strip_prefix("https://")?.split('/');
        Some((parts.next()?.rsplit('@').next()?.trim_start_matches("www."), parts.next()?))
    }

    pub(super) fn owner(&self) -> Option<&str> {
        self.host_and_owner().map(|(_, owner)| owner)
    }

    pub(super) fn redact(&self, text: &str) -> String {
        self.secrets.redact(text)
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
        let cause = String::from_utf8_lossy(&output.stderr);
        let error =
            Error::new(ErrorKind::Io, format!("`gh {}` failed: {}", args[..2].join(" "), cause.trim()));
        if output.status.code() == Some(NO_LOGIN) || cause.contains("HTTP 401") {
            return Err(error.with_hint("log in with `gh auth login`"));
        }
        Err(error)
    }

    pub(crate) fn json(&self, args: &[&str]) -> Result<Value> {
        Ok(serde_json::from_str(&self.run(args, "")?).unwrap_or_default())
    }

    fn about(&self, field: &str) -> Result<Value> {
        self.json(&["repo", "view", &self.url, "--json", field])
    }

    pub(super) fn is_fork(&self) -> Result<bool> {
        Ok(self.about("isFork")?["isFork"] == true)
    }

    /// Refuses a login that could not do `what`.
    pub(crate) fn require_write_access(&self, what: &str) -> Result<()> {
        let repository = self.about("viewerPermission")?;
        match repository["viewerPermission"].as_str() {
            Some(role @ ("READ" | "TRIAGE")) => Err(Error::new(
                ErrorKind::Login,
                format!("your permission in this repository is {role}, and {what} needs WRITE"),
            )
            .with_hint("ask for it, or make a fork your `origin` with `gh repo fork --remote`")),
            _ => Ok(()),
        }
    }

    /// `closed` or `merged`, if the pull request is no longer open.
    pub(crate) fn end_of(&self, url: &str) -> Result<Option<String>> {
        let found = self.json(&["pr", "view", url, "--json", "state"])?;
        Ok(found["state"].as_str().filter(|state| *state != "OPEN").map(str::to_lowercase))
    }
}
