//! The checks in words, before any of them runs.

use super::Checks;
use crate::sys::text;

impl Checks {
    /// One line, if the user's own commands leave out the detected tests.
    pub(crate) fn omission(&self) -> Option<String> {
        if self.omitted_tests.is_empty() || self.source == "goal" {
            return None;
        }
        let named_by = if self.source == "settings" { "run.verify" } else { &self.source };
        Some(format!(
            "only what {named_by} names is checked, and not the detected `{}`",
            self.omitted_tests.join("`, `")
        ))
    }

    /// For `--dry-run`: each check with its source, and each step of the project's CI that is left out.
    pub(crate) fn describe(&self) -> Vec<String> {
        let checks =
            self.commands.iter().map(|command| format!("check ({}): {command}", self.source_of(command)));
        let left_out = self.left_out.iter().map(|step| {
            format!("left out ({}): {}: {}", step.file, text::one_line(&step.command, 80), step.reason)
        });
        checks.chain(self.omission()).chain(left_out).collect()
    }

    /// The source of each command, in their order.
    pub(crate) fn sources(&self) -> Vec<String> {
        self.commands.iter().map(|command| self.source_of(command)).collect()
    }
}
