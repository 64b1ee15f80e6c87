//! The plugin, the hooks, and sessions that share a checkout.

mod agent_modes;
mod briefing;
mod events;
mod guard;
mod in_copilot;
mod keywords;
mod plugin;
mod secrets;
mod session;
mod sharing;
mod stop;

use session::{Heard, Session};
