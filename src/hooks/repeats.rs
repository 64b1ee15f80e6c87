//! Tells an event's second arrival, by another route, from its first.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use super::state::{SEEN_EVENTS, SessionState};
use crate::copilot::SessionId;
use crate::sys::{Env, IoContext, Result, fs};

/// Parallel tool calls come between the two arrivals of one event.
const EVENTS_REMEMBERED: usize = 64;

/// Records an event, and says whether it had arrived before.
///
/// Every hook comes here, so the file is written in place: replacing it would double a hook's own time.
pub(super) fn has_seen(env: &Env, session: SessionId, fingerprint: &str) -> Result<bool> {
    let path = SessionState::dir(env, session).join(SEEN_EVENTS);
    fs::create_parent(&path)?;
    let record = || -> io::Result<bool> {
        let mut file = File::options().create(true).truncate(false).read(true).write(true).open(&path)?;
        file.lock()?;
        let mut seen = String::new();
        file.read_to_string(&mut seen)?;
        if seen.lines().any(|known| known == fingerprint) {
            return Ok(true);
        }
        let newest = [fingerprint].into_iter().chain(seen.lines()).take(EVENTS_REMEMBERED);
        file.rewind()?;
        file.write_all(newest.flat_map(|line| [line, "\n"]).collect::<String>().as_bytes())?;
        Ok(false)
    };
    record().or_cannot("write", &path)
}
