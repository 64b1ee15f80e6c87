//! Named sessions: each name maps to a Copilot session id, which rotates with age.

pub(crate) mod ask;
pub(crate) mod ghost;
mod handle;
mod hold;
pub(crate) mod manage;
mod naming;
mod notes;
mod recall;
mod record;

pub use handle::Session;
pub(crate) use hold::{Held, Holder};
pub(crate) use naming::{name, names};
pub(crate) use notes::{Notes, leave_note};
pub(crate) use recall::recent_conversation;
pub(crate) use record::{Conversation, SessionRecord};

use crate::config::Context;
use crate::copilot::SessionId;
use crate::sys::Result;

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
