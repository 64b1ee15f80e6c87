//! The settings of git, npm and pip often hold a login. Confined work gets them without it.

use std::path::PathBuf;

use crate::project::secrets::{Secrets, is_secret_name};
use crate::sys::{Env, Result, fs, process, text, write_setting};

/// The variable that names a tool's settings, and where they are otherwise, in the home folder.
const FILES: [(&str, &[&str]); 2] =
    [("NPM_CONFIG_USERCONFIG", &[".npmrc"]), ("PIP_CONFIG_FILE", &[".config/pip/pip.conf", ".pip/pip.conf"])];
/// In git's keys. What is included is listed too, and signing would need the user's key.
const LEFT_OUT: [&str; 5] = ["include.", "includeif.", "credential.", "extraheader", ".gpgsign"];

#[derive(Debug, Default)]
pub(crate) struct StandIns {
    pub(crate) vars: Vec<(&'static str, PathBuf)>,
    /// The files that they name.
    pub(super) named: Vec<PathBuf>,
}

impl StandIns {
    /// For work in the directory of `env`, on which git's includes may depend.
    pub(super) fn write(env: &Env) -> Result<Self> {
        let (mut own, mut gits) = (Self::default(), String::new());
        let secrets = Secrets::of_vars(env);
        let mut list = env.command("git");
        list.args(["config", "--global", "--includes", "--list", "-z"]);
        let listed = process::output(list, &[]).map(|output| output.stdout).unwrap_or_default();
        for entry in String::from_utf8_lossy(&listed).split_terminator('\0') {
            let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
            if ["core.excludesfile", "core.attributesfile", "core.hookspath"].contains(&key) {
                own.named.extend(
                    value
                        .strip_prefix("~/")
                        .map(|rest| env.home().join(rest))
                        .or(Some(value.into()).filter(|path: &PathBuf| path.is_absolute())),
                );
            }
            if !LEFT_OUT.iter().any(|part| key.contains(part))
                && !holds_secret(&secrets, &format!("{key} = {value}"))
            {
                write_setting(&mut gits, key, value);
            }
        }
        own.add(env, "GIT_CONFIG_GLOBAL", &gits)?;
        for (variable, usual) in FILES {
            let mut places =
                env.path_var(variable).into_iter().chain(usual.iter().map(|name| env.home().join(name)));
            if let Some(saved) = places.find_map(|file| fs::read_text(&file).ok().flatten()) {
                own.add(
                    env,
                    variable,
                    &saved
                        .split_inclusive('\n')
                        .filter(|line| !holds_secret(&secrets, line))
                        .collect::<String>(),
                )?;
            }
        }
        Ok(own)
    }

    fn add(&mut self, env: &Env, variable: &'static str, contents: &str) -> Result<()> {
        let file =
            env.state_dir().join("sandbox-settings").join(text::digest(format!("{variable} {contents}")));
        if !file.exists() {
            fs::write_private(&file, contents)?;
        }
        self.named.push(file.clone());
        self.vars.push((variable, file));
        Ok(())
    }
}

fn holds_secret(secrets: &Secrets, line: &str) -> bool {
    let name = line.split('=').next().unwrap_or_default().trim();
    is_secret_name(name) || name.ends_with("_auth") || secrets.redact(line) != line
}
