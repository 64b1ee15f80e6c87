//! Changes to stored sessions. Copilot's own history is never deleted here.

use std::time::Duration;

use jiff::Timestamp;
use serde::Serialize;

use super::{Conversation, Held, Holder, SessionRecord, names, naming, notes};
use crate::config::Context;
use crate::copilot::{SessionId, transcript};
use crate::sys::{Env, Error, IoContext, Result, fs, text, time};

type Notify<'a> = &'a mut dyn FnMut(String);

/// An id that a name no longer lists.
#[derive(Debug, Serialize)]
pub(crate) struct Forgotten {
    pub(crate) session: String,
    pub(crate) id: SessionId,
}

pub(crate) fn find(env: &Env, name: &str) -> Result<SessionRecord> {
    SessionRecord::read(env, name)?.ok_or_else(|| unknown(env, name))
}

/// Gives the line that says what happened.
pub(crate) fn rotate(context: &Context, name: &str, notify: Notify) -> Result<String> {
    let mut held = take_existing(context, name, notify)?;
    let line = held.rotate("as asked");
    held.save().map(|()| line)
}

/// `None` goes back to the setting.
pub(crate) fn set_ttl(context: &Context, name: &str, ttl: Option<Duration>, notify: Notify) -> Result<()> {
    let mut held = take(context, name, notify)?;
    held.record.ttl_seconds = ttl.map(|ttl| ttl.as_secs());
    held.save()
}

/// `id` is the start of a listed id, or the whole id of any Copilot session. Without it, the last one before.
pub(crate) fn restore(context: &Context, name: &str, id: Option<&str>, notify: Notify) -> Result<SessionId> {
    let mut held = take(context, name, notify)?;
    let restored = choose(&held.record, name, id)?;
    if transcript::length(&context.env, restored.id) == 0 {
        return Err(Error::not_found(format!("Copilot has no history for {}", restored.id)));
    }
    // Two names would be two locks on one history.
    let has_it =
        |other: &String| find(&context.env, other).is_ok_and(|record| record.current.id == restored.id);
    if let Some(other) = names(&context.env).into_iter().filter(|other| other != name).find(has_it) {
        return Err(Error::usage(format!("{} is session {other} at present", restored.id))
            .with_hint(format!("use it with `-s {other}`, or run `omghc session rotate {other}` first")));
    }
    held.record.switch_to(restored);
    held.record.current.started_at = Timestamp::now();
    held.save_after_call(true).map(|()| held.record.current.id)
}

fn choose(record: &SessionRecord, name: &str, id: Option<&str>) -> Result<Conversation> {
    let hint = format!("`omghc session show {name}` lists its ids");
    let Some(id) = id.map(str::to_lowercase) else {
        let none = || Error::not_found(format!("session {name} has no earlier id"));
        return record.previous.last().cloned().ok_or_else(none);
    };
    let listed = record.previous.iter().chain([&record.current]);
    let matching: Vec<_> = listed.filter(|listed| listed.id.to_string().starts_with(&id)).collect();
    match (matching.as_slice(), id.parse()) {
        ([only], _) => Ok((*only).clone()),
        ([], Ok(whole)) => Ok(Conversation::new(whole, Timestamp::now())),
        ([], Err(_)) => Err(Error::not_found(format!("session {name} has no id {id:?}")).with_hint(hint)),
        _ => Err(Error::usage(format!("several ids start with {id:?}")).with_hint(hint)),
    }
}

pub(crate) fn rename(context: &Context, old: &str, new: &str, notify: Notify) -> Result<()> {
    let env = &context.env;
    let taken = || Error::usage(format!("there is a session {new} already"));
    if old == new {
        return Err(taken());
    }
    // Always in the same order, so that two opposite renames can't wait for each other.
    let _held = [take(context, old.min(new), notify)?, take(context, old.max(new), notify)?];
    find(env, old)?;
    if SessionRecord::path(env, new).exists() {
        return Err(taken());
    }
    std::fs::rename(SessionRecord::path(env, old), SessionRecord::path(env, new))
        .or_cannot("move", SessionRecord::path(env, old))?;
    for note in fs::list(&notes::dir(env, old))? {
        let moved = notes::dir(env, new).join(note.file_name().unwrap_or_default());
        fs::create_parent(&moved)?;
        std::fs::rename(&note, moved).or_cannot("move", &note)?;
    }
    Ok(())
}

pub(crate) fn remove(context: &Context, name: &str, notify: Notify) -> Result<Vec<Forgotten>> {
    let held = take_existing(context, name, notify)?;
    delete(&context.env, name)?;
    Ok(forgotten(name, held.record.previous.iter().chain([&held.record.current])))
}

/// Forgets the ids that were last used over `age` ago, and the names that have no other. Busy names stay.
pub(crate) fn prune(
    context: &Context,
    age: Duration,
    dry_run: bool,
    notify: Notify,
) -> Result<Vec<Forgotten>> {
    let is_stale =
        |conversation: &Conversation| time::age(conversation.last_active(), Timestamp::now()) >= age;
    let mut all = Vec::new();
    for name in names(&context.env) {
        if let Some(holder) = Holder::of(&context.env, &name) {
            notify(format!("session {name} stays: it is in use by {holder}"));
            continue;
        }
        if let Err(error) = find(&context.env, &name) {
            notify(format!("session {name} stays: {error}"));
            continue;
        }
        let mut held = take(context, &name, notify)?;
        let record = &mut held.record;
        let mut stale: Vec<_> = record.previous.extract_if(.., |old| is_stale(old)).collect();
        let is_empty = record.previous.is_empty() && is_stale(&record.current);
        stale.extend(is_empty.then(|| record.current.clone()));
        if !dry_run && !stale.is_empty() {
            if is_empty { delete(&context.env, &name) } else { held.save() }?;
        }
        all.extend(forgotten(&name, stale.iter()));
    }
    Ok(all)
}

fn forgotten<'a>(name: &str, conversations: impl Iterator<Item = &'a Conversation>) -> Vec<Forgotten> {
    conversations.map(|conversation| Forgotten { session: name.to_owned(), id: conversation.id }).collect()
}

fn delete(env: &Env, name: &str) -> Result<()> {
    fs::remove(&SessionRecord::path(env, name))?;
    fs::remove_dir(&notes::dir(env, name)).map(drop)
}

fn take<'a>(context: &'a Context, name: &str, notify: Notify) -> Result<Held<'a>> {
    let mut held = Held::take(context, &naming::normal(name)?, &Holder::new("omghc session"), notify)
        .map_err(|error| match error.kind() {
            crate::sys::ErrorKind::Busy => error.with_hint("try again when that has ended"),
            _ => error,
        })?;
    held.note_use_by_killed_call();
    Ok(held)
}

fn take_existing<'a>(context: &'a Context, name: &str, notify: Notify) -> Result<Held<'a>> {
    if !SessionRecord::path(&context.env, name).exists() {
        return Err(unknown(&context.env, name));
    }
    take(context, name, notify)
}

fn unknown(env: &Env, name: &str) -> Error {
    let names = names(env);
    let hint = text::nearest(name, names.iter().map(String::as_str))
        .map_or("`omghc session list` shows them".to_owned(), |near| format!("did you mean `{near}`?"));
    Error::not_found(format!("there is no session {name}")).with_hint(hint)
}
