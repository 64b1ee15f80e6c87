use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::sys::{Error, Result, text};

/// An operation's input. Each error names its key, and unknown keys are dropped.
pub(super) struct Input<'a>(pub(super) &'a Value);

impl Input<'_> {
    pub(super) fn optional<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        serde_json::from_value(self.0[key].clone()).map_err(|cause| Error::usage(format!("{key}: {cause}")))
    }

    pub(super) fn required<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| Error::usage(format!("{key}: Required")))
    }

    /// A string that is not blank.
    pub(super) fn text(&self, key: &str) -> Result<String> {
        let text: String = self.required(key)?;
        if text.trim().is_empty() { Err(Error::usage(format!("{key}: must not be empty"))) } else { Ok(text) }
    }

    pub(super) fn worker(&self, key: &str) -> Result<String> {
        let name = self.text(key)?;
        text::check_name("worker name", &name).map_err(|cause| Error::usage(format!("{key}: {cause}")))?;
        Ok(name)
    }
}
