//! Small operations on text that came from a user, a file or a model.

pub(crate) use super::truncation::{abridge, head, tail};
use super::{Error, Result};

pub(crate) const NO_BREAK_SPACE: char = '\u{a0}';

/// Without a BOM and with LF line ends.
pub(crate) fn normalize(saved: &str) -> String {
    let text = saved.trim_start_matches('\u{feff}');
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}

/// With plain spaces for the no-break ones around the `:` or `=` of a line's first key.
/// Each becomes two, so that every byte keeps its place.
pub(crate) fn with_plain_spaces_at_keys(text: &str) -> String {
    let is_space = |c: char| matches!(c, ' ' | NO_BREAK_SPACE);
    let mut plain = String::with_capacity(text.len());
    for line in text.split_inclusive(['\r', '\n']) {
        let key = line.trim_start_matches([' ', '\t', '-']);
        let after_key = key.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "-_\"".contains(c));
        let value = after_key.trim_start_matches(is_space).strip_prefix([':', '=']);
        let value = value.map_or(line, |value| value.trim_start_matches(is_space));
        plain.extend([&line[..line.len() - value.len()].replace(NO_BREAK_SPACE, "  "), value]);
    }
    plain
}

/// What to add to a parser's complaint about line `number`, counted from 1, if it has a no-break space.
pub(crate) fn no_break_space_on(text: &str, number: usize) -> Option<String> {
    let has_one = text.lines().nth(number.checked_sub(1)?)?.contains(NO_BREAK_SPACE);
    has_one.then(|| format!("line {number} has a no-break space (U+00A0): type a plain space there"))
}

/// Without escape sequences, direction overrides and control characters other than newline and tab.
pub(crate) fn printable(text: &str) -> String {
    let overrides_direction = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let shows = |&c: &char| matches!(c, '\n' | '\t') || !(c.is_control() || overrides_direction(c));
    // A sequence that never ends would otherwise take all the later lines with it.
    let lines: Vec<_> = text.split('\n').map(console::strip_ansi_codes).collect();
    lines.join("\n").chars().filter(shows).collect()
}

/// Printable, on one line, and at most `columns` wide.
pub(crate) fn one_line(text: &str, columns: usize) -> String {
    let line =
        printable(head(text, columns.saturating_mul(16))).split_whitespace().collect::<Vec<_>>().join(" ");
    console::truncate_str(&line, columns, "…").into_owned()
}

/// A Markdown code block that nothing in `text` can close.
pub(crate) fn fenced(text: &str) -> String {
    // Taking out a control character later must not make a longer run.
    let longest_run =
        printable(text).split(|c| c != '`').chain(text.split(|c| c != '`')).map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end_matches('\n'))
}

/// Replaces each `{{name}}` in one pass, so that a value is never read as a template.
pub(crate) fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut parts = template.split("{{");
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let known = part.split_once("}}").and_then(|(name, rest)| {
            values.iter().find(|(known, _)| *known == name).map(|(_, value)| [*value, rest])
        });
        filled.extend(known.unwrap_or(["{{", part]));
    }
    filled.trim().to_owned()
}

/// The known word that `word` is most likely a misspelling of.
pub(crate) fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    all_nearest(word, known).first().copied()
}

/// The parts that are not empty, a paragraph each.
pub(crate) fn paragraphs(parts: &[&str]) -> String {
    parts.iter().map(|part| part.trim()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// As [`nearest`], with every word that is equally near.
pub(crate) fn all_nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    let allowed = if word.len() < 7 { 1 } else { 2 };
    let word = word.to_lowercase();
    let similar = known.into_iter().filter(|known| known.len().abs_diff(word.len()) <= allowed);
    let distances = similar.map(|known| (strsim::damerau_levenshtein(&word, known), known));
    let near: std::collections::BTreeSet<_> =
        distances.filter(|(distance, _)| *distance <= allowed).collect();
    let least = near.first().map(|(distance, _)| *distance);
    near.into_iter().filter(|(distance, _)| Some(*distance) == least).map(|(_, known)| known).collect()
}

/// "1 file", "2 files".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few, and how many more there are.
pub(crate) fn listed(names: &[String], most: usize) -> String {
    let shown: Vec<_> = names.iter().take(most).map(|name| one_line(name, 120)).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Refuses a name that could leave its folder or be taken for a flag. `what` is for the error.
pub(crate) fn check_name(what: &str, name: &str) -> Result<()> {
    let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
    if starts_well && name.len() <= 64 && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    {
        return Ok(());
    }
    Err(Error::usage(format!("{:?} is not a valid {what}", head(name, 80)))
        .with_hint("use up to 64 letters, digits, `-` and `_`, starting with a letter or digit"))
}

/// The first words of `text` as a valid name, or `fallback` when it has none in ASCII.
pub(crate) fn slug(text: &str, fallback: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let joined = words.take(6).collect::<Vec<_>>().join("-").to_lowercase();
    if joined.is_empty() { fallback.to_owned() } else { head(&joined, 40).trim_end_matches('-').to_owned() }
}

/// Twelve hex digits that stand for `bytes`, the same in every release.
pub(crate) fn digest(bytes: impl AsRef<[u8]>) -> String {
    uuid::Uuid::new_v5(&uuid::Uuid::NAMESPACE_OID, bytes.as_ref()).simple().to_string()[..12].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_unfinished_escape_sequence_ends_with_its_line() {
        assert_eq!(printable("a \x1b]0;title\nb\x1bPq\n\nc\n"), "a \nb\n\nc\n");
    }

    #[test]
    fn a_value_is_never_read_as_a_template() {
        assert_eq!(fill("{{a}} {{b}} {{c}}", &[("a", "{{b}}"), ("b", "2")]), "{{b}} 2 {{c}}");
    }

    #[test]
    fn a_fence_outlasts_the_backticks_inside() {
        assert_eq!(fenced("a\n````\nb\n"), "`````\na\n````\nb\n`````");
    }

    #[test]
    fn terminal_controls_are_dropped() {
        assert_eq!(printable("a\x1b[31mb\x07\r\u{202e}c\n\td"), "abc\n\td");
    }

    #[test]
    fn cuts_fall_between_characters() {
        assert_eq!(abridge("世界世界世界", 8), "世\n[… 12 bytes left out …]\n界");
    }
}
