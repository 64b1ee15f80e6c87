//! Tests that share a file with the code: Rust's test items and vitest's in-source blocks.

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
