//! Release archives, which the install script fetches and verifies.

use std::path::{Path, PathBuf};

use crate::sys::{Env, Error, ErrorKind, IoContext, Result, fs, process};

const NO_RELEASE: i32 = 3;

/// What cargo would have recorded, had it built the program.
pub(super) struct Record {
    pub(super) commit: String,
    pub(super) checkout: Option<PathBuf>,
}

impl Record {
    fn file(root: &Path) -> PathBuf {
        root.join(".omghc-release")
    }

    /// `None` once something else has replaced `program`.
    pub(super) fn read(root: &Path, program: &Path) -> Option<Self> {
        let [written, installed] =
            [&Self::file(root), program].map(|file| file.metadata().and_then(|file| file.modified()).ok());
        let text = fs::read_text(&Self::file(root)).ok()?.filter(|_| written >= installed)?;
        let (commit, checkout) = text.split_once('\n')?;
        Some(Self {
            commit: commit.to_owned(),
            checkout: checkout.lines().next().filter(|dir| !dir.is_empty()).map(PathBuf::from),
        })
    }

    pub(super) fn write(&self, root: &Path) -> Result<()> {
        fs::write(
            &Self::file(root),
            format!("{}\n{}\n", self.commit, self.checkout.clone().unwrap_or_default().display()),
        )
    }

    pub(super) fn remove(root: &Path) -> Result<()> {
        fs::remove(&Self::file(root)).map(drop)
    }
}

/// Installs it under `root`. False where `origin` has none for this system.
pub(super) fn take(env: &Env, root: &Path, origin: &str, version: &str) -> Result<bool> {
    let (shell, name, script): (&[&str], _, _) = if cfg!(windows) {
        (
            &["powershell", "-NoProfile", "-ExecutionPolicy", "Bypass", "-File"],
            "install.ps1",
            include_str!("../../install.ps1"),
        )
    } else {
        (&["/bin/sh"], "install.sh", include_str!("../../install.sh"))
    };
    let dir = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
    fs::write(&dir.path().join(name), script)?;
    let mut command = env.command(shell[0]);
    command
        .args(&shell[1..])
        .arg(dir.path().join(name))
        .args(["--release-of", origin, version])
        .env("CARGO_INSTALL_ROOT", root);
    // With the module path that PowerShell 7 leaves its children, 5.1 can't load `Get-FileHash`.
    command.env_remove("PSModulePath");
    match process::interactive(command)?.code() {
        Some(0) => Ok(true),
        Some(NO_RELEASE) => Ok(false),
        _ => Err(Error::new(ErrorKind::Io, format!("the release of {version} was not installed"))),
    }
}
