//! What a name or a value says about whether it is a secret.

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

/// Settings, placeholders, and the words that follow a flag's name in a sentence.
const COMMON_VALUES: &str = "true false yes no on off none null nil undefined enabled disabled required optional \
    default localhost development production staging test testing example changeme change-me change_me placeholder \
    redacted secret password postgres username include same-origin \
    a an and argument as flag for from if in is of option or parameter so that the to was when with";

/// Whether a variable, flag or field of this name holds a secret.
pub(crate) fn is_secret_name(name: &str) -> bool {
    let letters: String = name.chars().filter(char::is_ascii_alphabetic).collect::<String>().to_lowercase();
    NAME_ENDINGS.iter().any(|ending| letters.ends_with(ending))
        || ["_KEY", "_PAT", "_PASS", "_PWD"].iter().any(|ending| name.ends_with(ending))
}

pub(super) fn is_common(value: &str) -> bool {
    let word = value.trim_matches(|c: char| c.is_ascii_punctuation());
    COMMON_VALUES.split(' ').any(|common| common.eq_ignore_ascii_case(word))
}

pub(super) fn has_letter_and_digit(value: &str) -> bool {
    value.contains(|c: char| c.is_ascii_alphabetic()) && value.contains(|c: char| c.is_ascii_digit())
}

/// The stretches of letters and digits.
pub(super) fn alphanumeric_runs(value: &str) -> impl Iterator<Item = &str> {
    value.split(|c: char| !c.is_ascii_alphanumeric())
}
