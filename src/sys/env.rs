use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::{Error, ErrorKind, IoContext, Result, fs};

/// A working directory and environment variables. Every program that omghc starts inherits them.
#[derive(Clone)]
pub struct Env {
    vars: BTreeMap<OsString, OsString>,
    cwd: PathBuf,
    platform: directories::BaseDirs,
}

impl Env {
    /// The directory and variables of this process.
    pub fn current() -> Result<Self> {
        let cwd = std::env::current_dir().or_cannot("use", "the working directory").map_err(|error| {
            error.with_hint("it may have been deleted: change to a directory that exists")
        })?;
        Self::at(Some(cwd))
    }

    /// For work that needs no working directory, where that has been deleted.
    pub(crate) fn at_home() -> Result<Self> {
        Self::at(None)
    }

    fn at(cwd: Option<PathBuf>) -> Result<Self> {
        let platform = directories::BaseDirs::new()
            .ok_or_else(|| Error::new(ErrorKind::Io, "there is no home directory").with_hint("set HOME"))?;
        let vars = std::env::vars_os().map(|(name, value)| (normal_name(&name), value)).collect();
        Ok(Self { vars, cwd: cwd.unwrap_or_else(|| platform.home_dir().to_owned()), platform })
    }

    /// The same, in another directory. A relative path starts from the present one.
    #[must_use]
    pub fn with_dir(mut self, dir: impl AsRef<Path>) -> Self {
        self.cwd = self.cwd.join(dir);
        self
    }

    /// The same, with one variable set.
    #[must_use]
    pub fn with_var(mut self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.vars.insert(normal_name(name.as_ref()), value.as_ref().to_owned());
        self
    }

    pub(crate) fn without_var(mut self, name: &str) -> Self {
        self.vars.remove(OsStr::new(name));
        self
    }

    pub(crate) fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// An empty variable counts as unset.
    pub(crate) fn var(&self, name: &str) -> Option<&str> {
        self.var_os(name)?.to_str()
    }

    pub(crate) fn var_os(&self, name: &str) -> Option<&OsStr> {
        self.vars.get(&normal_name(name.as_ref())).map(OsString::as_os_str).filter(|value| !value.is_empty())
    }

    /// The variables that are text.
    pub(crate) fn text_vars(&self) -> impl Iterator<Item = (&str, &str)> {
        self.vars.iter().filter_map(|(name, value)| Some((name.to_str()?, value.to_str()?)))
    }

    pub(crate) fn path_var(&self, name: &str) -> Option<PathBuf> {
        self.var_os(name).map(|value| self.cwd.join(value))
    }

    pub(crate) fn home(&self) -> &Path {
        // Copilot gets these variables, and must be looked for where it will look.
        self.var_os("HOME").filter(|_| cfg!(unix)).map_or(self.platform.home_dir(), Path::new)
    }

    /// The user's settings, skills and roles.
    pub(crate) fn config_dir(&self) -> PathBuf {
        self.path_var("OMGHC_HOME").unwrap_or_else(|| self.platform.config_dir().join("omghc"))
    }

    /// Sessions, usage and whatever else omghc keeps for the user.
    pub(crate) fn state_dir(&self) -> PathBuf {
        let platform = self.platform.state_dir().unwrap_or(self.platform.data_local_dir());
        self.path_var("OMGHC_HOME").map_or_else(|| platform.join("omghc"), |home| home.join("state"))
    }

    /// Comes before a run or a call. A folder that can't be made is reported by the first write to it.
    pub(crate) fn make_state_private(&self) {
        let dir = self.state_dir();
        let _ = fs::create_dir(&dir);
        fs::make_private(&dir);
    }

    pub(crate) fn cache_dir(&self) -> PathBuf {
        self.platform.cache_dir().join("omghc")
    }

    /// Where other programs keep their caches.
    pub(crate) fn cache_home(&self) -> PathBuf {
        self.path_var("XDG_CACHE_HOME").unwrap_or_else(|| self.platform.cache_dir().to_owned())
    }

    pub(crate) fn temp_dir(&self) -> PathBuf {
        self.path_var("TMPDIR").filter(|dir| dir.is_dir()).unwrap_or_else(std::env::temp_dir)
    }

    pub(crate) fn copilot_home(&self) -> PathBuf {
        self.path_var("COPILOT_HOME").unwrap_or_else(|| self.home().join(".copilot"))
    }

    pub(crate) fn which(&self, program: impl AsRef<OsStr>) -> Option<PathBuf> {
        which::which_in(program, self.var_os("PATH"), &self.cwd).ok()
    }

    pub(crate) fn which_all<'a>(&'a self, program: &'a str) -> impl Iterator<Item = PathBuf> + 'a {
        which::which_in_all(program, self.var_os("PATH"), &self.cwd).into_iter().flatten()
    }

    /// A command in this directory with these variables. Start it through [`super::process`].
    pub(crate) fn command(&self, program: impl AsRef<OsStr>) -> Command {
        // Given only a name and another `PATH`, the standard library forks, which is slow for a large process.
        let found = program.as_ref().to_str().and_then(|name| self.which(name));
        let mut command = Command::new(found.as_deref().map_or(program.as_ref(), Path::as_os_str));
        command.env_clear().envs(&self.vars).current_dir(&self.cwd);
        command
    }

    /// A command line for `sh`.
    pub(crate) fn shell_command(&self, line: &str) -> Command {
        let mut command = self.command("/bin/sh");
        command.args(["-c", line]);
        command
    }
}

/// Variables often hold tokens, so they are left out.
impl std::fmt::Debug for Env {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Env").field("cwd", &self.cwd).finish_non_exhaustive()
    }
}

fn normal_name(name: &OsStr) -> OsString {
    if cfg!(windows) { name.to_ascii_uppercase() } else { name.to_owned() }
}
