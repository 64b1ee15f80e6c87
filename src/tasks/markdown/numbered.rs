//! Headings such as "Task 2: …", however they are decorated.

use std::sync::LazyLock;

use regex::Regex;

static LABEL: LazyLock<Regex> = LazyLock::new(|| {
    let decoration = r"(?:[\W\d_\p{Extended_Pictographic}\u{FE0F}\u{200D}\u{20E3}]|:\w+:)*";
    let number = r"\d+(?:\.\d+)*[a-z]?\b";
    Regex::new(&format!(r"^{decoration}(?i-u:task|story|(step)) *#?({number})(?:\*\*)?[:：.)]*(?:\*\*)?(?:[–—-]| +[:–—-]+ )? *"))
        .expect("the pattern is valid")
});

pub(super) struct Numbered<'a> {
    pub(super) is_step: bool,
    pub(super) number: &'a str,
    /// The whole heading, if it says no more.
    pub(super) subject: &'a str,
}

impl<'a> Numbered<'a> {
    pub(super) fn parse(heading: &'a str) -> Option<Self> {
        let found = LABEL.captures(heading)?;
        let (label, rest) = heading.split_at(found[0].len());
        let rest = rest.strip_suffix("**").filter(|_| label.matches("**").count() == 1).unwrap_or(rest);
        let subject = if rest.is_empty() { heading } else { rest };
        Some(Self { is_step: found.get(1).is_some(), number: found.get(2)?.as_str(), subject })
    }
}
