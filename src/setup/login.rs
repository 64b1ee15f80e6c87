//! Where Copilot will get its login from. No token's value leaves this file.

use super::json_file;
use crate::sys::Env;

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Login {
    /// With the variable or file that names it.
    Provider(String),
    Token(&'static str),
    /// Copilot refuses classic personal access tokens.
    ClassicToken(&'static str),
    Stored,
    /// Copilot falls back on the GitHub CLI's login.
    GitHubCli,
    None,
}

impl Login {
    pub(super) fn find(env: &Env) -> Self {
        if let Some(source) = crate::config::providers::source(env) {
            return Self::Provider(source);
        }
        for name in ["COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"] {
            if let Some(token) = env.var(name) {
                return if token.starts_with("ghp_") { Self::ClassicToken(name) } else { Self::Token(name) };
            }
        }
        let config = json_file::read(&env.copilot_home().join("config.json")).unwrap_or_default();
        if ["loggedInUsers", "logged_in_users"].iter().any(|key| !config[key][0].is_null()) {
            return Self::Stored;
        }
        let config = env.path_var("XDG_CONFIG_HOME").unwrap_or_else(|| env.home().join(".config"));
        let folders = [
            env.path_var("GH_CONFIG_DIR"),
            Some(config.join("gh")),
            env.path_var("APPDATA").map(|dir| dir.join("GitHub CLI")),
        ];
        if env.which("gh").is_some() && folders.iter().flatten().any(|dir| dir.join("hosts.yml").exists()) {
            return Self::GitHubCli;
        }
        Self::None
    }
}
