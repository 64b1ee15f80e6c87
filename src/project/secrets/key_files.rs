//! Finding and reading the files that hold private keys and logins.

use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::names::is_secret_name;
use super::shapes;
use crate::sys::{Env, fs, text};

/// How the paths of credential files end. Each is also looked for in the home folder.
const CREDENTIAL_FILES: [&str; 13] = [
    ".aws/credentials",
    ".aws/config",
    ".netrc",
    "_netrc",
    ".npmrc",
    ".pypirc",
    ".config/gh/hosts.yml",
    "AppData/Roaming/GitHub CLI/hosts.yml",
    ".git-credentials",
    ".config/git/credentials",
    ".docker/config.json",
    ".kube/config",
    ".cargo/credentials.toml",
];

/// A variable that moves a credential file, and the file's path from there if it names a folder.
const MOVED_BY: [(&str, Option<&str>); 8] = [
    ("AWS_SHARED_CREDENTIALS_FILE", None),
    ("NETRC", None),
    ("NPM_CONFIG_USERCONFIG", None),
    ("KUBECONFIG", None),
    ("GH_CONFIG_DIR", Some("hosts.yml")),
    ("DOCKER_CONFIG", Some("config.json")),
    ("XDG_CONFIG_HOME", Some("gh/hosts.yml")),
    ("XDG_CONFIG_HOME", Some("git/credentials")),
];

/// Fields of credential files that are secret although their names don't say so.
const SECRET_FIELDS: [&str; 3] = ["auth", "_auth", "client-key-data"];
const MOST_BYTES: u64 = 1 << 20;

/// The user's credential files. They need not exist.
pub(super) fn credentials_of_user(env: &Env) -> Vec<PathBuf> {
    let mut files: Vec<_> = CREDENTIAL_FILES.iter().map(|file| env.home().join(file)).collect();
    for (variable, inside) in MOVED_BY {
        let places = env.var_os(variable).into_iter().flat_map(std::env::split_paths);
        files.extend(places.map(|place| inside.map_or(place.clone(), |file| place.join(file))));
    }
    files
}

pub(super) fn in_ssh_folder(env: &Env) -> Vec<PathBuf> {
    fs::list(&env.home().join(".ssh")).unwrap_or_default()
}

pub(super) fn is_credential_file(file: &Path) -> bool {
    CREDENTIAL_FILES.iter().any(|end| file.ends_with(end))
}

pub(super) fn is_likely(file: &Path) -> bool {
    is_credential_file(file)
        || file.parent().is_some_and(|folder| folder.ends_with(".ssh"))
        || is_likely_name(&file.file_name().unwrap_or_default().to_string_lossy())
}

/// Whether a file of this name in a project is worth reading for keys and logins.
pub(super) fn is_likely_name(name: &str) -> bool {
    let has_ending = name.rsplit_once('.').is_some_and(|(_, end)| ["pem", "key", "p8"].contains(&end));
    has_ending || name.starts_with("id_") || CREDENTIAL_FILES.contains(&name)
}

/// The start of a regular file. A pipe would block.
pub(super) fn read(file: &Path) -> Option<String> {
    let opened = file.is_file().then(|| std::fs::File::open(file).ok())??;
    let mut bytes = Vec::new();
    opened.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
    Some(text::normalize(&String::from_utf8_lossy(&bytes)))
}

/// The encoded lines of each private key in a text, also in a JSON string or under a cipher's header.
pub(super) fn private_key_lines(text: &str) -> Vec<&str> {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let blocks = text.split("-----BEGIN ").skip(1).filter_map(|block| {
        let (label, rest) = block.split_once("-----")?;
        label.contains("PRIVATE KEY").then_some(rest.split_once("-----END ")?.0)
    });
    let mut found = Vec::new();
    for block in blocks {
        let lines = block.lines().flat_map(|line| line.split("\\n"));
        let lines = lines.map(|line| line.trim_matches(|c: char| c.is_whitespace() || "\"',".contains(c)));
        // What precedes the first full line is code or a header.
        let encoded = lines.filter(|line| line.chars().all(is_base64));
        found.extend(encoded.skip_while(|line| line.len() < shapes::SHORTEST_KEY_LINE));
    }
    found
}

/// The name and the value of each secret in a credential file.
pub(super) fn logins(text: &str) -> Vec<(String, String)> {
    let mut fields = Vec::new();
    if let Ok(json) = serde_json::from_str(text) {
        json_fields(&json, &mut fields);
    } else {
        fields.extend(text.lines().filter_map(assignment));
        // As in `.netrc`.
        let words: Vec<_> = text.split_whitespace().collect();
        if words.contains(&"machine") || words.contains(&"login") {
            let pairs = words.windows(2).filter(|pair| pair[0] == "password");
            fields.extend(pairs.map(|pair| (pair[0].to_owned(), pair[1].trim_matches('"').to_owned())));
        }
    }
    fields.retain(|(name, _)| is_secret_name(name) || SECRET_FIELDS.contains(&name.as_str()));
    for login in shapes::url_logins(text) {
        fields.extend(text[login].split_once(':').map(|(user, password)| (user.into(), password.into())));
    }
    fields
}

/// `name = value` or `name: value`. In `.npmrc`, a registry's address may precede the name.
fn assignment(line: &str) -> Option<(String, String)> {
    let at = [line.find('='), line.find(": ")].into_iter().flatten().min()?;
    let name = line[..at].trim().rsplit([':', ' ']).next()?;
    Some((name.to_owned(), line[at + 1..].trim().trim_matches(['"', '\'']).to_owned()))
}

fn json_fields(json: &Value, fields: &mut Vec<(String, String)>) {
    for item in json.as_array().into_iter().flatten() {
        json_fields(item, fields);
    }
    for (name, value) in json.as_object().into_iter().flatten() {
        match value {
            Value::String(text) => fields.push((name.clone(), text.clone())),
            _ => json_fields(value, fields),
        }
    }
}
