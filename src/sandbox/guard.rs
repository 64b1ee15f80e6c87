//! Landlock can't make part of a checkout read-only. These are the parts that are put back instead.

use std::path::{Path, PathBuf};

use super::Mechanism;
use crate::config::Allowance;
use crate::sys::guarded::{self, Guard, Guarded};
use crate::sys::{Env, Project, Result, fs, records};

/// In a repository: what makes git run a program, or leads git or omghc elsewhere.
const GITS: [&str; 8] = [
    "commondir",
    "config",
    "config.worktree",
    "hooks",
    "info/attributes",
    "info/exclude",
    "objects/info/alternates",
    "omghc-origin",
];
/// In `.omghc/`: what instructs later runs.
const OWN: [&str; 5] = ["advisors.toml", "agents", "config.toml", "roles", "skills"];

/// For the time that a command of the project's runs in `dir`. `None` where it needs no guard.
pub(crate) fn guard_command(env: &Env, dir: &Path) -> Result<Option<Guard>> {
    let is_needed = Allowance::of(env).is_some() && Mechanism::find(env)? == Mechanism::Landlock;
    is_needed.then(|| guard(env, dir)).transpose()
}

/// For the time that a process works in `dir` under Landlock.
pub(crate) fn guard(env: &Env, dir: &Path) -> Result<Guard> {
    let project = Project::find(dir);
    let checkout = project.checkout.clone();
    let dot_git = checkout.join(".git");
    let mut paths = OWN.map(|name| checkout.join(".omghc").join(name)).to_vec();
    let linkless = vec![checkout.join(".omghc"), dot_git.join("omghc")];
    // A copy's own would be merged into the project's.
    paths.extend(project.is_copy().then(|| checkout.join(".omghc")));
    if dot_git.is_file() {
        paths.push(dot_git);
    } else if dot_git.is_dir() {
        paths.extend(repositories(dot_git).iter().flat_map(|git_dir| GITS.map(|name| git_dir.join(name))));
    }
    let mut runs = guarded::runs();
    runs.retain(|run| run.starts_with(&checkout));
    let backups: Vec<_> = runs.iter().filter_map(|run| records::backups_of(run)).collect();
    runs.extend(backups);
    let aside = env.state_dir().join("undone").join(uuid::Uuid::new_v4().simple().to_string());
    Guard::begin(Guarded { checkout, paths, runs, linkless, aside })
}

/// With those of its submodules and linked worktrees.
fn repositories(dir: PathBuf) -> Vec<PathBuf> {
    let is_repository = dir.join("HEAD").exists();
    let inner = if is_repository {
        vec![dir.join("modules"), dir.join("worktrees")]
    } else {
        fs::list(&dir).unwrap_or_default()
    };
    let inner = inner.into_iter().filter(|path| path.is_dir() && !path.is_symlink());
    inner.flat_map(repositories).chain(is_repository.then_some(dir)).collect()
}
