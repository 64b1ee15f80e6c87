//! Providers other than GitHub's, as Copilot finds them.

use serde_json::Value;

use crate::sys::{Env, fs};

const BASE_URL: &str = "COPILOT_PROVIDER_BASE_URL";

/// The variable or file that names one.
pub(crate) fn source(env: &Env) -> Option<String> {
    if env.var(BASE_URL).is_some() {
        return Some(BASE_URL.to_owned());
    }
    listing(env)?["providers"].get(0).map(|_| file(env).display().to_string())
}

/// The first model in `providers.json`, by the id that `--model` takes.
pub(super) fn listed_model(env: &Env) -> Option<String> {
    let model = listing(env).filter(|_| env.var(BASE_URL).is_none())?["models"].get_mut(0)?.take();
    Some(format!("{}/{}", model["provider"].as_str()?, model["id"].as_str()?))
}

/// Differs where the models on offer may.
pub(super) fn identity(env: &Env) -> String {
    format!("{:?} {}", env.var(BASE_URL), env.copilot_home().display())
}

fn file(env: &Env) -> std::path::PathBuf {
    env.path_var("COPILOT_PROVIDERS_CONFIG").unwrap_or_else(|| env.copilot_home().join("providers.json"))
}

fn listing(env: &Env) -> Option<Value> {
    jsonc_parser::parse_to_serde_value(
        &fs::read_text(&file(env)).ok()??,
        &jsonc_parser::ParseOptions::default(),
    )
    .ok()
}
