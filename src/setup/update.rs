//! Reinstalls omghc from the git source that cargo installed it from.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use percent_encoding::percent_decode_str;
use serde::Serialize;

use super::release;
use crate::sys::{Env, Error, ErrorKind, Git, IoContext, Result, fs, process};

/// `install.sh` and `omghc update` set it, because cargo records no commit for a checkout.
const BUILT_FROM: Option<&str> = option_env!("OMGHC_BUILD_COMMIT");

#[derive(Debug)]
enum Source {
    /// `cargo install --git`. The selector is `branch`, `tag` or `rev` with its value.
    Remote { url: String, selector: Option<(String, String)>, commit: String },
    /// `cargo install --path`, as `install.sh` runs it.
    Checkout(PathBuf),
}

#[derive(Debug)]
pub(crate) struct Installation {
    program: PathBuf,
    root: PathBuf,
    source: Source,
    /// The commit, if the program came from a release archive.
    released: Option<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Status {
    pub(crate) source: String,
    pub(crate) installed: String,
    pub(crate) latest: String,
    pub(crate) update_available: bool,
}

impl Installation {
    pub(crate) fn find() -> Result<Self> {
        let program = std::env::current_exe().or_cannot("find", "the omghc program")?;
        let root = program.ancestors().nth(2).unwrap_or(&program).to_owned();
        let file = root.join(".crates.toml");
        let listing: toml::Table = fs::read_text(&file)?
            .unwrap_or_default()
            .parse()
            .map_err(|cause| Error::corrupt(&file, cause))?;
        let mut packages =
            listing.get("v1").and_then(toml::Value::as_table).into_iter().flat_map(toml::Table::keys);
        let (released, checkout) =
            release::Record::read(&root, &program).map(|record| (record.commit, record.checkout)).unzip();
        let source = checkout
            .flatten()
            .map(Source::Checkout)
            .or_else(|| packages.find_map(|id| Source::parse(id.strip_prefix("omghc ")?)))
            .ok_or_else(|| {
                Error::not_found(format!("cargo did not install {} from a git source", program.display()))
                    .with_hint("replace it in the way that you got it, then run `omghc setup --refresh`")
            })?;
        Ok(Self { program, root, source, released })
    }

    pub(crate) fn check(&self, env: &Env) -> Result<Status> {
        let (source, installed, latest) = match &self.source {
            Source::Remote { url, selector, commit } => {
                let name = match selector {
                    Some((kind, name)) if kind == "branch" => Some(format!("refs/heads/{name}")),
                    // Pinned to a tag or a commit.
                    Some(_) => None,
                    None => Some("HEAD".to_owned()),
                };
                let latest = match name {
                    Some(name) => {
                        Git::new(env, &self.root).run(&["ls-remote", "--exit-code", "--", url, &name])?
                    }
                    None => commit.clone(),
                };
                (
                    without_password(url),
                    commit.clone(),
                    latest.split('\t').next().unwrap_or_default().to_owned(),
                )
            }
            Source::Checkout(dir) => {
                if !dir.join(".git").exists() {
                    return Err(Error::not_found(format!(
                        "omghc was built in {}, which is no git checkout",
                        dir.display()
                    ))
                    .with_hint("clone the repository and run its install.sh"));
                }
                let git = Git::new(env, dir);
                let head = git.run(&["rev-parse", "HEAD"])?;
                let mut latest = head.clone();
                if git.resolve("@{upstream}")?.is_some() {
                    git.run(&["fetch", "--quiet"])?;
                    if !git.succeeds(&["merge-base", "--is-ancestor", "@{upstream}", "HEAD"])? {
                        latest = git.run(&["rev-parse", "@{upstream}"])?;
                    }
                }
                let built = BUILT_FROM.filter(|commit| !commit.is_empty()).map_or(head, str::to_owned);
                (dir.display().to_string(), built, latest)
            }
        };
        let installed = self.released.clone().unwrap_or(installed);
        Ok(Status { update_available: installed != latest, source, installed, latest })
    }

    /// Installs the release of `latest`, or `builds` it, then has the new program refresh what setup installed. Both use the terminal.
    /// Gives the release's version.
    pub(crate) fn reinstall(&self, env: &Env, latest: &str, builds: bool) -> Result<Option<String>> {
        let source: Vec<OsString> = match &self.source {
            Source::Remote { url, selector, .. } => {
                let selector = selector.iter().map(|(kind, name)| format!("--{kind}={name}"));
                [format!("--git={url}")]
                    .into_iter()
                    .chain(selector)
                    .chain(["omghc".into()])
                    .map(Into::into)
                    .collect()
            }
            Source::Checkout(dir) => {
                Git::new(env, dir).run(&["merge", "--quiet", "--ff-only", latest]).map_err(|error| {
                    error.with_hint("bring that checkout up to date yourself, then run its install.sh")
                })?;
                vec!["--path".into(), dir.into()]
            }
        };
        let mut cargo = env.command("cargo");
        cargo.args(["install", "--locked", "--force", "--root"]).arg(&self.root).args(source);
        // Away from the user's project, whose cargo settings and toolchain are not meant for this build.
        cargo.env("OMGHC_BUILD_COMMIT", latest).current_dir(&self.root);
        let released = self.while_set_aside(|| {
            if !builds
                && let Some((origin, version)) = self.release_of(env, latest)
                && release::take(env, &self.root, &origin, &version)?
            {
                let checkout =
                    if let Source::Checkout(dir) = &self.source { Some(dir.clone()) } else { None };
                return release::Record { commit: latest.to_owned(), checkout }
                    .write(&self.root)
                    .map(|()| Some(version));
            }
            if env.which("cargo").is_none() {
                return Err(Error::not_found("no release archive could be used, and building needs Rust")
                    .with_hint("install it with rustup, then run `omghc update` again"));
            }
            run(cargo, "cargo install").and_then(|()| release::Record::remove(&self.root)).map(|()| None)
        })?;

        let mut setup = env.command(&self.program);
        setup.args(["setup", "--refresh"]);
        run(setup, "omghc setup --refresh")?;
        if man_dir(&self.root).join("omghc.1").exists() {
            let mut man = env.command(&self.program);
            man.arg("man").arg(man_dir(&self.root));
            run(man, "omghc man")?;
        }
        Ok(released)
    }

    /// The origin, and the version that it has at `latest`.
    fn release_of(&self, env: &Env, latest: &str) -> Option<(String, String)> {
        match &self.source {
            Source::Checkout(dir) => {
                let manifest: toml::Table = fs::read_text(&dir.join("Cargo.toml")).ok()??.parse().ok()?;
                Some((
                    Git::new(env, dir).run(&["config", "remote.origin.url"]).ok()?,
                    manifest.get("package")?.get("version")?.as_str()?.to_owned(),
                ))
            }
            Source::Remote { url, .. } => {
                let tags = Git::new(env, &self.root).run(&["ls-remote", "--tags", "--", url]).ok()?;
                let tag =
                    tags.lines().find_map(|line| line.strip_prefix(latest)?.strip_prefix("\trefs/tags/v"))?;
                Some((url.clone(), tag.trim_end_matches("^{}").to_owned()))
            }
        }
    }

    /// Windows lets a running program be renamed, but not replaced.
    fn while_set_aside<T>(&self, install: impl FnOnce() -> Result<T>) -> Result<T> {
        if !cfg!(windows) {
            return install();
        }
        let aside = self.program.with_extension("old");
        std::fs::rename(&self.program, &aside).or_cannot("rename", &self.program)?;
        std::fs::copy(&aside, &self.program).or_cannot("write", &self.program)?;
        install()
    }
}

impl Source {
    /// Reads `1.0.0 (git+URL?branch=NAME#COMMIT)` or `1.0.0 (path+file://DIR)`.
    fn parse(id: &str) -> Option<Self> {
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let source = id.split_once('(')?.1.strip_suffix(')')?;
        if let Some(dir) = source.strip_prefix(if cfg!(windows) { "path+file:///" } else { "path+file://" }) {
            return Some(Self::Checkout(decode(dir).into()));
        }
        let (address, commit) = source.strip_prefix("git+")?.rsplit_once('#')?;
        let (url, query) = address.split_once('?').unwrap_or((address, ""));
        let selector = query.split_once('=').map(|(kind, name)| (kind.to_owned(), decode(name)));
        Some(Self::Remote { url: url.to_owned(), selector, commit: commit.to_owned() })
    }
}

fn without_password(url: &str) -> String {
    let parts = url.split_once("://").filter(|(scheme, _)| scheme.starts_with("http"));
    let hidden = parts.and_then(|(scheme, rest)| Some(format!("{scheme}://{}", rest.split_once('@')?.1)));
    hidden.unwrap_or_else(|| url.to_owned())
}

fn run(command: Command, name: &str) -> Result<()> {
    let status = process::interactive(command)?;
    if status.success() {
        Ok(())
    } else {
        Err(Error::new(ErrorKind::Io, format!("`{name}` failed ({status})")))
    }
}

fn man_dir(root: &Path) -> PathBuf {
    root.join("share/man/man1")
}

/// The pages that `install.sh` put beside the program. `cargo uninstall` does not know of them.
pub(super) fn man_pages() -> Vec<PathBuf> {
    let Ok(installation) = Installation::find() else { return Vec::new() };
    let is_ours = |name: &str| matches!(name, "omghc.1" | "__.1") || name.starts_with("omghc-");
    let pages = fs::list(&man_dir(&installation.root)).unwrap_or_default().into_iter();
    pages.filter(|page| page.file_name().and_then(|name| name.to_str()).is_some_and(is_ours)).collect()
}
