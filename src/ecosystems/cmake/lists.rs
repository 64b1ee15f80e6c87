//! Tells the tests in a `CMakeLists.txt` from what builds the code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

pub(crate) const NAME: &str = "CMakeLists.txt";
pub(super) const SOURCE_KINDS: [&str; 4] = ["c", "cc", "cpp", "cxx"];

/// A comment, a string, a parenthesis or a word.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)#\[=*\[.*?\]=*\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|[^ \t\r\n()#"]+"#)
        .expect("the pattern is valid")
});

pub(super) struct Statement {
    /// In lower case.
    pub(super) command: String,
    pub(super) words: Vec<String>,
    span: Range<usize>,
}

impl Statement {
    pub(super) fn has(&self, word: &str) -> bool {
        self.words.iter().any(|own| own == word)
    }

    fn is_like(&self, other: &Self) -> bool {
        self.command == other.command && self.words == other.words
    }

    fn sets_test_properties(&self) -> bool {
        self.command == "set_tests_properties" || self.command == "set_property" && self.has("TEST")
    }

    /// For `add_test`, and for a function that is named like it.
    fn test_name(&self) -> Option<&str> {
        let adds_test = self.command.contains("test") && !self.sets_test_properties();
        self.words.iter().find(|word| adds_test && *word != "NAME").map(String::as_str)
    }
}

pub(crate) fn is_source(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, kind)| SOURCE_KINDS.contains(&kind))
}

pub(super) fn statements(text: &str) -> Vec<Statement> {
    let mut all = Vec::new();
    let (mut depth, mut command, mut words) = (0_usize, None, Vec::new());
    for token in TOKEN.find_iter(text).filter(|token| !token.as_str().starts_with('#')) {
        match token.as_str() {
            "(" => depth += 1,
            ")" => {
                depth = depth.saturating_sub(1);
                if let Some(name) = command.take_if(|_| depth == 0) {
                    let name: regex::Match = name;
                    all.push(Statement {
                        command: name.as_str().to_lowercase(),
                        words: std::mem::take(&mut words),
                        span: name.start()..token.end(),
                    });
                }
            }
            _ if depth == 0 => command = Some(token),
            word => words.push(word.trim_matches('"').to_owned()),
        }
    }
    all
}

/// `new`, in which each test of `old` is declared as it was. `None` where the whole file must go back.
pub(crate) fn with_old_tests(old: &str, new: &str, is_test: fn(&str) -> bool) -> Option<String> {
    let (before, after) = (statements(old), statements(new));
    let sources = before.iter().flat_map(|statement| &statement.words).filter(|word| is_source(word));
    let mut lost = sources.filter(|path| !after.iter().any(|statement| statement.has(path)));
    // These turn `assert` off.
    let drops_asserts =
        ["NDEBUG", "CMAKE_BUILD_TYPE"].iter().any(|word| new.contains(word) && !old.contains(word));
    if drops_asserts || lost.any(|path| is_test(path)) {
        return None;
    }
    let is_in = |list: &[Statement], statement: &Statement| list.iter().any(|other| other.is_like(statement));
    let mut missing: Vec<_> = before.iter().filter(|statement| !is_in(&after, statement)).collect();
    let mut mixed = new.to_owned();
    for added in after.iter().rev().filter(|statement| !is_in(&before, statement)) {
        let is_same_test = |was: &&Statement| {
            was.command == added.command && was.test_name().is_some() && was.test_name() == added.test_name()
        };
        if let Some(at) = missing.iter().position(is_same_test) {
            let was = missing.remove(at);
            let is_needed = |word: &&String| !is_source(word) || was.has(word);
            // A function that builds the test too may have been given another source file.
            if added.words.iter().filter(is_needed).ne(&was.words) {
                mixed.replace_range(added.span.clone(), &old[was.span.clone()]);
            }
        } else if added.sets_test_properties() {
            let mut named = added.words.iter().take_while(|word| !word.starts_with("PROPERT"));
            let is_new_test = |name: &String| {
                let declares = |list: &[Statement]| list.iter().any(|test| test.test_name() == Some(name));
                name == "TEST" || declares(&after) && !declares(&before)
            };
            if !named.all(is_new_test) {
                mixed.replace_range(added.span.clone(), "");
            }
        }
    }
    for was in missing.iter().filter(|was| was.command == "add_test" || was.sets_test_properties()) {
        // Its variables may have no value at the end of the file.
        if old[was.span.clone()].contains("${") {
            return None;
        }
        mixed.extend(["\n", &old[was.span.clone()], "\n"]);
    }
    Some(mixed)
}

/// `new`, with the source files that `old` has, so that it builds the new tests on the old code.
pub(crate) fn with_old_sources(old: &str, new: &str, is_test: fn(&str) -> bool) -> String {
    let before = statements(old);
    let without_new_code = |token: &regex::Captures| {
        let word = token[0].trim_matches('"');
        let is_new = || !before.iter().any(|statement| statement.has(word));
        let is_code = is_source(word) && !word.starts_with('#') && !is_test(word);
        if is_code && is_new() { String::new() } else { token[0].to_owned() }
    };
    TOKEN.replace_all(new, without_new_code).into_owned()
}
