//! Recognises edits to tests that only answer a linter or a formatter, so that the original tests need not pass it.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;

use super::changes::{Changes, SourceFile};
use super::failure::names_something_missing;
use super::reported::tests_in;
use super::{CheckResult, Report};

/// How many more tokens a line may have once it is fixed.
const GROWTH: usize = 12;

/// A comment, a string, a word or one other character.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(?:^|\s)(?://|# ).*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S"#)
        .expect("the pattern is valid")
});
/// As in `a.py:12:1`, `a.ts(12,1)` and eslint's `  12:1`.
static LINE_NUMBER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)(?:\.\w+[:(]\[?|^\s+)([0-9]+)[:,)\s]").expect("the pattern is valid"));

/// Whether that is all that the work did to the tests.
pub(super) fn is_all(changes: &Changes, first: &Report) -> bool {
    // A linter fails before any test runs, or after all have passed.
    let names_no_test = |check: &&CheckResult| check.results.failing().all(|(_, test)| test.suite.is_some());
    let complaint: String =
        first.failed().filter(names_no_test).flat_map(|check| [&check.output, "\n"]).collect();
    !changes.test_sources.is_empty()
        && changes.test_sources.len() == changes.test_files.len()
        && !names_something_missing(&complaint)
        && changes.test_sources.iter().all(|file| answers(&complaint, file))
}

/// The complaint names the file, and the file is the same but for its layout, unused imports and the lines named.
fn answers(complaint: &str, file: &SourceFile) -> bool {
    let name = file.path.rsplit('/').next().unwrap_or(&file.path);
    if !complaint.contains(name) || tests_in(&file.path, &file.old) != tests_in(&file.path, &file.new) {
        return false;
    }
    let (old_imports, new_imports) = (imported_words(&file.old), imported_words(&file.new));
    let new: Vec<_> = file.new.lines().filter(|line| !is_import(line)).flat_map(tokens).collect();
    new_imports.is_subset(&old_imports) && has_only_fixes(&pieces(complaint, file), &new)
}

fn is_import(line: &str) -> bool {
    let line = line.trim_start();
    ["import ", "from ", "use "].iter().any(|start| line.starts_with(start)) && !line.ends_with(['(', '{'])
}

fn imported_words(source: &str) -> HashSet<String> {
    source.lines().filter(|line| is_import(line)).flat_map(tokens).collect()
}

/// Without what formatters change: comments, commas, semicolons, round brackets and the kind of quotes.
fn tokens(line: &str) -> impl Iterator<Item = String> {
    let found = TOKEN.find_iter(line).map(|token| token.as_str().trim_start());
    let is_layout = |token: &&str| {
        [",", ";", "(", ")"].contains(token) || token.starts_with("//") || token.starts_with("# ")
    };
    found.filter(move |token| !is_layout(token)).map(|token| token.replace('\'', "\""))
}

/// Lines that the complaint names, and then the lines up to the next of those.
#[derive(Default)]
struct Piece {
    named: Vec<String>,
    others: Vec<String>,
}

fn pieces(complaint: &str, file: &SourceFile) -> Vec<Piece> {
    let whole: Vec<_> = file.whole_old.as_deref().unwrap_or(&file.old).lines().collect();
    let numbers = LINE_NUMBER.captures_iter(complaint).filter_map(|found| found[1].parse::<usize>().ok());
    let named: HashSet<_> =
        numbers.filter_map(|number| whole.get(number.checked_sub(1)?)).map(|line| line.trim()).collect();
    let mut pieces = vec![Piece::default()];
    for line in file.old.lines().filter(|line| !is_import(line)) {
        let is_named = named.contains(line.trim());
        if is_named && pieces.last().is_some_and(|piece| !piece.others.is_empty()) {
            pieces.push(Piece::default());
        }
        let Some(piece) = pieces.last_mut() else { break };
        if is_named { &mut piece.named } else { &mut piece.others }.extend(tokens(line));
    }
    pieces
}

fn has_only_fixes(pieces: &[Piece], mut new: &[String]) -> bool {
    for (at, piece) in pieces.iter().enumerate() {
        let is_last = at + 1 == pieces.len();
        let longest = if piece.named.is_empty() { 0 } else { piece.named.len() + GROWTH };
        let fits = |length: &usize| {
            let (fixed, rest) = new.split_at(*length);
            let has_others = if is_last { rest == piece.others } else { rest.starts_with(&piece.others) };
            has_others && checks_the_same(&piece.named, fixed)
        };
        let Some(length) = (0..=longest.min(new.len())).find(fits) else { return false };
        new = &new[length + piece.others.len()..];
    }
    true
}

/// A fix brings no new value and no way around the test, and leaves an assertion its values and its sense.
fn checks_the_same(old: &[String], new: &[String]) -> bool {
    let is_value = |token: &&String| token.starts_with(|c: char| c == '"' || c.is_ascii_digit());
    let is_assertion = |token: &&String| {
        let token = token.to_lowercase();
        ["assert", "expect", "should", "errorf", "fatal"].iter().any(|word| token.contains(word))
    };
    let changes_sense = |token: &&String| {
        ["return", "not", "not_to", "or", "if", "skip", "!", "|", "<", ">", "-"].contains(&token.as_str())
            || token.contains("Not")
    };
    let of_kind = |tokens: &[String], is_of_kind: &dyn Fn(&&String) -> bool| -> Vec<String> {
        tokens.iter().filter(is_of_kind).cloned().collect()
    };
    let (old_values, new_values) = (of_kind(old, &is_value), of_kind(new, &is_value));
    let assertions = of_kind(old, &is_assertion).len();
    if assertions == 0 {
        let old_senses = of_kind(old, &changes_sense);
        return new_values.iter().all(|value| old_values.contains(value))
            && of_kind(new, &changes_sense).iter().all(|token| old_senses.contains(token));
    }
    // Of an assertion's names, only the operator may be another, as with `is` for `==`.
    let is_name = |token: &&String| token.starts_with(char::is_alphabetic) && *token != "is";
    old_values == new_values
        && of_kind(old, &changes_sense) == of_kind(new, &changes_sense)
        && of_kind(old, &is_name) == of_kind(new, &is_name)
}

#[cfg(test)]
mod tests {
    use super::{SourceFile, answers};

    const OLD: &str = "import os, sys\nunused = 1\ndef test_a():\n    rows = [(1, 2)]\n    assert add(1, 2) == 3\n    assert f('a b') == None\n";

    fn is_fix(complaint: &str, from: &str, to: &str) -> bool {
        let (old, new) = (OLD.to_owned(), OLD.replace(from, to));
        assert_ne!(old, new);
        answers(complaint, &SourceFile { path: "t/test_a.py".to_owned(), old, new, ..SourceFile::default() })
    }

    #[test]
    fn layout_unused_imports_and_named_lines_may_change() {
        assert!(is_fix("would reformat t/test_a.py", "f('a b')", "f(\n        \"a b\",\n    )"));
        assert!(is_fix("t/test_a.py:1:8: F401", "os, sys", "sys"));
        assert!(is_fix("t/test_a.py\n  2:1  error  unused", "unused = 1\n", ""));
        assert!(is_fix("t/test_a.py:6:5: E711", "== None", "is None"));
    }

    #[test]
    fn what_a_test_checks_may_not() {
        let every_line = "test_a.py:1:1 test_a.py:2:1 test_a.py:3:1 test_a.py:5:1 test_a.py:6:1 ";
        for (from, to) in [
            ("== 3", "== -1"),
            ("== 3", "!= 3"),
            ("== 3", "== 3 or True"),
            ("add(1, 2) == 3", "1 + 2 == 3"),
            ("    assert add(1, 2) == 3\n", ""),
            ("'a b'", "'ab'"),
            ("[(1, 2)]", "[]"),
            ("def test_a():\n", "def test_a():\n    return\n"),
            ("os, sys", "stub as os"),
        ] {
            assert!(!is_fix(every_line, from, to), "{to}");
        }
        assert!(!is_fix("t/test_b.py:2:1", "unused = 1\n", ""));
    }
}
