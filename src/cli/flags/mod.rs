//! The flags that ask for a run, and the request values that they become.

mod list;
mod loops;
mod prose;
mod sandbox;
mod team;
mod terms;
mod values;
mod workflows;

pub(super) use list::ListFlags;
pub(super) use loops::{DeliveryFlags, RaceFlags, RoundFlags};
pub(super) use prose::{ProseParser, flags_of};
pub(super) use sandbox::{SandboxFlags, ask_if_there_is_no_sandbox};
pub(super) use team::{RunFlags, StartFlags};
pub(super) use terms::{BudgetFlags, CheckFlags, ModelFlags, TermFlags};
pub(super) use values::{EFFORTS, not_blank};
pub(super) use workflows::OwnFlags;
