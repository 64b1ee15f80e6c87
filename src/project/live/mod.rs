//! The sessions that share a checkout: who is there, what they have edited and what they claim.
//!
//! The record is in the user's state folder, so that a session leaves nothing in the project.

mod board;
mod claims;
mod paths;
mod process;

pub(crate) use board::{Board, Claim, Member, Origin};
pub(crate) use claims::{caller, claim, release};
pub(crate) use paths::{name_of, overlap, real_path};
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
