//! Which paths and variables confined work has.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::stand_ins::{self, StandIns};
use super::{copilots_limits, neighbours, places, programs};
use crate::config::Allowance;
use crate::project::secrets;
use crate::sys::copies_root::is_copies_root;
use crate::sys::{Env, Project, Result, fs};

/// In a copy's repository: what makes git run a program, and omghc's own.
const GITS_RULES: [&str; 9] = [
    "commondir",
    "config",
    "hooks",
    "info",
    "modules",
    "objects/info",
    "omghc",
    "omghc-origin",
    "refs/omghc",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Hidden,
    Read,
    Write,
}

#[derive(Debug, Default)]
pub(crate) struct Policy {
    /// Real paths that exist, each before those inside it, which overrule it. Any other path can be read.
    pub(crate) paths: BTreeMap<PathBuf, Access>,
    pub(crate) stand_ins: StandIns,
    /// Where the work is done.
    pub(super) checkout: PathBuf,
}

impl Policy {
    /// For work in `dir`, which may also read `shown`. `None` where nothing is confined.
    pub(crate) fn of(env: &Env, dir: &Path, shown: &[PathBuf]) -> Result<Option<Self>> {
        let Some(allowance) = Allowance::of(env) else { return Ok(None) };
        let (project, mut policy) = (Project::find(dir), Self::default());
        let stand_ins = StandIns::write(&env.clone().with_dir(dir))?;
        let copilots =
            real(&env.copilot_home().join("session-state")).map(|sessions| sessions.with_file_name(""));
        let private = [env.home().to_owned(), env.config_dir(), env.state_dir(), env.copilot_home()];
        let private: Vec<_> = private
            .iter()
            .chain(&copilots)
            .chain(&places::other_homes())
            .filter_map(|dir| real(dir))
            .filter(|dir| dir.parent().is_some())
            .collect();

        let skills =
            [env.config_dir(), env.copilot_home(), env.home().join(".agents"), env.home().join(".claude")]
                .map(|dir| dir.join("skills"));
        policy.set(
            Access::Read,
            skills
                .iter()
                .chain(shown)
                .chain(&stand_ins.named)
                .chain(&allowance.read)
                .chain(&places::toolchains(env))
                .chain(&programs::installations(env, &project))
                .chain(&neighbours::of(env, &project)),
        );
        policy.set(
            Access::Read,
            [env.state_dir().join("marketplace"), env.copilot_home().join("installed-plugins")],
        );
        // Elsewhere they can be read anyway, and in the project they can be written.
        policy.paths.retain(|path, _| {
            private.iter().any(|dir| path.starts_with(dir)) && !path.starts_with(&project.checkout)
        });
        policy
            .set(Access::Write, places::caches(env).iter().chain(&allowance.write).chain([&env.temp_dir()]));
        policy.admit(&project);
        policy.paths.retain(|path, _| !private.contains(path));
        if real(env.home()).is_some_and(|home| home.starts_with(&project.checkout)) {
            policy.paths.remove(&project.checkout);
        }

        let is_allowed = |path: &PathBuf| {
            allowance
                .read
                .iter()
                .chain(&allowance.write)
                .filter_map(|named| real(named))
                .any(|named| named == *path)
        };
        let mut hidden: Vec<_> = places::secrets(env)
            .iter()
            .chain(&stand_ins::with_logins(env))
            .filter_map(|path| real(path))
            .filter(|path| !is_allowed(path))
            .collect();
        hidden.extend(private.iter().cloned());
        let hidden: Vec<_> = hidden.into_iter().flat_map(|path| policy.all_but_admitted(path)).collect();
        policy.set(Access::Read, &private);
        policy.set(Access::Hidden, &hidden);
        policy.paths.retain(|path, _| !hidden.iter().any(|above| path != above && path.starts_with(above)));
        policy.stand_ins = stand_ins;
        policy.checkout = project.checkout;
        Ok(Some(policy))
    }

    pub(crate) fn with(&self, access: Access) -> impl Iterator<Item = &PathBuf> {
        self.paths.iter().filter(move |(_, given)| **given == access).map(|(path, _)| path)
    }

    pub(crate) fn set(&mut self, access: Access, paths: impl IntoIterator<Item = impl AsRef<Path>>) {
        self.paths.extend(paths.into_iter().filter_map(|path| Some((real(path.as_ref())?, access))));
    }

    fn admit(&mut self, project: &Project) {
        let Project { root, checkout, .. } = project;
        let own = Project::git_dir(checkout);

        self.set(Access::Read, [root]);
        // A copy borrows objects and installations from what it was made of.
        let mut borrower = own.clone();
        for _ in 0..6 {
            let Some(git_dir) = borrower else { break };
            let room = git_dir.ancestors().find(|dir| dir.join(".omghc-copy").is_dir());
            self.set(Access::Read, [room.unwrap_or(&git_dir)]);
            let named = std::fs::read_to_string(git_dir.join("objects/info/alternates")).unwrap_or_default();
            borrower = named.lines().next().map(|objects| Path::new(objects).with_file_name(""));
        }
        // A hidden path must stay for as long as the sandbox does, but the run's other copies and their marks come and go.
        self.set(Access::Read, folder_of_runs_copies(project));
        self.set(Access::Write, checkout.ancestors().nth(2).map(|room| room.join(".omghc-copy/python")));
        self.set(Access::Write, [checkout]);
        match own {
            Some(git_dir) if project.is_copy() => {
                // What is not there could not be protected.
                for folder in ["hooks", "omghc"] {
                    let _ = std::fs::create_dir(git_dir.join(folder));
                }
                if !git_dir.join("commondir").exists() {
                    let _ = fs::write(&git_dir.join("commondir"), ".\n");
                }
                self.set(Access::Read, GITS_RULES.map(|name| git_dir.join(name)));
            }
            // Any new file in the user's repository could make their git run a program.
            own => self.set(Access::Read, own),
        }
        // A copy's own would be merged into the project's.
        let settings = [project.dir(), checkout.join(".omghc")];
        if project.is_git {
            for dir in &settings {
                let _ = std::fs::create_dir(dir);
            }
        }
        self.set(
            Access::Read,
            settings.into_iter().chain(Some(checkout.join(".git")).filter(|link| link.is_file())),
        );
    }

    /// Copilot's file tools refuse everything in a denied folder, so what is admitted there is left out instead.
    fn all_but_admitted(&self, path: PathBuf) -> Vec<PathBuf> {
        if self.paths.contains_key(&path) || path.is_symlink() {
            Vec::new()
        } else if self.paths.keys().any(|admitted| admitted.starts_with(&path)) {
            fs::list(&path)
                .unwrap_or_default()
                .into_iter()
                .flat_map(|inner| self.all_but_admitted(inner))
                .collect()
        } else {
            vec![path]
        }
    }
}

/// `None` for the user's checkout, and for a temporary copy, which is among those of every project.
fn folder_of_runs_copies(project: &Project) -> Option<&Path> {
    let room = project.checkout.ancestors().nth(2).filter(|room| room.join(".omghc-copy").is_dir())?;
    room.parent().filter(|folder| !is_copies_root(folder))
}

fn real(path: &Path) -> Option<PathBuf> {
    dunce::canonicalize(path).ok()
}

/// The names of those that confined work lacks.
pub(crate) fn hidden_vars(env: &Env) -> Vec<String> {
    let Some(allowance) = Allowance::of(env) else { return Vec::new() };
    let secrets = secrets::Secrets::of_vars(env);
    let masked = copilots_limits::masked_vars(env);
    let is_secret = |(name, value): &(&str, &str)| {
        let is_plumbing = name.starts_with("GIT_CONFIG_") || ["PATH", "PWD", "OLDPWD"].contains(name);
        let is_a_way_out = name.starts_with("OMGHC_NOTIFY_")
            || ["SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS", "TMUX"].contains(name);
        let is_named_so = secrets::is_secret_name(name)
            || name.ends_with("_HEADERS")
            || masked.iter().any(|has| has == name);
        !value.is_empty() && !is_plumbing && (is_a_way_out || is_named_so || secrets.redact(value) != *value)
    };
    env.text_vars()
        .filter(is_secret)
        .map(|(name, _)| name.to_owned())
        .filter(|name| !allowance.vars.contains(name))
        .collect()
}
