//! Takes secrets out of text that is about to be stored or sent.
//!
//! It uses no regular expressions: compiling them would cost a hook more than all its other work.

use std::ops::Range;
use std::sync::LazyLock;

use serde_json::Value;

use crate::sys::text;

const MARK: &str = "[redacted]";

/// How issuers begin their tokens.
const TOKEN_PREFIXES: [&str; 24] = [
    "ghp_",
    "gho_",
    "ghu_",
    "ghs_",
    "ghr_",
    "github_pat_",
    "glpat-",
    "sk-",
    "sk_live_",
    "sk_test_",
    "rk_live_",
    "xoxa-",
    "xoxb-",
    "xoxp-",
    "xoxr-",
    "xoxs-",
    "xapp-",
    "AKIA",
    "ASIA",
    "AIza",
    "npm_",
    "pypi-",
    "hf_",
    "eyJ",
];
const SHORTEST_TOKEN: usize = 20;

/// How the names of secrets end, without their punctuation.
const NAME_ENDINGS: [&str; 15] = [
    "token",
    "secret",
    "password",
    "passwd",
    "passphrase",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "accountkey",
    "credential",
    "credentials",
    "authorization",
    "cookie",
    "webhook",
];

/// What follows each of these, up to the end of the word, is secret.
const LEAD_INS: [&str; 6] = [
    "bearer ",
    "authorization: basic ",
    "authorization: token ",
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
];

/// A word of a command, and the flag after it whose value is a password.
const PASSWORD_FLAGS: [(&str, &str); 9] = [
    ("curl", " -u"),
    ("curl", " --user "),
    ("mysql", " -p"),
    ("mysqldump", " -p"),
    ("mariadb", " -p"),
    ("mongosh", " -p"),
    ("login", " -p"),
    ("sshpass", " -p"),
    ("redis-cli", " -a"),
];

/// The values of this process's secret variables, which have no shape to know them by.
static OWN_SECRETS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let secret = std::env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_secret_name));
    secret.filter_map(|(_, value)| value.into_string().ok()).filter(|value| value.len() >= 8).collect()
});

/// Whether a variable, flag or field of this name holds a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    NAME_ENDINGS.iter().any(|ending| letters.ends_with(ending))
        || ["_KEY", "_PAT", "_PASS", "_PWD"].iter().any(|ending| name.ends_with(ending))
}

pub(crate) fn redact(text: &str) -> String {
    let own = OWN_SECRETS.iter().flat_map(|secret| text.match_indices(secret.as_str()));
    let mut spans: Vec<_> = own.map(|(at, secret)| at..at + secret.len()).collect();
    for word in words(text) {
        spans.extend(token(text, &word).or_else(|| named_value(text, &word)));
        spans.extend(flagged_passwords(text, word));
    }
    spans.extend(after_lead_ins(text).into_iter().chain(url_logins(text)).chain(private_keys(text)));
    spans.sort_by_key(|span| span.start);

    let (mut redacted, mut done) = (String::new(), 0);
    for span in spans.into_iter().filter(|span| !span.is_empty()) {
        if span.start >= done {
            redacted.extend([&text[done..span.start], MARK]);
        }
        done = done.max(span.end);
    }
    redacted + &text[done..]
}

/// Redacts every string, and the whole of a field with a secret's name.
pub(crate) fn redact_json(value: &mut Value) {
    match value {
        Value::String(text) => *text = redact(text),
        Value::Array(items) => items.iter_mut().for_each(redact_json),
        Value::Object(fields) => {
            for (name, field) in fields {
                if is_secret_name(name) { *field = MARK.into() } else { redact_json(field) }
            }
        }
        _ => {}
    }
}

fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn words(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let word = until(text, next + text[next..].find(in_word)?, |c| !in_word(c));
        next = word.end;
        Some(word)
    })
}

fn until(text: &str, start: usize, ends: impl Fn(char) -> bool) -> Range<usize> {
    start..text[start..].find(ends).map_or(text.len(), |length| start + length)
}

fn ends_value(c: char) -> bool {
    c.is_whitespace() || "\"'`".contains(c)
}

fn token(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let prefix = TOKEN_PREFIXES.iter().find(|prefix| text[word.clone()].starts_with(**prefix))?;
    // A JSON web token has three parts.
    let whole =
        if *prefix == "eyJ" { until(text, word.start, |c| !in_word(c) && c != '.') } else { word.clone() };
    let looks_random = text[whole.clone()].contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase());
    (whole.len() >= SHORTEST_TOKEN && looks_random).then_some(whole)
}

/// The value in `NAME=value`, `"name": "value"` and `--name value`.
fn named_value(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let name = Some(&text[word.clone()]).filter(|name| is_secret_name(name))?;
    let rest = text[word.end..].trim_start_matches(['"', '\'', '\\']).trim_start_matches(' ');
    let value = rest.strip_prefix(['=', ':']).or(name.starts_with("--").then_some(rest))?;
    value_at(text, value)
}

/// The values of [`PASSWORD_FLAGS`] in the rest of a word's command.
fn flagged_passwords(text: &str, word: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let (name, end) = (&text[word.clone()], word.end);
    PASSWORD_FLAGS.iter().filter(move |(program, _)| *program == name).filter_map(move |(_, flag)| {
        let command = text::head(&text[end..], 1000).split(['|', ';', '\n']).next()?;
        value_at(text, &text[end + command.find(flag)? + flag.len()..])
    })
}

/// The word or quotation that starts `rest`, which is the end of `text`.
fn value_at(text: &str, rest: &str) -> Option<Range<usize>> {
    let value = rest.trim_start_matches([' ', '\\']);
    let start = text.len() - value.len();
    Some(match value.chars().next()? {
        quote @ ('"' | '\'') => until(text, start + 1, |c| c == quote || c == '\n'),
        _ => until(text, start, ends_value),
    })
}

fn after_lead_ins(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let found = LEAD_INS.iter().flat_map(|lead| lower.match_indices(lead));
    found.map(|(at, lead)| until(text, at + lead.len(), ends_value)).filter(|span| span.len() >= 8).collect()
}

/// The `user:password` of a URL.
fn url_logins(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, _)| {
        let authority = until(text, at + 3, |c| c == '/' || ends_value(c));
        let login = authority.start..authority.start + text[authority].rfind('@')?;
        text[login.clone()].contains(':').then_some(login)
    })
}

fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("PRIVATE KEY-----").filter_map(|(at, header)| {
        let is_opening = text[..at].rsplit("-----").next()?.starts_with("BEGIN");
        let start = at + header.len();
        is_opening.then(|| start..text[start..].find("-----END").map_or(text.len(), |length| start + length))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_their_surroundings_stay() {
        let token = format!("ghp_{}", "A1".repeat(18));
        for (text, expected) in [
            (format!("use {token}, é").as_str(), "use [redacted], é"),
            ("curl -s -u me:pw localhost | sort -u a", "curl -s -u [redacted] localhost | sort -u a"),
            ("mysql -u root -ppw db; mkdir -p a", "mysql -u root -p[redacted] db; mkdir -p a"),
            ("sshpass -p 'p w' ssh x", "sshpass -p '[redacted]' ssh x"),
            ("docker login -u me -p pw", "docker login -u me -p [redacted]"),
            ("DB_PASSWORD='a b' make", "DB_PASSWORD='[redacted]' make"),
            ("login --api-key abc --verbose", "login --api-key [redacted] --verbose"),
            (r#"{"client_secret": "abc", "n": 1}"#, r#"{"client_secret": "[redacted]", "n": 1}"#),
            ("-H 'Authorization: Bearer abcdefghij'", "-H 'Authorization: [redacted] [redacted]'"),
            ("psql postgres://me:p@ss@db/app", "psql postgres://[redacted]@db/app"),
            ("https://hooks.slack.com/services/T0/B0/x ok", "https://hooks.slack.com/[redacted] ok"),
            (
                "-----BEGIN PRIVATE KEY-----\nabc\n-----END PRIVATE KEY----- z",
                "-----BEGIN PRIVATE KEY-----[redacted]-----END PRIVATE KEY----- z",
            ),
        ] {
            assert_eq!(redact(text), expected);
        }
    }

    #[test]
    fn talk_about_secrets_is_kept() {
        let text = "fix the token parser in sk-learn-compatible-wrapper; max_tokens=5; ssh://git@host/repo";
        assert_eq!(redact(text), text);
    }
}
