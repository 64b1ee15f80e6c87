//! Finds the comments and attributes that the work has added to silence a check, and takes them out.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::ecosystems::{Tool, table};
use crate::sys::{Result, text};
use crate::workspace::{Snapshots, outline};

/// Linters read these too.
const OTHER_KINDS: [&str; 14] =
    ["pyi", "vue", "svelte", "astro", "css", "scss", "less", "c", "h", "cc", "cxx", "hpp", "kts", "bash"];
const COMMENT_STARTS: [&str; 4] = ["#", "//", "/*", "<!--"];
/// An edited line keeps its comment. Below this, it is another line.
const SIMILAR: f64 = 0.5;
const MOST_COMPARED: usize = 200;
/// Of a line, so that minified code costs no more than other code.
const CONTEXT_BYTES: usize = 300;

static COMMENT: LazyLock<Regex> = LazyLock::new(|| any_of(|tool| tool.silencing_comments, "(?i-u:", ")"));
static CODE: LazyLock<Regex> = LazyLock::new(|| any_of(|tool| tool.silencing_code, "(?:", ")"));

fn any_of(patterns: fn(&Tool) -> &'static [&'static str], open: &str, close: &str) -> Regex {
    let all: Vec<_> = table::tools().flat_map(patterns).copied().collect();
    Regex::new(&format!("{open}{}{close}", all.join("|"))).expect("the patterns are valid")
}

/// A file in which the work has added some.
pub(super) struct SilencedFile {
    pub(super) path: String,
    pub(super) descriptions: Vec<String>,
    /// Its text without them.
    pub(super) without: String,
}

struct Silencer<'a> {
    place: Range<usize>,
    is_comment: bool,
    /// With the rules that it names.
    words: &'a str,
    /// The code that it is about.
    code: &'a str,
}

pub(super) fn added(
    snapshots: &Snapshots,
    [from, to]: [&str; 2],
    changed: &[String],
) -> Result<Vec<SilencedFile>> {
    let is_linted = |path: &&String| {
        outline::is_source(path) || path.rsplit_once('.').is_some_and(|(_, kind)| OTHER_KINDS.contains(&kind))
    };
    let paths: Vec<_> = changed.iter().filter(is_linted).cloned().collect();
    Ok(added_between(&paths, &snapshots.read(from, &paths)?, &snapshots.read(to, &paths)?))
}

/// All files are taken together, since code may move with its comments.
fn added_between(paths: &[String], old: &[String], new: &[String]) -> Vec<SilencedFile> {
    let mut unmatched = HashMap::<_, HashMap<&str, usize>>::new();
    for silencer in old.iter().flat_map(|text| find(text)) {
        *unmatched.entry(silencer.words).or_default().entry(silencer.code).or_default() += 1;
    }
    let mut added: Vec<_> = new.iter().map(|text| find(text)).collect();
    for file in &mut added {
        file.retain(|new| !take(unmatched.get_mut(new.words).and_then(|old| old.get_mut(new.code))));
    }
    for old in unmatched.values_mut() {
        old.retain(|_, count| *count > 0);
    }
    for file in &mut added {
        file.retain(|new| {
            let mut candidates = unmatched.get_mut(new.words).into_iter().flatten().take(MOST_COMPARED);
            let similar = candidates
                .find(|(code, count)| **count > 0 && strsim::sorensen_dice(code, new.code) >= SIMILAR);
            !take(similar.map(|(_, count)| count))
        });
    }
    let files = paths.iter().zip(new).zip(added).filter(|(_, added)| !added.is_empty());
    files.map(|((path, text), added)| SilencedFile::new(path, text, &added)).collect()
}

/// Takes one off the count, and says whether there was one.
fn take(count: Option<&mut usize>) -> bool {
    count.filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}

/// In the order of the text.
fn find(source: &str) -> Vec<Silencer<'_>> {
    let comments = COMMENT.find_iter(source).map(|found| (found.range(), true));
    let code = CODE.find_iter(source).map(|found| (found.range(), false));
    let mut found = Vec::new();
    for (place, is_comment) in comments.chain(code) {
        let before = text::tail(&source[..place.start], CONTEXT_BYTES);
        let before = before.rsplit('\n').next().unwrap_or_default();
        let mut after = text::head(&source[place.start..], 2 * CONTEXT_BYTES).lines();
        let rest_of_line = after.next().unwrap_or_default();
        let comment_start = COMMENT_STARTS.iter().filter_map(|start| before.find(start)).min();
        let is_in_comment = comment_start.is_some() || before.trim_start().starts_with('*');
        let is_in_word =
            before.ends_with(char::is_alphanumeric) && rest_of_line.starts_with(char::is_alphanumeric);
        if is_comment != is_in_comment || is_in_word {
            continue;
        }
        let code = match before[..comment_start.unwrap_or(before.len())].trim() {
            "" | "*" | "{" => after.next().unwrap_or_default().trim(),
            code => code,
        };
        let words = if is_comment { rest_of_line.trim() } else { &source[place.clone()] };
        found.push(Silencer { place, is_comment, words, code });
    }
    found.sort_by_key(|silencer| silencer.place.start);
    found
}

impl SilencedFile {
    fn new(path: &str, source: &str, added: &[Silencer]) -> Self {
        let mut file = Self { path: path.to_owned(), descriptions: Vec::new(), without: String::new() };
        let (mut done, mut line) = (0, 1);
        for Silencer { place, is_comment, words, .. } in added {
            // It lies inside the last one.
            if place.start < done {
                continue;
            }
            line += source[done..place.start].matches('\n').count();
            file.descriptions.push(format!("{path}:{line} has `{}`", text::one_line(words, 60)));
            file.without += &source[done..place.start];
            done = place.end;
            if *is_comment {
                done += file.disarm_comment(&source[place.clone()], &source[done..]);
            } else {
                done += file.drop_line_if_empty(&source[done..]);
            }
            line += source[place.start..done].matches('\n').count();
        }
        file.without += &source[done..];
        file
    }

    /// Keeps the layout that a formatter wants. Gives how much of the `rest` goes with the `marker`.
    fn disarm_comment(&mut self, marker: &str, rest: &str) -> usize {
        let before = self.without.trim_end_matches(' ');
        let code = ["#", "//"]
            .iter()
            .find_map(|start| before.strip_suffix(start))
            .map(|code| code.trim_end_matches([' ', '\t']));
        let length = rest.find(['#', '\r', '\n']).unwrap_or(rest.len());
        match code {
            // A tool may let only its own comments make a line too long.
            Some(code) if !code.is_empty() && !code.ends_with('\n') && !rest[length..].starts_with('#') => {
                self.without.truncate(code.len());
                length
            }
            _ => {
                self.without += &marker.replace(char::is_alphabetic, "x");
                0
            }
        }
    }

    /// After an attribute was left out. Gives how much of the `rest` goes with it.
    fn drop_line_if_empty(&mut self, rest: &str) -> usize {
        let indented = self.without.trim_end_matches([' ', '\t']);
        let is_alone = indented.is_empty() || indented.ends_with('\n');
        match rest.split_inclusive('\n').next() {
            Some(end) if is_alone && end.trim().is_empty() => {
                self.without.truncate(indented.len());
                end.len()
            }
            _ => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    fn without(old: &str, new: &str) -> Option<String> {
        let added = super::added_between(&["a".to_owned()], &[old.to_owned()], &[new.to_owned()]);
        added.into_iter().next().map(|file| file.without)
    }

    #[test]
    fn what_the_work_adds_is_taken_out() {
        for (new, wanted) in [
            ("// @ts-nocheck\nlet a\n", "// @xx-xxxxxxx\nlet a\n"),
            ("import os  # NOQA: F401\r\n", "import os\r\n"),
            ("/**\n * @codeCoverageIgnore\n */\n", "/**\n * @xxxxxxxxxxxxxxxxxx\n */\n"),
            (
                "mod a {\n    #[allow(\n        dead_code,\n    )]\n    fn b() {}\n}\n",
                "mod a {\n    fn b() {}\n}\n",
            ),
            ("@SuppressWarnings(\"all\") class A {}\n", " class A {}\n"),
        ] {
            assert_eq!(without("", new).as_deref(), Some(wanted));
        }
    }

    #[test]
    fn one_that_was_there_stays_although_its_line_is_edited() {
        let old = "total = add(first, second)  # type: ignore[call-arg]\n";
        assert_eq!(without(old, &format!("\n{}", old.replace("second", "second, third"))), None);
        assert!(without(old, &old.replace("[call-arg]", "")).is_some());
        assert!(without(old, &old.repeat(2)).is_some());
        assert!(without(old, "import zlib  # type: ignore[call-arg]\n").is_some());
        assert_eq!(without("", "noqa = nanoseconds  # in nanoseconds\n// #[allow(dead_code)]\n"), None);
    }
}
