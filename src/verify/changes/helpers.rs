//! Finds the tests' helpers and tables in files that are named like code.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

use super::test_paths::is_test;
use crate::ecosystems::results::Results;
use crate::sys::{Git, Result};
use crate::workspace::outline;

/// For one piece of work, since each takes a search of the project.
pub(super) const MAX_NAMES_LOOKED_UP: usize = 100;
const MAX_NAMES_OF_A_FILE: usize = 10;

pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static DEFINITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[\w() ]*\b(?:def|class|function|fn|func|const|let|var|static|macro_rules!) (\w+)|(?:[\w.]+\.)?(\w+) *=)",
    )
});
static HAS_BEHAVIOUR: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(?:def|class|function|fn|func?|lambda|import|require)\b|=>|\)\s*\{"));
static ROWS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:[\[(]|[\])}],|^)\s*[\[({]"));
static HELPERS_NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)^_?(?:assert|expect|raises|throws|fixture)|(?:^|_)cases$"));
static ASSERTS_EQUALITY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\s*(?:assert .*==|assert_eq!|[\w.]*(?:assert|t\.)[\w.]*[eE]qual\w*\(|expect\(.*\)\.to)")
});

/// Whether what changed compares results or is a table, only tests use it, and none is named after it.
pub(super) fn were_edited(
    git: &Git,
    tree: &str,
    path: &str,
    [old, new]: [&str; 2],
    before: &Results,
    lookups: &mut std::ops::Range<usize>,
) -> Result<bool> {
    // Only the names of failing tests tell the code under test from a helper.
    if !before.is_read {
        return Ok(false);
    }
    let [old_items, new_items] = [old, new].map(definitions);
    let edited = old_items.iter().filter(|(name, body)| new_items.get(*name) != Some(body));
    let mut names: BTreeSet<_> = edited
        .filter(|(name, body)| HELPERS_NAME.is_match(name) || ASSERTS_EQUALITY.is_match(body))
        .map(|(name, _)| *name)
        .collect();
    let stem = path.rsplit('/').next().and_then(|name| name.split('.').next()).unwrap_or(path);
    let is_table = !HAS_BEHAVIOUR.is_match(old) && ROWS.is_match(old);
    if is_table && !["index", "__init__", "lib", "mod"].contains(&stem) {
        names.insert(stem);
    }
    for (name, _) in names.into_iter().take(MAX_NAMES_OF_A_FILE).zip(lookups) {
        let is_subject =
            before.failing().any(|(test, _)| is_named_after(test, name) || is_named_after(test, stem));
        let mut users = mentioning(git, tree, name)?;
        users.retain(|user| user != path && (outline::is_source(user) || user.ends_with("package.json")));
        let (tests, others): (Vec<_>, Vec<_>) = users.into_iter().partition(|user| is_test(user));
        // A word such as "raises" stands in comments too.
        let usage = pattern(&format!(
            r#"(?m)\b{0}[(\[]|[./]{0}\b|^\s*(?:from|import|(?:pub )?use|export)\b.*\b{0}\b|["']{0}["']"#,
            regex::escape(name)
        ));
        let relies = |user: &String| {
            git.run(&["cat-file", "blob", &format!("{tree}:{user}")])
                .map_or(true, |text| usage.is_match(&text))
        };
        if !is_subject && !tests.is_empty() && !others.iter().any(relies) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_named_after(test: &str, subject: &str) -> bool {
    let (test, subject) = (test.to_lowercase(), subject.to_lowercase());
    let forms = ["test_*", "test*", "test/*", "tests/*", "*_test", "*.test", "*.spec"];
    test.starts_with(&subject) || forms.iter().any(|form| test.contains(&form.replace('*', &subject)))
}

/// The files of `tree` that hold the word.
pub(in crate::verify) fn mentioning(git: &Git, tree: &str, word: &str) -> Result<Vec<String>> {
    mentioning_any(git, tree, &[word])
}

/// The files of `tree` that hold one of the words.
pub(super) fn mentioning_any(git: &Git, tree: &str, words: &[&str]) -> Result<Vec<String>> {
    if words.is_empty() {
        return Ok(Vec::new());
    }
    let mut args = vec!["grep", "-l", "-z", "-I", "-w", "-F"];
    args.extend(words.iter().flat_map(|word| ["-e", word]));
    args.push(tree);
    let output = git.without_downloads().output(&args)?;
    let listed = String::from_utf8_lossy(&output.stdout);
    Ok(listed.split_terminator('\0').filter_map(|found| Some(found.split_once(':')?.1.to_owned())).collect())
}

/// The lines of each top-level name, from all its definitions.
fn definitions(text: &str) -> BTreeMap<&str, String> {
    let (mut found, mut name) = (BTreeMap::<_, String>::new(), None);
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let defined = DEFINITION.captures(line).filter(|_| !line.starts_with(' '));
        name = defined.and_then(|groups| groups.get(1).or(groups.get(2))).map(|name| name.as_str()).or(name);
        if let Some(name) = name {
            found.entry(name).or_default().extend([line, "\n"]);
        }
    }
    found
}
