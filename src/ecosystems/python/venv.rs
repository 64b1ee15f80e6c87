//! A project's virtual environment.

use std::path::{Path, PathBuf};

use crate::sys::{Env, fs, shell};

pub(crate) const SCRIPTS: &str = if cfg!(windows) { "Scripts" } else { "bin" };

pub(crate) fn is_venv(dir: &Path) -> bool {
    dir.join("pyvenv.cfg").is_file()
}

/// The virtual environment in `dir`, under one of the usual names or else any.
pub(crate) fn local_venv(dir: &Path) -> Option<PathBuf> {
    let usual =
        [".venv", "venv"].into_iter().map(|name| dir.join(name)).find(|venv| interpreter_in(venv).exists());
    usual.or_else(|| fs::list(dir).ok()?.into_iter().find(|venv| is_venv(venv)))
}

pub(crate) fn interpreter_in(venv: &Path) -> PathBuf {
    venv.join(SCRIPTS).join(format!("python{}", std::env::consts::EXE_SUFFIX))
}

/// The start of a command that installs into it. An environment that uv has made has no pip.
pub(crate) fn pip_install(dir: &Path) -> String {
    let settings =
        local_venv(dir).and_then(|venv| fs::read_text(&venv.join("pyvenv.cfg")).ok()?).unwrap_or_default();
    let python = local_python(dir).unwrap_or("python".to_owned());
    if settings.lines().any(|line| line.starts_with("uv = ")) {
        format!("uv pip install --python {python}")
    } else {
        format!("{python} -m pip install")
    }
}

/// Its Python, as a word for a command that runs in `dir`.
pub(crate) fn local_python(dir: &Path) -> Option<String> {
    let python = interpreter_in(Path::new(local_venv(dir)?.file_name()?)).to_string_lossy().into_owned();
    Some(shell::quote(&python.replace(std::path::MAIN_SEPARATOR, "/")))
}

/// `env` with the first virtual environment in one of `dirs` active, unless the user has activated one.
pub(crate) fn activated(env: &Env, dirs: &[&Path]) -> Env {
    let found = dirs.iter().find_map(|dir| local_venv(dir));
    let Some(venv) = found.filter(|_| env.var("VIRTUAL_ENV").is_none()) else { return env.clone() };
    let rest = env.var_os("PATH").map(std::env::split_paths).into_iter().flatten();
    match std::env::join_paths([venv.join(SCRIPTS)].into_iter().chain(rest)) {
        Ok(path) => env.clone().with_var("PATH", path).with_var("VIRTUAL_ENV", venv),
        Err(_) => env.clone(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn an_environment_that_uv_made_is_installed_into_with_uv() {
        let dir = tempfile::tempdir().unwrap();
        crate::sys::fs::write(&dir.path().join("env/pyvenv.cfg"), "uv = 0.9\n").unwrap();
        assert!(super::pip_install(dir.path()).starts_with("uv pip install --python env"));
    }
}
