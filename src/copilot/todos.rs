//! The to-do list that Copilot keeps for the agent.

use rusqlite::{Connection, OpenFlags};

use super::{SessionId, transcript};
use crate::sys::Env;

const OPEN_ITEMS: &str = "SELECT title FROM todos WHERE status IN ('pending', 'in_progress') ORDER BY rowid";

/// The titles of the items that are pending or in progress. A blocked item waits for the user.
/// A session that has no list, or whose list can't be read, has none.
pub(crate) fn open(env: &Env, session: SessionId) -> Vec<String> {
    let file = transcript::session_dir(env, session).join("session.db");
    let titles = || -> rusqlite::Result<Vec<String>> {
        let database = Connection::open_with_flags(&file, OpenFlags::SQLITE_OPEN_READ_ONLY)?;
        database.prepare(OPEN_ITEMS)?.query_map([], |row| row.get(0))?.collect()
    };
    titles().unwrap_or_default()
}
