//! One call at a time per session. Copilot takes no lock, and would interleave two calls' turns.

use std::fmt;
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Conversation, SessionRecord, naming};
use crate::config::Context;
use crate::copilot::{Driver, transcript};
use crate::sys::{Cancel, Env, Error, ErrorKind, IoContext, Lock, Result, fs, text, time};

/// Who has a session. It means something only while the lock is held.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Holder {
    pid: u32,
    since: Timestamp,
    interactive: bool,
    doing: String,
}

impl Holder {
    pub(crate) fn new(doing: &str) -> Self {
        let doing = text::one_line(doing, 40);
        Self { pid: std::process::id(), since: Timestamp::now(), interactive: false, doing }
    }

    pub(crate) fn interactive() -> Self {
        Self { interactive: true, ..Self::new("interactive Copilot") }
    }

    pub(crate) fn of(env: &Env, name: &str) -> Option<Self> {
        Lock::is_held(&lock_file(env, name, "lock")).then_some(())?;
        fs::read_json(&lock_file(env, name, "holder")).ok()?
    }
}

impl fmt::Display for Holder {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let age = time::brief(time::age(self.since, Timestamp::now()));
        write!(formatter, "process {} ({}, for {age})", self.pid, self.doing)
    }
}

/// A session that this process alone may use and change.
#[derive(Debug)]
pub(crate) struct Held<'a> {
    context: &'a Context,
    name: String,
    pub(crate) record: SessionRecord,
    _lock: Lock,
}

impl<'a> Held<'a> {
    /// Waits for a running call. `Busy` when that is interactive, or may itself be waiting for this process.
    pub(crate) fn take(
        context: &'a Context,
        name: &str,
        holder: &Holder,
        notify: &mut dyn FnMut(String),
    ) -> Result<Self> {
        let lock = wait_for_lock(context, name, notify)?;
        let holder = serde_json::to_string(&Holder { since: Timestamp::now(), ..holder.clone() });
        fs::write_private(&lock_file(&context.env, name, "holder"), holder.unwrap_or_default())?;
        let record = read_or_set_aside(&context.env, name, notify)?.unwrap_or_else(SessionRecord::fresh);
        Ok(Self { context, name: name.to_owned(), record, _lock: lock })
    }

    /// Rotates a conversation that is too old, and reports one whose history is gone.
    pub(crate) fn refresh(&mut self, rotate_now: bool, notify: &mut dyn FnMut(String)) {
        self.note_use_by_killed_call();
        let (now, current) = (Timestamp::now(), &mut self.record.current);
        if current.used_at.is_none() {
            current.started_at = now;
        } else if rotate_now {
            notify(self.rotate("as asked"));
        } else if self.record.has_expired(self.context, now) {
            let age = time::brief(time::age(self.record.current.started_at, now));
            notify(self.rotate(&format!("at the age of {age}")));
        } else if self.record.current.had_history && !self.has_history() {
            let folder = transcript::session_dir(&self.context.env, self.record.current.id);
            notify(self.rotate(&format!("because its history has vanished from {}", folder.display())));
        }
    }

    /// Starts a fresh conversation, and gives the line that says so.
    pub(crate) fn rotate(&mut self, why: &str) -> String {
        self.note_use_by_killed_call();
        let (name, old) = (&self.name, self.record.current.id.short());
        let way_back = format!("; `omghc session restore {name} {old}` returns to the old one");
        let way_back = if self.has_history() { way_back.as_str() } else { "" };
        self.record.switch_to(Conversation::fresh());
        format!("session {name} rotated {why}{way_back}")
    }

    pub(crate) fn save(&self) -> Result<()> {
        fs::write_json(&SessionRecord::path(&self.context.env, &self.name), &self.record)
    }

    pub(crate) fn save_after_call(&mut self, succeeded: bool) -> Result<()> {
        self.record.current.had_history |= self.has_history();
        if succeeded || self.record.current.had_history {
            self.record.current.used_at = Some(Timestamp::now());
        }
        self.save()
    }

    pub(super) fn note_use_by_killed_call(&mut self) {
        if self.has_history() {
            let current = &mut self.record.current;
            current.had_history = true;
            current.used_at.get_or_insert(current.started_at);
        }
    }

    fn has_history(&self) -> bool {
        transcript::length(&self.context.env, self.record.current.id) > 0
    }
}

impl Drop for Held<'_> {
    /// A waiter must not take the last holder for the next one.
    fn drop(&mut self) {
        let _ = fs::remove(&lock_file(&self.context.env, &self.name, "holder"));
    }
}

fn wait_for_lock(context: &Context, name: &str, notify: &mut dyn FnMut(String)) -> Result<Lock> {
    let mut announced = false;
    loop {
        let tried = Lock::try_acquire(&lock_file(&context.env, name, "lock"));
        let hint =
            "set OMGHC_HOME to a folder that you can write, or ask with `--once`, which stores no session";
        if let Some(lock) = tried.map_err(|error| error.with_hint(hint))? {
            return Ok(lock);
        }
        match Holder::of(&context.env, name) {
            Some(holder) if holder.interactive || Driver::above(&context.env).is_some() => {
                return Err(Error::new(ErrorKind::Busy, format!("session {name} is in use by {holder}"))
                    .with_hint("ask in a throwaway session with `--once`, or in another with `-s NAME`"));
            }
            Some(holder) if !announced => {
                notify(format!("waiting for {holder}, which is using session {name}"));
                announced = true;
            }
            _ => {}
        }
        context.cancel.sleep(Cancel::POLL)?;
    }
}

/// A record that can't be parsed must neither fail every later call nor be overwritten.
fn read_or_set_aside(env: &Env, name: &str, notify: &mut dyn FnMut(String)) -> Result<Option<SessionRecord>> {
    match SessionRecord::read(env, name) {
        Err(error) if error.kind() == ErrorKind::Corrupt => {
            let path = SessionRecord::path(env, name);
            let aside = path.with_extension(format!("corrupt-{}", Timestamp::now().as_millisecond()));
            std::fs::rename(&path, &aside).or_cannot("move", &path)?;
            notify(format!(
                "session {name} is corrupt and starts afresh: {error}; kept as {}",
                aside.display()
            ));
            Ok(None)
        }
        other => other,
    }
}

fn lock_file(env: &Env, name: &str, extension: &str) -> PathBuf {
    naming::dir(env).join("locks").join(format!("{name}.{extension}"))
}
