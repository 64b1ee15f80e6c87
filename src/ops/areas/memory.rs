use jiff::Timestamp;
use serde_json::{Map, Value, json};

use crate::ops::Kind::{Number, Object, Words};
use crate::ops::{Area, Call, Envelope, Operation, Param, Reply};
use crate::project::memory::facts;
use crate::project::memory::notepad::{self, Section};
use crate::sys::{Error, Result, text, time};

const TEXT: Param = Param::required("text", Words, "What to remember");
const CONTENT: &[Param] = &[TEXT.or("content")];

pub(super) static AREA: Area = Area {
    name: "memory",
    about: "Keep notes and directives for later sessions",
    description: include_str!("../../../prompts/texts/tools/memory.md"),
    envelope: Envelope::Data,
    is_offered: |_| true,
    operations: &[
        Operation::reads("show", "Show all notes and directives", show),
        Operation::writes("note", "Add a working note: progress or a finding", |call| {
            add(call, Section::Working)
        })
        .taking(CONTENT)
        .served_as("notepad_write_working"),
        Operation::writes("priority", "Add a note that every session starts with", |call| {
            add(call, Section::Priority)
        })
        .taking(CONTENT)
        .served_as("notepad_write_priority"),
        Operation::writes("manual", "Add a note to look up later", |call| add(call, Section::Manual))
            .taking(CONTENT)
            .served_as("notepad_write_manual"),
        Operation::writes("directive", "Add a standing rule that every session starts with", directive)
            .taking(&[TEXT.or("directive")])
            .served_as("project_memory_add_directive"),
        Operation::writes("fact", "Add a note that is never pruned", fact)
            .taking(&[TEXT.or("note")])
            .served_as("project_memory_add_note"),
        Operation::writes("forget", "Remove a note, fact or directive", forget).taking(&[Param::required(
            "text",
            Words,
            "Its exact text",
        )]),
        Operation::writes("prune", "Remove old entries from the notepad", prune)
            .taking(&[Param::required("days", Number, "The age in days of the oldest entry to keep")])
            .served_as("notepad_prune"),
        Operation::reads("stats", "Count the notepad's words and lines", stats).served_as("notepad_stats"),
        Operation::reads("notepad", "Show the notepad alone", |call| Ok(shown(sections(call)?)))
            .served_as("notepad_read"),
        Operation::reads("facts", "Show the directives and facts alone", |call| Ok(shown(all_facts(call)?)))
            .served_as("project_memory_read"),
        Operation::writes("replace", "Replace the directives or facts", replace)
            .taking(&[Param::required("data", Object, "An object with the lists `directives` and `notes`")])
            .served_as("project_memory_write"),
    ],
};

fn sections(call: &Call) -> Result<Map<String, Value>> {
    let read =
        |section: &Section| Ok((section.name().to_owned(), notepad::read(call.project(), *section)?.into()));
    Section::ALL.iter().map(read).collect()
}

fn all_facts(call: &Call) -> Result<Map<String, Value>> {
    Ok(json!(facts::read(call.project())?).as_object().cloned().unwrap_or_default())
}

fn shown(data: Map<String, Value>) -> Reply {
    let parts = data.iter().filter_map(|(name, value)| {
        let entries = value.as_array().into_iter().flatten().filter_map(facts::text_of);
        let listed = entries.flat_map(|entry| ["- ", entry, "\n"]).collect::<String>();
        let body = value.as_str().unwrap_or(&listed).trim_end();
        (!body.is_empty()).then(|| format!("# {}\n{body}", if name == "notes" { "facts" } else { name }))
    });
    let text = parts.collect::<Vec<_>>().join("\n\n");
    Reply::new("Nothing is remembered yet. Add a note with `omghc memory note TEXT`").text(&text).data(data)
}

/// One broken file does not hide the others.
fn show(call: &Call) -> Result<Reply> {
    match (all_facts(call), sections(call)) {
        (Ok(facts), Ok(notes)) => Ok(shown(facts.into_iter().chain(notes).collect())),
        (Ok(part), Err(error)) | (Err(error), Ok(part)) => Ok(shown(part).warnings([error.to_string()])),
        (Err(error), Err(_)) => Err(error),
    }
}

fn add(call: &Call, section: Section) -> Result<Reply> {
    notepad::add(call.project(), section, call.text("text"))?;
    Ok(Reply::new(format!("Added to the {} notes", section.name())))
}

fn directive(call: &Call) -> Result<Reply> {
    facts::add_directive(call.project(), call.text("text")).map(|()| Reply::new("Added the directive"))
}

fn fact(call: &Call) -> Result<Reply> {
    facts::add_note(call.project(), call.text("text")).map(|()| Reply::new("Added the fact"))
}

fn replace(call: &Call) -> Result<Reply> {
    facts::replace(call.project(), &call.object("data")).map(|()| Reply::new("Saved the project's memory"))
}

fn forget(call: &Call) -> Result<Reply> {
    let text = call.text("text").trim();
    match facts::forget(call.project(), text)? + notepad::forget(call.project(), text)? {
        0 => Err(Error::not_found("nothing in the memory has exactly that text")
            .with_hint("`omghc memory show` lists it all")),
        removed => Ok(Reply::new(format!("Removed {}", text::count(removed, "note")))
            .data(json!({ "removed": removed }))),
    }
}

fn prune(call: &Call) -> Result<Reply> {
    let age = time::parse_duration(&call.input["days"].to_string(), time::DAY)?;
    let removed =
        notepad::prune(call.project(), Timestamp::now().checked_sub(age).unwrap_or(Timestamp::MIN))?;
    let copy =
        if removed > 0 { format!("; .omghc/{} has a copy", notepad::REMOVED_FILE) } else { String::new() };
    Ok(Reply::new(format!("Removed {}{copy}", text::count(removed, "note")))
        .data(json!({ "removed": removed })))
}

fn stats(call: &Call) -> Result<Reply> {
    let (mut data, mut rows) = (Map::new(), Vec::new());
    for section in Section::ALL {
        let notes = notepad::read(call.project(), section)?;
        let words = notes.split_whitespace().count();
        let lines = notes.lines().filter(|line| !line.trim().is_empty()).count();
        data.insert(section.name().to_owned(), json!({ "words": words, "lines": lines }));
        rows.push([section.name().to_owned(), text::count(lines, "line"), text::count(words, "word")]);
    }
    Ok(Reply::default().data(data).table(rows))
}
