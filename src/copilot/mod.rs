//! All that omghc knows of Copilot CLI's flags, events and files: one turn in, one typed outcome out.

pub(crate) mod approvals;
mod confined_home;
mod confinement;
mod event;
mod faults;
pub(crate) mod ledger;
pub(crate) mod loopback;
mod message;
pub(crate) mod plugin;
mod private_home;
mod program;
pub(crate) mod replay;
pub(crate) mod reply;
mod running;
mod session_id;
mod stream;
pub(crate) mod todos;
pub(crate) mod tool_calls;
mod tool_log;
pub(crate) mod transcript;
mod turn;
pub(crate) mod turn_end;
mod usage;

pub use event::{Event, Outcome};
pub(crate) use program::Copilot;
pub(crate) use running::Started;
pub use session_id::SessionId;
pub(crate) use turn::{Driver, Turn};
pub use usage::Usage;
