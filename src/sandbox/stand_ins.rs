//! The settings of git and of package managers often hold a login. Confined work gets them without it.

use std::path::PathBuf;

use super::programs;
use crate::ecosystems::{Naming, UserSettings, table};
use crate::project::secrets::{Secrets, is_secret_name};
use crate::sys::{Env, Result, fs, process, text, write_setting};

/// In a file that can't be replaced, one of these is taken for a login.
const LOGIN_WORDS: [&str; 9] =
    ["apikey", "auth", "bearer", "credential", "http-basic", "passphrase", "password", "secret", "token"];
/// In git's keys. What is included is listed too, and signing would need the user's key.
const LEFT_OUT: [&str; 5] = ["include.", "includeif.", "credential.", "extraheader", ".gpgsign"];

#[derive(Debug, Default)]
pub(crate) struct StandIns {
    pub(crate) vars: Vec<(&'static str, PathBuf)>,
    /// The files that they name, and settings that hold no login.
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
        let gits = own.store(env, "GIT_CONFIG_GLOBAL", &gits)?;
        own.vars.push(("GIT_CONFIG_GLOBAL", gits));
        for settings in table::user_settings() {
            own.add(env, &secrets, settings)?;
        }
        own.vars.extend(programs::path_without_links(env).map(|path| ("PATH", path.into())));
        Ok(own)
    }

    fn add(&mut self, env: &Env, secrets: &Secrets, settings: &UserSettings) -> Result<()> {
        let mut usual = saved(env, settings);
        match settings.naming {
            Naming::Fixed => {
                self.named.extend(
                    usual.filter(|(_, text)| !holds_login(secrets, settings, text)).map(|(file, _)| file),
                );
            }
            Naming::Variable(variable) => {
                let named = env.path_var(variable).and_then(|file| fs::read_text(&file).ok().flatten());
                if let Some(text) = named.or_else(|| Some(usual.next()?.1)) {
                    let file = self.store(env, variable, &public_part(secrets, settings, &text))?;
                    self.vars.push((variable, file));
                }
            }
            Naming::Flag(variable, flag) => {
                let Some((file, text)) = usual.next() else { return Ok(()) };
                if holds_login(secrets, settings, &text) {
                    let file = self.store(env, variable, &public_part(secrets, settings, &text))?;
                    // The first such flag counts, so the user's own stays in force.
                    let arguments =
                        format!("{} {flag} {}", env.var(variable).unwrap_or_default(), file.display());
                    self.vars.push((variable, arguments.trim_start().into()));
                } else {
                    self.named.push(file);
                }
            }
        }
        Ok(())
    }

    fn store(&mut self, env: &Env, variable: &str, contents: &str) -> Result<PathBuf> {
        let file =
            env.state_dir().join("sandbox-settings").join(text::digest(format!("{variable} {contents}")));
        if !file.exists() {
            fs::write_private(&file, contents)?;
        }
        self.named.push(file.clone());
        Ok(file)
    }
}

/// The tools' settings that must stay hidden even in a folder that is shown.
pub(super) fn with_logins(env: &Env) -> Vec<PathBuf> {
    let secrets = Secrets::of_vars(env);
    let mut files = Vec::new();
    for settings in table::user_settings() {
        let private = saved(env, settings).filter(|(_, text)| holds_login(&secrets, settings, text));
        files.extend(private.map(|(file, _)| file));
    }
    files
}

/// A file that can't be read as text counts as one with a login.
fn saved(env: &Env, settings: &UserSettings) -> impl Iterator<Item = (PathBuf, String)> {
    settings.usual.iter().map(|name| env.home().join(name)).filter_map(|file| {
        let text = fs::read_text(&file).unwrap_or_else(|_| Some("password".to_owned()))?;
        Some((file, text))
    })
}

fn public_part(secrets: &Secrets, settings: &UserSettings, text: &str) -> String {
    let text = (settings.without_logins)(text);
    text.split_inclusive('\n').filter(|line| !holds_secret(secrets, line)).collect()
}

fn holds_login(secrets: &Secrets, settings: &UserSettings, text: &str) -> bool {
    let lower = text.to_lowercase();
    LOGIN_WORDS.iter().any(|word| lower.contains(word)) || public_part(secrets, settings, text) != text
}

fn holds_secret(secrets: &Secrets, line: &str) -> bool {
    let name = line.split('=').next().unwrap_or_default().trim();
    is_secret_name(name) || name.ends_with("_auth") || secrets.redact(line) != line
}
