//! Shows what a setup or an uninstall did.

use serde_json::json;

use crate::cli::{Exit, output};
use crate::setup::{Action, Report};
use crate::sys::Env;

#[derive(Debug, clap::Args)]
pub(super) struct Flags {
    /// Show what would change, and change nothing
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Print the changes as JSON
    #[arg(long)]
    json: bool,
}

impl Flags {
    pub(super) fn show(&self, env: &Env, report: &Report, when_unchanged: &str) -> Exit {
        if self.json {
            let errors = report
                .failures
                .iter()
                .map(|error| json!({ "message": error.to_string(), "hint": error.hint() }));
            output::json(&json!({
                "dry_run": self.dry_run,
                "changes": report.changes,
                "notes": report.notes,
                "next_steps": report.next_steps,
                "errors": errors.collect::<Vec<_>>(),
            }));
        } else {
            if report.changes.is_empty() && report.failures.is_empty() {
                output::line(when_unchanged);
            }
            self.show_text(env, report);
        }
        for error in &report.failures {
            output::failure(error);
        }
        if report.failures.is_empty() { Exit::Done } else { Exit::Failed }
    }

    fn show_text(&self, env: &Env, report: &Report) {
        let line = |text: String| output::line(shorten(env, text));
        for change in &report.changes {
            let verb = match change.action {
                Action::Create => ["created", "would create"],
                Action::Update => ["updated", "would update"],
                Action::Remove => ["removed", "would remove"],
            };
            let path =
                change.path.strip_prefix(env.cwd()).ok().filter(|_| !env.home().starts_with(env.cwd()));
            let path = path.unwrap_or(&change.path).display();
            line(format!("{} {path}: {}", verb[usize::from(self.dry_run)], change.detail));
        }
        if let Some(backups) = report.changes.iter().find_map(|change| change.backup.as_ref()?.parent()) {
            line(format!("Backups are in {}", backups.display()));
        }
        report.notes.iter().cloned().for_each(line);
        if !report.next_steps.is_empty() && !self.dry_run {
            output::line("");
            report.next_steps.iter().cloned().for_each(line);
        }
    }
}

/// `text` with `~` for the home directory.
pub(super) fn shorten(env: &Env, text: impl std::fmt::Display) -> String {
    let separator = std::path::MAIN_SEPARATOR;
    let home = format!(" {}{separator}", env.home().display());
    format!(" {text}").replace(&home, &format!(" ~{separator}")).split_off(1)
}
