//! Text for places that have no code block, such as a title, where GitHub must not act on it.

use regex::Regex;

/// It mentions nobody and closes no issue.
pub(super) fn line(text: &str) -> String {
    let mention = Regex::new(r"(^|[^A-Za-z0-9])@([A-Za-z0-9])").expect("a valid pattern");
    // A word joiner has no width.
    without_closing(&mention.replace_all(text, "${1}@\u{2060}${2}"))
}

/// GitHub closes an issue only where the reference directly follows the keyword.
pub(super) fn without_closing(text: &str) -> String {
    let closing = r"(?i-u:\b(close[sd]?|fix(?:e[sd])?|resolve[sd]?))(:?[ \t]+|:)([\w./-]*#\d|(?i-u:gh)-\d|https?://\S+/issues/\d)";
    Regex::new(closing).expect("a valid pattern").replace_all(text, "${1} issue ${3}").into_owned()
}
