//! Lets the package managers in a sandbox work as they do for the user.

use std::env;
use std::path::PathBuf;

use crate::support::{Sandbox, tools};

/// The starts of variables' names, in upper case.
const PASSED: [&str; 15] = [
    "ALL_PROXY",
    "CARGO_HTTP_",
    "CARGO_NET_",
    "CARGO_REGISTRIES_",
    "CARGO_REGISTRY_",
    "CURL_CA_BUNDLE",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "NPM_CONFIG_",
    "PIP_",
    "PYENV_",
    "REQUESTS_CA_BUNDLE",
    "RUSTUP_",
    "SSL_CERT_",
];

/// What the tools would look for in the sandbox's empty home: a variable, and its default in the user's home.
const IN_HOME: [(&str, &str); 5] = [
    ("CARGO_HOME", ".cargo"),
    ("NPM_CONFIG_USERCONFIG", ".npmrc"),
    ("PIP_CONFIG_FILE", ".config/pip/pip.conf"),
    ("PIP_CONFIG_FILE", ".pip/pip.conf"),
    ("RUSTUP_HOME", ".rustup"),
];

pub(crate) fn admit(sandbox: &mut Sandbox) {
    for (name, value) in env::vars_os() {
        let name = name.to_string_lossy();
        if PASSED.iter().any(|start| name.to_uppercase().starts_with(start)) {
            sandbox.set(&name, value);
        }
    }
    let home = env::home_dir().expect("HOME is not set");
    for (name, default) in IN_HOME {
        let path = env::var_os(name).map_or_else(|| home.join(default), PathBuf::from);
        if path.exists() && !sandbox.vars.keys().any(|has| has.eq_ignore_ascii_case(name)) {
            sandbox.set(name, path);
        }
    }
    // pip's cache is in the sandbox's XDG_CACHE_HOME, which lasts too.
    sandbox.set("NPM_CONFIG_CACHE", tools().join("cache/npm"));
    // The scripted model is not behind the user's proxy.
    for name in ["NO_PROXY", "no_proxy"] {
        let direct = env::var(name).into_iter().chain(["127.0.0.1".to_owned()]);
        sandbox.set(name, direct.collect::<Vec<_>>().join(","));
    }
}
