//! The parts of a model's answer that code acts on.

use serde::de::DeserializeOwned;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Promise {
    Done,
    /// With the rest of the answer as the reason.
    Blocked(String),
}

/// An answer that says both counts as blocked.
pub(crate) fn promise(answer: &str) -> Option<Promise> {
    if declares(answer, "<promise>BLOCKED</promise>") {
        Some(Promise::Blocked(without_marks(answer)))
    } else {
        declares(answer, "<promise>DONE</promise>").then_some(Promise::Done)
    }
}

/// A reviewer's decision, or why the answer holds none.
pub(crate) fn approves(answer: &str) -> Result<bool, String> {
    match (declares(answer, "<verdict>APPROVE</verdict>"), declares(answer, "<verdict>REVISE</verdict>")) {
        (true, true) => Err("it holds two verdicts".to_owned()),
        (false, false) => {
            Err("it has no line `<verdict>APPROVE</verdict>` or `<verdict>REVISE</verdict>`".to_owned())
        }
        (approved, _) => Ok(approved),
    }
}

/// The answer as a person should read it.
pub(crate) fn without_marks(answer: &str) -> String {
    let marks = [
        "<promise>DONE</promise>",
        "<promise>BLOCKED</promise>",
        "<verdict>APPROVE</verdict>",
        "<verdict>REVISE</verdict>",
    ];
    let around = answer
        .split_once("<commit>")
        .and_then(|(before, rest)| Some((before, rest.rsplit_once("</commit>")?.1)));
    marks
        .iter()
        .fold(around.map_or(answer.to_owned(), |(before, after)| format!("{before}{after}")), |text, mark| {
            text.replace(mark, "")
        })
        .trim()
        .to_owned()
}

/// A mark counts at the start or end of a line. In a code block, a quotation or mid-sentence it is only talked about.
fn declares(answer: &str, mark: &str) -> bool {
    let accepts = mark.contains("DONE") || mark.contains("APPROVE");
    let mut in_code = false;
    answer.lines().any(|line| {
        in_code ^= line.trim_start().starts_with("```");
        let line = line.trim().trim_matches(['*', '_', '.']);
        let leads = line.strip_prefix(mark).is_some_and(|rest| !accepts || !continues_sentence(rest));
        let ends = line.strip_suffix(mark).is_some_and(|start| !accepts || !is_unfinished(start));
        !in_code && !line.starts_with('>') && (leads || ends)
    })
}

/// As in "… is not true yet".
fn continues_sentence(rest: &str) -> bool {
    rest.trim_start_matches(['*', '_', ' ']).starts_with(|c: char| c.is_lowercase() || c == '?')
}

/// As in "I will not say …". A label such as "Final verdict:" is no sentence.
fn is_unfinished(start: &str) -> bool {
    let start = start.trim_end_matches(['*', '_', ' ']);
    match start.strip_suffix(':') {
        Some(words) => words.rsplit(['.', '!']).next().unwrap_or_default().split_whitespace().count() > 2,
        None => start.ends_with(|c: char| c.is_alphanumeric() || c == ','),
    }
}

/// The text inside each `<name>…</name>` that is not empty.
pub(crate) fn tagged<'a>(answer: &'a str, name: &str) -> Vec<&'a str> {
    let (open, close) = (format!("<{name}>"), format!("</{name}>"));
    let inner = answer.split(&open).skip(1).filter_map(|rest| Some(rest.split_once(&close)?.0.trim()));
    inner.filter(|text| !text.is_empty()).collect()
}

/// The first JSON value in the answer that is a `T`, whatever prose or fences surround it.
pub(crate) fn json<T: DeserializeOwned>(answer: &str) -> Result<T, String> {
    let mut first_fault = None;
    for (start, _) in answer.match_indices(['{', '[']).take(200) {
        match serde_json::Deserializer::from_str(&answer[start..]).into_iter().next() {
            Some(Ok(value)) => return Ok(value),
            Some(Err(fault)) => first_fault = first_fault.or(Some(format!("its JSON does not fit: {fault}"))),
            None => {}
        }
    }
    Err(first_fault.unwrap_or_else(|| "it holds no JSON".to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_promise_that_is_only_mentioned_is_none() {
        for answer in [
            "Fixed. <promise>DONE</promise>",
            "Fixed.\n**<promise>DONE</promise>**\n",
            "Fixed. **Status:** <promise>DONE</promise>",
            "<promise>DONE</promise> All tests pass.",
        ] {
            assert_eq!(promise(answer), Some(Promise::Done), "{answer}");
        }
        for answer in [
            "I will say <promise>DONE</promise> later",
            "`<promise>DONE</promise>`",
            "```\n<promise>DONE</promise>\n```",
            "> <promise>DONE</promise>",
            "DONE",
            "Half is missing, so I will not say <promise>DONE</promise>.",
            "It is too early to write: **<promise>DONE</promise>**",
            "<promise>DONE</promise> would be a lie",
        ] {
            assert_eq!(promise(answer), None, "{answer}");
        }
    }

    #[test]
    fn a_refusal_to_approve_is_no_verdict() {
        assert!(approves("Nothing was built, so I cannot answer <verdict>APPROVE</verdict>.").is_err());
        assert!(!approves("Nothing was built, so <verdict>REVISE</verdict>").unwrap());
    }

    #[test]
    fn two_verdicts_are_no_approval() {
        assert!(approves("<verdict>REVISE</verdict>\n<verdict>APPROVE</verdict>").is_err());
    }
}
