//! A session's last exchanges, for a run whose task may refer to them.

use super::ask::as_typed;
use super::{SessionRecord, naming};
use crate::config::Context;
use crate::copilot::transcript::{self, Exchange};
use crate::copilot::turn_end;
use crate::sys::{Project, Result, text};

const EXCHANGES: usize = 3;
const PROMPT_BYTES: usize = 2000;
const ANSWER_BYTES: usize = 4000;

/// The last exchanges that were made in this project, oldest first, as text for a model.
pub(crate) fn recent_conversation(context: &Context, name: &str) -> Result<Option<String>> {
    let Some(record) = SessionRecord::read(&context.env, &naming::normal(name)?)? else { return Ok(None) };
    if record.has_expired(context, jiff::Timestamp::now()) {
        return Ok(None);
    }
    let mut exchanges = transcript::recent(&transcript::path(&context.env, record.current.id), usize::MAX)?;
    exchanges.retain(|exchange| {
        exchange.dir.as_ref().is_some_and(|dir| Project::find(dir).root == context.project.root)
    });
    let shown: Vec<_> = exchanges[exchanges.len().saturating_sub(EXCHANGES)..].iter().map(show).collect();
    Ok((!shown.is_empty()).then(|| shown.join("\n\n")))
}

/// Only what the user typed is shown as theirs: omghc's additions may even be about another project.
fn show(exchange: &Exchange) -> String {
    let answer = format!("Agent: {}", text::abridge(&exchange.answer, ANSWER_BYTES));
    if !turn_end::is_from_the_user(&exchange.prompt) {
        return answer;
    }
    format!("User: {}\n{answer}", text::abridge(&as_typed(&exchange.prompt), PROMPT_BYTES))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::catalog::prompt;

    fn shown(prompt: String) -> String {
        show(&Exchange { prompt, answer: "Yes.".to_owned(), ..Exchange::default() })
    }

    #[test]
    fn omghcs_own_words_are_not_shown_as_the_users() {
        let note = prompt!("ask/note", text = "In the project /other: a run ended.");
        let sent = text::paragraphs(&["Is it safe?", &prompt!("ask/piped-out"), &note]);
        assert_eq!(shown(sent), "User: Is it safe?\nAgent: Yes.");
        assert_eq!(shown(format!("{} The goal is still open.", turn_end::OWN_MARK)), "Agent: Yes.");
    }
}
