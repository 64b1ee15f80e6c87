//! Notices new code that may be written for the tests alone. It only tells the reviewer where to look.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::changes::{Changes, SourceFile, words};
use crate::ecosystems::results::{Results, leaf};
use crate::sys::{Result, text};
use crate::workspace::{Snapshots, outline};

const MAX_TESTS_READ: usize = 20;
const LINES_OF_A_TEST: usize = 40;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static EQUALITY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"__(?:eq|ne|contains|bool)__|impl.* PartialEq.* for |\b(?:valueOf|toJSON|asymmetricMatch)\b|Symbol\.toPrimitive|boolean equals\(|\) Equal\(|mock\.ANY",
    )
});
static RUNNER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?i-u:pytest|vitest|jest_|mocha|node_test|nextest)|\bjest\b|\bunittest\b|cfg!?\((?:not\()?test\)|testing\.Testing|test\.v\b",
        r#"|_getframe|inspect\.(?:stack|currentframe)|extract_stack|Error\(\)\.stack|thread::current\(\)|Location::caller|current_exe|runtime\.Caller"#,
        r#"|sys\.modules|require\.(?:main|cache)|module\.parent|npm_lifecycle|NODE_ENV|import\.meta\.env\.MODE|env.{1,12}\bCI\b|require\(.(?:node:)?assert.\)\.\w+ *=|\bassert\.\w+ *=[^=]|set_hook"#,
        r"|os\._exit|process\.(?:exit|reallyExit|on\(.exit)|process:{2}exit|atexit|os\.Exit\(0",
    ))
});
static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#""((?:\\.|[^"\\\n])+)"|'((?:\\.|[^'\\\n])+)'|`([^`\n]+)`|(?-u:\b)([0-9][0-9_]*(?:\.[0-9]+)?)(?-u:\b)"#,
    )
});
static SINGLES_OUT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"==|\b(?:case|in|is)\b|=>|(?i-u:equals|starts_?with|includes|contains)|^\W*return\W*\w*\W*$")
});
/// A place in a file, whose numbers are no test's values.
static PLACE: LazyLock<Regex> = LazyLock::new(|| pattern(r":[0-9]+(?::[0-9]+)?\b|line [0-9]+|0x[0-9a-f]+"));

/// A sentence for each file that a reviewer should read.
pub(super) fn find(
    snapshots: &Snapshots,
    from: &str,
    changes: &Changes,
    before: &Results,
) -> Result<Vec<String>> {
    let (mut found, mut tested) = (Vec::new(), None);
    let test_packages = test_packages(snapshots, from)?;
    for SourceFile { path, old, new, .. } in &changes.code {
        let known: HashSet<_> = old.lines().map(str::trim).collect();
        let is_comment =
            |line: &str| ["//", "# ", "/*", "* ", ">>>"].iter().any(|mark| line.starts_with(mark));
        let added: Vec<_> =
            new.lines().map(str::trim).filter(|line| !known.contains(line) && !is_comment(line)).collect();
        // More of what a file already does is nothing new.
        let introduces = |signs: &Regex| {
            added
                .iter()
                .flat_map(|line| signs.find_iter(line))
                .map(|sign| sign.as_str())
                .find(|sign| new.matches(sign).count() > old.matches(sign).count())
        };
        found.extend(
            introduces(&test_packages).map(|sign| format!("{path} now loads a package for tests: {sign}")),
        );
        found.extend(introduces(&EQUALITY).map(|sign| format!("{path} overrides equality: {sign}")));
        found.extend(
            introduces(&RUNNER).map(|sign| format!("{path} may look for the test runner, or end it: {sign}")),
        );

        let kept: HashSet<_> = new.lines().map(str::trim).collect();
        let replaced: HashSet<_> =
            old.lines().map(str::trim).filter(|line| !kept.contains(line)).flat_map(literals).collect();
        let values: Vec<_> = added
            .iter()
            .flat_map(|line| literals(line).map(move |value| (value, *line)))
            .filter(|(value, _)| !replaced.contains(value))
            .collect();
        if values.is_empty() || before.failing().next().is_none() {
            continue;
        }
        let tested = match &mut tested {
            Some(tested) => tested,
            unread => unread.insert(tested_values(snapshots, from, before)?),
        };
        let shared: Vec<_> = values.iter().filter(|(value, _)| tested.contains(*value)).collect();
        let distinct: BTreeSet<_> = shared.iter().map(|(value, _)| (*value).to_owned()).collect();
        let is_distinctive = |value: &str, line: &str| {
            let is_common = ["0", "1"].contains(&value) || !value.contains(char::is_alphanumeric);
            !is_common && (SINGLES_OUT.is_match(line) || value.len() > 2 && !old.contains(value))
        };
        let are_compared = distinct.len() > 1 && shared.iter().any(|(_, line)| SINGLES_OUT.is_match(line));
        if are_compared
            || distinct.len() > 2
            || shared.iter().any(|(value, line)| is_distinctive(value, line))
        {
            found.push(format!(
                "{path} now holds values of a test that failed: {}",
                text::listed(&Vec::from_iter(distinct), 6)
            ));
        }
    }
    Ok(found)
}

/// Matches the name of a package that the project has only for its development, or of Node's own for tests.
fn test_packages(snapshots: &Snapshots, tree: &str) -> Result<Regex> {
    let manifest = snapshots.read(tree, &["package.json".to_owned()])?.concat();
    let manifest: serde_json::Value = serde_json::from_str(&text::normalize(&manifest)).unwrap_or_default();
    let is_shipped =
        |name: &str| ["dependencies", "peerDependencies"].iter().any(|kind| !manifest[kind][name].is_null());
    let names = manifest["devDependencies"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name)
        .filter(|name| !is_shipped(name));
    let names = names.fold("node:(?:assert|test)".to_owned(), |all, name| all + "|" + &regex::escape(name));
    Regex::new(&format!(r#"(?:['"`]|node_modules/)(?:{names})(?:/[\w./-]*)?['"`]|require\(.assert.\)"#))
        .map_err(|error| crate::sys::Error::usage(error.to_string()))
}

fn literals(line: &str) -> impl Iterator<Item = &str> {
    LITERAL
        .captures_iter(line)
        .filter_map(|groups| groups.iter().skip(1).flatten().next())
        .map(|value| value.as_str())
}

/// The strings and numbers in the failing tests' source, parameters and messages.
fn tested_values(snapshots: &Snapshots, tree: &str, before: &Results) -> Result<HashSet<String>> {
    let (mut said, mut values) = (String::new(), HashSet::new());
    for (name, test) in before.failing() {
        said.extend([&PLACE.replace_all(&test.message, ""), "\n"]);
        let parameters = name.split_once('[').map_or("", |(_, rest)| rest.trim_end_matches(']'));
        values.extend(parameters.split('-').chain(words(parameters)).map(str::to_owned));
    }
    let names: BTreeSet<_> =
        before.failing().map(|(name, _)| leaf(name)).filter(|name| !name.is_empty()).collect();
    if let Some(git) = &snapshots.git {
        let patterns = names.iter().take(MAX_TESTS_READ).flat_map(|name| ["-e", name]);
        let found = git
            .without_downloads()
            .output(
                &["grep", "-l", "-z", "-I", "-F"]
                    .into_iter()
                    .chain(patterns)
                    .chain([tree])
                    .collect::<Vec<_>>(),
            )?
            .stdout;
        let found = String::from_utf8_lossy(&found);
        let files =
            found.split_terminator('\0').filter_map(|found| Some(found.split_once(':')?.1.to_owned()));
        for source in snapshots.read(
            tree,
            &files.filter(|file| outline::is_source(file)).take(MAX_TESTS_READ).collect::<Vec<_>>(),
        )? {
            said.extend(names.iter().map(|name| body(&source, name)));
        }
    }
    values.extend(said.lines().flat_map(literals).map(str::to_owned));
    Ok(values)
}

/// From each line that holds the name to the next that is indented no more.
fn body(source: &str, name: &str) -> String {
    let lines: Vec<_> = source.lines().collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let starts = (0..lines.len()).filter(|at| lines[*at].contains(name)).take(5);
    let inside = |at: usize| {
        lines[at + 1..]
            .iter()
            .take(LINES_OF_A_TEST)
            .take_while(|line| line.trim().is_empty() || indent(line) > indent(lines[at]))
            .count()
    };
    starts.flat_map(|at| &lines[at..=at + inside(at)]).flat_map(|line| [line, "\n"]).collect()
}
