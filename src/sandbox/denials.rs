//! Tells from a command's output what the sandbox has kept from it.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{Access, Policy, hidden_vars};
use crate::config::Allowance;
use crate::sys::{Env, Git, Result, shell, text};

const MOST_PATHS: usize = 200;
const NAMES_SHOWN: usize = 5;
/// In the home folder. Each holds many tools' files, so what is named lies one level further in.
const SHARED_FOLDERS: [&str; 6] = ["", ".cache", ".config", ".local", ".local/share", ".local/state"];

static COMPLAINT: LazyLock<Regex> = LazyLock::new(|| {
    let words = "denied|not permitted|read-only|no such file|not found|n(?:o|')t exist|can(?:no|')t|could not|unable|missing|EACCES|EPERM|EROFS|ENOENT";
    Regex::new(&format!("(?i-u:{words})")).expect("the pattern is valid")
});
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?:^|[\s"'`‘=(\[]|://)((?:~|\.\.)?/[^\s"'`’:,;()\[\]]+)"#).expect("the pattern is valid")
});

/// Each as the user would write it in the settings.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Denials {
    read: BTreeSet<String>,
    write: BTreeSet<String>,
    vars: BTreeSet<String>,
}

impl Denials {
    /// For a command that ran in `checkout`. Empty where `env` is not confined.
    pub(crate) fn in_output(env: &Env, checkout: &Path, output: &str) -> Result<Self> {
        let mut denials = Self::default();
        let complaints: Vec<_> = output.lines().filter(|line| COMPLAINT.is_match(line)).collect();
        let named = complaints
            .iter()
            .flat_map(|line| PATH.captures_iter(line).map(move |path| (path[1].to_owned(), *line)));
        let mut named = named.take(MOST_PATHS).peekable();
        let Some(policy) = named.peek().map_or(Ok(None), |_| Policy::of(env, checkout, &[]))? else {
            return Ok(denials);
        };
        for (typed, line) in named {
            let path = match typed.strip_prefix("~/") {
                Some(rest) => env.home().join(rest),
                None => shell::resolve(checkout, typed.trim_end_matches('.')),
            };
            denials.add(env, &policy, &path, line);
        }
        Ok(denials)
    }

    fn add(&mut self, env: &Env, policy: &Policy, path: &Path, line: &str) {
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let rule = policy.paths.iter().rfind(|(above, _)| real.starts_with(above));
        let line = line.to_lowercase();
        let is_refused = ["denied", "read-only", "erofs", "eacces"].iter().any(|word| line.contains(word));
        match rule {
            Some((_, Access::Write)) => {}
            Some((hidden, Access::Hidden)) if real.exists() => {
                self.read.insert(in_settings(env, &real, hidden));
            }
            // A program's own path starts many a complaint.
            _ if is_refused && !is_program(&real) => {
                let folder = if real.exists() { &real } else { real.parent().unwrap_or(&real) };
                let folder = if folder == env.home() { &real } else { folder };
                self.write.insert(in_settings(env, &real, folder));
            }
            _ => {}
        }
    }

    /// Adds the hidden variables that the output names, or else the project's own files.
    pub(crate) fn with_vars(mut self, env: &Env, checkout: &Path, output: &str) -> Self {
        let hidden = hidden_vars(env);
        self.vars = hidden.iter().filter(|name| output.contains(*name)).cloned().collect();
        if self.is_empty() {
            let git = Git::new(env, checkout).without_downloads();
            let is_used = |name: &String| {
                git.succeeds(&["grep", "--quiet", "-w", "-F", "-e", name, "--", ":!.github"]).unwrap_or(true)
            };
            self.vars = hidden.into_iter().filter(is_used).collect();
        }
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// One command line that lets them in, beside what the user lets in already.
    pub(crate) fn remedy(&self, env: &Env) -> String {
        let allowance = Allowance::of(env).unwrap_or_default();
        let typed = |paths: Vec<PathBuf>| -> Vec<String> {
            paths
                .iter()
                .filter(|path| **path != env.temp_dir())
                .map(|path| in_settings(env, path, path))
                .collect()
        };
        let settings = [
            ("sandbox_read", typed(allowance.read), &self.read),
            ("sandbox_write", typed(allowance.write), &self.write),
            ("sandbox_vars", allowance.vars, &self.vars),
        ];
        let mut commands = Vec::new();
        for (key, mut values, more) in settings.into_iter().filter(|(.., more)| !more.is_empty()) {
            values.extend(more.iter().cloned());
            commands.push(format!(
                "omghc config set {key} {}",
                shell_words::quote(&toml::Value::from(values).to_string())
            ));
        }
        commands.join(" && ")
    }
}

/// `above`, or the first folder on the way from it to `path` that is one tool's own.
fn in_settings(env: &Env, path: &Path, above: &Path) -> String {
    let is_shared = |dir: &Path| SHARED_FOLDERS.iter().any(|shared| env.home().join(shared) == dir);
    let on_the_way = path.ancestors().filter(|dir| dir.starts_with(above) && !is_shared(dir));
    let own = on_the_way.last().unwrap_or(path);
    own.strip_prefix(env.home())
        .map_or_else(|_| own.display().to_string(), |inside| format!("~/{}", inside.display()))
}

fn is_program(path: &Path) -> bool {
    path.is_file() && which::which(path).is_ok()
}

impl fmt::Display for Denials {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kinds = [("reading", &self.read), ("writing", &self.write), ("the value of", &self.vars)];
        let named = kinds.into_iter().filter(|(_, names)| !names.is_empty());
        let parts: Vec<_> = named
            .map(|(kind, names)| {
                format!("{kind} {}", text::listed(&names.iter().cloned().collect::<Vec<_>>(), NAMES_SHOWN))
            })
            .collect();
        out.write_str(&parts.join("; "))
    }
}
