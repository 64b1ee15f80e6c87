//! What a reviewer is told.

use super::work::InspectedWork;
use crate::catalog::prompt;
use crate::sys::text;
use crate::verify::failure::FailureKind;
use crate::verify::ruling::{Claim, Expected};

const NAMES_SHOWN: usize = 25;
const TASK_BYTES: usize = 40 << 10;
const ANSWER_BYTES: usize = 6 << 10;

/// The prompt for `parts[at]` of the diff.
pub(super) fn write(
    work: &InspectedWork,
    claim: &Claim,
    earlier_findings: &str,
    parts: &[String],
    at: usize,
) -> String {
    let section = |title: &str, content: &str| match content.trim() {
        "" => String::new(),
        content => format!("# {title}\n\n{}", text::fenced(content)),
    };
    let changes = match parts {
        [only] if only.is_empty() && claim.expected == Expected::Answer => prompt!("review/answer-only"),
        [only] if only.is_empty() => prompt!("review/nothing-changed"),
        [only] => text::fenced(only),
        _ => prompt!(
            "review/part",
            number = at + 1,
            count = parts.len(),
            files = text::listed(&work.evidence.files_changed, 100),
            diff = text::fenced(&parts[at])
        ),
    };
    text::paragraphs(&[
        &prompt!("review/instructions"),
        &section("Task", &text::abridge(claim.task, TASK_BYTES)),
        &section("What its author says", &text::abridge(claim.answer, ANSWER_BYTES)),
        &section("What an earlier review asked for", earlier_findings),
        &section("What omghc noticed", &facts(work).join("\n")),
        "# The changes",
        &changes,
        &prompt!("review/verdict"),
    ])
}

fn facts(work: &InspectedWork) -> Vec<String> {
    let evidence = &work.evidence;
    let mut facts = vec![match evidence.after {
        Some(after) => {
            format!("Checks: {}, with {} passing.", evidence.verdict(), text::count(after.passed, "test"))
        }
        None if evidence.checks.is_empty() => "No check was run.".to_owned(),
        None => format!("Checks: {}.", evidence.verdict()),
    }];
    facts.extend(proof(work));
    let lists = [
        ("Added tests", &evidence.tests_added),
        ("New tests that are skipped, and so prove nothing", &evidence.tests_skipped),
        ("Tests that are renamed, changed or gone", &evidence.tests_changed),
        ("Changed files of tests or of their settings", &work.test_files),
        (
            "Tests that passed before, failed once after the work and then passed; the work may have made them flaky",
            &evidence.flaky,
        ),
        ("Tests that failed before and still do", &evidence.still_failing),
    ];
    for (title, names) in lists.into_iter().filter(|(_, names)| !names.is_empty()) {
        facts.push(format!("{title}: {}", text::listed(names, NAMES_SHOWN)));
    }
    facts.extend(work.questions.iter().map(|question| prompt!("review/question", question = question)));
    facts.extend(work.hints.iter().take(NAMES_SHOWN).map(|hint| prompt!("review/hint", hint = hint)));
    facts.extend(work.facts.iter().take(NAMES_SHOWN).cloned());
    facts
}

fn proof(work: &InspectedWork) -> Vec<String> {
    let evidence = &work.evidence;
    if work.is_unchanged() {
        return vec!["No file changed.".to_owned()];
    }
    if evidence.fail_without.is_empty() {
        let why = match (work.test_files.is_empty(), work.ran_new_tests_on_old_code) {
            (true, false) => "no test was added or changed",
            (_, true) => "none of the added or changed tests was seen to fail on the old code",
            (false, false) => "the tests were not run on the old code",
        };
        return vec![format!("Proof: none, since {why}.")];
    }
    let mut lines = vec![format!(
        "Proof, failing without the work and passing with it ({}):",
        evidence.fail_without.len()
    )];
    for (name, failure) in evidence.why_failed.iter().take(NAMES_SHOWN) {
        let why = match failure.kind {
            FailureKind::MissingName => "only for a missing name, which a stub would supply too",
            FailureKind::NotLoaded => "it could not be built or loaded",
            FailureKind::Failed => "it ran and failed",
        };
        lines.push(format!("- {} ({why}): {}", text::one_line(name, 200), failure.message));
    }
    lines
}
