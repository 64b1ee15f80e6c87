//! Tests that share a file with the code: Rust's test items and vitest's in-source blocks.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::rust_items::{self, Item, Scope};

static VITEST_BLOCK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^if \(import\.meta\.vitest\)").expect("the pattern is valid"));

/// What may hide a bracket in JavaScript, and the brackets.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r#"(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|[{}\[\]();]"#,
    )
    .expect("the pattern is valid")
});

/// A file's code, and its tests. Rust that does not parse is all code.
pub(super) fn split(path: &str, text: &str) -> (String, String) {
    let mut places = Vec::new();
    if is_rust(path) {
        let file = parse(text);
        if file.is_test {
            return (String::new(), text.to_owned());
        }
        find_tests(&file, &mut places);
    } else if !path.contains(".py") {
        places = vitest_blocks(text);
    }
    let mut code = String::new();
    let mut tests = String::new();
    let mut copied = 0;
    for place in places {
        code += &text[copied..place.start];
        copied = place.end;
        tests.extend([&text[place], "\n"]);
    }
    (code + &text[copied..], tests)
}

/// The file with the code of `code_from` and the tests of `tests_from`, each in the module or impl that held it.
pub(super) fn combine(path: &str, code_from: &str, tests_from: &str) -> String {
    if !is_rust(path) {
        let (code, _) = split(path, code_from);
        let (_, tests) = split(path, tests_from);
        return if tests.is_empty() { code } else { format!("{code}\n{tests}") };
    }
    let tests = parse(tests_from);
    if tests.is_test {
        return tests_from.to_owned();
    }
    let mut code = parse(code_from);
    if code.is_test {
        code = Scope::default();
    }
    let mut combined = Combined { code_from, tests_from, text: code_from[..code.range.start].to_owned() };
    combined.write_scope(&code, &tests);
    combined.text
}

fn is_rust(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, kind)| kind == "rs")
}

fn parse(text: &str) -> Scope {
    rust_items::parse(text).unwrap_or_else(|| Scope { range: 0..text.len(), ..Scope::default() })
}

fn find_tests(scope: &Scope, places: &mut Vec<Range<usize>>) {
    for item in &scope.items {
        if item.is_test {
            places.push(item.range.clone());
        } else if let Some(body) = &item.body {
            find_tests(body, places);
        }
    }
}

fn has_tests(item: &Item) -> bool {
    item.is_test || item.body.as_ref().is_some_and(|body| body.items.iter().any(has_tests))
}

/// An item's name, and how many items of code before it in its scope have that name.
type Key<'a> = (&'a str, usize);

fn keyed(scope: &Scope) -> Vec<(Key<'_>, &Item)> {
    let mut counts = HashMap::<&str, usize>::new();
    let mut items = Vec::new();
    for item in &scope.items {
        let count = counts.entry(&item.name).or_default();
        items.push(((item.name.as_str(), *count), item));
        *count += usize::from(!item.is_test);
    }
    items
}

/// Where the tests of one scope go among the code of another version of it.
#[derive(Default)]
struct Placement<'a> {
    /// Macros, which must stay ahead of the code that followed them.
    before: HashMap<Key<'a>, Vec<&'a Item>>,
    /// The modules and impls that the code has too.
    inside: HashMap<Key<'a>, &'a Scope>,
    at_end: Vec<&'a Item>,
}

impl<'a> Placement<'a> {
    fn new(code: &[(Key<'a>, &'a Item)], tests: &'a Scope) -> Self {
        let code_items = code.iter().filter(|(_, item)| !item.is_test);
        let in_code: HashMap<_, _> = code_items.copied().collect();
        let mut placement = Self::default();
        let mut macros = Vec::new();
        for (key, item) in keyed(tests) {
            if item.is_test && item.defines_macros {
                macros.push(item);
            } else if item.is_test {
                placement.at_end.push(item);
            } else if let Some(counterpart) = in_code.get(&key) {
                placement.before.insert(key, std::mem::take(&mut macros));
                match &item.body {
                    Some(body) if counterpart.body.is_some() => drop(placement.inside.insert(key, body)),
                    _ if has_tests(item) => placement.at_end.push(item),
                    _ => {}
                }
            } else if has_tests(item) {
                placement.at_end.push(item);
            }
        }
        placement.at_end.extend(macros);
        placement.at_end.sort_by_key(|item| item.range.start);
        placement
    }
}

struct Combined<'a> {
    code_from: &'a str,
    tests_from: &'a str,
    text: String,
}

impl Combined<'_> {
    fn write_scope(&mut self, code: &Scope, tests: &Scope) {
        let items = keyed(code);
        let placement = Placement::new(&items, tests);
        let test_names: HashSet<_> =
            tests.items.iter().filter(|item| item.is_test).map(|item| &item.name).collect();
        let no_tests = Scope::default();
        let mut copied = code.range.start;
        for (key, item) in &items {
            self.text += &self.code_from[copied..item.range.start];
            copied = item.range.end;
            if item.is_test {
                continue;
            }
            for test in placement.before.get(key).into_iter().flatten() {
                self.write_tests(test);
            }
            // It is a test in one version and code in the other, and each build can have only one.
            if item.is_unique && test_names.contains(&item.name) {
                self.text += "#[cfg(not(test))] ";
            }
            if let Some(body) = &item.body {
                self.text += &self.code_from[item.range.start..body.range.start];
                self.write_scope(body, placement.inside.get(key).copied().unwrap_or(&no_tests));
                self.text += "}";
            } else {
                self.text += &self.code_from[item.range.clone()];
            }
        }
        self.text += &self.code_from[copied..code.range.end];
        for test in placement.at_end {
            self.write_tests(test);
        }
    }

    /// A test, or a module or impl with nothing but its tests, so that the build names what they lack.
    fn write_tests(&mut self, item: &Item) {
        // The line may end in a comment.
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text += "\n";
        }
        if let Some(body) = &item.body {
            self.text += &self.tests_from[item.range.start..body.range.start];
            for inner in body.items.iter().filter(|inner| has_tests(inner)) {
                self.write_tests(inner);
            }
            self.text += "}";
        } else {
            self.text += &self.tests_from[item.range.clone()];
        }
        self.text += "\n";
    }
}

fn vitest_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    let mut end = 0;
    while let Some(found) = VITEST_BLOCK.find_at(text, end) {
        end = found.start() + statement_length(&text[found.start()..]);
        blocks.push(found.start()..end);
    }
    blocks
}

fn statement_length(text: &str) -> usize {
    let mut depth = 0_usize;
    for token in TOKEN.find_iter(text) {
        let end = token.end();
        match token.as_str() {
            "{" | "[" | "(" => depth += 1,
            "}" if depth <= 1 => return end + usize::from(text[end..].starts_with(';')),
            "}" | "]" | ")" => depth = depth.saturating_sub(1),
            ";" if depth == 0 => return end,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::{combine, split};

    fn squeezed(text: &str) -> String {
        text.split_whitespace().collect()
    }

    #[track_caller]
    fn combines(code_from: &str, tests_from: &str, expected: &str) {
        assert_eq!(squeezed(&combine("a.rs", code_from, tests_from)), squeezed(expected));
    }

    #[test]
    fn test_items_are_found_at_any_depth() {
        for test in [
            "#[should_panic]\n#[test]\nfn a() { let _ = ('}', \"}\", r#\"\"}\"#); }",
            "/// Größe.\n#[cfg(test)] mod more;",
            "#[cfg(all(unix, any(test, all(test, a)),))] use a::{b, c};",
            "#[cfg(test)] pub(crate) const A: [B; 1] = if c { [B {}] } else { d };",
            "#[cfg(test)] impl A<{ 1 }> { fn a() {} }",
            "#[cfg(test)] macro_rules! a { () => {} }",
            "#[tokio::test(flavor = \"a\")] async fn a() {}",
            "#[rstest] #[case(1)] fn a(#[case] b: u8) {}",
            "proptest! { #[test] fn a(b in 0..1) {} }",
            "mod a { #![cfg(test)] fn a() {} }",
        ] {
            let (code, tests) = split("a.rs", &format!("mod m {{ fn b() {{}}\n  {test} fn c<'a>() {{}} }}"));
            assert_eq!(tests, format!("{test}\n"));
            assert_eq!(squeezed(&code), "modm{fnb(){}fnc<'a>(){}}");
        }
    }

    #[test]
    fn code_that_only_resembles_tests_is_code() {
        for code in [
            "#[cfg(not(test))] fn a() {}",
            "#[cfg(any(test, feature = \"a\"))] fn a() {}",
            "#[cfg(feature = \"test\")] fn a() {}",
            "#[cfg(any())] fn a() {}",
            "#[cfg_attr(test, derive(Debug))] struct A;",
            "const A: &str = \"\n#[test]\nfn a() {}\";",
            "fn a() { #[cfg(test)] return; }",
            "on_unix! { fn a() {} mod tests { #[test] fn b() {} } }",
            "#[test]\nfn does_not_parse( {}",
            "#[test]\nfn a() {} nor this;",
        ] {
            assert_eq!(split("a.rs", code), (code.to_owned(), String::new()));
            assert_eq!(combine("a.rs", code, ""), code);
        }
    }

    #[test]
    fn tests_go_to_the_module_or_impl_that_held_them() {
        let file = |code: u8, test: u8| {
            format!(
                "mod a {{ mod b {{ fn f() {{ {code} }} #[test] fn t() {{ {test} }} }} }}
                 impl A {{ fn g() {{ {code} }} }} impl A {{ #[cfg(test)] fn h() {{ {test} }} }}"
            )
        };
        combines(&file(1, 1), &file(2, 2), &file(1, 2));
        combines(
            "",
            &file(2, 2),
            "mod a { mod b { #[test] fn t() { 2 } } } impl A { #[cfg(test)] fn h() { 2 } }",
        );
        combines(&file(1, 1), "", "mod a { mod b { fn f() { 1 } } } impl A { fn g() { 1 } } impl A {}");
        combines("pub mod a {}", "mod a { #[test] fn t() {} }", "pub mod a { #[test] fn t() {} }");
    }

    #[test]
    fn macros_stay_ahead_of_their_users() {
        let old = "#![no_std] mod a; #[cfg(test)] #[macro_use] mod m; mod gone; mod b;";
        combines("#![no_std] mod a; mod b;", old, &old.replace("mod gone;", ""));
    }

    #[test]
    fn a_test_that_became_code_is_not_defined_twice() {
        let old = "#[cfg(test)] fn a() { 1 }";
        combines("pub fn a() { 2 }", old, &format!("#[cfg(not(test))] pub fn a() {{ 2 }} {old}"));
        combines("impl A {}", "#[cfg(test)] impl A {}", "impl A {} #[cfg(test)] impl A {}");
    }

    #[test]
    fn a_file_may_be_all_tests() {
        let file = "//! Helpers.\n#![cfg(test)]\nfn a() {}\n";
        assert_eq!(split("a.rs", file), (String::new(), file.to_owned()));
        assert_eq!(combine("a.rs", "fn a() { 1 }", file), file);
        assert_eq!(combine("a.rs", file, ""), "");
    }

    #[test]
    fn offsets_hold_in_any_text() {
        for start in ["", "\u{feff}", "#!/bin/é '\r\n", "\u{feff}#!/bin/a\n", "//! é\r\n"] {
            let code = format!("{start}mod é {{ //! 日本\r\nconst A: char = '🦀';\r\n}} // end");
            let test = "/// é\r\n#[test]\r\nfn ü() {}";
            let file = code.replace('}', &format!("{test}}}"));
            assert_eq!(split("a.rs", &file), (code.clone(), format!("{test}\n")));
            assert_eq!(combine("a.rs", &code, &file), code.replace('}', &format!("{test}\n}}")));
        }
        assert_eq!(combine("a.rs", "// end", "#[test] fn a() {}"), "// end\n#[test] fn a() {}\n");
    }

    #[test]
    fn deep_nesting_does_not_overflow_the_stack() {
        for depth in [160, 250, 500, 30_000] {
            let nested =
                |open: &str, middle: &str, close: &str| open.repeat(depth) + middle + &close.repeat(depth);
            for code in [
                nested("mod a {", "", "}"),
                format!("const A: u8 = {};", nested("(", "1", ")")),
                format!("const A: u8 = {};", nested("!", "1", "")),
                format!("const A: u8 = {};", nested("return ", "1", "")),
                format!("const A: u8 = {};", nested("||", "1", "")),
                format!("type A = {};", nested("&", "u8", "")),
                format!("type A = {};", nested("<", "u8", "")),
                format!("type A = {};", nested("A<", "u8", ">")),
                format!("#[cfg({})] fn a() {{}}", nested("all(", "a", ")")),
            ] {
                assert_eq!(split("a.rs", &code).0, code);
            }
        }
    }

    #[test]
    fn a_very_long_item_hides_no_tests() {
        let file = format!("const A: u32 = 1{}; #[test] fn a() {{}}", " + 1".repeat(5000));
        assert_eq!(split("a.rs", &file).1, "#[test] fn a() {}\n");
    }

    #[test]
    fn vitest_blocks_are_tests() {
        let file =
            |code: u8, test: u8| format!("f({code})\nif (import.meta.vitest) {{ it('a }}', {test}) }}\n");
        assert_eq!(squeezed(&combine("a.ts", &file(1, 1), &file(2, 2))), squeezed(&file(1, 2)));
    }
}
