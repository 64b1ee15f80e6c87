//! The to-do list that Copilot keeps for the agent.

mod sqlite;

use crate::copilot::{SessionId, transcript};
use crate::sys::Env;

/// The titles of the items that are pending or in progress. A blocked item waits for the user.
pub(super) fn open(env: &Env, session: SessionId) -> Vec<String> {
    let file = transcript::session_dir(env, session).join("session.db");
    let Some(table) = sqlite::read_table(&file, "todos") else { return Vec::new() };
    let definitions = table.definition.split_once('(').map_or("", |(_, columns)| columns);
    let column =
        |name| definitions.split(',').position(|column| column.split_whitespace().next() == Some(name));
    let (Some(title), Some(status)) = (column("title"), column("status")) else { return Vec::new() };
    let is_open = |cell: &sqlite::Cell| matches!(cell.text(), "pending" | "in_progress");
    let rows = table.rows.iter().filter(|row| row.get(status).is_some_and(is_open));
    rows.filter_map(|row| Some(row.get(title)?.text().to_owned())).collect()
}
