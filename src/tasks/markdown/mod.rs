//! Lists in Markdown or plain text.

mod backlog;
mod bmad;
mod boxes;
mod checklist;
mod detail;
mod kiro;
mod lines;
mod numbered;
mod sections;
mod spec_kit;

use std::path::Path;

use super::{Form, TaskList};
use crate::sys::{Result, text};

pub(super) fn is_list(text: &str) -> bool {
    backlog::recognizes(text) || checklist::is_list(text)
}

pub(super) fn parse(text: &str, file: &Path) -> Result<TaskList> {
    let text = text::printable(text);
    if backlog::recognizes(&text) {
        return backlog::parse(&text);
    }
    let lines = spec_kit::with_boxes(lines::lines(&text)?);
    if spec_kit::recognizes(&lines) {
        spec_kit::parse(&lines)
    } else if let Some(at) = bmad::find_tasks(&lines) {
        bmad::parse(&lines, at)
    } else if let Some(form) = kiro::form(&lines, file) {
        kiro::parse(&lines, form)
    } else if sections::recognizes(&lines) {
        sections::parse(&lines)
    } else if file.iter().any(|part| part == "openspec") {
        // A change's tasks are steps even where they have no numbers.
        Ok(TaskList { form: Form::OpenSpec, ..checklist::parse(lines)? })
    } else {
        checklist::parse(lines)
    }
}
