//! Takes over copilot-ghost's settings and live session, once. Its files are only read.

use std::path::Path;

use jiff::Timestamp;

use super::{Conversation, Held, Holder, naming};
use crate::config::{Context, edit};
use crate::sys::{Env, Error, IoContext, Lock, Result, fs};

/// copilot-ghost's name for each setting, its default there and here, and our name.
const SETTINGS: [(&str, &str, &str); 2] =
    [("DEFAULT_MODEL", "claude-haiku-4.5", "model"), ("SESSION_LIFETIME_DAYS", "7", "session_ttl")];

/// Call it before the settings are loaded. What can't be adopted is reported and skipped.
pub(crate) fn adopt(env: &Env, notify: &mut dyn FnMut(String)) -> Result<()> {
    let (dir, done) = (env.home().join(".copilot/.copilotghost"), env.state_dir().join("ghost-adopted"));
    if !dir.is_dir() || done.exists() {
        return Ok(());
    }
    let _lock = Lock::acquire(&env.state_dir().join("ghost.lock"))?;
    if done.exists() {
        return Ok(());
    }
    let context = Context::new(env.clone())?;
    let mut results = match fs::read_text(&dir.join("copilot-ghost.conf")) {
        Ok(conf) => SETTINGS.map(|names| adopt_setting(env, conf.as_deref().unwrap_or(""), names)).to_vec(),
        Err(error) => vec![Err(error)],
    };
    results.push(adopt_session(&context, &dir.join("copilot-ghost-sessionid"), notify));
    let mut adopted = Vec::new();
    for result in results {
        match result {
            Ok(what) => adopted.extend(what),
            Err(error) => notify(format!("not adopted from copilot-ghost: {error}")),
        }
    }
    if !adopted.is_empty() {
        notify(format!("adopted from copilot-ghost: {}", adopted.join(", ")));
    }
    fs::write(&done, "")
}

fn adopt_setting(
    env: &Env,
    conf: &str,
    (theirs, default, ours): (&str, &str, &str),
) -> Result<Option<String>> {
    // The file is shell, but it is never run.
    let words = conf.lines().filter_map(|line| shell_words::split(line).ok()).flatten();
    let mut values = words.filter_map(|word| Some(word.strip_prefix(theirs)?.strip_prefix('=')?.to_owned()));
    let file = Context::user_file(env);
    match values.next_back() {
        Some(value) if !value.is_empty() && value != default && !edit::is_set(&file, ours)? => {
            edit::set(env, &file, ours, &value).map(|()| Some(format!("{ours} = {value}")))
        }
        _ => Ok(None),
    }
}

fn adopt_session(context: &Context, file: &Path, notify: &mut dyn FnMut(String)) -> Result<Option<String>> {
    let Some(id) = fs::read_text(file)?.filter(|id| !id.trim().is_empty()) else { return Ok(None) };
    let born = file.metadata().and_then(|metadata| metadata.modified()).or_cannot("read", file)?;
    let born = Timestamp::try_from(born).map_err(|cause| Error::corrupt(file, cause))?;
    let mut conversation = Conversation::new(id.trim().parse()?, born);
    conversation.used_at = Some(born);
    let described = format!("session {}", conversation.id.short());
    let mut held = Held::take(context, naming::DEFAULT, &Holder::new("adopting a session"), notify)?;
    if held.record.current.used_at.is_none() {
        held.record.switch_to(conversation);
    } else if held.record.current.id != conversation.id {
        held.record.previous.insert(0, conversation);
    }
    held.save().map(|()| Some(described))
}
