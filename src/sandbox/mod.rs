//! What the sandbox confines: one policy for the agent's tools and for the project's commands.

mod bubblewrap;
mod default;
mod denials;
mod launcher;
mod mechanism;
mod places;
mod policy;
mod seatbelt;
mod stand_ins;

pub(crate) use default::{open_question, remember_answer, unattended};
pub(crate) use denials::Denials;
pub(crate) use launcher::confine;
pub(crate) use mechanism::Mechanism;
pub(crate) use policy::{Access, Policy, hidden_vars};
