//! Finds secrets by their own shape, or by the words before them.

use std::ops::Range;

use super::names::{alphanumeric_runs, has_letter_and_digit, is_common, is_secret_name};
use crate::sys::text;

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

/// A token has so many letters and digits in a row, and a name such as `npm_config_cache_2` has not.
const SHORTEST_RANDOM_RUN: usize = 12;
/// Every line of a private key but the last is longer.
pub(super) const SHORTEST_KEY_LINE: usize = 40;

/// What follows each of these, up to the end of the word, is secret.
const LEAD_INS: [&str; 6] = [
    "authorization: bearer ",
    "authorization: basic ",
    "authorization: token ",
    "hooks.slack.com/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
];

/// What follows each of these is secret unless it is an ordinary word.
const PROSE_LEAD_INS: [&str; 4] = ["bearer ", "password ", "password is ", "password to "];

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

/// The tokens of known issuers, and private keys.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    issued_tokens(text).chain(private_keys(text))
}

pub(super) fn issued_tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    words(text).filter_map(|word| token(text, &word))
}

/// What stands where a password would.
pub(super) fn likely_passwords(text: &str) -> Vec<Range<usize>> {
    let mut spans = after_lead_ins(text);
    spans.extend(url_logins(text));
    for word in words(text) {
        spans.extend(named_value(text, &word));
        spans.extend(flagged_passwords(text, word));
    }
    spans.retain(|span| !is_common(&text[span.clone()]) && !is_substitution(&text[span.clone()]));
    spans
}

/// It names a secret and is none. A command that is shown before it runs must show all that it runs.
fn is_substitution(value: &str) -> bool {
    value.starts_with('$') || ["$(", "${", "`", "<("].iter().any(|sign| value.contains(sign))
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
    let is_random = |run: &str| {
        run.len() >= SHORTEST_RANDOM_RUN
            && run.contains(|c: char| c.is_ascii_digit() || c.is_ascii_uppercase())
    };
    let looks_random = alphanumeric_runs(&text[whole.clone()]).any(is_random);
    (whole.len() >= SHORTEST_TOKEN && looks_random).then_some(whole)
}

/// The value in `NAME=value`, `"name": "value"` and `--name value`, unless it reads as prose or code.
fn named_value(text: &str, word: &Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let is_flag = name.starts_with("--");
    let rest = text[word.end..].trim_start_matches(['"', '\'', '\\']).trim_start_matches(' ');
    let after_sign = rest.strip_prefix(['=', ':']).or(is_flag.then_some(rest))?;
    if !is_secret_name(name) || after_sign.starts_with(['=', ':', '>', '-']) {
        return None;
    }
    let span = value_at(text, after_sign)?;
    let value = &text[span.clone()];
    let is_quoted = text[..span.start].ends_with(['"', '\'']);
    let is_assigned = text[word.end..span.start] == *"=";
    let is_variable = !name.contains(char::is_lowercase);
    let is_code = value.contains(['(', ')', '[', '.', ',', '_']) || is_secret_name(value);
    let is_secret =
        is_quoted || is_flag || (is_assigned && (is_variable || !is_code)) || looks_like_password(value);
    is_secret.then_some(span)
}

/// Unlike a word, a call or a name such as `sha256`.
fn looks_like_password(value: &str) -> bool {
    let word = value.trim_end_matches(['.', ',']);
    word.len() >= 7 && has_letter_and_digit(word) && !word.contains(['(', '[', '<'])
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
        _ => until(text, start, |c| ends_value(c) || ";&|".contains(c)),
    })
}

fn after_lead_ins(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let after = |lead: &'static str| {
        lower.match_indices(lead).map(move |(at, _)| until(text, at + lead.len(), ends_value))
    };
    let always = LEAD_INS.into_iter().flat_map(after).filter(|span| span.len() >= 8);
    let in_prose =
        PROSE_LEAD_INS.into_iter().flat_map(after).filter(|span| looks_like_password(&text[span.clone()]));
    always.chain(in_prose).collect()
}

/// The `user:password` of a URL.
pub(super) fn url_logins(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("://").filter_map(|(at, _)| {
        let authority = until(text, at + 3, |c| c == '/' || ends_value(c));
        let login = authority.start..authority.start + text[authority].rfind('@')?;
        text[login.clone()].contains(':').then_some(login)
    })
}

pub(super) fn private_keys(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("PRIVATE KEY-----").filter_map(|(at, header)| {
        let is_opening = text[..at].rsplit("-----").next()?.starts_with("BEGIN");
        let start = at + header.len();
        is_opening.then(|| start..start + key_length(&text[start..]))
    })
}

/// Only encoded lines count, so that a header alone can't hide the text after it.
fn key_length(rest: &str) -> usize {
    let (body, is_closed) = rest.split_once("-----END").map_or((rest, false), |(body, _)| (body, true));
    let is_margin = |c: char| c.is_whitespace() || "+-\"',".contains(c);
    let mut length = 0;
    for line in body.split_inclusive('\n') {
        let encoded = line.trim_matches(is_margin);
        let is_base64 = encoded.chars().all(|c| c.is_ascii_alphanumeric() || "+/=\\".contains(c));
        let is_last = is_closed && body[length + line.len()..].chars().all(is_margin);
        if !is_base64 || !(encoded.is_empty() || encoded.len() >= SHORTEST_KEY_LINE || is_last) {
            break;
        }
        length += line.len();
    }
    if body[..length].chars().all(is_margin) { 0 } else { length }
}
