//! Examples in Rust's and Python's documentation, which a runner may run as tests.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

static PYTHON_DOC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?m)^\s*(?:async )?(?:def|class) (?<name>\w+)|^[ \t]*(?<doc>[ru]?(?s:"{3}.*?"{3}|'{3}.*?'{3}))"#,
    )
    .expect("the pattern is valid")
});
static RUST_DOC: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?m)(?<doc>(?:^[ \t]*//!.*\n)+|(?:^[ \t]*///.*\n)+)(?:[ \t]*#\[.*\n)*(?:[\w() ]*\b(?:fn|struct|enum|trait|type|mod|const|static|macro_rules!) (?<name>\w+))?")
        .expect("the pattern is valid")
});

/// `new`, with the documentation of `old` wherever an item's examples are others now.
pub(super) fn put_back(path: &str, old: &str, new: &str) -> String {
    let originals: HashMap<_, _> = documentation(path, old).into_iter().collect();
    let mut mixed = new.to_owned();
    for (item, place) in documentation(path, new).into_iter().rev() {
        let original = originals.get(&item).map_or("", |place| &old[place.clone()]);
        let examples = all(original);
        if !examples.is_empty() && examples != all(&new[place.clone()]) {
            mixed.replace_range(place, original);
        }
    }
    mixed
}

/// Each piece of documentation, under its item's name and its rank among that name's.
fn documentation<'a>(path: &str, text: &'a str) -> Vec<((&'a str, usize), Range<usize>)> {
    let is_python = path.contains(".py");
    let (mut found, mut ranks, mut item) = (Vec::new(), HashMap::<_, usize>::new(), "");
    for groups in if is_python { &PYTHON_DOC } else { &RUST_DOC }.captures_iter(text) {
        item = groups.name("name").map_or(if is_python { item } else { "" }, |name| name.as_str());
        if let Some(doc) = groups.name("doc") {
            let rank = ranks.entry(item).or_default();
            *rank += 1;
            found.push(((item, *rank), doc.range()));
        }
    }
    found
}

/// Each example, without its spacing and the kind of its quotes.
pub(super) fn all(text: &str) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), None::<(bool, String)>);
    for line in text.lines().map(str::trim) {
        let rusts = line.strip_prefix("///").or(line.strip_prefix("//!")).map(str::trim);
        let is_fence = rusts.is_some_and(|line| line.starts_with("```"));
        let ends = open.as_ref().is_some_and(|(is_rust, _)| {
            if *is_rust {
                is_fence || rusts.is_none()
            } else {
                line.is_empty() || line.starts_with("\"\"\"") || line.starts_with(&"'".repeat(3))
            }
        });
        if ends {
            found.extend(
                open.take().map(|(is_rust, example)| if is_rust { example + "```" } else { example }),
            );
            continue;
        }
        if open.is_none() && (is_fence || line.starts_with(">>> ")) {
            open = Some((is_fence, String::new()));
        }
        if let Some((_, example)) = &mut open {
            example.extend(rusts.unwrap_or(line).replace('\'', "\"").split_whitespace());
            // Ends each line, so that nothing can be added to one unseen.
            example.push('\n');
        }
    }
    found
}
