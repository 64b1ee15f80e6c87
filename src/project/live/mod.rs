//! The sessions that share a checkout: who is there, what they have edited and what they claim.
//!
//! The record is in the user's state folder, so that a session leaves nothing in the project.

mod board;
mod claims;
mod process;

use std::path::{Path, PathBuf};

pub(crate) use board::{Board, Member, Origin};
pub(crate) use claims::{Claim, caller, claim, release};
pub(crate) use process::Process;

use crate::config::Context;
use crate::sys::{Error, Result};

/// A tool's result takes 10 KB of additions.
const MAX_MESSAGE_BYTES: usize = 8 << 10;

/// Leaves `text` for each live session, and says how many there are. It reaches one after its next tool call.
///
/// Sessions that omghc drives get their messages from their driver, and a session never tells itself.
pub(crate) fn tell(context: &Context, text: &str) -> Result<usize> {
    if text.len() > MAX_MESSAGE_BYTES {
        return Err(Error::usage(format!("the message is longer than {} KB", MAX_MESSAGE_BYTES >> 10))
            .with_hint("save it in a file, and send the file's path"));
    }
    let sender = context.env.var("COPILOT_AGENT_SESSION_ID");
    Board::update(context, |board| {
        board.drop_the_dead();
        let listens = |member: &&mut Member| {
            matches!(member.origin, Origin::Copilot | Origin::Editor) && Some(member.id.as_str()) != sender
        };
        Ok(board.members.iter_mut().filter(listens).map(|member| member.inbox.push(text.to_owned())).count())
    })
}

/// The path with its links followed, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    let real = path.ancestors().find_map(|start| {
        Some(dunce::canonicalize(start).ok()?.join(path.strip_prefix(start).ok()?).components().collect())
    });
    real.unwrap_or_else(|| path.to_owned())
}

/// The board's name for a path: from the checkout's root, with `/`. `None` outside the checkout.
pub(crate) fn name_of(context: &Context, path: &Path) -> Option<String> {
    let real = real_path(path);
    let parts = real.strip_prefix(&context.project.checkout).ok()?.iter().map(|part| part.to_str());
    let parts = parts.collect::<Option<Vec<_>>>().filter(|parts| !parts.contains(&".."))?;
    Some(if parts.is_empty() { ".".to_owned() } else { parts.join("/") })
}

/// Whether two of the board's names are one path, or one is inside the other.
pub(crate) fn overlap(one: &str, other: &str) -> bool {
    one == "." || other == "." || Path::new(one).starts_with(other) || Path::new(other).starts_with(one)
}
