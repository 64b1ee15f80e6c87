//! The agent that reviews, and its answer.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::catalog::{Catalog, Role, Source, prompt};
use crate::config::{Context, ModelRequest, Permissions};
use crate::copilot::{Copilot, Driver, Event, Turn, reply};
use crate::sys::{Error, ErrorKind, Result, text};

/// The role whose model reviews.
pub(crate) const ROLE: &str = "verifier";
/// For a review outside a run. Copilot waits an hour for a hook or a tool, and the checks need some of that.
const TIME_LIMIT: Duration = Duration::from_mins(20);

/// A reviewer's decision, and what it said.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Verdict {
    pub(crate) approved: bool,
    pub(crate) findings: String,
}

impl Verdict {
    pub(crate) fn read(answer: &str) -> Result<Self> {
        Self::parse(answer).map_err(|fault| {
            Error::new(ErrorKind::Model, format!("the reviewer's reply was unusable: {fault}"))
        })
    }

    pub(crate) fn parse(answer: &str) -> Result<Self, String> {
        Ok(Self { approved: reply::approves(answer)?, findings: reply::without_marks(answer) })
    }
}

/// Makes a turn a reviewer's. The work could have written the project's instructions and notes, so it gets neither.
pub(crate) fn restrict(turn: &mut Turn) {
    turn.driver = Driver::Advisor;
    turn.permissions = Permissions::ReadOnly;
    turn.extra_args.push("--no-custom-instructions".to_owned());
}

/// The judge's prompt is whole by itself. Only the user's own version of the role, which no work can edit, adds to it.
pub(crate) fn instructions(role: &Role) -> String {
    if role.entry.source == Source::User { role.entry.render("") } else { String::new() }
}

/// A review of the work in the context's checkout, where there is no run to pay for one.
pub(crate) fn ask(context: &Context, question: &str) -> Result<Verdict> {
    ask_in(&context.project.checkout, context, &ModelRequest::default(), question, &mut drop)
}

/// The same for the files in `dir`.
pub(crate) fn ask_in(
    dir: &Path,
    context: &Context,
    model: &ModelRequest,
    question: &str,
    on_event: &mut dyn FnMut(Event),
) -> Result<Verdict> {
    let role = Catalog::open(context).role(ROLE, &mut drop)?;
    let mut turn = Turn::new(context, Driver::Advisor, &role.model(model));
    restrict(&mut turn);
    dir.clone_into(&mut turn.dir);
    let (copilot, cancel) = (Copilot::find(context)?, context.cancel.or_after(Some(TIME_LIMIT)));
    let mut say = |prompt: &str| copilot.run(&turn, prompt, &cancel, on_event).map(|outcome| outcome.answer);
    match Verdict::parse(&say(&text::paragraphs(&[&instructions(&role), question]))?) {
        Ok(verdict) => Ok(verdict),
        Err(fault) => Verdict::read(&say(&prompt!("run/malformed", fault = fault))?),
    }
}
