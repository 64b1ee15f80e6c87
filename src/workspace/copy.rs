use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::cloning::Tree;
use super::python::Pythons;
use super::redirects::Redirects;
use super::{location, python, repository, submodules, untracked};
use crate::sys::{Cancel, Env, Error, ErrorKind, Git, Globs, Project, Result, fs, process, text};

/// For the ignored files of one copy. Installed packages don't count, since nothing works without them.
const ALLOWANCE_BYTES: u64 = 1 << 30;

/// A copy of a checkout at a commit, with what is installed there. It may not exist yet.
#[derive(Debug, Clone)]
pub(crate) struct TrueCopy {
    pub(crate) dir: PathBuf,
    /// Holds the copy, links to the checkout's neighbours, and the copy's own Pythons.
    pub(super) room: PathBuf,
    pub(super) git: Git,
    users: Git,
    pub(super) cancel: Cancel,
}

/// What a copy needs besides the ignored files.
pub(crate) struct Recipe<'a> {
    /// The user's, in the directory where the commands run.
    pub(crate) env: &'a Env,
    pub(crate) project: &'a Project,
    /// The command lines that will run there.
    pub(crate) commands: &'a [String],
    /// Globs of untracked files that it gets whatever their size.
    pub(crate) files: &'a [String],
}

/// How the user's environment and commands are changed for the copy.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Wiring {
    redirects: Redirects,
    path: Vec<PathBuf>,
    vars: Vec<(String, PathBuf)>,
    /// The ignored files and folders that were too large.
    left_out: Vec<String>,
}

impl TrueCopy {
    /// `users` runs in the checkout, with the settings that omghc's own git commands are to have.
    pub(crate) fn at(room: PathBuf, users: &Git, cancel: &Cancel) -> Self {
        // Once it exists it has one name, from whichever worktree of the repository it is looked for.
        let named = fs::read_text(&room.join(".omghc-copy/checkout")).ok().flatten();
        let dir = location::root_in(&room, named.as_deref().map_or(users.dir(), Path::new));
        Self { git: users.inside(&dir), dir, room, users: users.clone(), cancel: cancel.clone() }
    }

    pub(super) fn store(&self) -> PathBuf {
        self.room.join(".omghc-copy")
    }

    fn wiring(&self) -> Result<Wiring> {
        Ok(fs::read_json(&self.store().join("wiring.json"))?.unwrap_or_default())
    }

    /// Replaces whatever is there.
    pub(crate) fn create(&self, recipe: &Recipe, commit: &str) -> Result<()> {
        let (env, checkout) = (recipe.env, self.users.dir());
        self.remove()?;
        // It holds the user's `.env`.
        fs::create_private_dir(&self.room)?;
        fs::write(&self.store().join("checkout"), self.dir.to_string_lossy().as_bytes())?;
        let ignored = untracked::ignored(&self.users)?;
        let pythons =
            Pythons::find(env, &self.users, recipe.commands, &ignored, &self.store().join("python"))?;
        let mut redirects = Redirects::default();
        redirects.add(checkout, &self.dir);
        pythons.venvs.iter().for_each(|(venv, clone)| redirects.add(venv, clone));
        redirects.add_aliases(
            env,
            env.text_vars().map(|(_, value)| value).chain(recipe.commands.iter().map(String::as_str)),
        );

        repository::create(&self.users, &self.git, &redirects, &self.cancel)?;
        recipe.project.adopt_copy(&self.dir)?;
        self.git.run(&["checkout", "--quiet", "--force", "--detach", commit, "--"])?;
        repository::redirect_links(&self.git, &redirects)?;
        let mut ignored: Vec<_> = ignored.iter().map(|path| self.users.path(path)).collect();
        for (theirs, _) in submodules::follow(&self.users, &self.git, &redirects, &self.cancel)? {
            ignored.extend(untracked::ignored(&theirs)?.iter().map(|path| theirs.path(path)));
        }
        let left_out = self.clone_within_allowance(ignored, &redirects)?;
        let named =
            untracked::matching(&self.users, recipe.files)?.into_iter().map(|path| self.users.path(&path));
        for path in named.chain(pythons.venvs.iter().map(|(venv, _)| venv.clone())) {
            Tree::list(&path, u64::MAX).clone_to(&redirects.path(&path), &redirects, &self.cancel)?;
        }
        location::link_neighbours(&self.room, checkout, |neighbour| redirects.path(neighbour))?;
        pythons.fill_overlays(env, &mut redirects)?;

        let left_out = left_out.into_iter().filter(|path| !self.dir.join(path).exists()).collect();
        let vars = pythons.active.map(|venv| ("VIRTUAL_ENV".to_owned(), venv)).into_iter().collect();
        let mut wiring = Wiring { redirects, path: pythons.path, vars, left_out };
        let there = wiring.env(env);
        wiring.vars.extend(self.own_cargo_folders(&there));
        self.refresh_yarn_map(&there)?;
        fs::write_json(&self.store().join("wiring.json"), &wiring)
    }

    /// The smallest first. Returns those that did not fit.
    fn clone_within_allowance(&self, paths: Vec<PathBuf>, redirects: &Redirects) -> Result<Vec<String>> {
        let mut trees: Vec<_> =
            paths.into_iter().map(|path| (Tree::list(&path, ALLOWANCE_BYTES), path)).collect();
        trees.sort_by_key(|(tree, _)| tree.own_bytes);
        let (mut spent, mut left_out) = (0, Vec::new());
        for (tree, path) in trees {
            spent += tree.own_bytes;
            if spent <= ALLOWANCE_BYTES {
                tree.clone_to(&redirects.path(&path), redirects, &self.cancel)?;
            } else {
                left_out.push(
                    path.strip_prefix(self.users.dir()).unwrap_or(&path).to_string_lossy().into_owned(),
                );
            }
        }
        Ok(left_out)
    }

    /// Copies that share a target folder take one another's programs for their own.
    fn own_cargo_folders(&self, env: &Env) -> Vec<(String, PathBuf)> {
        let mut dirs =
            env.cwd().ancestors().chain([self.dir.as_path()]).filter(|dir| dir.starts_with(&self.dir));
        let Some(dir) = dirs.find(|dir| dir.join("Cargo.toml").exists()) else {
            let shared = env.path_var("CARGO_TARGET_DIR").filter(|target| !target.starts_with(&self.dir));
            return shared
                .map(|_| ("CARGO_TARGET_DIR".to_owned(), self.store().join("target")))
                .into_iter()
                .collect();
        };
        let mut command = env.command("cargo");
        command.args(["metadata", "--no-deps", "--offline", "--format-version=1"]).current_dir(dir);
        let printed = process::output(command, &[]).map(|output| output.stdout).unwrap_or_default();
        let about: serde_json::Value = serde_json::from_slice(&printed).unwrap_or_default();
        let is_shared =
            |key: &str| about[key].as_str().is_some_and(|folder| !Path::new(folder).starts_with(&self.dir));
        [("target_directory", "CARGO_TARGET_DIR"), ("build_directory", "CARGO_BUILD_BUILD_DIR")]
            .into_iter()
            .filter(|(key, _)| is_shared(key))
            .map(|(_, name)| (name.to_owned(), self.store().join("target")))
            .collect()
    }

    /// Plug'n'Play names Yarn's cache by its distance from the project, so only Yarn can move it.
    fn refresh_yarn_map(&self, env: &Env) -> Result<()> {
        let Some(yarn) = env.which("yarn").filter(|_| self.dir.join(".pnp.cjs").exists()) else {
            return Ok(());
        };
        let mut command = env.command(yarn);
        command.arg("install").current_dir(&self.dir);
        let output = process::output_unattended(command, &self.cancel)?;
        if output.status.success() {
            return Ok(());
        }
        let said = String::from_utf8_lossy(&output.stdout);
        Err(Error::new(
            ErrorKind::Io,
            format!("`yarn install` failed in a copy of the project:\n{}", text::tail(&said, 2000)),
        ))
    }

    /// The files and folders that git neither tracks nor ignores there.
    pub(crate) fn untracked(&self) -> Result<Vec<String>> {
        self.git.fields(&[
            "ls-files",
            "--others",
            "--exclude-standard",
            "--directory",
            "--no-empty-directory",
            "-z",
        ])
    }

    /// The ignored files there. An ignored folder is one entry.
    pub(crate) fn ignored(&self) -> Result<Vec<String>> {
        self.git.fields(&["ls-files", "--others", "--ignored", "--exclude-standard", "--directory", "-z"])
    }

    /// Drops whatever is uncommitted, but for ignored files and the untracked ones that are `kept`.
    pub(crate) fn check_out(&self, target: &[&str], kept: &[String]) -> Result<()> {
        self.git.run(&[&["checkout", "--quiet", "--force"], target, &["--"]].concat())?;
        let mut clean = ["clean", "--quiet", "--force", "--force", "-d"].map(str::to_owned).to_vec();
        clean.extend(kept.iter().map(|path| format!("--exclude={}", Globs::literal(path))));
        self.git.run(&clean)?;
        self.follow_submodules()
    }

    /// After a checkout: puts the submodules at their commits.
    pub(crate) fn follow_submodules(&self) -> Result<()> {
        if !self.dir.join(".gitmodules").exists() {
            return Ok(());
        }
        submodules::follow(&self.users, &self.git, &self.wiring()?.redirects, &self.cancel).map(drop)
    }

    /// `env`, with whatever led into the user's checkout leading into the copy.
    pub(crate) fn env(&self, env: &Env) -> Result<Env> {
        Ok(self.wiring()?.env(env))
    }

    /// The same for an agent, whose `python` and `pip` should be the project's even where the user has not activated them.
    pub(crate) fn agent_env(&self, env: &Env) -> Result<Env> {
        let mut wiring = self.wiring()?;
        if let Some(venv) = python::local_venv(&self.dir).filter(|_| env.var("VIRTUAL_ENV").is_none()) {
            wiring.path.insert(0, venv.join(python::SCRIPTS));
            wiring.vars.push(("VIRTUAL_ENV".to_owned(), venv));
        }
        Ok(wiring.env(env))
    }

    /// The same for a command line or a path.
    pub(crate) fn redirect(&self, text: &str) -> Result<String> {
        Ok(self.wiring()?.redirects.text(text))
    }

    /// The ignored files and folders that it lacks because of their size.
    pub(crate) fn left_out(&self) -> Result<Vec<String>> {
        Ok(self.wiring()?.left_out)
    }

    pub(crate) fn remove(&self) -> Result<()> {
        fs::remove_dir_by_force(&self.room)
    }
}

impl Wiring {
    fn env(&self, users: &Env) -> Env {
        let here = dunce::canonicalize(users.cwd()).unwrap_or_else(|_| users.cwd().to_owned());
        let mut env = self.redirects.env(users).with_dir(self.redirects.path(&here));
        let rest = env.var_os("PATH").map(std::env::split_paths).into_iter().flatten();
        if let Ok(path) = std::env::join_paths(self.path.iter().cloned().chain(rest)) {
            env = env.with_var("PATH", path);
        }
        self.vars.iter().fold(env, |env, (name, value)| env.with_var(name, value))
    }
}
