//! The values of secret variables and of `.env` files, which have no shape to know them by.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::names::{alphanumeric_runs, has_letter_and_digit, is_common, is_secret_name};
use super::{dotenv, shapes};
use crate::sys::Env;

/// Parts of a name that make a value in a `.env` file a secret.
const NAME_PARTS: [&str; 9] = ["KEY", "SECRET", "TOKEN", "PASS", "PASSWORD", "PW", "SALT", "DSN", "WEBHOOK"];
/// The shortest start or end of a value that is recognised where a text was cut.
const FRAGMENT_BYTES: usize = 12;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct KnownValue {
    /// Of its variable.
    pub(super) name: String,
    /// In lower case, since titles and names change the case of their words.
    pub(super) value: String,
    /// Otherwise it may be a plain setting, such as a bucket's name.
    pub(super) is_certain: bool,
}

/// `project_name` is no secret, even where it is also the password of a database for development.
pub(super) fn collect(env: &Env, files: &[PathBuf], project_name: &str) -> Vec<KnownValue> {
    let mut known = BTreeSet::new();
    let mut public = BTreeSet::from([project_name.to_ascii_lowercase()]);
    for (name, value) in env.text_vars() {
        known.extend(url_passwords(name, value));
        if is_secret_name(name) {
            known.extend(lines(name, value, true));
        }
    }
    for file in files {
        let is_template = dotenv::is_template(file);
        for (name, value) in dotenv::read(file) {
            let found = in_env_file(&name, &value);
            if is_template {
                public.extend(found.into_iter().map(|placeholder| placeholder.value));
            } else {
                known.extend(found);
            }
        }
    }
    known.into_iter().filter(|known| !public.contains(&known.value)).collect()
}

fn in_env_file(name: &str, value: &str) -> Vec<KnownValue> {
    let last_part = name.rsplit('_').next().unwrap_or_default().to_ascii_uppercase();
    let is_named_so = is_secret_name(name) || NAME_PARTS.contains(&last_part.as_str());
    let is_random = alphanumeric_runs(value).any(|run| run.len() >= 16 && has_letter_and_digit(run));
    let is_unusual = value.len() >= 12 && has_letter_and_digit(value) && !value.contains([' ', '/', ':']);
    let mut found = url_passwords(name, value);
    if is_named_so || is_random || is_unusual {
        found.extend(lines(name, value, is_named_so || is_random));
    }
    found
}

fn url_passwords(name: &str, value: &str) -> Vec<KnownValue> {
    let logins = shapes::url_logins(value).filter_map(|login| value[login].split_once(':'));
    let passwords = logins.filter(|(user, password)| user != password);
    passwords.flat_map(|(_, password)| lines(name, password, true)).collect()
}

/// Each line counts by itself, since output indents or prefixes them.
pub(super) fn lines(name: &str, value: &str, is_certain: bool) -> Vec<KnownValue> {
    let distinctive = value.lines().map(str::trim).filter(|line| is_distinctive(line));
    distinctive
        .map(|line| KnownValue { name: name.to_owned(), value: line.to_ascii_lowercase(), is_certain })
        .collect()
}

/// Whether a text that holds it is unlikely to do so by chance.
fn is_distinctive(value: &str) -> bool {
    let shortest = if has_letter_and_digit(value) { 7 } else { 8 };
    let is_reference = ["${", "$(", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let is_path = Path::new(value).is_absolute() && Path::new(value).exists();
    let is_pem_header = value.starts_with("-----") && value.matches("-----").count() == 2;
    value.len() >= shortest && !is_common(value) && !is_reference && !is_path && !is_pem_header
}

impl KnownValue {
    /// Where it is in a text in lower case: whole, or cut off by the end of a line or by an ellipsis.
    pub(super) fn spans(&self, text: &str) -> Vec<Range<usize>> {
        let value = self.value.as_str();
        let mut spans: Vec<_> = text.match_indices(value).map(|(at, _)| at..at + value.len()).collect();
        // The start of a URL is public.
        if value.len() <= FRAGMENT_BYTES || !value.is_ascii() || value.contains("://") {
            return spans;
        }
        for (start, _) in text.match_indices(&value[..FRAGMENT_BYTES]) {
            let end = start + shared_length(text[start..].bytes(), value.bytes());
            let after = &text[end..];
            if after.is_empty() || after.starts_with(['\n', '…']) || after.starts_with("...") {
                spans.push(start..end);
            }
        }
        for (at, _) in text.match_indices(&value[value.len() - FRAGMENT_BYTES..]) {
            let end = at + FRAGMENT_BYTES;
            let start = end - shared_length(text[..end].bytes().rev(), value.bytes().rev());
            let before = &text[..start];
            if before.is_empty() || before.ends_with(['\n', '…']) || before.ends_with("...") {
                spans.push(start..end);
            }
        }
        spans
    }
}

fn shared_length(one: impl Iterator<Item = u8>, other: impl Iterator<Item = u8>) -> usize {
    one.zip(other).take_while(|(one, other)| one == other).count()
}
