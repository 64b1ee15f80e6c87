//! Lists in Markdown or plain text.

mod boxes;
mod checklist;
mod detail;
mod kiro;
mod lines;
mod numbered;
mod sections;
mod spec_kit;

use std::path::Path;

pub(super) use checklist::is_list;

use super::TaskList;
use crate::sys::{Result, text};

pub(super) fn parse(text: &str, file: &Path) -> Result<TaskList> {
    let text = text::printable(text);
    let lines = spec_kit::with_boxes(lines::lines(&text)?);
    if spec_kit::recognizes(&lines) {
        spec_kit::parse(&lines)
    } else if kiro::recognizes(&lines, file) {
        kiro::parse(&lines)
    } else if sections::recognizes(&lines) {
        sections::parse(&lines)
    } else {
        checklist::parse(lines)
    }
}
