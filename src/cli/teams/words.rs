//! The grammar of `[N:role] task…`.

use crate::sys::{Error, Result, text};
use crate::team::Staffing;

const VERBS: [&str; 12] = [
    "list", "status", "logs", "diff", "add", "tell", "retry", "resume", "shutdown", "clean", "api",
    "workflow",
];

/// The workers, if they are named, and the goal.
pub(super) fn split(words: &[String]) -> Result<(Option<Staffing>, String)> {
    match words {
        [first, goal @ ..] if Staffing::is_meant(first) => Ok((Some(first.parse()?), goal.join(" "))),
        [first, rest @ ..] if is_misspelt_command(first, rest) => {
            let hint = match text::nearest(first, VERBS) {
                Some(verb) => format!("did you mean `omghc team {verb}`?"),
                None => "name the workers first, as in `omghc team 3:executor TASK`".to_owned(),
            };
            Err(Error::usage(format!("{first:?} is neither a team command nor N:role")).with_hint(hint))
        }
        goal => Ok((None, goal.join(" "))),
    }
}

/// Such a word must not become a task that costs credits.
fn is_misspelt_command(first: &str, rest: &[String]) -> bool {
    if first.contains(' ') {
        return false;
    }
    let is_like_workers = first.contains(':') && !first.ends_with(':');
    let is_like_verb_and_name = rest.len() == 1 && text::nearest(first, VERBS).is_some();
    rest.is_empty() || is_like_workers || is_like_verb_and_name
}
