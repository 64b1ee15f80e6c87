//! What `--sandbox` confines: one policy for the agent's tools and for the project's commands.

mod launcher;
mod places;
mod policy;
mod stand_ins;

pub(crate) use launcher::{confine, require};
pub(crate) use policy::{Access, Policy, hidden_vars};
