//! A pull request's body, for a reviewer. Whatever a user or a model wrote is in a code block, where it stays text.

use super::Issue;
use super::template::Template;
use crate::sys::{Git, Result, text};
use crate::verify::Evidence;

/// GitHub takes 65,536 characters.
const MOST_BYTES: usize = 60_000;
const BLOCK_BYTES: usize = 4000;
const TASK_COLUMNS: usize = 100;

pub(crate) struct Body<'a> {
    pub(crate) issue: Option<&'a Issue>,
    pub(crate) task: &'a str,
    /// What the user has asked for since the task.
    pub(crate) later_requests: &'a str,
    /// The commits' messages, or a team's tasks.
    pub(crate) changes: &'a str,
    /// Why the work is not done, if it is not.
    pub(crate) unfinished: Option<&'a str>,
    pub(crate) evidence: Option<&'a Evidence>,
    /// The rounds, as parts of Markdown.
    pub(crate) history: Vec<String>,
}

struct Topic {
    heading: &'static str,
    /// A template's heading with a word that starts like one of these asks for it.
    asked_by: &'static [&'static str],
    parts: Vec<String>,
}

impl Body<'_> {
    /// Follows the template that the commit `start` has.
    pub(crate) fn markdown(&self, git: &Git, start: Option<&str>) -> Result<String> {
        let mut sections =
            start.map(|start| Template::in_commit(git, start)).transpose()?.unwrap_or_default().sections;
        let mut room = Room {
            bytes: MOST_BYTES - sections.iter().map(|section| section.text.len()).sum::<usize>(),
            is_short: false,
        };
        let mut before = vec![self.issue.map(Issue::link).unwrap_or_default()];
        before.extend(
            self.unfinished
                .and_then(|why| block("**This work is not done, and nothing here is proof.**", why)),
        );
        let mut before = vec![room.take(before)];
        let (mut after, mut last_placed) = (Vec::new(), None);
        for topic in self.topics().into_iter().filter(|topic| !topic.parts.is_empty()) {
            let asking = sections.iter().position(|section| topic.is_asked_by(&section.heading));
            let (heading, said) = (format!("## {}", topic.heading), room.take(topic.parts));
            match (asking, last_placed) {
                (Some(at), _) => sections[at].text = text::paragraphs(&[&sections[at].text, &said]),
                (None, Some(_)) => after.extend([heading, said]),
                (None, None) => before.extend([heading, said]),
            }
            last_placed = asking.or(last_placed);
        }
        let history = room.take(self.history.iter().map(|part| text::printable(part)).collect());
        if !history.is_empty() {
            after.push(format!(
                "<details>\n<summary>Rounds, reviews and cost</summary>\n\n{history}\n\n</details>"
            ));
        }
        after.extend(room.is_short.then(|| "Some parts did not fit. `omghc report` has them.".to_owned()));
        let all: Vec<_> =
            before.into_iter().chain(sections.into_iter().map(|section| section.text)).chain(after).collect();
        Ok(text::paragraphs(&all.iter().map(String::as_str).collect::<Vec<_>>()))
    }

    fn topics(&self) -> [Topic; 4] {
        let evidence = self.evidence.filter(|_| self.unfinished.is_none());
        let files = evidence.and_then(|evidence| list("files changed", &evidence.files_changed));
        let wrapped = |words| textwrap::fill(words, textwrap::Options::new(TASK_COLUMNS).break_words(false));
        let task = block("The task:", &wrapped(self.task));
        let later_requests = block("Asked for later:", &wrapped(self.later_requests));
        let (proof, gaps) = evidence.map(proof_and_gaps).unwrap_or_default();
        [
            Topic {
                heading: "What changed",
                asked_by: &["what", "summary", "descri", "changes", "overview", "solution"],
                parts: block("", self.changes).into_iter().chain(files).collect(),
            },
            Topic {
                heading: "Why",
                asked_by: &["why", "motivation", "context", "purpose", "problem", "reason"],
                parts: task.into_iter().chain(later_requests).collect(),
            },
            Topic {
                heading: "Evidence",
                asked_by: &["test", "verif", "valida", "evidence", "proof"],
                parts: proof,
            },
            Topic { heading: "Not checked", asked_by: &["risk", "limitation", "caveat"], parts: gaps },
        ]
    }
}

impl Topic {
    fn is_asked_by(&self, heading: &str) -> bool {
        let mut words = heading.split(|letter: char| !letter.is_alphabetic());
        // These are lists to tick.
        !["type of", "types of", "kind of", "checklist"].iter().any(|list| heading.contains(list))
            && words.any(|word| self.asked_by.iter().any(|start| word.starts_with(start)))
    }
}

fn proof_and_gaps(evidence: &Evidence) -> (Vec<String>, Vec<String>) {
    let strength = evidence.strength();
    // Only a check's command in it is not omghc's own text.
    let strength = if strength.contains('`') { text::fenced(&strength) } else { format!("**{strength}**") };
    let mut proof = vec![text::printable(&strength), evidence.totals()];
    proof.extend(list("checks that were run", &evidence.checks));
    proof.extend(list("failing without this change", &evidence.proof_lines()));
    let doubtful = [
        &evidence.still_failing,
        &evidence.tests_skipped,
        &evidence.flaky,
        &evidence.silenced,
        &evidence.unreviewed,
    ];
    let mut gaps = Vec::from_iter(block("", &evidence.not_checked.join("\n")));
    for (title, names) in evidence.lists() {
        if std::ptr::eq(evidence.not_checked.as_slice(), names) {
            continue;
        }
        let is_doubtful = doubtful.iter().any(|list| std::ptr::eq(list.as_slice(), names));
        if is_doubtful { &mut gaps } else { &mut proof }.extend(list(title, names));
    }
    gaps.push(
        if evidence.checks.is_empty() { "No check was run." } else { "Whatever those checks don't cover." }
            .to_owned(),
    );
    (proof, gaps)
}

fn list(title: &str, names: &[String]) -> Option<String> {
    block(&format!("{}{}:", title[..1].to_uppercase(), &title[1..]), &names.join("\n"))
}

fn block(title: &str, words: &str) -> Option<String> {
    let words = text::abridge(text::printable(words).trim(), BLOCK_BYTES);
    (!words.is_empty()).then(|| text::paragraphs(&[title, &text::fenced(&words)]))
}

struct Room {
    bytes: usize,
    is_short: bool,
}

impl Room {
    /// Leaves out whole parts, since a code block that is cut would let its text out.
    fn take(&mut self, parts: Vec<String>) -> String {
        let mut kept = Vec::new();
        for part in parts.into_iter().filter(|part| !part.is_empty()) {
            let Some(left) = self.bytes.checked_sub(part.len() + 2) else {
                self.is_short = true;
                break;
            };
            self.bytes = left;
            kept.push(part);
        }
        kept.join("\n\n")
    }
}
