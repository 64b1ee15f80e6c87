//! Named sessions: each name maps to a Copilot session id, which rotates with age.

pub(crate) mod ask;
pub(crate) mod ghost;
mod handle;
mod hold;
pub(crate) mod manage;
mod naming;
mod notes;
mod record;

pub use handle::Session;
pub(crate) use hold::{Held, Holder};
pub(crate) use naming::{name, names};
pub(crate) use notes::{Notes, leave_note};
pub(crate) use record::{Conversation, SessionRecord};

use crate::config::Context;
use crate::copilot::SessionId;
use crate::copilot::transcript::{self, Exchange};
use crate::sys::{Project, Result};

/// The id that the name's next call will use, made now if there is none. It never waits for a running call.
pub(crate) fn current_id(context: &Context, name: &str, notify: &mut dyn FnMut(String)) -> Result<SessionId> {
    let name = naming::normal(name)?;
    if Holder::of(&context.env, &name).is_some()
        && let Some(record) = SessionRecord::read(&context.env, &name)?
    {
        return Ok(record.current.id);
    }
    let mut held = Held::take(context, &name, &Holder::new("reading it"), notify)?;
    held.refresh(false, notify);
    held.save().map(|()| held.record.current.id)
}

/// The session's last exchanges that were made in this project, oldest first.
pub(crate) fn recent_in_project(context: &Context, name: &str, most: usize) -> Result<Vec<Exchange>> {
    let Some(record) = SessionRecord::read(&context.env, &naming::normal(name)?)? else {
        return Ok(Vec::new());
    };
    if record.has_expired(context, jiff::Timestamp::now()) {
        return Ok(Vec::new());
    }
    let mut exchanges = transcript::recent(&transcript::path(&context.env, record.current.id), usize::MAX)?;
    exchanges.retain(|exchange| {
        exchange.dir.as_ref().is_some_and(|dir| Project::find(dir).root == context.project.root)
    });
    Ok(exchanges.split_off(exchanges.len().saturating_sub(most)))
}
