//! One lifecycle for every kind of work: its record, status, events, budget and report.

mod account;
mod active;
pub(crate) mod background;
mod budget;
mod checkpoints;
mod ending;
mod event;
mod flags;
pub(crate) mod goal;
pub(crate) mod in_session;
mod inbox;
mod judging;
mod record;
mod rewind;
mod status;
mod stop;
mod telling;
mod turn;

pub(crate) use account::Account;
pub(crate) use active::{ActiveRun, NewRun};
pub use budget::{Budget, Spent};
pub(crate) use checkpoints::Checkpoints;
pub(crate) use ending::Audience;
pub use event::{RunEvent, Summary, TaskCounts};
pub(crate) use event::{Sink, unheard};
pub(crate) use flags::{BudgetFlags, EFFORTS, ModelFlags, TermFlags};
pub(crate) use inbox::Inbox;
pub(crate) use record::{Origin, Record};
pub(crate) use rewind::{Undone, UsersEdits};
pub use status::{RunKind, RunStatus};
pub use stop::StopReason;
pub(crate) use stop::{Done, Stop};
