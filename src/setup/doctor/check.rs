use std::fmt::Display;

use serde::Serialize;

use crate::sys::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Status {
    Ok,
    Warn,
    Fail,
}

#[derive(Debug, Serialize)]
pub(crate) struct Check {
    pub(crate) name: String,
    pub(crate) status: Status,
    pub(crate) message: String,
    /// The fix. Every warning and failure has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) advice: Option<String>,
}

impl Check {
    pub(super) fn ok(name: &str, message: impl Display) -> Self {
        Self { name: name.to_owned(), status: Status::Ok, message: message.to_string(), advice: None }
    }

    pub(super) fn warn(name: &str, message: impl Display, advice: impl Display) -> Self {
        Self { status: Status::Warn, advice: Some(advice.to_string()), ..Self::ok(name, message) }
    }

    pub(super) fn fail(name: &str, message: impl Display, advice: impl Display) -> Self {
        Self { status: Status::Fail, ..Self::warn(name, message, advice) }
    }

    pub(super) fn from_error(name: &str, error: &Error) -> Self {
        Self::fail(name, error, error.hint().unwrap_or("remove the cause and run `omghc doctor` again"))
    }

    /// A look that can't be finished is a failed check.
    pub(super) fn of(name: &str, look: impl FnOnce(&str) -> Result<Self>) -> Self {
        look(name).unwrap_or_else(|error| Self::from_error(name, &error))
    }
}
