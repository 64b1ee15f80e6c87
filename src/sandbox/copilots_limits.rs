//! The limits that the user has set for Copilot's own sandbox. They hold for the checks too.

use serde_json::Value;

use crate::sys::{Env, Error, Result, fs};

/// Whether any host is out of bounds, or must be reached through a proxy. Settings that can't be read may say so.
pub(super) fn limits_network(env: &Env) -> bool {
    let Some(sandbox) = read(env) else { return true };
    let mut rules = sandbox["userPolicy"]["network"].as_object().into_iter().flatten();
    rules.any(|(name, value)| match value {
        Value::Null => false,
        Value::Bool(is_on) => name.starts_with("allow") != *is_on,
        Value::Array(hosts) => !hosts.is_empty(),
        Value::Object(fields) => !fields.is_empty(),
        other => other != "",
    })
}

/// For a mechanism that can't limit the network.
pub(crate) fn require_open_network(env: &Env) -> Result<()> {
    if !limits_network(env) {
        return Ok(());
    }
    let file = env.copilot_home().join("settings.json");
    Err(Error::usage(format!(
        "this machine's sandbox can't enforce `sandbox.userPolicy.network` in {}",
        file.display()
    ))
    .with_hint("install bubblewrap as the security page says, or remove that setting"))
}

/// The variables for which Copilot's sandbox gives the agent a made-up value.
pub(crate) fn masked_vars(env: &Env) -> Vec<String> {
    let sandbox = read(env).unwrap_or_default();
    sandbox["credentials"]["envVars"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.clone())
        .collect()
}

fn read(env: &Env) -> Option<Value> {
    let text = fs::read_text(&env.copilot_home().join("settings.json")).ok()?.unwrap_or_default();
    let settings: Option<Value> =
        jsonc_parser::parse_to_serde_value(&text, &jsonc_parser::ParseOptions::default()).ok()?;
    Some(settings.unwrap_or_default()["sandbox"].clone())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_limit_on_the_network_counts_and_the_defaults_do_not() {
        let dir = tempfile::tempdir().unwrap();
        let env = Env::current().unwrap().with_var("COPILOT_HOME", dir.path());
        assert!(require_open_network(&env).is_ok());
        for (rules, is_limited) in [
            (r#""allowOutbound": true, "allowLocalNetwork": true, "allowedHosts": [], "proxy": null"#, false),
            (r#""allowedHosts": ["example.com"]"#, true),
            (r#""blockedHosts": ["example.com"]"#, true),
            (r#""allowOutbound": false"#, true),
            (r#""allowLocalNetwork": false"#, true),
            (r#""proxy": {"url": "http://example.com"}"#, true),
        ] {
            let text = format!(
                "\u{feff}// mine\r\n{{\"sandbox\": {{\"userPolicy\": {{\"network\": {{{rules}}}}}}}}}"
            );
            fs::write(&dir.path().join("settings.json"), text).unwrap();
            assert_eq!(require_open_network(&env).is_err(), is_limited, "{rules}");
        }
    }
}
