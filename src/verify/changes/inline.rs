//! Tests that share a file with the code: Rust's test items, vitest's in-source blocks, and examples in documentation.

use std::sync::LazyLock;

use regex::Regex;

static TEST_ITEM: LazyLock<Regex> = LazyLock::new(|| {
    let attribute = r"#\[(?:cfg\((?:all\((?:[^\n]*, *)?)?test[,)]|(?:[a-z_]+::)*(?:test|rstest|test_case|quickcheck)[\](])";
    Regex::new(&format!(r"(?m)^(?:#\[[^\n]*\]\s*)*?{attribute}|^if \(import\.meta\.vitest\)"))
        .expect("the pattern is valid")
});

/// What may hide a bracket, and the brackets.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)//[^\n]*|/\*.*?\*/|r#+"|r"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|[{}\[\]();]"#)
        .expect("the pattern is valid")
});

/// A file's code, and its tests.
pub(super) fn split(path: &str, text: &str) -> (String, String) {
    let (mut code, mut tests, mut rest) = (String::new(), String::new(), text);
    while let Some(found) = TEST_ITEM.find(rest).filter(|_| !path.contains(".py")) {
        let (before, item) = rest.split_at(found.start());
        let (item, after) = item.split_at(item_length(item));
        code += before;
        tests.extend([item, "\n"]);
        rest = after;
    }
    (code + rest, tests)
}

fn item_length(text: &str) -> usize {
    let (mut depth, mut at) = (0_usize, 0);
    while let Some(token) = TOKEN.find_at(text, at) {
        at = token.end();
        match token.as_str() {
            "{" | "[" | "(" => depth += 1,
            "]" | ")" => depth = depth.saturating_sub(1),
            "}" if depth <= 1 => return at + usize::from(text[at..].starts_with(';')),
            "}" => depth -= 1,
            ";" if depth == 0 => return at,
            raw if raw.starts_with("r#") => {
                let end = format!("\"{}", &raw[1..raw.len() - 1]);
                at += text[at..].find(&end).map_or(0, |found| found + end.len());
            }
            _ => {}
        }
    }
    text.len()
}

/// Each example in Rust's or Python's documentation, without its spacing and the kind of its quotes.
pub(super) fn examples(text: &str) -> Vec<String> {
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

#[cfg(test)]
mod tests {
    #[test]
    fn test_items_end_where_their_brackets_do() {
        let tests = "#[should_panic]\n#[test]\nfn a() { let _ = ('}', \"}\", r#\"\"}\"#); } \n#[cfg(test)]\nmod more;\n";
        let (code, found) = super::split("a.rs", &format!("fn before() {{}}\n{tests}fn after<'a>() {{}}\n"));
        assert_eq!(code.split_whitespace().collect::<String>(), "fnbefore(){}fnafter<'a>(){}");
        assert_eq!(found, tests.replace("} \n", "}\n"));
    }
}
