//! What the sandbox confines: one policy for the agent's tools and for the project's commands.

#[cfg(target_os = "linux")]
mod allow_list;
mod bubblewrap;
mod container;
mod copilots_limits;
mod default;
mod denials;
mod guard;
#[cfg_attr(not(target_os = "linux"), path = "no_landlock.rs")]
mod landlock;
mod launcher;
mod mechanism;
mod neighbours;
mod places;
mod policy;
mod programs;
mod seatbelt;
#[cfg(target_os = "linux")]
mod socket_filter;
mod stand_ins;
mod wsl;

pub(crate) use bubblewrap::has_lost_a_path;
pub(crate) use container::remember_refusal;
pub(crate) use copilots_limits::masked_vars;
pub(crate) use default::{open_question, remember_answer, unattended};
pub(crate) use denials::Denials;
pub(crate) use guard::{guard, guard_command};
pub(crate) use launcher::{confine, restrict};
pub(crate) use mechanism::Mechanism;
pub(crate) use policy::{Access, Policy, hidden_vars};
