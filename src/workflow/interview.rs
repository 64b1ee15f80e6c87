//! Questions to the user, until an agent can write a document.

use serde::{Deserialize, Serialize};

use super::documents::{self, Document};
use super::flow::Flow;
use crate::catalog::prompt;
use crate::copilot::reply;
use crate::run::{Stop, StopReason};
use crate::sys::text::paragraphs;

const KEY: &str = "interview";

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Interview {
    answered: Vec<(String, String)>,
    open: Vec<String>,
    /// How many of `omghc tell`'s messages have been taken as answers.
    told: usize,
    /// The user wants no more questions.
    enough: bool,
    document: Option<String>,
}

pub(super) fn deep_interview(flow: &Flow) -> Result<String, Stop> {
    let spec = interview(flow, flow.agents.main_role("analyst"), Document::Spec, &prompt!("workflow/spec"))?;
    flow.answer(documents::shown(flow.run, &documents::save(flow.run, Document::Spec, &spec)?));
    Ok("the specification is written".to_owned())
}

/// `form` says what the document must hold.
pub(super) fn interview(flow: &Flow, role: &str, document: Document, form: &str) -> Result<String, Stop> {
    let mut interview: Interview = flow.run.load(KEY)?.unwrap_or_default();
    loop {
        if let Some(written) = interview.document {
            return Ok(written);
        }
        collect_answers(flow, &mut interview)?;
        flow.run.save(KEY, &interview)?;

        let is_last =
            Some(flow.run.next_round()?) == flow.run.record().budget.max_iterations || interview.enough;
        let how = match flow.ask_user {
            _ if is_last => prompt!("workflow/interview-end"),
            Some(_) => prompt!("workflow/interview-one"),
            None => prompt!("workflow/interview-all"),
        };
        let answers = interview
            .answered
            .iter()
            .map(|(question, answer)| format!("Question: {question}\nAnswer: {answer}"));
        let prompt = paragraphs(&[
            &prompt!("workflow/task", task = flow.task),
            &answers.collect::<Vec<_>>().join("\n\n"),
            &how,
            form,
        ]);
        (interview.open, interview.document) =
            flow.agents.reader(role)?.for_fixed_format().remembered(KEY)?.ask_for(
                &prompt,
                |answer| match (reply::tagged(answer, "question"), document.parse(answer)) {
                    (_, Ok(written)) => Ok((Vec::new(), Some(written))),
                    (questions, Err(fault)) if questions.is_empty() || is_last => Err(fault),
                    (questions, _) => Ok((questions.into_iter().map(str::to_owned).collect(), None)),
                },
            )?;
        flow.timeline.count_round(KEY, &interview)?;
    }
}

fn collect_answers(flow: &Flow, interview: &mut Interview) -> Result<(), Stop> {
    let told = flow.inbox.heard_messages()?;
    if let Some(new @ [_, ..]) = told.get(interview.told..) {
        interview.answered.push((std::mem::take(&mut interview.open).join("\n"), new.join("\n")));
        interview.told = told.len();
    }
    while let Some(question) = interview.open.first().cloned() {
        let answer = flow.ask_user.and_then(|ask| ask(&question, &flow.run.cancel));
        flow.run.cancel.check()?;
        let Some(answer) = answer else {
            let numbered =
                interview.open.iter().zip(1..).map(|(question, number)| format!("{number}. {question}"));
            flow.answer(numbered.collect::<Vec<_>>().join("\n"));
            return Err(Stop::new(StopReason::NeedsInput, "the questions need answers"));
        };
        if answer.trim().is_empty() {
            (interview.open, interview.enough) = (Vec::new(), true);
        } else {
            interview.answered.push((interview.open.remove(0), answer));
        }
        flow.run.save(KEY, interview)?;
    }
    Ok(())
}
