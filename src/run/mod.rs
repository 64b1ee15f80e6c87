//! Supervised turns: budgets, checks, checkpoints and stop reasons.

pub(crate) mod background;
mod budget;

mod check_scripts;
mod checkpoints;
mod checks;
mod ending;
mod event;
mod facts;
pub(crate) mod goal;
mod guard;
mod live;
mod protect;
mod record;
pub(crate) mod reply;
mod rewind;
mod snapshots;
mod stop;
mod turn;

pub(crate) use budget::{Budget, Spent};

pub(crate) use checkpoints::Checkpoints;
pub(crate) use checks::{CheckResult, Checks, Purpose, Report};
pub(crate) use ending::Audience;
pub(crate) use event::{RunEvent, Sink, Summary};
pub(crate) use facts::is_source;
pub(crate) use guard::Guard;
pub(crate) use live::{NewRun, Run};
pub(crate) use protect::unmatched_globs;
pub(crate) use record::Record;
pub(crate) use rewind::{Undone, UsersEdits};
pub(crate) use snapshots::Snapshots;
pub(crate) use stop::{Stop, StopReason};
