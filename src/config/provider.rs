//! Carries a custom provider past Copilot, which hides its variables from the agent's shell.
//!
//! An omghc that the agent runs would otherwise send a local model's work to GitHub. Keys are not carried,
//! because the agent could read them.

use crate::sys::Env;

const URL: &str = "COPILOT_PROVIDER_BASE_URL";
const OFFLINE: &str = "COPILOT_OFFLINE";
const CARRIED: [&str; 10] = [
    URL,
    OFFLINE,
    "COPILOT_PROVIDER_TYPE",
    "COPILOT_PROVIDER_TRANSPORT",
    "COPILOT_PROVIDER_WIRE_API",
    "COPILOT_PROVIDER_WIRE_MODEL",
    "COPILOT_PROVIDER_MODEL_ID",
    "COPILOT_PROVIDER_MAX_PROMPT_TOKENS",
    "COPILOT_PROVIDER_MAX_OUTPUT_TOKENS",
    "COPILOT_PROVIDER_AZURE_API_VERSION",
];

/// The variables to give a Copilot process.
pub(crate) fn pack(env: &Env) -> Vec<(String, &str)> {
    // Such a URL may hold a key. Offline and with no provider, the nested call fails and sends nothing.
    if env.var(URL).is_some_and(|url| url.contains(['@', '?'])) {
        return vec![(packed(OFFLINE), "true")];
    }
    CARRIED.into_iter().filter_map(|name| Some((packed(name), env.var(name)?))).collect()
}

/// Restores what an omghc above this one packed, unless another provider has been named since.
pub(super) fn unpack(env: Env) -> Env {
    if env.var(URL).is_some() {
        return env;
    }
    CARRIED.into_iter().fold(env, |env, name| match (env.var(name), env.var(&packed(name))) {
        (None, Some(value)) => {
            let value = value.to_owned();
            env.with_var(name, value)
        }
        _ => env,
    })
}

fn packed(name: &str) -> String {
    format!("OMGHC_CARRIED_{name}")
}
