//! Gives a copy Pythons of its own, where the user's lie outside the checkout.
//!
//! A virtual environment is cloned. Any other Python, such as conda's or the system's, gets an empty one laid over it.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::cloning::clone_file;
use super::redirects::{Redirects, named_paths};
use crate::ecosystems::python::{SCRIPTS, interpreter_in, is_venv};
use crate::sys::{Env, Git, IoContext, Result, fs, git_path, process};

const PROJECT_FILES: [&str; 6] =
    ["*pyproject.toml", "*setup.py", "*requirements*.txt", "*Pipfile", "*conftest.py", "*test_*.py"];

#[derive(Default)]
pub(super) struct Pythons {
    /// Each virtual environment and the place of its clone.
    pub(super) venvs: Vec<(PathBuf, PathBuf)>,
    overlays: Vec<Overlay>,
    /// Folders that go before the user's PATH.
    pub(super) path: Vec<PathBuf>,
    /// The environment that Poetry or Pipenv would otherwise look up by the project's path.
    pub(super) active: Option<PathBuf>,
}

/// What `overlay.py` prints.
#[derive(Deserialize)]
struct Overlay {
    prefix: PathBuf,
    executable: PathBuf,
    packages: Vec<PathBuf>,
    scripts: Vec<PathBuf>,
    /// The overlay's own `site-packages`, unless the program belongs to a virtual environment.
    own_packages: Option<PathBuf>,
    #[serde(skip)]
    program: PathBuf,
    #[serde(skip)]
    dir: PathBuf,
}

impl Pythons {
    /// Finds those that the environment, the `commands` or the checkout's `ignored` links lead to. They will be in `store`.
    pub(super) fn find(
        env: &Env,
        users: &Git,
        commands: &[String],
        ignored: &[String],
        store: &Path,
    ) -> Result<Self> {
        let (mut found, checkout) = (Self::default(), users.dir());
        let named: Vec<_> =
            commands.iter().flat_map(|command| named_paths(env, command)).map(|(_, path)| path).collect();
        let is_python = !users.fields(&[&["ls-files", "-z", "--"], &PROJECT_FILES[..]].concat())?.is_empty();
        if !is_python
            && !commands.iter().any(|command| command.contains("python") || command.contains("pytest"))
        {
            return Ok(found);
        }
        let on_path: Vec<_> = ["python3", "python"].iter().filter_map(|name| env.which(name)).collect();
        let managed = managed_venv(env, checkout);
        let variables =
            ["VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT"].iter().filter_map(|name| env.path_var(name));
        let links = ignored
            .iter()
            .map(|path| checkout.join(git_path::to_path(path)))
            .filter(|path| path.is_symlink());
        for path in variables.chain(links).chain(managed.clone()).chain(named.clone()).chain(on_path.clone())
        {
            path.ancestors()
                .take(3)
                .filter(|dir| is_venv(dir))
                .for_each(|venv| drop(found.add_venv(venv, checkout, store)));
        }
        found.active = managed.and_then(|venv| found.add_venv(&venv, checkout, store));

        let is_interpreter = |path: &&PathBuf| {
            path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("python"))
        };
        let interpreters = named
            .iter()
            .filter(is_interpreter)
            .cloned()
            .chain(named.iter().filter_map(|path| interpreter_of(path)));
        for program in on_path.first().cloned().into_iter().chain(interpreters) {
            let is_covered = program.ancestors().take(3).any(is_venv) || program.starts_with(checkout);
            if !is_covered && found.overlays.iter().all(|overlay| overlay.program != program) {
                found.lay_over(env, &program, on_path.contains(&program), checkout, store);
            }
        }
        Ok(found)
    }

    /// Returns the place of its clone. One in the checkout is cloned with the other ignored files.
    fn add_venv(&mut self, venv: &Path, checkout: &Path, store: &Path) -> Option<PathBuf> {
        let venv = dunce::canonicalize(venv)
            .ok()
            .filter(|venv| !venv.starts_with(checkout) && !checkout.starts_with(venv))?;
        let clone = store
            .join(format!("venv-{}", &crate::sys::text::digest(venv.as_os_str().as_encoded_bytes())[..6]));
        if self.venvs.iter().all(|(known, _)| *known != venv) {
            self.venvs.push((venv, clone.clone()));
        }
        Some(clone)
    }

    /// A program that is no working Python is left alone: the checks will say so if they need it.
    fn lay_over(&mut self, env: &Env, program: &Path, is_on_path: bool, checkout: &Path, store: &Path) {
        let dir = store.join(format!("overlay-{}", self.overlays.len()));
        let mut command = env.command(program);
        command.args(["-c", include_str!("overlay.py")]).arg(&dir);
        let answer = process::output(command, &[])
            .ok()
            .and_then(|output| serde_json::from_slice::<Overlay>(&output.stdout).ok());
        let Some(overlay) = answer else { return };
        let first = if overlay.own_packages.is_some() {
            self.overlays.push(Overlay { program: program.to_owned(), dir: dir.clone(), ..overlay });
            Some(dir)
        } else {
            // The program was a version manager's shim.
            self.add_venv(&overlay.prefix, checkout, store)
        };
        self.path.extend(first.filter(|_| is_on_path).map(|dir| dir.join(SCRIPTS)));
    }

    /// Gives each overlay its Python's editable installs and scripts, and adds the way to them to `redirects`.
    pub(super) fn fill_overlays(&self, env: &Env, redirects: &mut Redirects) -> Result<()> {
        for overlay in &self.overlays {
            let (bin, own_packages) =
                (overlay.dir.join(SCRIPTS), overlay.own_packages.clone().unwrap_or_default());
            let files: Vec<_> =
                overlay.packages.iter().flat_map(|dir| fs::list(dir).unwrap_or_default()).collect();
            let leads_back = |file: &&PathBuf| {
                file.is_file()
                    && fs::read_text(file).ok().flatten().is_some_and(|text| redirects.text(&text) != text)
            };
            let editable: Vec<_> = files.iter().filter(leads_back).collect();
            let is_loader = |file: &&PathBuf| {
                let text = || fs::read_text(file).ok().flatten().unwrap_or_default();
                file.extension().is_some_and(|kind| kind == "pth")
                    && editable
                        .iter()
                        .filter_map(|module| module.file_stem()?.to_str())
                        .any(|module| text().contains(module))
            };
            for file in
                files.iter().filter(is_loader).chain(editable.iter().copied()).collect::<BTreeSet<_>>()
            {
                clone_file(file, &own_packages.join(file.file_name().unwrap_or_default()), Some(redirects))
                    .or_cannot("copy", file)?;
            }

            let python = interpreter_in(&overlay.dir);
            redirects.add(&overlay.program, &python);
            let real = dunce::canonicalize(&overlay.executable).ok();
            for script in overlay.scripts.iter().flat_map(|dir| fs::list(dir).unwrap_or_default()) {
                let name = script.file_name().unwrap_or_default();
                let Some(interpreter) =
                    interpreter_of(&script).filter(|path| dunce::canonicalize(path).ok() == real)
                else {
                    continue;
                };
                // It must not hide another program of its name.
                let is_first =
                    |found: PathBuf| [script.parent(), overlay.program.parent()].contains(&found.parent());
                if env.which(name).is_none_or(is_first) && !bin.join(name).exists() {
                    let mut first_line = Redirects::default();
                    first_line.add(&interpreter, &python);
                    clone_file(&script, &bin.join(name), Some(&first_line)).or_cannot("copy", &script)?;
                    redirects.add(&script, &bin.join(name));
                }
            }
        }
        Ok(())
    }
}

/// The environment that Poetry or Pipenv keeps for the project.
fn managed_venv(env: &Env, checkout: &Path) -> Option<PathBuf> {
    let managers =
        [("poetry.lock", "poetry", &["env", "info", "--path"][..]), ("Pipfile", "pipenv", &["--venv"])];
    let mut dirs = env.cwd().ancestors().take_while(|dir| dir.starts_with(checkout));
    let (dir, (_, tool, args)) =
        dirs.find_map(|dir| Some((dir, managers.iter().find(|(file, ..)| dir.join(file).exists())?)))?;
    let mut command = env.command(env.which(tool)?);
    command.args(*args).current_dir(dir);
    let printed = process::output(command, &[]).ok()?.stdout;
    Some(PathBuf::from(String::from_utf8_lossy(&printed).trim()))
        .filter(|venv| venv.is_absolute() && is_venv(venv))
}

/// The Python that a script's first line names by its path.
fn interpreter_of(script: &Path) -> Option<PathBuf> {
    let mut start = Vec::new();
    std::fs::File::open(Some(script).filter(|script| script.is_file())?)
        .ok()?
        .take(300)
        .read_to_end(&mut start)
        .ok()?;
    let start = String::from_utf8_lossy(&start);
    let program = Path::new(start.strip_prefix("#!")?.split_whitespace().next()?);
    program.file_name()?.to_str()?.starts_with("python").then(|| program.to_owned())
}
