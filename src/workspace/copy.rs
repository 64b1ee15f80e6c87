use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::cloning::Tree;
use super::first_checkout::FirstCheckout;
use super::pool::Pool;
use super::python::Pythons;
use super::redirects::Redirects;
use super::{location, repository, submodules, untracked};
use crate::sys::{
    Cancel, Env, Error, ErrorKind, Git, Globs, IoContext, Lock, Project, Result, fs, process, text,
};

/// For the ignored files of one copy. Installed packages don't count, since nothing works without them.
const ALLOWANCE_BYTES: u64 = 1 << 30;

const WIRING: &str = "wiring.json";
/// Marks a copy whose clones of the user's files were deleted.
const STRIPPED: &str = "stripped";

/// A copy of a checkout at a commit, with what is installed there. It may not exist yet.
#[derive(Debug, Clone)]
pub(crate) struct TrueCopy {
    pub(crate) dir: PathBuf,
    /// Holds the copy, links to the checkout's neighbours, and the copy's own Pythons.
    pub(super) room: PathBuf,
    pub(super) git: Git,
    users: Git,
    pub(super) cancel: Cancel,
    /// Keeps a temporary room from being swept.
    lock: Arc<Mutex<Option<Lock>>>,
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
    /// Those that were cloned, from the copy's root.
    #[serde(default)]
    cloned: Vec<String>,
    /// How much older than the originals the clones are, so that builds find the tracked files newer, as in a new copy.
    #[serde(default)]
    backdating: Duration,
}

impl TrueCopy {
    /// `users` runs in the checkout, with the settings that omghc's own git commands are to have.
    pub(crate) fn at(room: PathBuf, users: &Git, cancel: &Cancel) -> Self {
        let dir = location::copy_in(&room).unwrap_or_else(|| location::root_in(&room, users.dir()));
        Self {
            git: users.inside(&dir),
            dir,
            room,
            users: users.clone(),
            cancel: cancel.clone(),
            lock: Arc::default(),
        }
    }

    pub(super) fn store(&self) -> PathBuf {
        location::store(&self.room)
    }

    fn wiring(&self) -> Result<Wiring> {
        Wiring::read(&self.room)
    }

    /// Replaces whatever is there.
    pub(crate) fn create(&self, recipe: &Recipe, commit: &str) -> Result<()> {
        let (env, checkout) = (recipe.env, self.users.dir());
        self.remove()?;
        self.create_room()?;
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
        let mut files = FirstCheckout::make(&self.git, &self.room, &recipe.project.root, commit)?;
        repository::redirect_links(&self.git, &redirects)?;
        let mut ignored: Vec<_> = ignored.iter().map(|path| self.users.path(path)).collect();
        for (theirs, _) in submodules::follow(&self.users, &self.git, &redirects, &self.cancel)? {
            ignored.extend(untracked::ignored(&theirs)?.iter().map(|path| theirs.path(path)));
        }
        let mut cloned: Vec<_> = ignored.iter().map(|path| self.name_of(path)).collect();
        let left_out = self.clone_within_allowance(ignored, &redirects, &mut files)?;
        cloned.retain(|path| !left_out.contains(path));
        let named = untracked::matching(&self.users, recipe.files)?;
        cloned.extend_from_slice(&named);
        let named = named.into_iter().map(|path| self.users.path(&path));
        for path in named.chain(pythons.venvs.iter().map(|(venv, _)| venv.clone())) {
            files.add_clone(Tree::list(&path, u64::MAX), &redirects, &self.cancel)?;
        }
        location::link_neighbours(&self.room, checkout, |neighbour| redirects.path(neighbour))?;
        pythons.fill_overlays(env, &mut redirects)?;

        let left_out = left_out.into_iter().filter(|path| !self.dir.join(path).exists()).collect();
        let vars = pythons.active.map(|venv| ("VIRTUAL_ENV".to_owned(), venv)).into_iter().collect();
        let mut wiring =
            Wiring { redirects, path: pythons.path, vars, left_out, cloned, backdating: files.age };
        let there = wiring.env(env);
        wiring.vars.extend(self.own_cargo_folders(&there));
        self.refresh_yarn_map(&there)?;
        files.allow_reuse()?;
        fs::write_json(&self.store().join(WIRING), &wiring)
    }

    fn create_room(&self) -> Result<()> {
        let _no_sweep = Pool::of_room(&self.room).lock()?;
        // It holds the user's `.env`.
        fs::create_private_dir(&self.room)?;
        if self.room.parent() == Some(location::root_of(&self.room)) {
            self.hold(Some(Lock::acquire(&location::lock_file(&self.room))?));
        }
        fs::write(&self.store().join("checkout"), self.dir.to_string_lossy().as_bytes())
    }

    fn hold(&self, lock: Option<Lock>) {
        *self.lock.lock().unwrap_or_else(PoisonError::into_inner) = lock;
    }

    /// A path in the user's checkout, from its root.
    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(self.users.dir()).unwrap_or(path).to_string_lossy().into_owned()
    }

    /// Follows a project that has moved.
    pub(super) fn rewire(&self, moved: &Redirects) -> Result<()> {
        let Some(ready_at) = ready_at(&self.room) else { return Ok(()) };
        let mut wiring = self.wiring()?;
        wiring.redirects.add_moved(moved);
        location::unlink_neighbours(&self.room)?;
        location::link_neighbours(&self.room, self.users.dir(), |neighbour| {
            wiring.redirects.path(neighbour)
        })?;
        let file = self.store().join(WIRING);
        fs::write_json(&file, &wiring)?;
        fs::open_to_append(&file)?.set_modified(ready_at).or_cannot("write", &file)
    }

    /// Clones the user's ignored files again, if they were deleted while the project was gone. Says whether they were.
    pub(crate) fn restore_clones(&self) -> Result<bool> {
        if !is_stripped(&self.room) {
            return Ok(false);
        }
        let wiring = self.wiring()?;
        for path in &wiring.cloned {
            // The user may have built them again since.
            let since = ready_at(&self.room).and_then(|at| at.elapsed().ok()).unwrap_or_default();
            let tree =
                Tree::list(&self.users.dir().join(path), u64::MAX).backdated(wiring.backdating + since);
            tree.clone_to(&self.dir.join(path), &wiring.redirects, &self.cancel)?;
        }
        fs::remove(&self.store().join(STRIPPED))
    }

    /// The smallest first. Returns those that did not fit.
    fn clone_within_allowance(
        &self,
        paths: Vec<PathBuf>,
        redirects: &Redirects,
        files: &mut FirstCheckout,
    ) -> Result<Vec<String>> {
        let mut trees: Vec<_> =
            paths.into_iter().map(|path| (Tree::list(&path, ALLOWANCE_BYTES), path)).collect();
        trees.sort_by_key(|(tree, _)| tree.own_bytes);
        let (mut spent, mut left_out) = (0, Vec::new());
        for (tree, path) in trees {
            spent += tree.own_bytes;
            if spent <= ALLOWANCE_BYTES {
                files.add_clone(tree, redirects, &self.cancel)?;
            } else {
                left_out.push(self.name_of(&path));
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

    /// Whether making it has run `yarn install`, which may change tracked files.
    pub(crate) fn has_yarn_map(&self) -> bool {
        self.dir.join(".pnp.cjs").exists()
    }

    /// Plug'n'Play names Yarn's cache by its distance from the project, so only Yarn can move it.
    fn refresh_yarn_map(&self, env: &Env) -> Result<()> {
        let Some(yarn) = env.which("yarn").filter(|_| self.has_yarn_map()) else {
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
        Ok(crate::ecosystems::python::activated(&self.env(env)?, &[&self.dir]))
    }

    /// The same for a command line or a path.
    pub(crate) fn redirect(&self, text: &str) -> Result<String> {
        Ok(self.wiring()?.redirects.text(text))
    }

    /// The ignored files and folders that it lacks because of their size.
    pub(crate) fn left_out(&self) -> Result<Vec<String>> {
        Ok(self.wiring()?.left_out)
    }

    /// Its untouched tracked files and packages become an idle copy.
    pub(crate) fn remove(&self) -> Result<()> {
        recycle(&self.room)?;
        self.hold(None);
        fs::remove_dir_by_force(&self.room)
    }
}

/// Removes a folder of copies with all in it, each copy as by [`TrueCopy::remove`].
pub(crate) fn remove_copies(folder: &Path) -> Result<()> {
    location::rooms(folder).iter().try_for_each(|room| recycle(room))?;
    fs::remove_dir_by_force(folder)
}

fn recycle(room: &Path) -> Result<()> {
    let pool = Pool::of_room(room);
    // A copy that can't be kept is deleted.
    let _ = pool.keep(room);
    pool.slot_of(room).remove()
}

/// When the copy in `room` was whole, by the file system's clock.
pub(super) fn ready_at(room: &Path) -> Option<SystemTime> {
    location::store(room).join(WIRING).metadata().ok()?.modified().ok()
}

pub(super) fn is_stripped(room: &Path) -> bool {
    location::store(room).join(STRIPPED).exists()
}

/// Deletes the clones of the user's ignored files, such as `.env`, that nobody has changed in the copy.
pub(super) fn strip_clones(room: &Path) -> Result<()> {
    let (Some(dir), Some(ready_at)) = (location::copy_in(room), ready_at(room)) else { return Ok(()) };
    fs::write(&location::store(room).join(STRIPPED), "")?;
    let cloned: HashSet<_> = Wiring::read(room)?.cloned.iter().map(|path| dir.join(path)).collect();
    // From the root, so that no link and no forged name leads outside.
    for entry in WalkDir::new(&dir).follow_root_links(false).into_iter().flatten() {
        let is_clone = entry.path().ancestors().any(|path| cloned.contains(path));
        let is_unchanged_file = || {
            entry
                .path()
                .symlink_metadata()
                .is_ok_and(|file| file.is_file() && untracked::changed_at(&file) <= ready_at)
        };
        if is_clone && is_unchanged_file() {
            fs::remove(entry.path())?;
        }
    }
    Ok(())
}

impl Wiring {
    fn read(room: &Path) -> Result<Self> {
        Ok(fs::read_json(&location::store(room).join(WIRING))?.unwrap_or_default())
    }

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
