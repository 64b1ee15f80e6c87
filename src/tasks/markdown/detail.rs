//! A task's line and what is indented under it.

use super::lines::{Kind, Line};
use crate::tasks::Item;
use crate::tasks::fields::{DEPENDENCY_FIELDS, field_name, ids_in};

pub(super) fn item(subject: &str, detail: &[Line], heading: &str) -> Item {
    let mut task = Item { label: subject.to_owned(), ..Item::default() };
    task.group = is_parallel(subject).then_some(0);
    let mut subject = subject;
    while let Some((before, note)) = subject.strip_suffix(')').and_then(|open| open.rsplit_once('('))
        && read_note(&mut task, note)
    {
        subject = before.trim_end();
    }
    let margin =
        detail.iter().filter(|line| line.kind != Kind::Blank).map(|line| line.indent).min().unwrap_or(0);
    let mut description = Vec::new();
    for line in detail {
        let is_read = match line.content.split_once([':', '：']) {
            _ if line.kind == Kind::Code => false,
            Some((name, value)) => read_field(&mut task, name, value),
            None => read_dependency(&mut task, line.content, &[]),
        };
        if !is_read {
            description.push(" ".repeat(line.indent.saturating_sub(margin)) + line.whole);
        }
    }
    if !heading.is_empty() {
        description.push(format!("\n(Listed under: {heading})"));
    }
    Item { subject: subject.to_owned(), description: description.join("\n").trim().to_owned(), ..task }
}

pub(super) fn is_parallel(title: &str) -> bool {
    title.contains("[P]") || title.to_lowercase().contains("(parallel)")
}

/// `(depends on 1, 2)`, `(after 1)` or `(role: writer)` at the end of a subject.
fn read_note(task: &mut Item, note: &str) -> bool {
    let short_names = ["after", "needs"];
    let Some((name, value)) = note.split_once(':') else { return read_dependency(task, note, &short_names) };
    read_field(task, if short_names.contains(&&*field_name(name)) { "depends" } else { name }, value)
}

/// Without a colon only numbers count, so that "(after the release)" stays text.
fn read_dependency(task: &mut Item, note: &str, more_names: &[&str]) -> bool {
    let Some(start) = note.find(|c: char| c.is_ascii_digit()) else { return false };
    let (name, ids) = (field_name(&note[..start]), ids_in(&note[start..]));
    let name =
        ["tasks", "task", "steps", "step"].iter().find_map(|noun| name.strip_suffix(noun)).unwrap_or(&name);
    // "(needs 3.11)" is more likely a version.
    let is_dependency = if DEPENDENCY_FIELDS.contains(&name) {
        ids.iter().all(|id| id.split('.').all(|part| part.parse::<u32>().is_ok()))
    } else {
        more_names.contains(&name) && ids.iter().all(|id| id.parse::<u32>().is_ok())
    };
    task.names_dependencies |= is_dependency;
    task.depends_on.extend(ids.into_iter().filter(|_| is_dependency));
    is_dependency
}

fn read_field(task: &mut Item, name: &str, value: &str) -> bool {
    let value = value.trim_start_matches("**").trim();
    let is_word = !value.is_empty() && !value.contains(' ');
    match field_name(name).as_str() {
        "id" if is_word => value.trim_matches('`').clone_into(&mut task.id),
        "role" if is_word => task.role = Some(value.trim_matches('`').to_lowercase()),
        // Without the backticks it is a sentence, such as "Verify: the page loads".
        "verify"
            if value.len() > 2 && value.starts_with('`') && value[1..].find('`') == Some(value.len() - 2) =>
        {
            task.verify.push(value.trim_matches('`').to_owned());
        }
        "files" if !value.is_empty() => {
            task.files = value.split(',').map(|file| file.trim().trim_matches('`').to_owned()).collect();
        }
        name if DEPENDENCY_FIELDS.contains(&name) && !value.is_empty() => {
            task.names_dependencies = true;
            task.depends_on.extend(ids_in(value));
        }
        _ => return false,
    }
    true
}
