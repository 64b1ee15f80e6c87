//! Headings such as "Task 2: …", however they are decorated.

use std::sync::LazyLock;

use regex::Regex;

use super::lines::{Kind, Line};

/// How surely a heading names a task, the surest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Task,
    Step,
    /// `2.`, `Phase 2` or `Optional task 2`, which may as well name a group or a note.
    Other,
}

static LABELS: LazyLock<[(Rank, Regex); 6]> = LazyLock::new(|| {
    let decoration = r"(?:[\W\d_\p{Extended_Pictographic}\u{FE0F}\u{200D}\u{20E3}]|:\w+:|\[\w\])*";
    let number = r"[ -]*#?(\d+(?:\.\d+)*[a-z]?)(?:\b|_)";
    [
        (Rank::Task, format!("{decoration}(?i-u:task|story){number}")),
        (Rank::Step, format!("{decoration}(?i-u:step){number}")),
        (Rank::Other, format!(r"(?:{decoration}(?i-u:phase)|.*\b(?i-u:tasks?)){number}")),
        (Rank::Other, r".*\b(?i-u:task)\b *(\w{0,3}):".to_owned()),
        (Rank::Other, r"\W*(\d+(?:\.\d+)+)\b".to_owned()),
        (Rank::Other, r"\W*(\d+)(?:[.:)]|\u{FE0F}?\u{20E3})".to_owned()),
    ]
    .map(|(rank, label)| {
        let pattern = format!(r"^{label}[*_`~\]]*[:：.)]*[*_~]*(?:[–—-]| +[:–—-]+ )? *");
        (rank, Regex::new(&pattern).expect("the pattern is valid"))
    })
});

pub(super) struct Numbered<'a> {
    pub(super) rank: Rank,
    pub(super) number: &'a str,
    /// The whole heading, if it says no more.
    pub(super) subject: &'a str,
    /// With a tick or a line through it.
    pub(super) is_crossed_off: bool,
    pub(super) is_parallel: bool,
}

impl<'a> Numbered<'a> {
    pub(super) fn parse(line: &Line<'a>) -> Option<Self> {
        let heading = (line.kind == Kind::Heading).then_some(line.content)?;
        let (rank, found) =
            LABELS.iter().find_map(|(rank, label)| Some((*rank, label.captures(heading)?)))?;
        let (label, mut rest) = heading.split_at(found[0].len());
        for mark in ["**", "__", "~~"].into_iter().filter(|mark| label.matches(mark).count() == 1) {
            rest = rest.strip_suffix(mark).unwrap_or(rest);
        }
        Some(Self {
            rank,
            number: found.get(1)?.as_str(),
            subject: if rest.is_empty() { heading } else { rest },
            is_parallel: super::detail::is_parallel(heading),
            is_crossed_off: ["[x]", "[X]", "~~"]
                .iter()
                .any(|mark| label.starts_with(mark) || rest.starts_with(mark))
                && !rest.trim_matches('~').contains("~~"),
        })
    }
}

/// An item such as `2. …`, `- [ ] 2.1 …` or `- Step 2: …`.
pub(super) fn is_numbered_item(line: &Line) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[*_`]*(?:(?i-u:task|step) *#?[0-9]|[0-9]+(?:[.)]|(?:\.[0-9]+)+\.?)[*_`]* )")
            .expect("the pattern is valid")
    });
    line.is_item() && line.whole.starts_with(|c: char| c.is_ascii_digit()) || START.is_match(line.content)
}
