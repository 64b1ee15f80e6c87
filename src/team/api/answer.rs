//! An operation's result.

use serde_json::Value;

use crate::sys::{Error, ErrorKind};

pub(super) type Answer = Result<Value, Failure>;

pub(super) struct Failure {
    pub(super) code: &'static str,
    pub(super) message: String,
}

impl Failure {
    pub(super) fn new(code: &'static str, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }

    /// Worded as the code in capitals and then the detail, which scripts match on.
    pub(super) fn refusal(code: &'static str, detail: &str) -> Self {
        let separator = if detail.is_empty() { "" } else { ": " };
        Self::new(code, format!("{}{separator}{detail}", code.to_uppercase()))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let code = match error.kind() {
            ErrorKind::Usage => "invalid_input",
            ErrorKind::NotFound => "task_not_found",
            _ => "operation_failed",
        };
        Self::new(code, error.to_string())
    }
}
