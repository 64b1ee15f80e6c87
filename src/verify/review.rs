//! A reviewer's answer, and a reviewer for work that has no run to pay for one.

use serde::{Deserialize, Serialize};

use crate::catalog::Catalog;
use crate::config::{Context, ModelRequest, Permissions};
use crate::copilot::{Copilot, Driver, Turn, reply};
use crate::sys::{Error, ErrorKind, Result};

/// The role that reviews changes to tests.
pub(crate) const ROLE: &str = "verifier";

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

pub(crate) fn ask(context: &Context, question: &str) -> Result<Verdict> {
    let role = Catalog::open(context).role(ROLE, &mut drop)?;
    let turn = Turn {
        permissions: Permissions::ReadOnly,
        ..Turn::new(context, Driver::Advisor, &role.model(&ModelRequest::default()))
    };
    let cancel = context.cancel.or_after(Some(context.settings.agent.advisor_timeout));
    let outcome = Copilot::find(context)?.run(
        &turn,
        &format!("{}\n\n{question}", role.entry.render("")),
        &cancel,
        &mut drop,
    )?;
    Verdict::read(&outcome.answer)
}
