//! Supervised turns: budgets, checkpoints and stop reasons.

mod account;
pub(crate) mod background;
mod budget;
mod checkpoints;
mod ending;
mod event;
pub(crate) mod goal;
mod judging;
mod live;
mod record;
mod rewind;
mod stop;
mod turn;

pub(crate) use account::Account;
pub(crate) use budget::{Budget, Spent};

pub(crate) use checkpoints::Checkpoints;
pub(crate) use ending::Audience;
pub(crate) use event::{RunEvent, Sink, Summary};
pub(crate) use live::{NewRun, Run};
pub(crate) use record::Record;
pub(crate) use rewind::{Undone, UsersEdits};
pub(crate) use stop::{Done, Stop, StopReason};
