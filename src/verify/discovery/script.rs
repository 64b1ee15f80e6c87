//! Splits a shell script into commands. Unlike `sys::shell`, it keeps quotes, so that a word can be run again.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::{Captures, Regex};

#[derive(Debug, Default)]
pub(super) struct Command {
    /// As written, with their quotes.
    pub(super) words: Vec<String>,
    /// The operator after it: `;`, `&&`, `||`, `|`, `&`, `(` or `)`.
    pub(super) end: &'static str,
    /// Its input or output is a file.
    pub(super) is_redirected: bool,
}

pub(super) fn split(script: &str) -> Vec<Command> {
    let (mut commands, mut command) = (Vec::new(), Command::default());
    let (mut rest, mut document_end) = (script, None::<String>);
    loop {
        rest = rest.trim_start_matches([' ', '\t', '\r']);
        let operator =
            ["&&", "||", "|", "&", ";", "(", ")", "\n"].into_iter().find(|op| rest.starts_with(op));
        if rest.is_empty() {
            command.end = ";";
            commands.push(command);
            return commands;
        } else if let Some(after) = rest.strip_prefix("\\\n") {
            rest = after;
        } else if rest.starts_with('#') {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if let Some(found) = REDIRECTION.find(rest) {
            let target = &rest[found.end()..];
            let (word, after) = target.split_at(word_length(target));
            if found.as_str().trim_end().trim_end_matches('-') == "<<" {
                document_end = Some(unquote(word));
            }
            command.is_redirected |= !found.as_str().ends_with('&') && word != "/dev/null";
            rest = after;
        } else if let Some(operator) = operator {
            rest = &rest[operator.len()..];
            if operator == "\n" {
                if let Some(end) = document_end.take() {
                    rest = after_line(rest, &end);
                }
                if command.words.is_empty() {
                    continue;
                }
            }
            command.end = if operator == "\n" { ";" } else { operator };
            commands.push(std::mem::take(&mut command));
        } else {
            let (word, after) = rest.split_at(word_length(rest).max(1));
            command.words.push(word.replace("\\\n", ""));
            rest = after;
        }
    }
}

static REDIRECTION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^[0-9&]?(?:<<<|<<-?|>>|[<>]&?) *").expect("a valid pattern"));

fn after_line<'a>(text: &'a str, wanted: &str) -> &'a str {
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        offset += line.len();
        if line.trim() == wanted {
            break;
        }
    }
    &text[offset..]
}

fn word_length(text: &str) -> usize {
    let mut closers = Vec::new();
    let (mut previous, mut chars) = (' ', text.char_indices());
    while let Some((index, c)) = chars.next() {
        match (closers.last().copied(), c) {
            (Some(closer), _) if closer == c => drop(closers.pop()),
            (Some('\''), _) => {}
            (_, '\\') => drop(chars.next()),
            (_, '(') if previous == '$' => closers.push(')'),
            (_, '{') if previous == '$' => closers.push('}'),
            (_, '`' | '"') => closers.push(c),
            (Some('"'), _) => {}
            (_, '\'') => closers.push(c),
            (Some(_), '(') => closers.push(')'),
            (None, ' ' | '\t' | '\r' | '\n' | ';' | '&' | '|' | '(' | ')' | '<' | '>') => return index,
            _ => {}
        }
        previous = c;
    }
    text.len()
}

pub(super) fn unquote(word: &str) -> String {
    shell_words::split(word).map_or_else(|_| word.to_owned(), |parts| parts.join(" "))
}

/// `text` as one word.
pub(super) fn quote(text: &str) -> String {
    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./=:,@+".contains(c)) {
        text.to_owned()
    } else if text.contains(['"', '$', '`', '\\', '!']) {
        crate::sys::shell::quote(text)
    } else {
        format!("\"{text}\"")
    }
}

/// The name of the program in `word`, without its folder.
pub(super) fn program(word: &str) -> String {
    let path = word.replace(['"', '\''], "");
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let suffixes = [".exe", ".cmd", ".bat", ".phar"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(name).to_owned()
}

/// The value after one of the `flags`, or after its `=`.
pub(super) fn flag_value(words: &[String], flags: &[&str]) -> Option<String> {
    flag_values(words, flags).into_iter().next()
}

pub(super) fn flag_values(words: &[String], flags: &[&str]) -> Vec<String> {
    let value = |(index, word): (usize, &String)| match word.split_once('=') {
        Some((flag, value)) if flags.contains(&flag) => Some(unquote(value)),
        _ => words.get(index + 1).filter(|_| flags.contains(&word.as_str())).map(|value| unquote(value)),
    };
    words.iter().enumerate().filter_map(value).collect()
}

/// The positions of the words that are neither flags nor the values of `flags_with_value`.
pub(super) fn operands(words: &[String], flags_with_value: &[&str]) -> Vec<usize> {
    let is_value = |index: usize| index > 0 && flags_with_value.contains(&words[index - 1].as_str());
    let is_flag = |index: usize| words[index].trim_start_matches(['"', '\'']).starts_with(['-', '+']);
    (0..words.len()).filter(|index| !is_flag(*index) && !is_value(*index)).collect()
}

/// The words with the variables that are known put in.
pub(super) fn expand(words: &[String], values: &BTreeMap<String, String>) -> Vec<String> {
    static VARIABLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$(?:(\w+|@)|\{(\w+|@)(?::?-([^}]*))?\})").expect("a valid pattern"));
    let value = |found: &Captures| {
        let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
        let known = values.get(name).map(String::as_str).filter(|value| value.len() < 4096);
        known.or(found.get(3).map(|default| default.as_str())).unwrap_or(&found[0]).to_owned()
    };
    let expand_word = |word: &String| {
        if word.starts_with('\'') || !word.contains('$') {
            return vec![word.clone()];
        }
        let word = if ["\"$@\"", "\"${@}\""].contains(&word.as_str()) { "$@" } else { word };
        let expanded = VARIABLE.replace_all(word, value);
        match split(&expanded).as_slice() {
            [only] if !only.is_redirected && !word.contains('=') => only.words.clone(),
            [only] if only.words.len() == 1 && !only.is_redirected => only.words.clone(),
            _ => vec![word.to_owned()],
        }
    };
    words.iter().flat_map(expand_word).collect()
}

/// The script inside the `$(...)` of a word.
pub(super) fn substitution(word: &str) -> Option<&str> {
    word.get(word.find("$(")? + 2..word.rfind(')')?)
}

/// Whether a word has no variable, and starts no program but one that lists files.
pub(super) fn is_known(word: &str) -> bool {
    let is_literal = |word: &str| {
        let is_quoted = word.len() > 1 && word.starts_with('\'') && word.matches('\'').count() == 2;
        !word.contains("${{") && ((is_quoted && word.ends_with('\'')) || !word.contains(['$', '`']))
    };
    let lists_files = |command: &Command| {
        let line = command.words.join(" ");
        ["git ls-files", "go list ", "find ", "grep "].iter().any(|start| line.starts_with(start))
            && !command.is_redirected
            && !["-exec", "-delete", "-ok", "-fprint", "-fls"].iter().any(|flag| line.contains(flag))
            && command.words.iter().all(|word| is_literal(word))
    };
    let inner = word.strip_prefix("$(").and_then(|rest| rest.strip_suffix(')'));
    is_literal(word) || inner.is_some_and(|inner| split(inner).iter().all(lists_files))
}
